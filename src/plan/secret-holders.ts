import { patternsFor, piecesOfChange, piecesOfFinding, piecesOfResult } from "../diff/copies.ts";
import { collectSecrets } from "../diff/secrets.ts";
import type { ApplicationChange } from "../model/application-change.ts";
import type { App, Change, Fleet, Pair } from "../model/fleet.ts";
import type { JsonObject } from "../model/json.ts";
import type { Plan } from "../model/plan.ts";
import { mentioning, NAMES_SECRET } from "../model/signs.ts";
import { secretsByPiece, telltalesAmong } from "./secret-index.ts";
import { appsOf } from "./selection.ts";

/** Searching for more pieces than these takes longer than rendering every holder. */
const MOST_PIECES = 2000;

export interface Holders {
  readonly changes: readonly Change[];
  /** The pairs that this run reports on. */
  readonly reported: ReadonlySet<Pair>;
  /** Of the Applications that are left out of the fleets, those whose Secrets may hold one of the pieces. */
  readonly bystanders: (pieces: readonly string[]) => Promise<readonly App[]>;
}

/** The plan without the values of any Application's Secrets, be it one that the change touches or not. */
export async function withoutSecrets(plan: Plan, { changes, reported, bystanders }: Holders): Promise<Plan> {
  const pairs = changes.flatMap((change) => change.pairs);
  const affected = pairs.filter((pair) => pair.affected);
  const mask = await collectSecrets([
    ...appsOf(affected.filter((pair) => reported.has(pair))),
    ...(await mentioning(appsOf(affected.filter((pair) => !reported.has(pair))), NAMES_SECRET)),
  ]);
  const pieces = [...plan.applications.map(piecesOfChange), ...plan.findings.map(piecesOfFinding)];
  const wanted = [...new Set(pieces.flatMap((own) => [...own]))];
  if (wanted.length === 0) return mask.scrub(plan);

  const untouched = pairs.flatMap(({ affected: isAffected, head }) => (isAffected ? [] : (head ?? [])));
  const byPiece = await secretsHolding(wanted, [...untouched, ...(await bystanders(wanted))]);
  // Each part is masked by the Secrets that it shares a piece with, so that it is the same in any shard.
  const scrub = <T>(part: T, index: number, names: readonly string[] = []): T => {
    const secrets = new Set([...(pieces[index] ?? [])].flatMap((piece) => byPiece.get(piece) ?? []));
    const telltales = [...secrets].flatMap((secret) => telltalesAmong(secret, names));
    return mask.scrub(part, telltales);
  };
  return {
    ...mask.scrub({ ...plan, applications: [], findings: [] }),
    applications: plan.applications.map((app, index) => scrub(app, index, publicNamesOf(app))),
    findings: plan.findings.map((finding, index) => scrub(finding, plan.applications.length + index)),
  };
}

/** A result about some of a fleet's Applications, without the values of their Secrets or the others'. */
export async function withoutFleetSecrets<T>(result: T, shown: readonly App[], fleet: Fleet): Promise<T> {
  const known = new Set(shown);
  const others = fleet.applications.filter((app) => !known.has(app));
  const pieces = others.length > 0 ? [...piecesOfResult(result)] : [];
  const byPiece = await secretsHolding(pieces, others);
  const names = shown.flatMap(({ name, environment, cluster }) => [name, environment, cluster.name]);
  const secrets = new Set(pieces.flatMap((piece) => byPiece.get(piece) ?? []));
  return (await collectSecrets(shown)).scrub(
    result,
    [...secrets].flatMap((secret) => telltalesAmong(secret, names)),
  );
}

/** Renders only the Applications whose inputs name a Secret and hold one of the pieces. */
async function secretsHolding(pieces: readonly string[], apps: readonly App[]): Promise<Map<string, JsonObject[]>> {
  const holders = await mentioning(apps, NAMES_SECRET);
  return secretsByPiece(pieces.length > MOST_PIECES ? holders : await mentioning(holders, ...patternsFor(pieces)));
}

function publicNamesOf({ name, environment, cluster = "", resources }: ApplicationChange): string[] {
  return [name, environment, cluster, ...resources.flatMap((resource) => [resource.name, resource.namespace])];
}
