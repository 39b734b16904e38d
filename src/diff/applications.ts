import type { ApplicationChange, ResourceChange } from "../model/application-change.ts";
import type { App, Causes, Change, Outcome, Pair, Resource } from "../model/fleet.ts";
import { survives } from "../queries/plan.ts";
import { RefusedError } from "../support/errors.ts";
import { mapInTurns } from "../support/in-turns.ts";
import { isEqual } from "../support/json.ts";
import { fatesOf, removalOf } from "../sync/fates/index.ts";
import { chartMovesOf } from "./charts.ts";
import { type CounterpartContext, originalOf, withPreviousVersions } from "./counterparts.ts";
import { syncOf } from "./effects.ts";
import { noiseOf } from "./noise.ts";
import { diffObject } from "./object.ts";
import { overlayOverridesOf } from "./overlays.ts";
import { overridesOf } from "./overrides.ts";
import { differs, idWithoutHash, type ObjectPair, pairObjects } from "./pairing.ts";
import { markRandomValues } from "./random.ts";
import { requestChanges } from "./requests.ts";
import { diffResources, supersededIn } from "./resources.ts";
import { statusOf } from "./status.ts";

export interface DiffContext extends CounterpartContext {
  /** The changed files that explain an Application's diff. */
  readonly causesOf: (pair: Pair) => Promise<Causes>;
  /** Render the unaffected Applications too. */
  readonly all: boolean;
  /** Give only counts for what took a credential to fetch. */
  readonly hidePrivate: boolean;
}

type Result = Pick<ApplicationChange, "status" | "reason" | "resources" | "sync" | "requests">;

/** What the change does to each Application. Only affected ones are rendered, unless `all`. */
export function diffApplications(pairs: readonly Pair[], context: DiffContext): Promise<ApplicationChange[]> {
  return mapInTurns(pairs, (pair) => diffApplication(pair, context));
}

async function diffApplication(pair: Pair, context: DiffContext): Promise<ApplicationChange> {
  const { base, head, affected } = pair;
  const { instance, namespace, name, environment, cluster } = (head ?? base) as App;
  const result = await resultOf(pair, context);
  const change: ApplicationChange = {
    instance: instance.name,
    namespace,
    name,
    environment,
    cluster: cluster.name,
    ...result,
    ...(affected && { affected }),
    ...(affected && (await fateOf(pair, context.change))),
    ...specChangeOf(pair),
  };
  if (change.resources.length > 0 || change.specDiff) {
    const { read, defining } = await context.causesOf(pair);
    change.causes = [...new Set([...read, ...defining])].sort();
    if (change.specChange) change.specChange.causes = [...new Set(defining)].sort();
  }
  if (context.hidePrivate && [base, head].some((app) => app?.preparation.credentialed)) return withhold(change);
  return head && affected && change.reason === undefined ? withBackground(change, { base, head }, context) : change;
}

/** Adds what a reviewer would otherwise look up: the charts' notes, overridden edits, and other environments. */
async function withBackground(
  change: ApplicationChange,
  { base, head }: { base: App | undefined; head: App },
  context: DiffContext,
): Promise<ApplicationChange> {
  if (!base) {
    const sameAs = await originalOf(head, context);
    return { ...change, ...(sameAs && { sameAs }) };
  }
  const [charts, overrides, resources, specChange] = await Promise.all([
    chartMovesOf(base, head),
    change.resources.length === 0 && head.preparation.sources.every(({ tool }) => tool !== "helm")
      ? overlayOverridesOf(head, context.change)
      : overridesOf(base, head),
    Promise.all(change.resources.map((object) => withPreviousVersions(object, head, context))),
    change.specChange && withPreviousVersions(change.specChange, head, context),
  ]);
  return {
    ...change,
    resources,
    ...(specChange && { specChange }),
    ...(charts.length > 0 && { charts }),
    ...(overrides.length > 0 && { overrides }),
  };
}

