import { parseJson, parseManifests, readManifests } from "../../kubernetes/yaml/index.ts";
import { RefusedError } from "../../model/errors.ts";
import { isObject } from "../../model/json.ts";
import type { Emitted } from "../contract.ts";
import { parsing } from "../faults.ts";
import { type Input, textOf } from "../inputs.ts";

const SIGNS_OF_A_MANIFEST = ["apiVersion:", "kind:", "metadata:"];

/** The objects of one plain file of a directory source. */
export async function manifestsIn(file: Input, format: "json" | "yaml"): Promise<Emitted[]> {
  const text = await textOf(file);
  const found = parsing(file, () => (format === "json" ? readJson(text) : readYaml(text)));
  return found.map(({ object, line }) => ({ object, line, file: file.path }));
}

function readJson(text: string): Emitted[] {
  if (!isObject(parseJson(text))) throw new RefusedError("a JSON file must hold exactly one object", { line: 1 });
  return parseManifests(text);
}

/** Argo CD passes over a file that does not parse, unless it looks like a manifest or has already given an object. */
function readYaml(text: string): Emitted[] {
  const found: Emitted[] = [];
  try {
    for (const manifest of readManifests(text)) found.push(manifest);
  } catch (error) {
    const isManifest = found.length > 0 || SIGNS_OF_A_MANIFEST.every((sign) => text.includes(sign));
    if (isManifest || !(error instanceof RefusedError)) throw error;
  }
  return found;
}
