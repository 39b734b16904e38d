import type { Assumption } from "../model/assumption.ts";
import type { App, AppSet, Definition, DestinationCluster, Instance, Root } from "../model/fleet.ts";
import type { Preparation } from "../model/rendering.ts";
import type { Side } from "../sides/side.ts";
import type { Fault } from "../support/errors.ts";
import { groupBy, memoize, once } from "../support/memo.ts";
import { hashOf } from "../system/hash.ts";
import type { ControlPlaneState } from "./control-plane.ts";
import { type ClusterCrds, openClusterCrds } from "./crds.ts";
import { environmentOf } from "./environments.ts";
import { settingsAssumptions } from "./inference.ts";
import { outcomeOf, toAppResources, volatileOf } from "./outcome.ts";
import type { Prepare } from "./preparations.ts";
import { openServedApis, type ServedApis } from "./served-apis.ts";
import type { InstanceSpec } from "./spec.ts";

export type Draft<T> = { -readonly [Key in keyof T]: T[Key] extends readonly (infer Item)[] ? Item[] : T[Key] };

/** An instance that the walk fills in. */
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
  add(
    parts: Pick<App, "manifest" | "definition" | "duplicates" | "cluster" | "preparation" | "foreign" | "branch">,
  ): App;
  /** Records that a render during the walk failed, so that the fault is told even where nothing else renders it. */
  fail(app: App, fault: Fault): void;
  /** Once every Application is known: lets those that ask for API versions see their cluster's CRDs. */
  complete(): Promise<void>;
}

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
  const { controlPlane, infers, inferredBy, side, isOneOfSeveral } = context;
  const grouping = { configured: side.config.environments ?? [], byInstance: isOneOfSeveral };
  const applications: Draft<App>[] = [];
  const withoutCrds = new Map<App, Preparation>();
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

  /** A kind's scope cannot change, so a CRD that enters or leaves git tells it for both sides. */
  function withScopesOfOtherSide(id: DestinationCluster["id"]): ClusterCrds {
    const own = crdsOn(id);
    return {
      ...own,
      async isClusterScoped(group, kind) {
        const here = await own.isClusterScoped(group, kind);
        const there = (await instance.otherSide?.isClusterScoped?.(id, group, kind)) ?? here;
        return here === there || (await own.find(group, kind)) ? here : there;
      },
    };
  }

  /**
   * The CRDs are rendered only if this Application is, so its key stands in for them with their own keys. The versions
   * that are in use need no place in it, since both sides take them from the base.
   */
  async function seeingCrds({ manifest, cluster, preparation }: App): Promise<Preparation> {
    const clusterCrds = crdsOn(cluster.id);
    const final = once(async () => {
      const [defined, statuses] = await Promise.all([clusterCrds.apiVersions(), apis.statusesFor({ preparation, cluster })]);
      const used = statuses.filter(({ status }) => status === "used").map((api) => api.name);
      return context.prepare(manifest, cluster, { apiVersions: [...defined, ...used] });
    });
    return {
      ...preparation,
      key: `${preparation.key} ${hashOf(await clusterCrds.fingerprint())}`,
      render: async (only) => (await final()).render(only),
      volatile: async () => (await final()).volatile(),
    };
  }

  return {
    instance,
    infers,
    apis,
    add(parts) {
      const { name: appName, namespace } = parts.manifest.metadata;
      const app: Draft<App> = {
        ...parts,
        duplicates: parts.duplicates as Definition[],
        type: "application",
        id: `${name}/${namespace}/${appName}`,
        instance,
        namespace,
        name: appName,
        environment: environmentOf({ ...parts, instance, name: appName }, grouping),
        outcome: once(() => {
          side.observer.rendered?.(app.id, "the command or a check needs its objects");
          return outcomeOf(app, withScopesOfOtherSide(app.cluster.id));
        }),
        volatile: once(() => volatileOf(app)),
        assumptions: () => apis.assumptionsOf(parts),
        unknownApis: async () => (await apis.statusesFor(parts)).filter(({ status }) => status === "unknown"),
      };
      applications.push(app);
      return app;
    },
    fail(app, fault) {
      if (!app.preparation.fault) Object.assign(app, { preparation: { ...app.preparation, fault } });
    },
    async complete() {
      instance.otherSide = await inferredBy;
      if (instance.otherSide) instance.otherSide.otherSide = instance;
      instance.assumptions.push(...settingsAssumptions(controlPlane), ...(await apis.assumptionsOfParents()));
      instance.partlyKnown = await apis.partlyKnown();
      const asking = applications.filter(({ preparation }) => preparation.readsApiVersions && !preparation.fault);
      for (const app of asking) withoutCrds.set(app, app.preparation);
      await Promise.all(asking.map(async (app) => (app.preparation = await seeingCrds(app))));
    },
  };
}
