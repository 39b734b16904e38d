import { isEqual, isObject, type Json, type JsonObject, objectAt, valueAt } from "../model/json.ts";
import { RANDOM } from "../model/rendering.ts";

export const HIDDEN = "(hidden)";
const HIDDEN_CHANGED = "(hidden, changed)";

/** Every other field counts as data, so that a misspelt `stringData` leaks nothing. */
const PUBLIC_FIELDS = new Set(["apiVersion", "kind", "metadata", "type", "immutable"]);
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

/** Only the core kind. Another group's `Secret` holds references, which a reviewer must see. */
export function isSecret(object: JsonObject): boolean {
  const { kind, apiVersion } = object;
  return kind === "Secret" && (typeof apiVersion !== "string" || /^(?:(?:core)?\/)?[^/]*$/.test(apiVersion));
}

export function dataFieldsOf(secret: JsonObject): [string, Json | undefined][] {
  return Object.entries(secret).filter(([field]) => !PUBLIC_FIELDS.has(field));
}

/** A Secret with its keys and none of its values; given its `previous` state, marking those that changed. */
export function maskSecret(object: JsonObject, previous?: JsonObject): JsonObject {
  if (!isSecret(object)) return object;
  const mask = (...path: string[]): Json => {
    const [value, old] = [valueAt(object, ...path), valueAt(previous, ...path)];
    if (value === RANDOM || value === null) return value;
    return old === undefined || isEqual(old, value) ? HIDDEN : HIDDEN_CHANGED;
  };
  const maskField = (field: string, value: Json | undefined): Json =>
    isObject(value) ? Object.fromEntries(Object.keys(value).map((key) => [key, mask(field, key)])) : mask(field);
  const masked = {
    ...object,
    ...Object.fromEntries(dataFieldsOf(object).map(([field, value]) => [field, maskField(field, value)])),
  };

  const annotations = objectAt(object, "metadata", "annotations");
  const copies = Object.keys(annotations).filter((key) => holdsCopy(key, annotations[key]));
  if (copies.length === 0) return masked;
  const hidden = Object.fromEntries(copies.map((key) => [key, mask("metadata", "annotations", key)]));
  return { ...masked, metadata: { ...objectAt(object, "metadata"), annotations: { ...annotations, ...hidden } } };
}

/** kubectl and its like keep the whole Secret in an annotation, perhaps with older values. */
function holdsCopy(key: string, value: Json | undefined): boolean {
  return key === LAST_APPLIED || (typeof value === "string" && /"(?:data|stringData)"\s*:/.test(value));
}
