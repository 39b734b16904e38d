import type { Assumption } from "../model/assumption.ts";
import { UsageError } from "../model/errors.ts";
import type { Finding } from "../model/finding.ts";
import type { Instance } from "../model/fleet.ts";
import type { Observer } from "../model/host.ts";
import { endsOf } from "./ends.ts";
import { type Fleets, type Need, walkFleets } from "./fleets.ts";
import { guessOwnUrl, otherSpellings, spellingAssumption } from "./own-url.ts";
import { rootFindings, runFinding } from "./run-findings.ts";
import type { Revision, Session } from "./session.ts";
import { unreadableFileFindings } from "./unreadable-files.ts";

/** Both sides' fleets, with what there is to say about the run itself. */
export interface Evaluation extends Fleets {
  readonly observer: Observer;
  readonly notes: readonly string[];
  readonly findings: readonly Finding[];
  readonly assumptions: readonly Assumption[];
}

/** For one ref, pass the same revision twice. */
export async function evaluate(
  session: Session,
  revisions: { base: Revision; head: Revision },
  need: Need,
): Promise<Evaluation> {
  const { observer } = session.host;
  const walked = observer.task("walk", "Applications");
  const ends = await endsOf(session, revisions.base, revisions.head);
  const { configs, urls } = ends;
  const first = await walkFleets(session, ends, need);
  const guess =
    first.summaries.length > 0
      ? undefined
      : guessOwnUrl(first.base.instances.some(isInhabited) ? first.base : first.head, urls);
  let fleets = guess?.certain ? await walkFleets(session, { ...ends, urls: [guess.url, ...urls] }, need) : first;
  const aliases: string[] = [];
  // A parent under one spelling may have children under the next.
  for (let found; (found = otherSpellings(fleets.base, fleets.ends, session)).length > 0;) {
    aliases.push(...found);
    fleets = await walkFleets(session, { ...ends, urls: [...fleets.ends.urls, ...found] }, need);
  }
  walked();
  const unreadable = await unreadableFileFindings(session.host, fleets);
  if (unreadable.length === 0) assertInhabited(fleets);

  const notes: string[] = [];
  const findings = [...unreadable, ...rootFindings(fleets.ends, fleets.survey.pairs)];
  if (guess?.certain) {
    notes.push(`No Application names this repository's remote, so ${guess.url} is taken to be this repository.`);
  } else if (guess) {
    const remedy = `pass --repo-url ${guess.url}, or put it under repoUrls in ${configs.path}`;
    const message = `No Application names this repository, so no change to their sources is seen. If ${guess.url} is this repository, ${remedy}.`;
    findings.push(runFinding("not-evaluated", "warning", { message, file: configs.path, line: 1 }));
  }
  if (configs.brokenAtHead) {
    const { message, location } = configs.brokenAtHead;
    findings.push(runFinding("config", "error", { message, ...location }));
  }
  const excluded = configs.base.exclude?.applications ?? [];
  if (excluded.length > 0) notes.push(`The config excludes the Applications that match ${excluded.join(", ")}.`);
  return { ...fleets, observer, notes, findings, assumptions: aliases.map(spellingAssumption) };
}

function isInhabited({ applications, sets, rejects, roots }: Instance): boolean {
  return applications.length + sets.length + rejects.length > 0 || roots.some(({ fault }) => fault);
}

function assertInhabited({ base, head, summaries, ends, survey: { discovery, pairs } }: Fleets): void {
  if (summaries.length > 0 || [...base.instances, ...head.instances].some(isInhabited)) return;
  const { path, head: config } = ends.configs;
  const passedOver = discovery.passedOver.slice(0, 5).map((each) => `\n  Passed over ${each.path}: ${each.reason}.`);
  const missing = rootFindings(ends, pairs)
    .map(({ message }) => message)
    .join(" ");
  const remedy = config.instances
    ? missing || `Check the roots in ${path}.`
    : `If this repository has some, list their roots under instances in ${path}.`;
  throw new UsageError(`No Argo CD Application or ApplicationSet was found. ${remedy}${passedOver.join("")}`);
}
