// YAML as Kubernetes reads it: go-yaml v2 (YAML 1.1, with quirks), converted to JSON.
// Every error is a RefusedError with a line, and none quotes the text, which may be a Secret's.

export { parseDocument, parseYaml } from "./document.ts";
export { dumpYaml } from "./dump.ts";
export { parseJson } from "./json.ts";
export { yamlLines } from "./lines.ts";
export { type Manifest, manifestIn, parseManifests, readManifests } from "./manifests.ts";
export { type DocumentText, splitDocuments } from "./split.ts";
