import type { App, Resource } from "../../model/fleet.ts";
import { describe } from "../../queries/describe.ts";
import { escapeRegExp } from "../../support/regexp.ts";
import { listed } from "../../support/wording.ts";
import { type Indexer, indexOfApp, searchApps, wholeCluster } from "../../sync/cluster/search.ts";
import { crdFor, isCustom, kindKey } from "../../sync/submissions.ts";
import { type TouchedApp, warnOf } from "../hazards.ts";
import type { ChangeContext, Observation } from "../rule.ts";
import { sentences } from "../sentences.ts";

const BY_KIND: Indexer<Resource> = (resources) => resources.map((resource) => [kindKey(resource), resource]);
/** One other object shows no convention. */
const FEWEST_OTHERS = 2;

/**
 * Custom resources in a version that no other object of their kind has, where no CRD tells which versions are served.
 * Moving an existing object to a later version is a migration, and is left alone.
 */
export async function oddVersions(app: TouchedApp, context: ChangeContext): Promise<Observation[]> {
  const { head, touched } = app;
  const isMigrated = (resource: Resource): boolean =>
    touched.some(
      ({ resource: other, earlier }) =>
        earlier && kindKey(other) === kindKey(resource) && maturityOf(other) > maturityOf(earlier),
    );
  const observations = touched.map(async ({ resource, earlier }) => {
    if (!isCustom(resource) || earlier?.version === resource.version || isMigrated(resource)) return [];
    if (await crdFor(head, resource)) return [];
    const others = await othersOfKind(resource, app, context);
    if (others.length < FEWEST_OTHERS || others.some(({ version }) => version === resource.version)) return [];
    const versions = listed([...new Set(others.map(({ version }) => version))].sort());
    const message = sentences(
      `${describe(resource)} uses ${resource.group}/${resource.version}, while the others of its kind use ${versions}`,
      "The cluster may not serve that version. Use theirs",
    );
    return [warnOf("api-not-served", head, resource, { key: "odd version", path: ["apiVersion"], message })];
  });
  return (await Promise.all(observations)).flat();
}

/** At the base: the Application's own, if it has enough. Else the cluster's, as far as the first in the same version. */
async function othersOfKind(
  resource: Resource,
  { base, head }: TouchedApp,
  { change }: ChangeContext,
): Promise<readonly Resource[]> {
  const key = kindKey(resource);
  const ofKindIn = async (app: App): Promise<readonly Resource[]> => (await indexOfApp(app, BY_KIND)).get(key) ?? [];
  const agree = (others: readonly Resource[]): boolean => others.some(({ version }) => version === resource.version);
  const own = base ? await ofKindIn(base) : [];
  if (own.length >= FEWEST_OTHERS || agree(own)) return own;

  const cluster = wholeCluster(change.base, head.cluster.id);
  const sameType = [`${resource.group}/${resource.version}`, resource.kind].map(
    (text) => new RegExp(`${escapeRegExp(text)}\\b`),
  );
  for (const app of cluster.apps) {
    const mentioned = await Promise.all(sameType.map((pattern) => app.preparation.mentions(pattern)));
    if (mentioned.every(Boolean) && agree(await ofKindIn(app))) return ofKindIn(app);
  }
  const hits = await searchApps(cluster, head, { indexer: BY_KIND, key, terms: [`${resource.group}/`, resource.kind] });
  return hits.map(({ value }) => value);
}

/** Orders versions as Kubernetes does: v1alpha1, v1beta1, v2beta1, v1, v2. */
function maturityOf({ version }: Resource): number {
  const [, major = 0, level = "", minor = 0] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
  return ["alpha", "beta", ""].indexOf(level) * 1e6 + Number(major) * 1e3 + Number(minor);
}
