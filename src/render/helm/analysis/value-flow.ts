// The maps and lists that a template handles, as far as they lead to Helm values. It only ever grows: a variable holds
// all that it may hold, whichever way the conditions go.

import { ANY_KEY, type ValueReads } from "../../../model/helm-values.ts";
import { memoize } from "../../../support/memo.ts";

/** A Helm value, the top-level context, or what one call of `dict` or `list` makes. */
export interface Holder extends ValueReads {
  isWhole: boolean;
  readonly keys: Map<string, Holder>;
  /** How deep a Helm value lies. Undefined for what a template made. */
  readonly depth: number | undefined;
  /** What templates put into it, by key. */
  readonly stored: Map<string, Set<Holder>>;
  /** What templates merged into it. */
  readonly merged: Set<Holder>;
  /** How many facts were known when either of those last grew. */
  grewAt: number;
}

/** A recursive template descends for ever. A value at this depth counts as read whole. */
const DEEPEST = 10;

export function newHolder(depth?: number): Holder {
  return { isWhole: false, keys: new Map(), depth, stored: new Map(), merged: new Set(), grewAt: 0 };
}

export class ValueFlow {
  /** How many facts are known. The analysis is done when a pass over the templates adds none. */
  size = 0;
  /** The holders that were looked into since it was last replaced. */
  visited = new Set<Holder>();

  /** Gives whether any was new. */
  add(target: Set<Holder>, holders: Iterable<Holder>): boolean {
    const before = target.size;
    for (const holder of holders) target.add(holder);
    this.size += target.size - before;
    return target.size > before;
  }

  store(target: Holder, key: string, holders: readonly Holder[]): void {
    const stored = memoize(target.stored, key, () => new Set<Holder>());
    if (this.add(stored, holders)) target.grewAt = this.size;
  }

  merge(target: Holder, holders: readonly Holder[]): void {
    if (this.add(target.merged, holders)) target.grewAt = this.size;
  }

  /** What a key of any of these may hold. Asking a Helm value for a key records that it is read. */
  field(holders: readonly Holder[], key: string): Holder[] {
    const found = new Set<Holder>();
    const all = new Set(holders);
    for (const holder of all) {
      this.visited.add(holder);
      for (const other of holder.merged) all.add(other);
      for (const [name, stored] of holder.stored) {
        if (name === key || name === ANY_KEY || key === ANY_KEY) for (const each of stored) found.add(each);
      }
      const { depth } = holder;
      if (depth === undefined) continue;
      if (depth >= DEEPEST) holder.isWhole = true;
      else found.add(memoize(holder.keys, /^\d+$/.test(key) ? ANY_KEY : key, () => newHolder(depth + 1)));
    }
    return [...found];
  }

  readWhole(holders: readonly Holder[]): void {
    const all = new Set(holders);
    for (const holder of all) {
      this.visited.add(holder);
      holder.isWhole = true;
      for (const inner of [holder.merged, ...holder.stored.values()]) for (const each of inner) all.add(each);
    }
  }
}
