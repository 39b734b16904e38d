// Mirrors Argo CD v3.5.1: reposerver/repository/repository.go.

import { readsLikeDefinition, typoIn } from "../../argocd/typos.ts";
import { parseJson, parseManifests, readManifests } from "../../kubernetes/yaml/index.ts";
import { RefusedError } from "../../support/errors.ts";
import { isObject } from "../../support/json.ts";
import { withLookAlikeNamed } from "../../support/look-alikes.ts";
import type { ToolObject } from "../contract.ts";
import { parsing } from "../faults.ts";
import { type Input, textOf } from "../inputs.ts";

export const SKIP_MARKER = "+argocd:skip-file-rendering";
const MANIFEST_KEYS = ["apiVersion:", "kind:", "metadata:"];

export interface Reading {
  readonly format: "json" | "yaml";
  /**
   * Set for a root folder, which Argo CD does not render. A malformed Application there is an error instead of being
   * skipped.
   */
  readonly isRoot: boolean;
}

/** The objects of one plain file of a directory source. */
export async function manifestsIn(file: Input, { format, isRoot }: Reading): Promise<ToolObject[]> {
  const text = await textOf(file);
  const found = parsing(file, () => {
    const manifests = format === "json" ? readJson(text) : readYaml(text, isRoot);
    for (const { object, line } of isRoot ? manifests : []) {
      const typo = typoIn(object);
      if (typo) throw new RefusedError(typo.message, { line });
    }
    return manifests;
  });
  return found.map(({ object, line }) => ({ object, line, file: file.path }));
}

function readJson(text: string): ToolObject[] {
  if (!isObject(parseJson(text))) throw new RefusedError("a JSON file must hold exactly one object", { line: 1 });
  return parseManifests(text);
}

/** Argo CD passes over a file that does not parse, unless it looks like a manifest or has already given an object. */
function readYaml(text: string, isRoot: boolean): ToolObject[] {
  const found: ToolObject[] = [];
  try {
    for (const manifest of readManifests(text)) found.push(manifest);
  } catch (error) {
    const isManifest = found.length > 0 || MANIFEST_KEYS.every((key) => text.includes(key));
    if (!(error instanceof RefusedError)) throw error;
    if (isManifest || (isRoot && readsLikeDefinition(text))) throw withLookAlikeNamed(error, text);
  }
  return found;
}
