// Stands in for KSOPS, the kustomize plugin that decrypts files with SOPS. No program is run, and no key is needed.

import { posix } from "node:path";
import { parseYaml, splitDocuments, parseDocument } from "../../kubernetes/yaml/index.ts";
import { certain, RefusedError, unlessFault } from "../../support/errors.ts";
import { isObject, type JsonObject, listAt, objectAt, stringAt, stringsAt, stringsIn } from "../../support/json.ts";
import { parsing, pluginFault } from "../faults.ts";
import { type Input, textOf } from "../inputs.ts";
import { isCiphertext, withoutSopsKey } from "../sops.ts";
import { addLocal, type FolderScan, type KustomizeFolder } from "./scan.ts";

export const KSOPS_NOTE = "KSOPS was not run. Its files' ciphertext stands in for their values.";

const BEHAVIOR = "kustomize.config.k8s.io/behavior";
const NEEDS_HASH = "kustomize.config.k8s.io/needs-hash";
/** On PATH or in Argo CD's image. A relative path would be a program of the repository, which may do anything. */
const KSOPS_PROGRAM = /^(?:\/.*\/)?ksops(?:-exec)?$/;

export function isKsops(config: JsonObject): boolean {
  if (!stringAt(config, "apiVersion")?.startsWith("viaduct.ai/") || !KSOPS_PROGRAM.test(stringAt(config, "kind") ?? ""))
    return false;
  const runs = stringAt(config, "metadata", "annotations", "config.kubernetes.io/function");
  const program = runs && unlessFault(() => stringAt(parseYaml(runs), "exec", "path"));
  return runs === undefined || KSOPS_PROGRAM.test(program ?? "");
}

/**
 * What a KSOPS generator gives. Secrets and ConfigMaps become kustomize's own generators, so that they still merge
 * with a base's and get a hash suffix. Objects of other kinds become resources.
 */
export async function replaceKsops(
  config: JsonObject,
  { scan, place }: { scan: FolderScan; place: KustomizeFolder },
): Promise<{ generators: JsonObject[]; resources: JsonObject[] }> {
  const fileAt = (path: string): Input => {
    const target = addLocal(scan, place, path);
    if (target && "file" in target) return target.file;
    throw certain(new RefusedError(`${path} does not exist`));
  };
  const files = stringsIn(listAt(config, "files")).map(fileAt);
  const objects = await Promise.all([
    ...files.map(objectsIn),
    ...listAt(config, "secretFrom")
      .filter(isObject)
      .map((template) => secretFrom(template, fileAt)),
  ]);
  const isGenerated = ({ apiVersion, kind, binaryData }: JsonObject): boolean =>
    apiVersion === "v1" && (kind === "Secret" || (kind === "ConfigMap" && !binaryData));
  return {
    generators: objects.flat().filter(isGenerated).map(generatorOf),
    resources: objects.flat().filter((object) => !isGenerated(object)),
  };
}

async function objectsIn(file: Input): Promise<JsonObject[]> {
  const text = await textOf(file);
  const documents = parsing(file, () => splitDocuments(text).map((document) => parseDocument(document.text)));
  return documents
    .filter(isObject)
    .map((document, index) => withReadableIdentity(withoutSopsKey(document), file, index));
}

/** Without `encrypted_regex`, SOPS encrypts the kind and the name too. Such a Secret is named after its file. */
function withReadableIdentity(object: JsonObject, file: Input, index: number): JsonObject {
  if (!isCiphertext(object.kind) && !isCiphertext(stringAt(object, "metadata", "name"))) return object;
  const { data, stringData } = object;
  if (!data && !stringData) throw pluginFault(`${file.path} has its kind or name encrypted, which only KSOPS can read`);
  const name = `encrypted-${file.path}${index > 0 ? `-${index + 1}` : ""}`.toLowerCase().replace(/[^a-z\d]+/g, "-");
  return { apiVersion: "v1", kind: "Secret", metadata: { name }, data, stringData };
}

async function secretFrom(template: JsonObject, fileAt: (path: string) => Input): Promise<JsonObject[]> {
  const whole = stringsIn([...listAt(template, "files"), ...listAt(template, "binaryFiles")]).map((entry) => {
    const path = entry.slice(entry.indexOf("=") + 1);
    const key = entry.includes("=") ? entry.slice(0, entry.indexOf("=")) : posix.basename(path);
    return [key, `ENC[file,id:${fileAt(path).id}]`];
  });
  const texts = await Promise.all(stringsIn(listAt(template, "envs")).map(fileAt).map(textOf));
  const lines = texts.flatMap((text) => [...text.matchAll(/^(?!sops_|#)([^=\s]+)=(.*)$/gm)]);
  const stringData = Object.fromEntries([...whole, ...lines.map(([, key, value]) => [key, value])]) as JsonObject;
  return [{ apiVersion: "v1", kind: "Secret", metadata: template.metadata, type: template.type, stringData }];
}

function generatorOf(object: JsonObject): JsonObject {
  const { name, namespace, labels } = objectAt(object, "metadata");
  const { [BEHAVIOR]: behavior, [NEEDS_HASH]: needsHash, ...annotations } = objectAt(object, "metadata", "annotations");
  const isSecret = object.kind === "Secret";
  const data = Object.entries(stringsAt(object, "data")).map(([key, value]): [string, string] => [
    key,
    isSecret && !isCiphertext(value) ? Buffer.from(value, "base64").toString() : value,
  ]);
  const values = new Map([...data, ...Object.entries(stringsAt(object, "stringData"))]);
  return {
    apiVersion: "builtin",
    kind: isSecret ? "SecretGenerator" : "ConfigMapGenerator",
    metadata: { name, namespace },
    behavior,
    type: isCiphertext(object.type) ? undefined : object.type,
    // Kustomize takes one pair of quotes off a literal.
    literals: [...values].map(([key, value]) => `${key}="${value}"`),
    options: {
      labels,
      annotations,
      immutable: object.immutable === true,
      disableNameSuffixHash: needsHash !== "true" && needsHash !== true,
    },
  };
}
