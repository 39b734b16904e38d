import { remember } from "../model/memo.ts";

/** No telltale is shorter. */
const PREFIX = 4;
/** A shorter telltale counts only as a word of its own: `1234` is not in a digest. */
const SHORTEST_ANYWHERE = 8;
const BUCKETS = 2 ** 16;

/** A function that replaces all these texts with a mark, in one pass however many they are. Overlaps go as one. */
export function blotter(telltales: Iterable<string>, mark: string): (text: string) => string {
  const known = new Set([...telltales].filter((text) => text.length >= PREFIX));
  const lengths = new Map<number, Set<number>>();
  const isUsed = new Uint8Array(BUCKETS);
  for (const text of known) {
    remember(lengths, bucketAt(text, 0), () => new Set()).add(text.length);
    isUsed[bucketAt(text, 0)] = 1;
  }
  const endOfMatch = (text: string, start: number, bucket: number): number => {
    let longest = 0;
    for (const length of lengths.get(bucket) ?? []) {
      const end = start + length;
      if (end <= longest || end > text.length || !known.has(text.slice(start, end))) continue;
      if (length >= SHORTEST_ANYWHERE || !/[a-z\d]/i.test(text.charAt(start - 1) + text.charAt(end))) longest = end;
    }
    return longest;
  };
  return (text) => {
    let [result, done] = ["", 0];
    for (let start = 0; start + PREFIX <= text.length; start++) {
      const bucket = bucketAt(text, start);
      const end = isUsed[bucket] ? endOfMatch(text, start, bucket) : 0;
      if (end <= done) continue;
      if (start >= done) result += text.slice(done, start) + mark;
      done = end;
    }
    return result + text.slice(done);
  };
}

function bucketAt(text: string, start: number): number {
  let hash = 0;
  for (let index = start; index < start + PREFIX; index++) hash = (hash * 41 + text.charCodeAt(index)) % BUCKETS;
  return hash;
}
