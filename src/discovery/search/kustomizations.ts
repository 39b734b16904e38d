import { posix } from "node:path";
import { parseYaml } from "../../kubernetes/yaml/index.ts";
import { asFault } from "../../model/errors.ts";
import { type Json, listAt, stringAt } from "../../model/json.ts";
import { remember } from "../../model/memo.ts";
import type { Snapshot } from "../../model/snapshot.ts";

/** Who includes what, among all of a repository's kustomizations. Each is named by its folder; the top one is "". */
export interface Kustomizations {
  has(folder: string): boolean;
  /** The kustomizations that list this file or folder as a resource or component. */
  including(path: string): readonly string[];
  /** The kustomizations that use this file as a patch. */
  patchingWith(path: string): readonly string[];
  isComponent(folder: string): boolean;
}

export const KUSTOMIZATION = /^(kustomization\.ya?ml|Kustomization)$/;

export async function readKustomizations(snapshot: Snapshot): Promise<Kustomizations> {
  const files = snapshot.descendants("").filter(({ kind, name }) => kind === "file" && KUSTOMIZATION.test(name));
  const texts = await Promise.all(files.map((file) => snapshot.text(file)));
  const includers = new Map<string, string[]>();
  const patchers = new Map<string, string[]>();
  const kinds = new Map<string, string | undefined>();
  for (const [index, { path }] of files.entries()) {
    const folder = folderOf(path);
    const content = parse(texts[index] ?? "");
    const note = (users: Map<string, string[]>, ...fields: string[]): void => {
      for (const item of fields.flatMap((field) => listAt(content, field))) {
        const named = typeof item === "string" ? item : stringAt(item, "path");
        const target = named === undefined ? undefined : snapshot.resolve(posix.join(folder, named));
        if (target) remember(users, target.path, () => []).push(folder);
      }
    };
    kinds.set(folder, stringAt(content, "kind"));
    note(includers, "resources", "bases", "components");
    note(
      patchers,
      "patches",
      "patchesStrategicMerge",
      "patchesJson6902",
      "transformers",
      "replacements",
      "configurations",
    );
  }
  return {
    has: (folder) => kinds.has(folder),
    including: (path) => includers.get(path) ?? [],
    patchingWith: (path) => patchers.get(path) ?? [],
    isComponent: (folder) => kinds.get(folder) === "Component",
  };
}

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** A broken one includes nothing that we can tell; rendering it reports the error. */
function parse(text: string): Json | undefined {
  try {
    return parseYaml(text);
  } catch (error) {
    return void asFault(error);
  }
}
