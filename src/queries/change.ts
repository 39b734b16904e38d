import type { App, AppSet, Change, Instance, Pair, Resource, Root } from "../model/fleet.ts";
import { memoize } from "../support/memo.ts";

// Finding one thing's counterpart on the other side, each in constant time.

const indexes = new WeakMap<readonly unknown[], Map<string, unknown>>();

/** A list's items by id, indexed once. */
export function byId<T extends { readonly id: string }>(items: readonly T[]): ReadonlyMap<string, T> {
  return memoize(indexes, items, () => new Map(items.map((item) => [item.id, item]))) as Map<string, T>;
}

export function pairOf(app: App, change: Change | undefined): Pair | undefined {
  return change && byId(change.pairs).get(app.id);
}

export function setIn(instance: Instance, set: AppSet): AppSet | undefined {
  return byId(instance.sets).get(set.id);
}

/** The branch, other than the target branch, that an Application follows on either side, or the Stage that builds it. */
export function branchOf({ base, head }: Pair): string | undefined {
  return head?.branch ?? head?.builtFor ?? base?.branch ?? base?.builtFor;
}

export function appsOf(pairs: readonly Pair[]): App[] {
  return pairs.flatMap(({ base, head }) => [base, head]).filter((app) => app !== undefined);
}

/** What an Application renders; undefined if there is no such Application, or that is unknown. */
export async function resourcesOf(app: App | undefined): Promise<readonly Resource[] | undefined> {
  const outcome = await app?.outcome();
  return outcome?.status === "rendered" ? outcome.resources : undefined;
}

/** Whether the base cannot tell what this parent holds, because it or something above it has no result there. */
export async function isUnknownAtBase(parent: App | Root, change: Change): Promise<boolean> {
  if (parent.type === "root") {
    return change.base.roots.some(({ path, fault }) => fault && path === parent.path);
  }
  const pair = pairOf(parent, change);
  return pair?.base ? (await resourcesOf(pair.base)) === undefined : pair?.unknown !== undefined;
}

export interface RenderedPair {
  readonly base: App;
  readonly head: App;
  readonly before: readonly Resource[];
  readonly after: readonly Resource[];
}

/** Undefined unless both sides render. */
export async function renderedPair({ base, head }: Pair): Promise<RenderedPair | undefined> {
  if (!base || !head) return undefined;
  const [before, after] = await Promise.all([resourcesOf(base), resourcesOf(head)]);
  return before && after && { base, head, before, after };
}

/** The head, if what is new in it can be told: the Application is new, or both sides render. */
export async function comparableHead(pair: Pair): Promise<App | undefined> {
  const { base, head, unknown } = pair;
  return !unknown && (!base || (await renderedPair(pair))) ? head : undefined;
}
