import { fromJsonText, valueAt } from "../../../support/json.ts";
import { dataKey } from "../../names.ts";
import { type Check, fields, forAll, keys } from "../checks.ts";
import type { Field } from "../field.ts";
import type { Problem } from "../problem.ts";

// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go.

const MAX_DATA_BYTES = 2 ** 20;

/** One key of a ConfigMap or Secret, with the field that gives it. */
export interface Entry {
  readonly field: Field;
  readonly bytes: Buffer;
}

/** What a ConfigMap or Secret holds once `stringData` has been laid over `data`. */
export function dataEntriesOf(object: Field): Map<string, Entry> {
  const [encoded, plain] = object.at("kind").is("Secret") ? ["data", "stringData"] : ["binaryData", "data"];
  const read = (name: string, encoding: BufferEncoding): [string, Entry][] =>
    object.at(name).items.map((field) => [String(field.key), { field, bytes: Buffer.from(field.text, encoding) }]);
  return new Map([...read(encoded, "base64"), ...read(plain, "utf8")]);
}

function withinSize(object: Field): void {
  const entries = [...dataEntriesOf(object).values()];
  const total = entries.reduce((sum, { bytes }) => sum + bytes.length, 0);
  if (total <= MAX_DATA_BYTES) return;
  const largest = entries.reduce((a, b) => (b.bytes.length > a.bytes.length ? b : a));
  largest.field.refuse(`brings the values to ${total} bytes, but they may total at most ${MAX_DATA_BYTES}`, "key");
}

export const configMap: Check = fields(forAll("data binaryData", keys(dataKey)), withinSize, (object) => {
  for (const entry of object.at("binaryData").items) {
    if (object.at("data", String(entry.key)).value !== undefined) entry.refuse("is also a key of data", "key");
  }
});

export const secret: Check = fields(forAll("data stringData", keys(dataKey)), withinSize, (object) => {
  const entries = dataEntriesOf(object);
  const type = object.at("type").text;
  const requirement = `is required in a Secret of type ${type}`;
  const needKey = (key: string): void => {
    // The server moved stringData into data, where an apply does not remove it.
    const stays: Problem["isWaivedOver"] = (live, method) =>
      method !== "replace" && valueAt(live, "stringData", key) !== undefined;
    if (!entries.has(key)) object.at("data", key).refuseCreation(requirement, stays);
  };
  switch (type) {
    case "kubernetes.io/tls":
      return ["tls.crt", "tls.key"].forEach(needKey);
    case "kubernetes.io/basic-auth":
      return entries.has("username") ? undefined : needKey("password");
    case "kubernetes.io/ssh-auth":
      if (entries.get("ssh-privatekey")?.bytes.length === 0) entries.delete("ssh-privatekey");
      return needKey("ssh-privatekey");
    case "kubernetes.io/dockercfg":
    case "kubernetes.io/dockerconfigjson": {
      const key = type.replace("kubernetes.io/", ".");
      const entry = entries.get(key);
      if (entry && !isJsonMap(entry.bytes.toString())) entry.field.refuse("must hold a JSON object");
      return needKey(key);
    }
    case "kubernetes.io/service-account-token": {
      const account = object.at("metadata", "annotations", "kubernetes.io/service-account.name");
      return account.isSet ? undefined : account.refuse(requirement);
    }
  }
});

function isJsonMap(text: string): boolean {
  const value = fromJsonText(text);
  return typeof value === "object" && !Array.isArray(value);
}
