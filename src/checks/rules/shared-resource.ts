import { syncOption } from "../../argocd/sync-options.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { byId, pairOf, resourcesOf } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { type FieldPath, isEqual, stringAt, valueAt } from "../../support/json.ts";
import { listed } from "../../support/wording.ts";
import {
  BY_ID,
  findOwners,
  searchApps,
  type SearchHit,
  searchTermsForManifest,
  wholeCluster,
} from "../../sync/cluster/search.ts";
import { failsOnShared } from "../../sync/options.ts";
import { differencesBetween } from "../differences.ts";
import { secretsWrittenTwice } from "../references/generated-secrets.ts";
import type { Observation, Rule } from "../rule.ts";
import { sentences } from "../sentences.ts";

// Objects that several Applications render.

/** Each owner is compared with at most this many others, which is enough to find one whose copy differs. */
const MOST_COMPARED = 20;

export const rule: Rule = {
  async inspect(app, context) {
    const { change } = context;
    const pair = pairOf(app, change);
    const [own, before, after] = await Promise.all([
      resourcesOf(app),
      resourcesOf(pair?.base),
      resourcesOf(pair?.head),
    ]);
    const isMoved = pair?.base?.cluster.id !== pair?.head?.cluster.id;
    const isStricter = failsOnShared(pair?.head) && !failsOnShared(pair?.base);
    const { instance, cluster } = app;

    // Both sides run the same searches, so that an old conflict is found at the base too.
    const ownersOf = (resource: Resource): Promise<readonly SearchHit<Resource>[]> | undefined => {
      const query = { indexer: BY_ID, key: resource.id };
      const [earlier, later] = [before, after].map((resources) => resources && byId(resources).get(resource.id));
      if (!change) return searchApps(wholeCluster(instance, cluster.id), app, { ...query, terms: [] });
      if (!later) return undefined;
      if (!earlier || isMoved || isStricter)
        return searchApps(wholeCluster(instance, cluster.id), app, {
          ...query,
          terms: searchTermsForManifest(resource),
        });
      return isEqual(earlier.object, later.object) ? undefined : findOwners(app, resource);
    };
    const observations = (own ?? [])
      .filter(isNamedAndNoHook)
      .map(async (resource) => conflictOver(resource, app, (await ownersOf(resource)) ?? []));
    return (await Promise.all([...observations, secretsWrittenTwice(app, context)])).flat();
  },
};

function isNamedAndNoHook({ hooks, object }: Resource): boolean {
  return hooks.length === 0 && Boolean(stringAt(object, "metadata", "name"));
}

function conflictOver(resource: Resource, app: App, owners: readonly SearchHit<Resource>[]): Observation[] {
  const others = owners.slice(0, MOST_COMPARED).filter((other) => other.app !== app && isNamedAndNoHook(other.value));
  if (others.length === 0) return [];
  const [clash] = others.flatMap((other) => clashesBetween({ app, value: resource }, other));
  const isFatal = failsOnShared(app) || others.some((other) => failsOnShared(other.app));
  const message = sentences(
    `${describe(resource)} on ${app.cluster.name} is also rendered by ${listed(
      others.map((other) => other.app.name),
      3,
    )}`,
    clash && `The copies differ at ${formatPath(clash)}, so each sync overwrites the other's`,
    isFatal && "Under FailOnSharedResource=true the sync fails",
    "Argo CD tracks one owner at a time, and deleting either can delete the object",
    "Leave it to one Application, or rename it",
  );
  const subject = { app, resource, path: ["metadata", "name"] };
  return [
    {
      rule: "shared-resource",
      severity: clash || isFatal ? "error" : "warning",
      message,
      identity: resource.id,
      owner: app,
      subject,
    },
  ];
}

/** With server-side apply, one Application may deliberately set a few fields of another's object. */
function clashesBetween(a: SearchHit<Resource>, b: SearchHit<Resource>): FieldPath[] {
  const differences = differencesBetween(a.value, b.value);
  const isPartial = [a, b].some(
    ({ app, value }) => syncOption("ServerSideApply", app.manifest, value.object) === "true",
  );
  if (!isPartial) return differences;
  return differences.filter((path) => [a, b].every(({ value }) => valueAt(value.object, ...path) !== undefined));
}
