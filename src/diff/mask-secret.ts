import { RANDOM } from "../model/rendering.ts";
import { dataFieldsOf, HIDDEN, isSecret } from "../secrets/secret-object.ts";
import { type FieldPath, isEqual, isObject, type Json, type JsonObject, objectAt, valueAt } from "../support/json.ts";

const HIDDEN_CHANGED = "(hidden, changed)";
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

/** A Secret with its keys and none of its values; given its `previous` state, marking those that changed. */
export function maskSecret(object: JsonObject, previous?: JsonObject): JsonObject {
  if (!isSecret(object)) return object;
  const mask = (path: FieldPath): Json => {
    const [value, old] = [valueAt(object, ...path), valueAt(previous, ...path)];
    if (value === RANDOM || value === null) return value;
    return old === undefined || isEqual(old, value) ? HIDDEN : HIDDEN_CHANGED;
  };
  let masked = object;
  for (const { path, data } of dataFieldsOf(object)) {
    const entries = isObject(data) && Object.keys(data).map((key) => [key, mask([...path, key])] as const);
    masked = withField(masked, path, entries ? Object.fromEntries(entries) : mask(path));
  }
  for (const [key, value] of Object.entries(objectAt(object, "metadata", "annotations"))) {
    const path = ["metadata", "annotations", key];
    if (holdsCopy(key, value)) masked = withField(masked, path, mask(path));
  }
  return masked;
}

/** kubectl and its like keep the whole Secret in an annotation, perhaps with older values. */
function holdsCopy(key: string, value: Json | undefined): boolean {
  return key === LAST_APPLIED || (typeof value === "string" && /"(?:data|stringData)"\s*:/.test(value));
}

function withField(object: JsonObject, [key = "", ...rest]: FieldPath, value: Json): JsonObject {
  return { ...object, [key]: rest.length === 0 ? value : withField(objectAt(object, key), rest, value) };
}
