import { type FieldPath, isObject, type Json, type JsonObject, objectAt } from "../support/json.ts";

export const HIDDEN = "(hidden)";

const PUBLIC_FIELDS = new Set(["apiVersion", "kind", "metadata", "type", "immutable"]);
/** The fields of Kubernetes' ObjectMeta. */
const METADATA_FIELDS =
  /^(?:name|generateName|namespace|labels|annotations|finalizers|ownerReferences|managedFields|uid|resourceVersion|generation|selfLink|(?:creation|deletion)Timestamp|deletionGracePeriodSeconds)$/;

/** Only the core kind, in any letter case. Another group's `Secret` holds references, which a reviewer must see. */
export function isSecret({ kind, apiVersion }: JsonObject): boolean {
  if (typeof kind !== "string" || kind.toLowerCase() !== "secret") return false;
  return typeof apiVersion !== "string" || /^(?:(?:core)?\/)?[^/]*$/.test(apiVersion);
}

/** The fields that hold a Secret's data. Every unknown one counts, so that a misspelt or misindented one leaks nothing. */
export function dataFieldsOf(secret: JsonObject): { path: FieldPath; data: Json }[] {
  const fieldsAt = (path: string[], isData: (key: string, value: Json) => boolean): { path: FieldPath; data: Json }[] =>
    Object.entries(objectAt(secret, ...path)).flatMap(([key, data]) =>
      data !== undefined && isData(key, data) ? { path: [...path, key], data } : [],
    );
  return [
    ...fieldsAt([], (key) => !PUBLIC_FIELDS.has(key)),
    ...fieldsAt(["metadata"], (key) => !METADATA_FIELDS.test(key)),
    ...["labels", "annotations"].flatMap((map) => fieldsAt(["metadata", map], (_, value) => isObject(value))),
  ];
}
