import type { Assumption } from "../model/assumption.ts";
import type { Application } from "../model/argocd.ts";
import type { App, AppSet, Definition, DestinationCluster, Instance, Root } from "../model/fleet.ts";
import type { Preparation } from "../model/rendering.ts";
import type { Side } from "../sides/side.ts";
import type { Fault } from "../support/errors.ts";
import { groupBy, memoize, once } from "../support/memo.ts";
import { hashOf } from "../system/hash.ts";
import type { ControlPlaneState } from "./control-plane.ts";
import { type ClusterCrds, openClusterCrds } from "./crds.ts";
import { environmentOf, mergedEnvironments } from "./environments.ts";
import { settingsAssumptions } from "./inference.ts";
import { outcomeOf, toAppResources, volatileOf } from "./outcome.ts";
import type { Prepare } from "./preparations.ts";
import { openServedApis, type ServedApis } from "./served-apis.ts";
import type { InstanceSpec } from "./spec.ts";

// Builds the `Instance` and `App` values that diffs and checks use. load-instance.ts decides what goes into them.

/** The same type, with fields and arrays that can be written to. */
type Draft<T> = { -readonly [Key in keyof T]: T[Key] extends readonly (infer Item)[] ? Item[] : T[Key] };

/** An instance while it is being loaded. */
export interface InstanceDraft {
  readonly instance: Instance & {
    roots: Root[];
    projects: Definition[];
    sets: AppSet[];
    rejects: Draft<Instance>["rejects"];
    assumptions: Assumption[];
    partlyKnown?: Instance["partlyKnown"];
  };
  /** Whether facts that git lacks may be inferred. */
  readonly infers: boolean;
  readonly apis: ServedApis;
  /** Adds an Application. It is rendered when its `outcome` is first asked for. */
  add(parts: AppParts): App;
  /**
   * Records that an Application failed to render while loading, so that this is reported even if nothing renders it
   * again.
   */
  fail(app: App, fault: Fault): void;
  /**
   * Call once every Application is added. Links the two sides, records what was assumed, and gives charts that read
   * `.Capabilities.APIVersions` the versions of their cluster's CRDs.
   */
  complete(): Promise<void>;
}

export type AppParts = Pick<
  App,
  | "manifest"
  | "definition"
  | "duplicates"
  | "cluster"
  | "preparation"
  | "foreign"
  | "branch"
  | "builtFor"
  | "awaitsPromotion"
> & {
  /** The manifest, with the sources that `preparation` is of. */
  readonly rendered: Application;
};

interface DraftContext {
  readonly controlPlane: ControlPlaneState;
  readonly prepare: Prepare;
  readonly side: Side;
  readonly isOneOfSeveral: boolean;
  readonly infers: boolean;
  /** See `InferenceOptions`. */
  readonly inferredBy?: Promise<Instance>;
}

