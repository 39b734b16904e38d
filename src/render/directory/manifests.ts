import { readsLikeDefinition, typoIn } from "../../argocd/typos.ts";
import { parseJson, parseManifests, readManifests } from "../../kubernetes/yaml/index.ts";
import { RefusedError } from "../../support/errors.ts";
import { isObject } from "../../support/json.ts";
import { withLookAlikeNamed } from "../../support/look-alikes.ts";
import type { Emitted } from "../contract.ts";
import { parsing } from "../faults.ts";
import { type Input, textOf } from "../inputs.ts";

export const SKIP_MARKER = "+argocd:skip-file-rendering";
const SIGNS_OF_A_MANIFEST = ["apiVersion:", "kind:", "metadata:"];

export interface Reading {
  readonly format: "json" | "yaml";
  /** No Argo CD renders a root, so one with a damaged Application is refused where Argo CD would pass over it. */
  readonly isRoot: boolean;
}

/** The objects of one plain file of a directory source. */
export async function manifestsIn(file: Input, { format, isRoot }: Reading): Promise<Emitted[]> {
  const text = await textOf(file);
  const found = parsing(file, () => {
    const manifests = format === "json" ? readJson(text) : readYaml(text, isRoot);
    for (const { object, line } of isRoot ? manifests : []) {
      const slip = typoIn(object);
      if (slip) throw new RefusedError(slip.message, { line });
    }
    return manifests;
  });
  return found.map(({ object, line }) => ({ object, line, file: file.path }));
}

function readJson(text: string): Emitted[] {
  if (!isObject(parseJson(text))) throw new RefusedError("a JSON file must hold exactly one object", { line: 1 });
  return parseManifests(text);
}

/** Argo CD passes over a file that does not parse, unless it looks like a manifest or has already given an object. */
function readYaml(text: string, isRoot: boolean): Emitted[] {
  const found: Emitted[] = [];
  try {
    for (const manifest of readManifests(text)) found.push(manifest);
  } catch (error) {
    const isManifest = found.length > 0 || SIGNS_OF_A_MANIFEST.every((sign) => text.includes(sign));
    if (!(error instanceof RefusedError)) throw error;
    if (isManifest || (isRoot && readsLikeDefinition(text))) throw withLookAlikeNamed(error, text);
  }
  return found;
}
