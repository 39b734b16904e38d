import { SECRET_TYPE_LABEL } from "../argocd/secrets.ts";
import { isCrdObject } from "../kubernetes/identity.ts";
import { parseYaml, splitDocuments } from "../kubernetes/yaml/index.ts";
import { unlessFault } from "../support/errors.ts";
import { isObject, type Json, type JsonObject, listAt, stringAt, stringsIn, valueAt } from "../support/json.ts";
import { fromBase64 } from "./encodings.ts";
import { type KeyRole, MAY_NAME_CREDENTIAL, roleOfKey } from "./keys.ts";
import { dataFieldsOf, isSecret } from "./secret-object.ts";
import { secretValuesInText } from "./text-values.ts";

/** Argo CD's cluster and repository Secrets keep these beside the credentials, and Applications repeat them. */
const ARGO_CD_PUBLIC_KEYS = new Set(["name", "server", "url", "type", "project", "namespaces"]);

/** The secret values of a rendered object: those of the Secrets, Applications and ApplicationSets that it is or holds. */
export function secretValuesInObject(object: JsonObject): string[] {
  const found: string[][] = [];
  const handle = (value: Json | undefined): void => {
    if (typeof value !== "object" || value === null) return;
    if (isObject(value) && isWholeSecret(value)) found.push(valuesOfSecret(value));
    else if (isObject(value) && isApplicationOrSet(value)) found.push(credentialsIn(value));
    else for (const item of Object.values(value)) handle(item);
  };
  if (!isCrdObject(object)) handle(object);
  return found.flat();
}

/** The values under credential-named keys of a spec or a values file, at any depth, also in the YAML that its strings hold. */
export function credentialsIn(value: Json | undefined, role: KeyRole = "unknown"): string[] {
  if (value === undefined || value === null || typeof value === "boolean") return [];
  if (Array.isArray(value))
    return value.flatMap((item, index) => credentialsIn(item, flagRole(value[index - 1]) ?? role));
  if (isObject(value)) return credentialsInMap(value, role);
  const text = String(value);
  const documents = role === "credential" ? undefined : documentsIn(text);
  return documents ? credentialsIn(documents, role) : secretValuesInText(text, role, "spec");
}

/** The key that names a map's `value`: a parameter's, variable's or Jsonnet argument's name, or a JSON patch's path. */
export function nameOfValue(map: JsonObject): string | undefined {
  return stringAt(map, "name") ?? stringAt(map, "key") ?? stringAt(map, "path");
}

function credentialsInMap(map: JsonObject, role: KeyRole): string[] {
  if (isWholeSecret(map)) return valuesOfSecret(map);
  const name = nameOfValue(map);
  if (name !== undefined && /^\/stringData\b/.test(name)) return valuesOfEntries(name, map.value, false);
  const patched = stringAt(map, "target", "kind") === "Secret" ? valuesOfSecretPatch(stringAt(map, "patch") ?? "") : [];
  const literals = listAt(map, "secretGenerator").flatMap((generator) => stringsIn(listAt(generator, "literals")));
  const own = Object.entries(map).flatMap(([key, item]) => {
    if (key === "stringData") return valuesOfEntries(key, item, false);
    // A plugin's parameter has `string` or `array` in place of `value`.
    if (/^(?:value|string|array)$/.test(key)) return credentialsIn(item, name === undefined ? role : roleOfKey(name));
    const ownRole = roleOfKey(key);
    const isInherited = ownRole === "unknown" && role.startsWith("credential");
    return credentialsIn(item, isInherited ? "credential-or-name" : ownRole);
  });
  return [...own, ...patched, ...literals.flatMap((literal) => secretValuesInText(literal, "unknown", "entry"))];
}

/** The base64 that a JSON patch or a strategic merge patch puts in a Secret's `data`. */
function valuesOfSecretPatch(text: string): string[] {
  const steps = [unlessFault(() => parseYaml(text))].flat().filter(isObject);
  return steps.flatMap((step) => {
    const path = stringAt(step, "path") ?? "";
    return valuesOfEntries(path, /^\/data\b/.test(path) ? step.value : step.data, true);
  });
}

/** In a list of arguments, a flag is the key of the next item. */
function flagRole(previous: Json | undefined): KeyRole | undefined {
  return typeof previous === "string" && /^--[\w-]+$/.test(previous) ? roleOfKey(previous) : undefined;
}

/** The maps and lists in a text of YAML or JSON, such as `helm.values` or a patch. Undefined for any other text. */
function documentsIn(text: string): Json[] | undefined {
  if (!/\n|^[{[]|: /.test(text) || !MAY_NAME_CREDENTIAL.test(text)) return undefined;
  const documents = unlessFault(() => splitDocuments(text).map((document) => parseYaml(document.text) ?? null));
  if (!documents?.every((document) => typeof document === "object")) return undefined;
  // A password that is commented out is still one.
  const comments = [...text.matchAll(/^[ \t]*#+[ \t]*([\w.-]+: \S+)$/gm)].map(([, line = ""]) => `${line}\n#`);
  return [...documents, ...comments];
}

function valuesOfSecret(secret: JsonObject): string[] {
  const isArgoRecord = stringAt(secret, "metadata", "labels", SECRET_TYPE_LABEL) !== undefined;
  return dataFieldsOf(secret).flatMap(({ path, data }) => {
    const field = String(path.at(-1));
    const entries = isObject(data) ? Object.entries(data) : [[field, data] as const];
    return entries.flatMap(([key, value]) => {
      if (!isArgoRecord || !ARGO_CD_PUBLIC_KEYS.has(key)) return valuesOfEntries(key, value, field !== "stringData");
      return typeof value === "string" ? credentialsIn(fromBase64(value) ?? value) : [];
    });
  });
}

function valuesOfEntries(key: string, value: Json | undefined, isBase64: boolean): string[] {
  if (value === undefined || value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item) => valuesOfEntries(key, item, isBase64));
  if (isObject(value)) return Object.entries(value).flatMap(([name, item]) => valuesOfEntries(name, item, isBase64));
  const text = (isBase64 ? fromBase64(String(value)) : undefined) ?? String(value);
  // Only a parser finds a credential in a block scalar, or beside its name in a list.
  return [...secretValuesInText(text, roleOfKey(key), "entry"), ...credentialsIn(documentsIn(text))];
}

/** A chart's `extraObjects`, or a policy, holds whole Secrets. A mere reference to one has neither metadata nor data. */
function isWholeSecret(object: JsonObject): boolean {
  return isSecret(object) && ["metadata", "data", "stringData"].some((field) => isObject(valueAt(object, field)));
}

function isApplicationOrSet({ apiVersion, kind }: JsonObject): boolean {
  return apiVersion === "argoproj.io/v1alpha1" && (kind === "Application" || kind === "ApplicationSet");
}
