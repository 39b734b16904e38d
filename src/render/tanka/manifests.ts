// From what a Tanka environment evaluates to, to the manifests that `tk show` prints.

import { hash } from "node:crypto";
import { RefusedError } from "../../support/errors.ts";
import { isObject, type Json, type JsonObject, listAt, objectAt, stringAt, valueAt } from "../../support/json.ts";

export interface Entrypoint {
  /** Of its main.jsonnet, from the project's root. */
  readonly path: string;
  /** From spec.json. Without one, the environment is inline. */
  readonly environment: JsonObject | undefined;
  /** `--name`, which picks one of several inline environments. */
  readonly name: string | undefined;
}

export function manifestsOf(evaluated: Json, { path, environment, name }: Entrypoint): JsonObject[] {
  const own = environment ? { ...environment, data: evaluated } : inlineEnvironment(evaluated, name);
  const label = hash("sha256", `${stringAt(own, "metadata", "name")}:${path}`).slice(0, 48);
  const defaults = objectAt(own, "spec", "resourceDefaults");
  const injected = valueAt(own, "spec", "injectLabels") === true ? { "tanka.dev/environment": label } : {};
  return objectsIn(own.data).map((object) => {
    const metadata = objectAt(object, "metadata");
    const joined = (key: string, last: JsonObject = {}): JsonObject => {
      const all = { ...objectAt(defaults, key), ...objectAt(metadata, key), ...last };
      return Object.keys(all).length > 0 ? { [key]: all } : {};
    };
    // Argo CD takes the namespace off again where the kind has none.
    const isNamespaced = stringAt(metadata, "annotations", "tanka.dev/namespaced") !== "false";
    const namespace =
      metadata.namespace || (isNamespaced ? stringAt(own, "spec", "namespace") || "default" : undefined);
    return { ...object, metadata: { ...metadata, namespace, ...joined("labels", injected), ...joined("annotations") } };
  });
}

function inlineEnvironment(evaluated: Json, name = ""): JsonObject {
  const nameOf = (environment: JsonObject): string => stringAt(environment, "metadata", "name") ?? "";
  const all = objectsIn(evaluated).filter((object) => object.kind === "Environment" && nameOf(object).includes(name));
  const [only, ...others] = all.some((each) => nameOf(each) === name)
    ? all.filter((each) => nameOf(each) === name)
    : all;
  if (!only) throw new RefusedError("found no Tanka environment: there is no spec.json, and none is inline");
  if (others.length > 0) throw new RefusedError(`found several Tanka environments: ${all.map(nameOf).join(", ")}`);
  return only;
}

/** Tanka takes whatever has an `apiVersion` and a `kind`, at any depth. */
function objectsIn(value: Json | undefined): JsonObject[] {
  if (value === null || value === undefined) return [];
  if (Array.isArray(value)) return value.flatMap(objectsIn);
  if (!isObject(value))
    throw new RefusedError("Tanka found a value that is in no object with an apiVersion and a kind");
  if (!stringAt(value, "apiVersion") || !stringAt(value, "kind"))
    return Object.entries(value).flatMap(([key, item]) => (key === "__ksonnet" ? [] : objectsIn(item)));
  return Array.isArray(value.items) ? objectsIn(listAt(value, "items")) : [value];
}
