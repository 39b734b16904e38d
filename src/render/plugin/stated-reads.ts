import { isGlob, joinFromRoot } from "../../support/paths.ts";
import type { Source } from "../contract.ts";
import { type Input, inputAt } from "../inputs.ts";
import { expandGlob, follow, listRecursively } from "../paths.ts";

/** The source's folder, and what these paths and globs name. They start at that folder, or with `/` at the root. */
export function pathsStated({ fetched, directory }: Source, entries: readonly string[]): string[] {
  const paths = entries.flatMap((entry) => joinFromRoot(directory, entry) ?? []);
  return [directory, ...paths.flatMap((path) => (isGlob(path) ? expandGlob(fetched, path) : [path]))];
}

/** These paths, every file below them, and whatever their symlinks lead to. */
export function inputsBelow({ fetched }: Source, paths: readonly string[]): Input[] {
  return paths.flatMap((path) => {
    const { entry, inputs } = follow(fetched, path);
    if (entry?.kind !== "directory") return inputs;
    const below = listRecursively(fetched, entry.path, () => true).flatMap((each) => each.inputs);
    return [...inputs, inputAt(fetched, entry.path), ...below];
  });
}