/** The Application's status and changed objects, or the reason why they are unknown. */
async function resultOf(pair: Pair, context: DiffContext): Promise<Result> {
  const { base, head, unknown } = pair;
  // Its parent has no result on one side. That is no obstacle if the change repairs a parent that Argo CD refused.
  const isRepair = head !== undefined && unknown instanceof RefusedError;
  if (unknown && !isRepair) return { ...statusOf(unknown), resources: [] };
  if (base && head && !pair.affected && !context.all) {
    const { fault } = head.preparation;
    return { ...(fault ? statusOf(fault) : { status: "unchanged" }), resources: [] };
  }

  const [before, after] = await Promise.all([base?.outcome(), head?.outcome()]);
  if (after && after.status !== "rendered") return { ...statusOf(after.fault), resources: [] };
  // A base that Argo CD refuses is compared as empty. One that wetdiff could not evaluate cannot be compared.
  const baseFault = before && before.status !== "rendered" ? before.fault : unknown;
  if (head && baseFault && !(baseFault instanceof RefusedError)) return { ...statusOf(baseFault), resources: [] };

  const pairs = await pairUnlessEqual(pair, resourcesOf(before), resourcesOf(after));
  const fates = pairs.length > 0 ? (await fatesOf(pair, context.change)).objects : undefined;
  const sides = { base: baseFault ? undefined : base, head, fates, ignore: context.config.ignore ?? [] };
  const resources = [...(await diffResources(pairs, sides)), ...supersededIn(pairs, fates)];
  const sync = head && resources.length > 0 && { sync: syncOf(head, pairs) };
  if (baseFault) {
    const reason = `Its objects at base are unknown: ${baseFault.message}`;
    return { status: head ? "changed" : "removed", reason, resources, ...sync };
  }
  const staying = pairs.flatMap(({ before: old, after: current }) => {
    const type = old && fates?.get(old.id)?.type;
    return current ?? (old && (type === "orphaned" || type === "left-behind") ? old : []);
  });
  const requests = requestChanges(
    pairs.flatMap(({ before: old }) => old ?? []),
    staying,
  );
  const result = { resources, ...sync, ...(requests.length > 0 && { requests }) };
  if (!base || !head) return { status: head ? "added" : "removed", ...result };
  return { status: resources.length > 0 ? "changed" : "unchanged", ...result };
}

/** Pairs the two sides' objects. Empty if none differs, which saves the second render that finds random values. */
async function pairUnlessEqual(
  pair: Pair,
  before: readonly Resource[],
  after: readonly Resource[],
): Promise<ObjectPair[]> {
  if (!pairResources(pair, before, after).some(differs)) return [];
  const marked = await Promise.all([markRandomValues(pair.base, before), markRandomValues(pair.head, after)]);
  return pairResources(pair, ...marked);
}

/** What becomes of the Application itself, if its parent deletes or drops it. */
async function fateOf(pair: Pair, change: Change): Promise<Pick<ApplicationChange, "fate">> {
  const removal = pair.base && (await removalOf(pair.base, change));
  if (!removal || (pair.head && removal.type !== "deleted")) return {};
  return { fate: { type: pair.head ? "recreated" : removal.type, certain: removal.certain, reason: removal.reason } };
}

function resourcesOf(outcome: Outcome | undefined): readonly Resource[] {
  return outcome?.status === "rendered" ? outcome.resources : [];
}

/** The cluster is part of an object's identity: on another one, everything is new. */
function pairResources({ base, head }: Pair, before: readonly Resource[], after: readonly Resource[]): ObjectPair[] {
  return pairObjects(before, after, base?.cluster.id === head?.cluster.id ? [({ id }) => id, idWithoutHash] : []);
}

/** The diff of the Application's own manifest. */
function specChangeOf({ base, head, unknown }: Pair): Pick<ApplicationChange, "specDiff" | "specChange"> {
  if (unknown || isEqual(base?.manifest, head?.manifest)) return {};
  const { namespace, name } = (head ?? base) as App;
  const { diff, ...read } = diffObject(base?.manifest, head?.manifest, {
    whole: undefined,
    foldOf: (edit) => noiseOf(edit, new Map()),
  });
  return {
    specDiff: diff,
    specChange: { group: "argoproj.io", kind: "Application", namespace, name, effects: [], ...read },
  };
}

/** Replaces the objects of an Application that has a private source with their counts. */
function withhold({ resources, sync, reason, requests: _requests, ...rest }: ApplicationChange): ApplicationChange {
  const isLeftRunning = (object: ResourceChange): boolean => object.change === "removed" && survives(object);
  const count = (wanted: ResourceChange["change"]): number =>
    resources.filter((object) => object.change === wanted && !isLeftRunning(object)).length;
  const leftRunning = resources.filter(isLeftRunning).length;
  return {
    ...rest,
    resources: [],
    ...(resources.length > 0 && {
      withheld: {
        added: count("added"),
        removed: count("removed"),
        changed: count("changed"),
        ...(leftRunning > 0 && { leftRunning }),
      },
    }),
    ...(sync && { sync: { ...sync, hooks: [] } }),
    ...(reason && { reason: "The reason is withheld, since a source is private and this report is public." }),
  };
}
