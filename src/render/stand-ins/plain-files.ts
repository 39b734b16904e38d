import { posix } from "node:path";
import { textOf } from "../inputs.ts";
import { listRecursively } from "../paths.ts";
import type { Output } from "./output.ts";
import type { Shell } from "./state.ts";

/** The files with such names in a folder and all below it. */
export function manifestsBelow({ source }: Shell, folder: string, names: RegExp): Promise<Output> {
  const found = listRecursively(source.fetched, folder, () => true).filter(({ name }) =>
    names.test(posix.basename(name)),
  );
  source.reads.inputs.push(found.flatMap(({ inputs }) => inputs));
  return Promise.all(found.flatMap(({ file }) => file ?? []).map(async (file) => ({ text: await textOf(file), file })));
}
