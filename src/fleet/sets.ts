import { posix } from "node:path";
import { expandSet, type Expansion } from "../applicationset/expand.ts";
import type { AppSet, Definition, Instance } from "../model/fleet.ts";
import type { Sources } from "../model/sources.ts";
import type { Side } from "../sides/side.ts";
import { type JsonObject, stringAt, toJsonText } from "../support/json.ts";
import { memoize } from "../support/memo.ts";
import { fixedPartOf } from "../support/paths.ts";
import { assumptionOf } from "./assumed-clusters/gaps.ts";
import { type Assuming, noteClusters, withUnknownClusters } from "./assumed-clusters/index.ts";
import type { ExpandWith } from "./assumed-clusters/probe.ts";
import type { ControlPlaneState } from "./control-plane.ts";
import type { InstanceSpec } from "./spec.ts";

interface Expanded extends Expansion {
  /** The side whose repository its git generators read. Undefined when they read none, so that it serves both. */
  readonly readFrom: Side | undefined;
  readonly branch: string | undefined;
}

export type Expand = (definition: Definition, duplicates: Definition[], instance: Instance) => Promise<AppSet>;

type Expansions = WeakMap<JsonObject, Map<string, Promise<Expanded>>>;

/**
 * Expansions that read no repository serve both sides, and are kept under the run's renderer. The rest are kept by
 * side.
 */
const stores = new WeakMap<Side | Side["renderer"], Expansions>();

/**
 * Gives a function that expands an ApplicationSet. Equal text parses to the same object, which is the key for reusing
 * results.
 */
export function expander(
  { side, assuming }: { side: Side; assuming?: Assuming },
  spec: InstanceSpec,
  { settings, clusters: known }: ControlPlaneState,
): Expand {
  const fixtures = side.config.generators ?? [];
  const context = toJsonText([settings.version, settings.namespace, settings.parameters, known, fixtures]);
  const storeOf = (owner: Side | Side["renderer"]): Expansions => memoize(stores, owner, () => new WeakMap());

  async function expand(
    { object, namespace }: Definition,
    ...[more, { sources = side.sources, omitsLocalCluster } = {}]: Parameters<ExpandWith>
  ): Promise<Expanded> {
    let readFrom: Side | undefined;
    let branch: string | undefined;
    const git: Sources["git"] = async (...request) => {
      readFrom = side;
      const fetched = await sources.git(...request);
      branch ??= fetched.branch;
      return fetched;
    };
    const clusters = more.length > 0 ? [...known, ...more] : known;
    const options = { namespace, settings, clusters, omitsLocalCluster, sources: { git }, fixtures };
    return { ...(await expandSet(object, options)), readFrom, branch };
  }

  async function expandOnce(definition: Definition, ...[more, options]: Parameters<ExpandWith>): Promise<Expanded> {
    const key = definition.namespace + toJsonText([more, options?.omitsLocalCluster === true]) + context;
    const from = (store: Expansions): Promise<Expanded> => {
      const byContext = memoize(store, definition.object, () => new Map<string, Promise<Expanded>>());
      return memoize(byContext, key, () => expand(definition, more, options));
    };
    const shared = await from(storeOf(side.renderer));
    return (shared.readFrom ?? side) === side ? shared : from(storeOf(side));
  }

  return async (definition, duplicates, instance) => {
    const { object, namespace, name } = definition;
    const id = `${instance.name}/${namespace}/${name}`;
    let branch: string | undefined;
    const expandWith: ExpandWith = async (...request) => {
      const expanded = await expandOnce(definition, ...request);
      branch ??= expanded.branch;
      return expanded;
    };
    const areListed = (spec.clusters ?? []).length > 0;
    const { applications, fault, gaps, inputs, requests, clusters } = await withUnknownClusters(object, {
      id,
      side,
      namespace: settings.namespace,
      known,
      areListed,
      assuming,
      expandWith,
    });
    const assumed = clusters?.assumed;
    const generated: Definition[] = [];
    const set: AppSet = {
      type: "set",
      id,
      instance,
      namespace,
      name,
      definition,
      duplicates,
      generated,
      fault,
      gaps,
      assumptions: assumed && !assumed.hasFailed ? [assumptionOf(assumed.clusters, assumed.toList)] : undefined,
      inputs,
      watched: () =>
        requests.searches
          .flatMap(({ patterns }) => patterns)
          .map((glob) => fixedPartOf(posix.join("/", glob).slice(1))),
      branch,
    };
    noteClusters(set, clusters);
    for (const { object: application, cluster, ...origin } of applications) {
      const assumedCluster = assumed?.clusters.find((each) => each.name === cluster);
      generated.push({
        namespace,
        name: stringAt(application, "metadata", "name") ?? "",
        object: application,
        parent: set,
        generated: assumedCluster ? { ...origin, assumedCluster } : origin,
      });
    }
    return set;
  };
}
