import { isWord, patternsFor, piecesOf, piecesOfChange, piecesOfFinding } from "../diff/copies.ts";
import { telltalesOf } from "../diff/secret-values.ts";
import { collectSecrets, secretsIn } from "../diff/secrets.ts";
import type { ApplicationChange } from "../model/application-change.ts";
import { asFault } from "../model/errors.ts";
import type { App, Change, Pair } from "../model/fleet.ts";
import { type JsonObject, stringAt } from "../model/json.ts";
import { remember } from "../model/memo.ts";
import type { Plan } from "../model/plan.ts";
import { NAMES_SECRET } from "../model/signs.ts";
import { appsOf } from "./selection.ts";

/** Searching for more pieces than these takes longer than rendering every holder. */
const MOST_PIECES = 2000;

export interface Holders {
  readonly changes: readonly Change[];
  /** The pairs that this run reports on. */
  readonly reported: ReadonlySet<Pair>;
  /** The Applications that are left out of the fleets. */
  readonly bystanders: () => Promise<readonly App[]>;
}

/** The plan without the values of any Application's Secrets, be it one that the change touches or not. */
export async function withoutSecrets(plan: Plan, { changes, reported, bystanders }: Holders): Promise<Plan> {
  const pairs = changes.flatMap((change) => change.pairs);
  const affected = pairs.filter((pair) => pair.affected);
  const mask = await collectSecrets([
    ...appsOf(affected.filter((pair) => reported.has(pair))),
    ...(await mentioning([NAMES_SECRET], appsOf(affected.filter((pair) => !reported.has(pair))))),
  ]);
  const pieces = [...plan.applications.map(piecesOfChange), ...plan.findings.map(piecesOfFinding)];
  const wanted = [...new Set(pieces.flatMap((own) => [...own]))];
  if (wanted.length === 0) return mask.scrub(plan);

  const untouched = pairs.flatMap(({ affected: isAffected, head }) => (isAffected ? [] : (head ?? [])));
  const holders = await mentioning([NAMES_SECRET], [...untouched, ...(await bystanders())]);
  const byPiece = await secretsByPiece(
    wanted.length > MOST_PIECES ? holders : await mentioning(patternsFor(wanted), holders),
  );
  // Each part is masked by the Secrets that it shares a piece with, so that it is the same in any shard.
  const scrub = <T>(part: T, index: number, names: readonly string[] = []): T => {
    const secrets = new Set([...(pieces[index] ?? [])].flatMap((piece) => byPiece.get(piece) ?? []));
    const telltales = [...secrets].flatMap((secret) => telltalesOf(secret, new Set([...names, ...namesOf(secret)])));
    return mask.scrub(part, telltales);
  };
  return {
    ...mask.scrub({ ...plan, applications: [], findings: [] }),
    applications: plan.applications.map((app, index) => scrub(app, index, publicNamesOf(app))),
    findings: plan.findings.map((finding, index) => scrub(finding, plan.applications.length + index)),
  };
}

async function mentioning(patterns: readonly RegExp[], apps: readonly App[]): Promise<App[]> {
  const mentionsAny = async ({ preparation }: App): Promise<boolean> =>
    !preparation.fault && (await Promise.all(patterns.map((pattern) => preparation.mentions(pattern)))).includes(true);
  const matches = await Promise.all(apps.map(mentionsAny));
  return apps.filter((_, index) => matches[index]);
}

async function secretsByPiece(holders: readonly App[]): Promise<Map<string, JsonObject[]>> {
  const renders = await Promise.all(holders.map(({ preparation }) => preparation.render(/Secret/).catch(asFault)));
  const objects = renders.flatMap((render) => (render instanceof Error ? [] : render.map(({ object }) => object)));
  const byPiece = new Map<string, JsonObject[]>();
  for (const secret of secretsIn([...holders.map(({ manifest }) => manifest), ...objects])) {
    const telltales = telltalesOf(secret, new Set(namesOf(secret)));
    const telling = telltales.flatMap(piecesOf).filter((piece) => !isWord(piece));
    for (const piece of new Set([...telltales, ...telling])) remember(byPiece, piece, () => []).push(secret);
  }
  return byPiece;
}

function namesOf(secret: JsonObject): string[] {
  return ["name", "namespace"].map((field) => stringAt(secret, "metadata", field) ?? "");
}

function publicNamesOf({ name, environment, cluster = "", resources }: ApplicationChange): string[] {
  return [name, environment, cluster, ...resources.flatMap((resource) => [resource.name, resource.namespace])];
}
