// The maps and lists that a template handles, as far as they lead to Helm values. It only ever grows: a variable holds
// all that it may hold, whichever way the conditions go.

import { ANY_KEY, type ValueReads } from "../../../model/helm-values.ts";
import { memoize } from "../../../support/memo.ts";

/** A Helm value, the top-level context, or what one call of `dict` or `list` makes. */
export interface Holder extends ValueReads {
  isWhole: boolean;
  omitted?: ReadonlySet<string>;
  readonly keys: Map<string, Holder>;
  /** How deep a Helm value lies. Undefined for what a template made. */
  readonly depth: number | undefined;
  /** What templates put into it, by key. */
  readonly stored: Map<string, Set<Holder>>;
  /** What templates merged into it. */
  readonly merged: Set<Holder>;
  /** Set for what `omit` makes: a copy of `from`, less `keys`. */
  copy?: { readonly from: Set<Holder>; readonly keys: ReadonlySet<string> };
  /** How many facts were known when any of those three last grew. */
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

  omit(target: Holder, holders: readonly Holder[], keys: readonly string[]): void {
    target.copy ??= { from: new Set(), keys: new Set(keys) };
    if (this.add(target.copy.from, holders)) target.grewAt = this.size;
  }

  /** What a key of any of these may hold. Asking a Helm value for a key records that it is read. */
  field(holders: readonly Holder[], key: string): Holder[] {
    if (holders.length === 0) return [];
    const found = new Set<Holder>();
    const all = new Set(holders);
    for (const holder of all) {
      this.visited.add(holder);
      holder.merged.forEach((other) => all.add(other));
      holder.copy?.from.forEach((original) => all.add(original));
      const { stored } = holder;
      const matching = key === ANY_KEY ? [...stored.values()] : [stored.get(key), stored.get(ANY_KEY)];
      matching.forEach((some) => some?.forEach((each) => found.add(each)));
      const { depth } = holder;
      if (depth === undefined) continue;
      if (depth >= DEEPEST) markWhole(holder);
      else found.add(memoize(holder.keys, /^\d+$/.test(key) ? ANY_KEY : key, () => newHolder(depth + 1)));
    }
    return [...found];
  }

  readWhole(holders: readonly Holder[]): void {
    if (holders.length === 0) return;
    const all = new Set(holders);
    const read = (holder: Holder, omitted?: ReadonlySet<string>): void => {
      this.visited.add(holder);
      markWhole(holder, omitted);
      for (const inner of [holder.merged, ...holder.stored.values()]) for (const each of inner) all.add(each);
    };
    for (const holder of all) {
      read(holder);
      for (const original of holder.copy?.from ?? []) {
        if (original.depth === undefined) all.add(original);
        else read(original, holder.copy?.keys);
      }
    }
  }
}

function markWhole(holder: Holder, omitted?: ReadonlySet<string>): void {
  holder.omitted = omitted && new Set([...omitted].filter((key) => !holder.isWhole || holder.omitted?.has(key)));
  holder.isWhole = true;
}
