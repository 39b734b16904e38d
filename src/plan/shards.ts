import { compareBytes } from "../git/snapshot.ts";
import type { Pair } from "../model/fleet.ts";
import type { DiffOptions } from "../model/options.ts";

/**
 * One shard's part of an instance. The affected Applications are dealt out by the cost of their renders, the dearest
 * first, and the first shard lists the rest. Each instance starts with another shard, so that small ones spread too.
 */
export function pairsOfShard(
  pairs: readonly Pair[],
  shard: DiffOptions["shard"],
  instanceIndex: number,
): readonly Pair[] {
  if (!shard) return pairs;
  const loads = Array.from({ length: Math.min(shard.count, pairs.length) }, () => 0);
  const dearestFirst = pairs
    .filter(({ affected }) => affected)
    .sort((a, b) => costOf(b) - costOf(a) || compareBytes(a.id, b.id));
  const own = new Set<Pair>();
  for (const pair of dearestFirst) {
    const lightest = loads.indexOf(Math.min(...loads));
    loads[lightest] = (loads[lightest] ?? 0) + costOf(pair);
    if ((lightest + instanceIndex) % shard.count === shard.index - 1) own.add(pair);
  }
  return pairs.filter((pair) => (pair.affected ? own.has(pair) : shard.index === 1));
}

export function costOf({ base, head }: Pair): number {
  return 1 + (base?.preparation.cost ?? 0) + (head?.preparation.cost ?? 0);
}
