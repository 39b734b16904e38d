// The lists of values in a helmfile: those of an environment, and those of a release.

import { parseYaml } from "../../kubernetes/yaml/index.ts";
import { RefusedError } from "../../support/errors.ts";
import { type Json, type JsonObject, objectAt, toJsonText } from "../../support/json.ts";
import { isGlob } from "../../support/paths.ts";
import { parsing } from "../faults.ts";
import { type Input, inputFrom, textOf } from "../inputs.ts";
import { expandGlob, follow } from "../paths.ts";
import { mergeMaps } from "../stand-ins/merge.ts";
import { pathIn, readValues, type Shell } from "../stand-ins/state.ts";
import { unsupported } from "../stand-ins/unsupported.ts";
import { renderTemplate } from "./template.ts";

export interface ValuesContext {
  /** Its folder is the helmfile's. */
  readonly shell: Shell;
  /** What a `.gotmpl` file is rendered with. */
  readonly data: object;
  readonly missingFileHandler: Json | undefined;
}

/** Each entry is a map, a file or a glob. A file that SOPS encrypted keeps its ciphertext. */
export async function valueFilesOf(entries: readonly Json[], context: ValuesContext): Promise<Input[]> {
  const { shell, data, missingFileHandler = "Error" } = context;
  const files: Input[] = [];
  for (const entry of entries) {
    if (typeof entry !== "string") {
      files.push(inputFrom("values", toJsonText(entry)));
      continue;
    }
    const paths = pathsMatching(shell, entry);
    if (paths.length === 0 && missingFileHandler === "Error")
      throw new RefusedError(`values file ${entry} does not exist`);
    for (const path of paths) {
      const file = await readValues({ ...shell, directory: "" }, path);
      const isTemplate = path.endsWith(".gotmpl");
      files.push(isTemplate ? inputFrom(path, await renderTemplate(await textOf(file), data, { shell, file })) : file);
    }
  }
  return files;
}

export async function mergedValuesOf(entries: readonly Json[], context: ValuesContext): Promise<JsonObject> {
  let merged: JsonObject = {};
  for (const file of await valueFilesOf(entries, context)) {
    const text = await textOf(file);
    merged = mergeMaps(merged, objectAt(parsing(file, () => parseYaml(text))));
  }
  return merged;
}

/** The existing paths that a path or a glob names, from the repository's root. */
export function pathsMatching(shell: Shell, entry: string): string[] {
  if (/:\/\/|::|^\//.test(entry)) throw unsupported("a file from outside the repository in a helmfile");
  const { fetched, reads } = shell.source;
  const path = pathIn(shell, entry);
  if (isGlob(path)) return expandGlob(fetched, path);
  const found = follow(fetched, path);
  reads.inputs.push(found.inputs);
  return found.entry ? [path] : [];
}