export function draftInstance(spec: InstanceSpec, context: DraftContext): InstanceDraft {
  const { name } = spec;
  const { controlPlane, infers, inferredBy, prepare, side, isOneOfSeveral } = context;
  const grouping = { configured: side.config.environments ?? [], byInstance: isOneOfSeveral };
  const applications: Draft<App>[] = [];
  // Each chart as prepared before `complete`. CRDs are rendered from these, or they would wait for themselves.
  const withoutCrds = new Map<App, Preparation>();
  const renderedAs = new Map<App, Application>();
  const asLoaded = (app: App): Preparation => withoutCrds.get(app) ?? app.preparation;
  const byCluster = once(() => groupBy(applications, ({ cluster }) => cluster.id));
  const byNamespace = once(() => groupBy(applications, ({ manifest }) => manifest.spec.destination.namespace));
  const crdsByCluster = new Map<string, ClusterCrds>();
  const crdsOn = (id: DestinationCluster["id"]): ClusterCrds =>
    memoize(crdsByCluster, id, () =>
      openClusterCrds(() =>
        (byCluster().get(id) ?? []).map((owner) => ({
          owner,
          preparation: asLoaded(owner),
        })),
      ),
    );

  const instance: InstanceDraft["instance"] = {
    name,
    ...controlPlane,
    assumptions: [],
    isClusterScoped: (id, group, kind) => crdsOn(id).isClusterScoped(group, kind),
    usesApi: (id, apiVersion) => apis.isInUse(id, apiVersion),
    roots: [],
    projects: [],
    sets: [],
    rejects: [],
    applications,
    snapshot: side.snapshot,
    isOneOfSeveral,
    applicationsOn(id, namespace) {
      if (namespace === undefined) return byCluster().get(id) ?? [];
      return (
        byNamespace()
          .get(namespace)
          ?.filter(({ cluster }) => cluster.id === id) ?? []
      );
    },
    async crd(id, group, kind) {
      const found = await crdsOn(id).find(group, kind);
      const [resource] = found ? toAppResources([found.rendered], found.owner).resources : [];
      return found && resource && { app: found.owner, resource };
    },
  };

  const apis = openServedApis(instance, { spec, controlPlane, infers, inferredBy, asLoaded });

  return {
    instance,
    infers,
    apis,
    add({ rendered, ...parts }) {
      const { name: appName, namespace } = parts.manifest.metadata;
      const app: Draft<App> = {
        type: "application",
        ...parts,
        duplicates: parts.duplicates as Definition[],
        id: `${name}/${namespace}/${appName}`,
        instance,
        namespace,
        name: appName,
        environment: environmentOf({ instance, name: appName, ...parts }, grouping),
        outcome: once(() => {
          side.observer.rendered?.(app.id, "the command or a check needs its objects");
          return outcomeOf(app, withScopesOfOtherSide(crdsOn(app.cluster.id), app));
        }),
        volatile: once(() => volatileOf(app)),
        assumptions: () => apis.assumptionsOf(parts),
        unknownApis: async () => (await apis.statusesFor(parts)).filter(({ status }) => status === "unknown"),
      };
      applications.push(app);
      renderedAs.set(app, rendered);
      return app;
    },
    fail(app, fault) {
      if (!app.preparation.fault) Object.assign(app, { preparation: { ...app.preparation, fault } });
    },
    async complete() {
      for (const apps of byCluster().values()) {
        const merged = mergedEnvironments(apps, grouping);
        for (const app of apps) app.environment = merged.get(app.environment) ?? app.environment;
      }
      instance.otherSide = await inferredBy;
      if (instance.otherSide) instance.otherSide.otherSide = instance;
      instance.assumptions.push(...settingsAssumptions(controlPlane), ...(await apis.assumptionsOfParents()));
      instance.partlyKnown = await apis.partlyKnown();
      const asking = applications.filter(({ preparation }) => preparation.readsApiVersions && !preparation.fault);
      for (const app of asking) withoutCrds.set(app, app.preparation);
      const updates = asking.map(async (app) => {
        app.preparation = await prepareWithCrds(
          { ...app, manifest: renderedAs.get(app) ?? app.manifest },
          { crds: crdsOn(app.cluster.id), apis, prepare },
        );
      });
      await Promise.all(updates);
    },
  };
}

/** A kind's scope cannot change, so a CRD that only one side has gives the scope for both. */
function withScopesOfOtherSide(own: ClusterCrds, { instance, cluster }: App): ClusterCrds {
  return {
    ...own,
    async isClusterScoped(group, kind) {
      const here = await own.isClusterScoped(group, kind);
      const there = (await instance.otherSide?.isClusterScoped?.(cluster.id, group, kind)) ?? here;
      return here === there || (await own.find(group, kind)) ? here : there;
    },
  };
}

/**
 * Prepares a chart again, with the API versions of its cluster's CRDs. Those are rendered only when the chart is, so
 * their render keys go into its key. Versions inferred from the base's objects need not: both sides have the same.
 */
async function prepareWithCrds(
  { manifest, cluster, preparation }: App,
  { crds, apis, prepare }: { crds: ClusterCrds; apis: ServedApis; prepare: Prepare },
): Promise<Preparation> {
  const final = once(async () => {
    const [defined, statuses] = await Promise.all([crds.apiVersions(), apis.statusesFor({ preparation, cluster })]);
    const used = statuses.filter(({ status }) => status === "used").map((api) => api.name);
    return prepare(manifest, cluster, { apiVersions: [...defined, ...used] });
  });
  return {
    ...preparation,
    key: `${preparation.key} ${hashOf(await crds.fingerprint())}`,
    render: async (only) => (await final()).render(only),
    volatile: async () => (await final()).volatile(),
  };
}
