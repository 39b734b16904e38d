// Searches a render's input files, so that a prefilter can skip Applications without rendering them.

import { asFault } from "../support/errors.ts";
import { memoize } from "../support/memo.ts";
import type { InputGroups } from "./input-groups.ts";
import { type Input, textOf } from "./inputs.ts";

export type InputSearch = (groups: InputGroups, pattern: RegExp) => Promise<boolean>;

/** Searches each file, and each group of files, at most once for a pattern. One that cannot be read matches. */
export function openSearch(): InputSearch {
  const searches = new Map<string, (inputs: readonly Input[]) => Promise<boolean>>();
  return async (groups, pattern) => {
    const search = memoize(searches, String(pattern), () => searchFor(pattern));
    return (await Promise.all(groups.map(search))).includes(true);
  };
}

function searchFor(pattern: RegExp): (inputs: readonly Input[]) => Promise<boolean> {
  const byId = new Map<string, Promise<boolean>>();
  const matches = (input: Input): Promise<boolean> =>
    memoize(byId, input.id, async () => {
      const text = await textOf(input).catch(asFault);
      return text instanceof Error || text.search(pattern) !== -1;
    });
  const results = new WeakMap<readonly Input[], Promise<boolean>>();
  return (inputs) => memoize(results, inputs, async () => (await Promise.all(inputs.map(matches))).includes(true));
}
