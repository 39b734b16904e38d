import fs from "node:fs";
import path from "node:path";
import { replaced } from "../../scripts/apiserver/mutate.ts";
import { parseManifests } from "../../src/kubernetes/yaml/index.ts";
import type { FieldPath, Json, JsonObject } from "../../src/support/json.ts";

/** One without a value removes the field. */
export type Edit = { path: FieldPath; value?: Json };

const FOLDER = path.join(import.meta.dirname, "fixtures", "objects");

/** Objects of every common kind, with most of their fields, all of which kube-apiserver 1.34 accepts. */
export const EXAMPLES = fs
  .readdirSync(FOLDER)
  .flatMap((file) => parseManifests(fs.readFileSync(path.join(FOLDER, file), "utf8")))
  .map(({ object }) => object);

export const KILN_CRD = example("CustomResourceDefinition", "kilns.example.com");

export function example(kind: string, name: string, edits: Edit[] = []) {
  const found = EXAMPLES.find((object) => object.kind === kind && (object.metadata as JsonObject).name === name)!;
  return edited(found, edits);
}

export function edited(object: JsonObject, edits: Edit[]) {
  return edits.reduce((result, { path, value }) => replaced(result, path, value) as JsonObject, object);
}

/** An edit by its dotted path. */
export function set(dotted: string, value?: Json): Edit {
  return { path: dotted.split(".").map((step) => (/^\d+$/.test(step) ? Number(step) : step)), value };
}
