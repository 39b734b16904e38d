import type { Config } from "../config/schema.ts";
import { buildOptionsOf } from "../discovery/preparations.ts";
import { type Lack, NotEvaluatedError } from "../model/errors.ts";
import type { Change, Fleet, Instance } from "../model/fleet.ts";
import { toJsonText } from "../model/json.ts";
import type { Preparation } from "../model/rendering.ts";
import { NAMES_SECRET } from "../model/signs.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { hashOf } from "../system/hash.ts";
import { inputsOf } from "./inputs.ts";
import { type Leaf, leavesOf } from "./leaves.ts";
import { type Review, review } from "./review.ts";
import { digestOfPiece, secretsByPiece } from "./secret-index.ts";
import { hidesPrivate, type Session } from "./session.ts";

// Most pull requests edit a file or two, which few Applications read. All else is the same on both sides, so its part of
// the plan can be made from one, and kept for the next pull request from that base.

const PASSING: readonly Lack[] = ["limit", "system", "network"];

export type Part = Pick<Review, "applications" | "findings">;

/** An instance's part of a plan that edits none of its inputs. */
export interface Summary extends Part {
  readonly inputs: readonly string[];
  /** The indexes of those whose edit can do more than change what leaves render. */
  readonly trunk: readonly number[];
  readonly leaves: readonly Leaf[];
  /** The indexes of the Applications whose inputs name a Secret. */
  readonly namingSecrets: readonly number[];
  /** Digests of the pieces of their Secrets' values. Unset unless they had been rendered anyway. */
  readonly secretPieces?: readonly string[];
  /** Those of kustomize that the instance's settings give. */
  readonly buildOptions: readonly string[];
  /** See `groundsOf`. */
  readonly grounds: string;
}

/** Whether its inputs alone decide it: not the commit's id, a plugin, a promotion, or a fault that may pass. */
export function canSummarise(instance: Instance): boolean {
  const { applications, sets } = instance;
  const sources = preparationsOf(instance).flatMap((preparation) => preparation.sources);
  return (
    // One that reads this repository also shows that its URL is known.
    applications.some(({ preparation }) => preparation.sources.some(({ fetched }) => fetched?.local)) &&
    ![...applications, ...sets].some(({ branch }) => branch) &&
    ![...instance.roots, ...sets, ...preparationsOf(instance)].some(
      ({ fault }) => fault instanceof NotEvaluatedError && PASSING.includes(fault.lack),
    ) &&
    !sources.some(({ tool, spec }) => tool === "plugin" || toJsonText(spec).includes("ARGOCD_APP_REVISION"))
  );
}

/** Reviews an instance against itself. `fleet` holds it, with all others empty. */
export async function summarise(
  instance: Instance,
  { fleet, config, session, isRendered }: { fleet: Fleet; config: Config; session: Session; isRendered?: boolean },
): Promise<Summary> {
  const pairs = instance.applications.map((app) => ({ id: app.id, base: app, head: app, affected: false }));
  const change: Change = { base: fleet, head: fleet, pairs, changedFiles: [] };
  const options = {
    config,
    host: session.host,
    hidePrivate: hidesPrivate(session, config),
    all: false,
    instanceWide: true,
  };
  const indexes = new Map([...inputsOf(instance)].map((path, index) => [path, index]));
  const [{ applications, findings }, leaves, nameSecrets] = await Promise.all([
    review(change, pairs, options),
    leavesOf(instance, indexes),
    Promise.all(
      instance.applications.map(async ({ preparation }) => !preparation.fault && preparation.mentions(NAMES_SECRET)),
    ),
  ]);
  const holders = instance.applications.filter((_, index) => nameSecrets[index]);
  return {
    applications,
    findings,
    inputs: [...indexes.keys()],
    trunk: [...trunkOf(instance, leaves, fleet.snapshot)].flatMap((path) => indexes.get(path) ?? []),
    leaves,
    namingSecrets: nameSecrets.flatMap((names, index) => (names ? index : [])),
    secretPieces: isRendered ? [...(await secretsByPiece(holders)).keys()].map(digestOfPiece) : undefined,
    buildOptions: buildOptionsOf(instance.settings.values),
    grounds: groundsOf(instance),
  };
}

/** A digest of what an instance's Applications are rendered and checked under. */
export function groundsOf({ settings, clusters, repositories, projects }: Instance): string {
  return hashOf([settings, clusters, repositories, projects.map(({ object }) => object)]);
}

function trunkOf({ roots, sets, applications }: Instance, leaves: readonly Leaf[], snapshot: Snapshot): Set<string> {
  const indexes = new Set(leaves.map(({ application }) => application));
  // A fault has a finding in the summary, which an edit may move or end.
  const others = applications.filter(({ preparation }, index) => !indexes.has(index) || preparation.fault);
  // Of a folder, a generator takes only the name.
  const reading = sets.map((set) =>
    set.fault || set.gaps.length > 0
      ? set
      : { ...set, inputs: set.inputs.filter((path) => snapshot.entry(path)?.kind !== "directory") },
  );
  return inputsOf({ roots, sets: reading, applications: others });
}

function preparationsOf({ roots, applications }: Instance): Preparation[] {
  return [...roots, ...applications].map(({ preparation }) => preparation);
}
