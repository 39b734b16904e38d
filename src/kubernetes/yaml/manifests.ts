import { RefusedError } from "../../support/errors.ts";
import { isObject, type Json, type JsonObject, stringAt } from "../../support/json.ts";
import { memoize } from "../../support/memo.ts";
import { sharedCache } from "../../support/shared-cache.ts";
import { parseDocument } from "./document.ts";
import { countLines, YamlError } from "./errors.ts";
import { endOfCollection, parseJson } from "./json.ts";
import { type DocumentText, readDocuments, withoutBom } from "./split.ts";

// Mirrors Argo CD v3.5.1: gitops-engine/pkg/utils/kube/kube.go.
// Mirrors Kubernetes v1.34: staging/src/k8s.io/apimachinery/pkg/util/yaml/decoder.go.

export interface Manifest extends DocumentText {
  readonly object: JsonObject;
}

const parsedJson = sharedCache<string, Json>();

/** The objects of a stream of YAML or JSON documents. Empty documents are dropped; any other needs a `kind`. */
export function parseManifests(text: string): Manifest[] {
  return [...readManifests(text)];
}

/** Like `parseManifests`, for a caller that needs the objects that came before an error. */
export function* readManifests(input: string): Generator<Manifest> {
  const text = withoutBom(input);
  const rest = yield* readJsonStream(text);
  for (const document of readDocuments(rest.text, rest.line)) yield* manifestIn(document);
}

/** The object of one document that has been split from its stream, unless it is empty. */
export function manifestIn(document: DocumentText): Manifest[] {
  const value = parseAt(document);
  return value === null ? [] : [asManifest(value, document)];
}

/** Kubernetes tries a stream that starts with `{` as JSON, and turns to YAML if one of the first two objects is not. */
function* readJsonStream(text: string): Generator<Manifest, DocumentText> {
  const opening = /\s*(?=\{)/y;
  let [at, line, count] = [0, 1, 0];
  for (; opening.test(text); opening.lastIndex = at, count++) {
    const [start, end] = [opening.lastIndex, endOfCollection(text, at)];
    const document = { text: text.slice(start, end), line: line + countLines(text, at, start) };
    const value = jsonOrUndefined(document.text);
    if (value === undefined) break;
    yield asManifest(value, document);
    [at, line] = [end, line + countLines(text, at, end)];
  }
  const rest = text.slice(at);
  if (count > 1 && rest.trim() !== "") throw new RefusedError(`invalid JSON after line ${line}`, { line });
  return { text: rest, line };
}

function jsonOrUndefined(text: string): Json | undefined {
  try {
    return memoize(parsedJson, text, () => parseJson(text));
  } catch {
    return undefined;
  }
}

function parseAt({ text, line }: DocumentText): Json {
  try {
    return parseDocument(text);
  } catch (error) {
    throw error instanceof YamlError ? new YamlError(error.reason, error.line + line - 1) : error;
  }
}

function asManifest(object: Json, { text, line }: DocumentText): Manifest {
  if (!isObject(object)) throw new RefusedError(`the document at line ${line} is not an object`, { line });
  if (!stringAt(object, "kind")) throw new RefusedError(`Object 'Kind' is missing at line ${line}`, { line });
  return { object, text, line };
}
