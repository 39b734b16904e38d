import { IN_CLUSTER } from "../argocd/clusters.ts";
import { ARGO_CD_APIS } from "../kubernetes/api-versions.ts";
import { isBuiltInGroup } from "../kubernetes/built-in-kinds.ts";
import { dumpYaml } from "../kubernetes/yaml/index.ts";
import type { Assumption } from "../model/assumption.ts";
import type { App, DestinationCluster, Inferred, Instance, Root } from "../model/fleet.ts";
import type { AskedApi, Preparation } from "../model/rendering.ts";
import { MAY_CONCERN_ARGO_CD, mentioning, NAMES_CRD } from "../queries/prefilters.ts";
import { asFault, NotEvaluatedError } from "../support/errors.ts";
import { groupBy, memoize } from "../support/memo.ts";
import { escapeRegExp } from "../support/regexp.ts";
import { listed } from "../support/wording.ts";
import type { ControlPlaneState } from "./control-plane.ts";
import { openClusterCrds } from "./crds.ts";
import { destinationClusterOf, mayBeInCluster } from "./destination.ts";
import type { InstanceSpec } from "./spec.ts";

// Whether a cluster serves the API versions that charts ask for. It does if git holds the CRD, or if an object of that
// version is live there. Only the versions that a chart names are looked for, and only when that chart is rendered.

/** A root or an Application. */
interface ChartUser {
  readonly preparation: Preparation;
  readonly cluster: DestinationCluster;
}

type Owned = ChartUser & { readonly owner: App | Root };

/**
 * `defined`: git has its CRD. `used`: the base has objects of it, so it is assumed served. `unknown`: assumed not
 * served.
 */
type ApiStatus = AskedApi & { readonly status: "defined" | "used" | "unknown" };

export interface ServedApis {
  /** Whether an object of this API version is on the cluster, though git holds no CRD for it. */
  isInUse(clusterId: string, name: string): Promise<boolean>;
  /**
   * The status of each version that a chart asks for, except Kubernetes' own, Argo CD's and those that the config
   * lists.
   */
  statusesFor(user: ChartUser): Promise<ApiStatus[]>;
  assumptionsOf(user: ChartUser): Promise<Assumption[]>;
  /**
   * The API versions to give, on the next pass, to charts that render Applications or CRDs, and which were inferred.
   */
  ofParents(): Promise<Pick<ControlPlaneState, "parentApis"> & Pick<Inferred, "apiUses">>;
  assumptionsOfParents(): Promise<Assumption[]>;
  partlyKnown(): Promise<NonNullable<Instance["partlyKnown"]>>;
}

export interface ServedApisOptions {
  readonly spec: InstanceSpec;
  readonly controlPlane: ControlPlaneState;
  readonly infers: boolean;
  readonly inferredBy: Promise<Instance> | undefined;
  /** An Application as it was first prepared, without the API versions of its cluster's CRDs. */
  readonly asLoaded: (app: App) => Preparation;
}

