import { isBuiltInGroup } from "../../kubernetes/built-in-kinds.ts";
import { withoutHashSuffix } from "../../kubernetes/hash-suffix.ts";
import type { App, Change, Resource } from "../../model/fleet.ts";
import { byId, pairOf, resourcesOf } from "../../queries/change.ts";
import { toJsonText } from "../../support/json.ts";
import { once } from "../../support/memo.ts";
import { BY_PROVISION, isGenerated, provides, type Provision } from "../../sync/cluster/references/provisions.ts";
import { describeUse, resolve } from "../../sync/cluster/references/resolve.ts";
import { BY_REFERENT, isAutoscaling, isOfRolloutItself, type Use } from "../../sync/cluster/references/uses.ts";
import { indexOfApp, searchApps, type SearchHit, searchTermsFor, wholeCluster } from "../../sync/cluster/search.ts";
import { fatesOf } from "../../sync/fates/index.ts";
import type { ChangeContext, Observation } from "../rule.ts";
import { sentences } from "../sentences.ts";

/** Only these are looked for among other Applications' references. */
const NAMED_KINDS = new Set([
  "ConfigMap",
  "Secret",
  "ServiceAccount",
  "PersistentVolumeClaim",
  "Service",
  "Deployment",
  "StatefulSet",
  "Rollout",
  "SecretStore",
  "ClusterSecretStore",
  "Issuer",
  "ClusterIssuer",
  "AnalysisTemplate",
  "ClusterAnalysisTemplate",
]);

/** The references, in any Application of the cluster, to what this one provided at base and no longer does. */
export async function removedReferents(
  base: App,
  head: App | undefined,
  context: ChangeContext,
): Promise<Observation[]> {
  const [earlier, later] = await Promise.all([indexOfApp(base, BY_PROVISION), head && indexOfApp(head, BY_PROVISION)]);
  const before = byId((await resourcesOf(base)) ?? []);
  const after = (await resourcesOf(head)) ?? [];
  const newCustomResources = once(() =>
    toJsonText(after.filter(({ id, group }) => !isBuiltInGroup(group) && !before.has(id)).map(({ object }) => object)),
  );

  const observations = [...earlier.values()].flat().map(async (provision): Promise<Observation[]> => {
    const { referent, provider, keys } = provision;
    const [successor] = later?.get(referent.id) ?? [];
    const isLost = (key: string | undefined): boolean =>
      successor ? provides(provision, key) && !provides(successor, key) : key === undefined;
    if (successor && (!successor.keys || (keys && ![...keys.keys()].some(isLost)))) return [];

    const broken: SearchHit<Use>[] = [];
    for (const user of await usersOf(provision, { base, head }, context)) {
      const isBroken = successor ? isLost(user.value.key) : true;
      if (isBroken && !(await resolve(user.value, user.app))) broken.push(user);
    }
    if (broken.length === 0) return [];
    const isLeftBehind = !successor && (await staysLive(provider, base, context.change));
    // An operator that we do not know may now be making it.
    const mayBeMade = !successor && newCustomResources().includes(JSON.stringify(referent.name));
    const isWhollyGone = broken.some(({ value }) => value.key === undefined);
    return broken
      .filter(({ value }) => !isWhollyGone || value.key === undefined)
      .map(({ app, value: use }) => ({
        rule: "broken-reference",
        severity: use.weak || isLeftBehind || mayBeMade || (successor && isGenerated(successor)) ? "warning" : "error",
        message: sentences(
          `${describeUse(use)}, which ${app.id === base.id ? "this change removes" : `${base.name} no longer renders`}`,
          isLeftBehind ? "It stays in the cluster for now, unmanaged" : harmOf(use),
          "Restore it, or update the reference",
        ),
        identity: identityOf(use),
        owner: app,
        subject:
          head && successor
            ? { app: head, resource: successor.provider, path: keys?.get(use.key ?? "") ?? [] }
            : { removed: base, resource: provider },
      }));
  });
  return (await Promise.all(observations)).flat();
}

export function identityOf({ user, referent, key }: Use): string {
  return [user.id, referent.id, key].join(" ");
}

interface Sides {
  readonly base: App;
  readonly head: App | undefined;
}

async function usersOf(
  { referent }: Provision,
  { base, head }: Sides,
  { change }: ChangeContext,
): Promise<SearchHit<Use>[]> {
  const own = head
    ? ((await indexOfApp(head, BY_REFERENT)).get(referent.id) ?? []).map((value) => ({ app: head, value }))
    : [];

  // Only the kustomization that hashes a name can know it, and such names go on every edit.
  if (!NAMED_KINDS.has(referent.kind) || withoutHashSuffix(referent.name) !== referent.name) return own;
  const query = { indexer: BY_REFERENT, key: referent.id, terms: searchTermsFor({ ...referent, kind: "" }) };
  const hits = await searchApps(wholeCluster(change.head, base.cluster.id), head ?? base, query);
  return [...own, ...hits.filter(({ app }) => app !== head)];
}

/** Whether an object that leaves git stays in the cluster: it is spared, or nothing prunes it. */
async function staysLive({ id }: Resource, base: App, change: Change): Promise<boolean> {
  const pair = pairOf(base, change);
  const { type, cause } = (pair && (await fatesOf(pair, change)).objects.get(id)) ?? {};
  return type === "left-behind" || type === "moved" || cause === "prune-off";
}

/** What goes wrong while the reference is broken. */
export function harmOf(use: Use): string {
  if (use.weak)
    return use.referent.kind === "Secret" ? "Its images may fail to pull" : "Its Secret will not be written";
  if (isOfRolloutItself(use)) return "The Rollout will be invalid, and stop rolling out";
  if (use.referent.kind === "Service") return "Its traffic will stop";
  return isAutoscaling(use) ? "Autoscaling will stop" : "New pods will not start";
}
