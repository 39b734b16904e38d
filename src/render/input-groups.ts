import { hash } from "node:crypto";
import type { Fetched } from "../model/sources.ts";
import { memoize } from "../support/memo.ts";
import type { Input } from "./inputs.ts";

/** A source's inputs. One group, such as a chart's files, serves many Applications, so each is looked through once. */
export type InputGroups = readonly (readonly Input[])[];

const sidePaths = new WeakMap<readonly Input[], string[]>();
const digests = new WeakMap<readonly Input[], string>();

/** The sorted paths of the inputs that a pull request can change. */
export function pathsUnderReview(groups: InputGroups): string[] {
  const paths = new Set<string>();
  for (const inputs of groups) {
    const own = memoize(sidePaths, inputs, () =>
      inputs.filter(({ fetched }) => fetched?.local === "side").map(({ path }) => path),
    );
    for (const path of own) paths.add(path);
  }
  return [...paths].sort();
}

/** A digest of each group, independent of the order in which files and groups were found. */
export function digestsOf(groups: InputGroups): string[] {
  const digestOf = (inputs: readonly Input[]): string =>
    hash(
      "sha256",
      inputs
        .map(({ path, id }) => `${path} ${id}`)
        .sort()
        .join("\0"),
    );
  return groups.map((inputs) => memoize(digests, inputs, () => digestOf(inputs))).sort();
}

export const isCredentialed = anyInputIs((fetched) => fetched.credentialed);

/** Whether any input is of this repository, at a revision other than the side under review. */
export const readsOtherRevision = anyInputIs((fetched) => fetched.local === "pinned");

function anyInputIs(test: (fetched: Fetched) => boolean): (groups: InputGroups) => boolean {
  const results = new WeakMap<readonly Input[], boolean>();
  return (groups) =>
    groups.some((inputs) => memoize(results, inputs, () => inputs.some(({ fetched }) => fetched && test(fetched))));
}