const GUARDS_CRD = new RegExp(`APIVersions[^]{0,2000}?(?:${NAMES_CRD.source})`);
/** The version is computed, or the whole list is read. */
const ASKS_UNNAMED = /\.APIVersions\b(?!\.Has\s+["`])/;

export function openServedApis(instance: Instance, options: ServedApisOptions): ServedApis {
  const { spec, controlPlane, infers, inferredBy, asLoaded } = options;
  const definitions = new Map<string, Promise<string[]>>();
  const uses = new Map<string, Promise<boolean>>();
  const loaded = (apps: readonly App[]): (Owned & { owner: App })[] =>
    apps.map((app) => ({ owner: app, cluster: app.cluster, preparation: asLoaded(app) }));
  const configuredFor = ({ known }: DestinationCluster): readonly string[] | undefined =>
    known?.apiVersions ?? spec.apiVersions;

  /** The versions of the CRDs whose inputs name the group. With no group, of all. */
  const definedIn = (clusterId: string, group = ""): Promise<string[]> =>
    memoize(definitions, `${clusterId} ${group}`, async () => {
      const neighbours = loaded(instance.applications.filter(({ cluster }) => cluster.id === clusterId));
      const naming = await mentioning(await mentioning(neighbours, NAMES_CRD), new RegExp(escapeRegExp(group)));
      return openClusterCrds(() => naming).apiVersions();
    });
  const isDefined = async (clusterId: string, name: string): Promise<boolean> =>
    (await definedIn(clusterId, groupOf(name))).includes(name);

  const isInUse: ServedApis["isInUse"] = (clusterId, name) =>
    memoize(uses, `${clusterId} ${name}`, async () => {
      if (inferredBy) return (await (await inferredBy).usesApi?.(clusterId, name)) ?? false;
      if (!infers) return false;
      // What an earlier pass found stays, or a parent that renders the version only when it is served would never settle.
      if (controlPlane.inferred?.apiUses[`${clusterId} ${name}`]) return true;
      return !(await isDefined(clusterId, name)) && rendersAny(loaded(instance.applicationsOn(clusterId)), name);
    });

  async function statusesFor({ preparation, cluster }: ChartUser): Promise<ApiStatus[]> {
    const given = [...(configuredFor(cluster) ?? []), ...(mayBeInCluster(cluster) ? ARGO_CD_APIS : [])];
    const asked = ((await preparation.askedApis?.()) ?? []).filter(
      ({ name }) => !given.includes(name) && !isBuiltInGroup(groupOf(name)),
    );
    const statuses = asked.map(async (api): Promise<ApiStatus> => {
      if (await isDefined(cluster.id, api.name)) return { ...api, status: "defined" };
      return { ...api, status: (await isInUse(cluster.id, api.name)) ? "used" : "unknown" };
    });
    return Promise.all(statuses);
  }

  async function assumptionsOf(user: ChartUser): Promise<Assumption[]> {
    const configured = configuredFor(user.cluster);
    // Once the config lists a cluster's versions, what it leaves out is no longer in doubt.
    const open = (await statusesFor(user)).filter(
      ({ status }) => status === "used" || (status === "unknown" && !configured),
    );
    return open.length > 0 ? [assumptionAbout(open, user.cluster, configured)] : [];
  }

  async function parents(): Promise<Owned[]> {
    const inCluster = destinationClusterOf({ server: IN_CLUSTER.server }, spec, controlPlane);
    const roots = instance.roots.map((owner) => ({ owner, preparation: owner.preparation, cluster: inCluster }));
    const apps = loaded(instance.applications).filter(asksAsChart);
    const areParents = await Promise.all(
      apps.map(
        async ({ preparation }) =>
          (await preparation.mentions(MAY_CONCERN_ARGO_CD)) || preparation.mentions(GUARDS_CRD),
      ),
    );
    return [...roots.filter(asksAsChart), ...apps.filter((_, index) => areParents[index])];
  }

  return {
    isInUse,
    statusesFor,
    assumptionsOf,
    async assumptionsOfParents() {
      // Whichever Applications the change affects, these decide which there are.
      const deciding = (await parents()).map(async (parent) =>
        (await statusesFor(parent)).some(({ guardsChildren }) => guardsChildren) ? assumptionsOf(parent) : [],
      );
      return (await Promise.all(deciding)).flat();
    },
    async partlyKnown() {
      const found = (await parents()).map(async (parent) => {
        if (configuredFor(parent.cluster)) return [];
        const guard = (await statusesFor(parent)).find((api) => api.guardsChildren && api.status === "unknown");
        return guard ? [{ parent: parent.owner, fault: unknownApiFault(guard) }] : [];
      });
      return (await Promise.all(found)).flat();
    },
    async ofParents() {
      const parentApis: Record<string, readonly string[]> = { ...controlPlane.parentApis };
      const apiUses = { ...controlPlane.inferred?.apiUses };
      for (const parent of await parents()) {
        const { id } = parent.cluster;
        const statuses = await statusesFor(parent);
        for (const { name, status } of statuses) apiUses[`${id} ${name}`] = status === "used";
        const served = [
          ...statuses.filter(({ status }) => status !== "unknown").map(({ name }) => name),
          ...((await parent.preparation.mentions(ASKS_UNNAMED)) ? await definedIn(id) : []),
        ];
        if (served.length > 0) parentApis[id] = [...new Set([...(parentApis[id] ?? []), ...served])].sort();
      }
      return { parentApis, apiUses };
    },
  };
}

/** A plugin is told the API versions too, but nothing shows which it asks for. */
function asksAsChart({ preparation: { readsApiVersions, sources } }: ChartUser): boolean {
  return readsApiVersions && sources.every(({ tool }) => tool !== "plugin");
}

function unknownApiFault({ name, template }: AskedApi): NotEvaluatedError {
  return new NotEvaluatedError(`${template} asks for ${name}, and nothing in git shows that the cluster serves it`, {
    reason: "apis",
    remedy: `Add \`apiVersions: [${name}]\` to .wetdiff.yaml if it does, and \`apiVersions: []\` if not.`,
  });
}

function groupOf(name: string): string {
  return name.slice(0, name.indexOf("/"));
}

/**
 * Whether any of these renders an object of that API version, or kind. Renders the cheapest first, and stops at a
 * match.
 */
async function rendersAny(neighbours: readonly ChartUser[], name: string): Promise<boolean> {
  const [group, version, kind] = name.split("/");
  const apiVersion = `${group}/${version}`;
  const stated = new RegExp(String.raw`apiVersion["']?\s*:\s*["']?${escapeRegExp(apiVersion)}\b`);
  const stating = await mentioning(neighbours, stated);
  const candidates = kind ? await mentioning(stating, new RegExp(String.raw`\b${kind}\b`)) : stating;
  // A chart that asks for the version mostly renders it only when told so. One Application stands for all of that chart.
  const asked = await Promise.all(candidates.map(async ({ preparation }) => (await preparation.askedApis?.()) ?? []));
  const guards = candidates.map((_, index) => asked[index]?.find((api) => api.name.startsWith(apiVersion))?.template);
  const charts = groupBy(candidates.entries(), ([index, { preparation }]) =>
    guards[index] ? [guards[index], ...preparation.sources.map(({ spec }) => spec.chart)].join() : index,
  );
  const distinct = [...charts.values()].flatMap(([first]) => first?.[1].preparation ?? []);
  for (const preparation of distinct.sort((a, b) => a.cost - b.cost)) {
    const objects = await preparation.render(stated).catch(asFault);
    if (objects instanceof NotEvaluatedError && objects.reason === "system") throw objects;
    if (objects instanceof Error) continue;
    if (objects.some(({ object }) => object.apiVersion === apiVersion && (!kind || object.kind === kind))) return true;
  }
  return false;
}

function assumptionAbout(
  statuses: readonly ApiStatus[],
  { known }: DestinationCluster,
  configured: readonly string[] = [],
): Assumption {
  const told = [...groupBy(statuses, ({ status }) => status)].map(([status, own]) => {
    const asks = listed(own.map(({ name, template }) => `${name} (in ${template})`));
    return status === "used"
      ? `A chart asks for ${asks}. The base has such objects on that cluster, so it is assumed to be served.`
      : `A chart asks for ${asks}. Nothing in git shows that the cluster serves it, so the chart was rendered without. List what the cluster does serve.`;
  });
  const apiVersions = [...configured, ...statuses.map(({ name }) => name)];
  // A cluster's own list replaces the top-level one.
  const config = known?.apiVersions ? { clusters: [{ name: known.name, apiVersions }] } : { apiVersions };
  return { fact: "api-versions", message: told.join(" "), config: dumpYaml(config) };
}
