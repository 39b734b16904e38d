import type { Fleet } from "../model/fleet.ts";
import type { Finding } from "../model/finding.ts";
import { UsageError } from "../model/errors.ts";
import { loadConfigs } from "./configs.ts";
import { type Ends, survey, type Survey } from "./fleets.ts";
import { guessOwnUrl } from "./own-url.ts";
import { rootFindings, runFinding } from "./run-findings.ts";
import type { Revision, Session } from "./session.ts";

/** Both sides' fleets, with what there is to say about the run itself. */
export interface Evaluation {
  readonly ends: Ends;
  readonly survey: Survey;
  readonly base: Fleet;
  readonly head: Fleet;
  readonly notes: readonly string[];
  readonly findings: readonly Finding[];
}

/** For one ref, pass the same revision twice. */
export async function evaluate(session: Session, base: Revision, head: Revision): Promise<Evaluation> {
  const configs = await loadConfigs(session.options, { base: base.snapshot, head: head.snapshot });
  const evaluateWith = async (urls: readonly string[]): Promise<Omit<Evaluation, "notes" | "findings">> => {
    const ends = { base, head, configs, urls };
    const surveyed = await survey(session, ends);
    return { ends, survey: surveyed, ...(await surveyed.walk()) };
  };
  const urls = [...session.urls, ...(configs.base.repoUrls ?? [])];
  const first = await evaluateWith(urls);
  const guess = guessOwnUrl(first.base.instances.some(isInhabited) ? first.base : first.head, urls);
  const result = guess?.certain ? await evaluateWith([guess.url, ...urls]) : first;

  const notes: string[] = [];
  const findings = rootFindings(result.ends, result.survey.pairs);
  const remedy = `pass --repo-url ${guess?.url}, or put it under repoUrls in ${configs.path}`;
  if (guess?.certain)
    notes.push(`No Application names this repository's remote, so ${guess.url} is taken to be this repository.`);
  else if (guess) {
    const message = `No Application names this repository, so no change to their sources is seen. If ${guess.url} is this repository, ${remedy}.`;
    findings.push(runFinding("not-evaluated", "warning", { message, file: configs.path, line: 1 }));
  }
  if (configs.brokenAtHead)
    findings.push(
      runFinding("config", "error", { message: configs.brokenAtHead.message, ...configs.brokenAtHead.location }),
    );
  const excluded = configs.base.exclude?.applications ?? [];
  if (excluded.length > 0) notes.push(`The config excludes the Applications that match ${excluded.join(", ")}.`);
  assertInhabited(result);
  return { ...result, notes, findings };
}

function isInhabited({ applications, sets, rejects, roots }: Fleet["instances"][number]): boolean {
  return applications.length + sets.length + rejects.length > 0 || roots.some(({ fault }) => fault);
}

function assertInhabited({ base, head, ends, survey: { discovery } }: Omit<Evaluation, "notes" | "findings">): void {
  if ([...base.instances, ...head.instances].some(isInhabited)) return;
  const { path, head: config } = ends.configs;
  const passedOver = discovery.passedOver.slice(0, 5).map((each) => `\n  Passed over ${each.path}: ${each.reason}.`);
  const remedy = config.instances
    ? `Check the roots in ${path}.`
    : `If this repository has some, list their roots under instances in ${path}.`;
  throw new UsageError(`No Argo CD Application or ApplicationSet was found. ${remedy}${passedOver.join("")}`);
}
