import type { Config } from "../config/schema.ts";
import { buildOptionsOf } from "../discovery/preparations.ts";
import type { Assumption } from "../model/assumption.ts";
import { type Lack, NotEvaluatedError } from "../model/errors.ts";
import type { Change, Fleet, Inferred, Instance } from "../model/fleet.ts";
import { toJsonText } from "../model/json.ts";
import { appsWithSecrets, maskSecrets, secretDigestsOf } from "../secrets/index.ts";
import { hashOf } from "../system/hash.ts";
import { inputsOf } from "./inputs.ts";
import { type Leaf, leavesOf, trunkOf } from "./leaves.ts";
import { type Review, review } from "./review.ts";
import { hidesPrivate, type Session } from "./session.ts";

// Most pull requests edit a file or two, which few Applications read. All else is the same on both sides, so its part of
// the plan can be made from one, and kept for the next pull request from that base.

const PASSING: readonly Lack[] = ["limit", "system", "network"];

export interface Part extends Pick<Review, "applications" | "findings"> {
  /** All that its instance reads. */
  readonly inputs: readonly string[];
  readonly assumptions?: readonly Assumption[];
}

/** An instance's part of a plan that edits none of its inputs. */
export interface Summary extends Part {
  /** See `trunkOf`. As indexes in `inputs`. */
  readonly trunk: readonly number[];
  readonly leaves: readonly Leaf[];
  /** The indexes of the Applications that may have secret values. */
  readonly namingSecrets: readonly number[];
  /** See `secretDigestsOf`. Unset unless they had been rendered anyway. */
  readonly secretDigests?: readonly string[];
  /** Whether an Application that follows a branch may have other Secrets once that has been promoted. */
  readonly hasWaitingSecrets: boolean;
  /** Those of kustomize that the instance's settings give. */
  readonly buildOptions: readonly string[];
  readonly inferred?: Inferred;
  /** See `groundsOf`. */
  readonly grounds: string;
}

export interface SummaryOptions {
  /** Holds the instance, with all others empty. */
  readonly fleet: Fleet;
  /** The same instance, with this side read in place of each branch that it follows. */
  readonly promoted: Instance;
  readonly config: Config;
  readonly session: Session;
  /** The command has rendered every Application, so their Secrets are known at no cost. */
  readonly isRendered: boolean;
}

/** Reviews an instance against itself. Undefined unless its inputs alone decide the result. */
export async function summarise(
  instance: Instance,
  { fleet, promoted, config, session, isRendered }: SummaryOptions,
): Promise<Summary | undefined> {
  const walks = [...new Set([instance, promoted])];
  if (!walks.every(isDecidedByInputs)) return undefined;
  const pairs = instance.applications.map((app) => ({ id: app.id, base: app, head: app, affected: false }));
  const change: Change = { base: fleet, head: fleet, pairs, changedFiles: [] };
  const options = {
    config,
    host: session.host,
    hidePrivate: hidesPrivate(session, config),
    all: false,
    instanceWide: true,
  };
  const inputs = [...new Set(walks.flatMap((walk) => [...inputsOf(walk)]))];
  const indexes = new Map(inputs.map((path, index) => [path, index]));
  const [{ applications, findings }, leaves, trunks, holders, hasWaitingSecrets] = await Promise.all([
    // An error may quote a credential from files that no later run reads.
    review(change, pairs, options).then((part) => maskSecrets(part, { instances: [instance] })),
    leavesOf(instance, indexes),
    Promise.all(walks.map((walk) => trunkOf(walk, fleet.snapshot))),
    appsWithSecrets(instance.applications),
    bringsSecrets(promoted, instance),
  ]);
  const holding = new Set(holders);
  return {
    applications,
    findings,
    inputs,
    assumptions: instance.assumptions,
    trunk: trunks.flat().flatMap((path) => indexes.get(path) ?? []),
    leaves,
    namingSecrets: instance.applications.flatMap((app, index) => (holding.has(app) ? index : [])),
    secretDigests: isRendered ? await secretDigestsOf(holders) : undefined,
    hasWaitingSecrets,
    buildOptions: buildOptionsOf(instance.settings.values),
    inferred: instance.inferred,
    grounds: groundsOf(instance),
  };
}

/** A digest of what an instance's Applications are rendered and checked under. */
export function groundsOf({ settings, clusters, repositories, projects }: Instance): string {
  return hashOf([settings, clusters, repositories, projects.map(({ object }) => object)]);
}

async function bringsSecrets(promoted: Instance, instance: Instance): Promise<boolean> {
  const keys = new Set(instance.applications.map(({ preparation }) => preparation.key));
  const waiting = promoted.applications.filter(({ preparation }) => !keys.has(preparation.key));
  return (await appsWithSecrets(waiting)).length > 0;
}

/** Not by the commit's id, a plugin, or a fault that may pass. */
function isDecidedByInputs({ roots, applications, sets }: Instance): boolean {
  const preparations = [...roots, ...applications].map(({ preparation }) => preparation);
  const sources = preparations.flatMap((preparation) => preparation.sources);
  return (
    // One that reads this repository also shows that its URL is known.
    applications.some(({ preparation }) => preparation.sources.some(({ fetched }) => fetched?.local)) &&
    ![...roots, ...sets, ...preparations].some(
      ({ fault }) => fault instanceof NotEvaluatedError && PASSING.includes(fault.lack),
    ) &&
    !sources.some(({ tool, spec }) => tool === "plugin" || toJsonText(spec).includes("ARGOCD_APP_REVISION"))
  );
}
