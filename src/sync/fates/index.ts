import { withHashMasked } from "../../kubernetes/hash-suffix.ts";
import { isCrd } from "../../kubernetes/identity.ts";
import type { App, Change, Pair, Resource } from "../../model/fleet.ts";
import { byId, pairOf, resourcesOf } from "../../queries/change.ts";
import { isDestroyed } from "../../queries/plan.ts";
import { stringAt } from "../../support/json.ts";
import { memoize } from "../../support/memo.ts";
import { byResource, isNamespace, type ObjectFate, type ObjectFates } from "./fate.ts";
import { fatesAfter, type Removal, removalOf } from "./removal.ts";

// What a change does to each live object: applies, recreates, prunes or moves it, or leaves it behind. See ../README.md.

export { removalOf };

/** What a change does to one live Application. The rules and every report read this, so that they cannot disagree. */
export interface Fates {
  /** What becomes of the Application itself; undefined if it stays with its parent. */
  readonly removal: Removal | undefined;
  /** What becomes of its live objects, which are taken to be the base's. */
  readonly objects: ObjectFates;
}

const known = new WeakMap<Change, Map<Pair, Promise<Fates>>>();

export function fatesOf(pair: Pair, change: Change): Promise<Fates> {
  const byPair = memoize(known, change, () => new Map<Pair, Promise<Fates>>());
  return memoize(byPair, pair, async () => {
    const { base } = pair;
    if (!base) return { removal: undefined, objects: new Map() };
    const removal = await removalOf(base, change);
    const direct = await fatesAfter(base, removal, change);
    return { removal, objects: await withNamespaceAndCrdDeletions(direct, { ...pair, base }, change) };
  });
}

/** Kubernetes deletes all that is in a Namespace, or of a CRD, along with it. No sync option stops that. */
async function withNamespaceAndCrdDeletions(
  fates: ObjectFates,
  pair: Pair & { base: App },
  change: Change,
): Promise<ObjectFates> {
  const all = [...fates.values()];
  const destroyed = all.filter(isDestroyed);
  const namespaces = new Map(
    destroyed.filter((item) => isNamespace(item.resource)).map((item) => [item.resource.name, item]),
  );
  const crds = destroyed.filter(({ resource }) => isCrd(resource));
  const defines = ({ object }: Resource, { group, kind }: Resource): boolean =>
    stringAt(object, "spec", "group") === group && stringAt(object, "spec", "names", "kind") === kind;
  // Another Application may delete the Namespace. That takes renders, so check only for objects that would survive.
  const leftIn = all
    .filter(({ type }) => type === "left-behind" || type === "orphaned" || type === "moved")
    .filter(({ resource }) => withHashMasked(resource.id) === resource.id);
  for (const name of new Set(leftIn.map(({ resource }) => resource.namespace))) {
    const elsewhere = name && !namespaces.has(name) && (await namespaceDeletedElsewhere(name, pair.base, change));
    if (elsewhere) namespaces.set(name, elsewhere);
  }
  if (namespaces.size === 0 && crds.length === 0) return fates;

  const after = byId((await resourcesOf(pair.head)) ?? []);
  return byResource(
    all.map((item): ObjectFate => {
      const { resource } = item;
      const container = namespaces.get(resource.namespace) ?? crds.find((crd) => defines(crd.resource, resource));
      if (!container || (isDestroyed(item) && (item.certain || !container.certain))) return item;
      const isMadeAnew = container.type === "recreated" && (after.has(resource.id) || item.newOwners.length > 0);
      const cause = isCrd(container.resource) ? "definition" : "namespace";
      return { ...item, type: isMadeAnew ? "recreated" : "deleted", cause, certain: container.certain };
    }),
  );
}

async function namespaceDeletedElsewhere(name: string, app: App, change: Change): Promise<ObjectFate | undefined> {
  const key = `/Namespace//${name}`;
  for (const other of app.instance.applicationsOn(app.cluster.id)) {
    if (other === app || !pairOf(other, change)?.affected || !byId((await resourcesOf(other)) ?? []).has(key)) continue;
    const found = (await fatesAfter(other, await removalOf(other, change), change)).get(key);
    if (found && isDestroyed(found)) return found;
  }
  return undefined;
}
