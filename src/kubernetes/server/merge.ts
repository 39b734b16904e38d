import {
  type FieldPath,
  isEqual,
  isObject,
  type Json,
  type JsonObject,
  stringAt,
  toJsonText,
  valueAt,
} from "../../support/json.ts";
import { groupBy } from "../../support/memo.ts";
import { kubeMinorOf } from "../built-in-kinds.ts";
import { groupVersionOf } from "../identity.ts";
import { childSchemaOf, listKeysOf, type Schema, schemaOf } from "./custom/schema.ts";
import type { Problem } from "./problem.ts";
import type { ApplyRequest } from "./request.ts";
import { fieldsOf, type Type, typeOfKind } from "./schema/types.ts";

// How an apply merges a manifest into the live object, where the result is not simply the manifest.
// Mirrors Kubernetes v1.34: staging/src/k8s.io/apimachinery/pkg/util/strategicpatch/patch.go.
// Mirrors Kubernetes v1.34: staging/src/k8s.io/kubectl/pkg/cmd/apply/patcher.go.

/** How one field is merged. */
interface Strategy {
  /** A map that is replaced whole. */
  readonly isAtomic: boolean;
  /** The fields that tell a list's items apart. A list with none is replaced whole. */
  readonly keys: readonly string[];
  /** Undefined for a field that the server does not store. */
  child(key: string | number): Strategy | undefined;
}

/** The built-in maps that server-side apply replaces whole, by field name: `+mapType=atomic` in k8s.io/api. */
const ATOMIC =
  /^(selector|(node|pod|namespace|label)Selector|(role|field|resourceField|secretKey|configMapKey)Ref|dataSource|requiredDuringSchedulingIgnoredDuringExecution)$/;
/** Client-side apply clears the other keys of these: `patchStrategy:"retainKeys"`. */
const RETAINS_KEYS = new Set(["apps.v1.DeploymentStrategy", "core.v1.Volume"]);
const NEVER_APPLIED = new Set(["status", "metadata.namespace", "metadata.creationTimestamp"]);

/**
 * An apply removes only the fields that it knows it set. With no such record, the live object keeps all that the
 * manifest has dropped. Gives that object, and the places in it of what it keeps.
 */
export function mergeWithoutRemoving(
  [live, manifest]: readonly [JsonObject, JsonObject],
  request: ApplyRequest,
): { merged: JsonObject; leftovers: FieldPath[] } {
  const leftovers: FieldPath[] = [];
  const merge = (
    old: Json | undefined,
    value: Json | undefined,
    how: Strategy | undefined,
    path: FieldPath,
  ): Json | undefined => {
    if (!how || old === undefined || old === value || NEVER_APPLIED.has(path.join("."))) return value;
    if (value === undefined) {
      if (old === null || (typeof old === "object" && Object.keys(old).length === 0)) return undefined;
      leftovers.push(path);
      return old;
    }
    if (isObject(old) && isObject(value) && !how.isAtomic) {
      const keys = [...new Set([...Object.keys(value), ...Object.keys(old)])];
      const entries = keys.map(
        (key) => [key, merge(valueAt(old, key), valueAt(value, key), how.child(key), [...path, key])] as const,
      );
      return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
    }
    if (!Array.isArray(old) || !Array.isArray(value) || how.keys.length === 0) return value;
    const earlier = new Map(old.map((item) => [identityOf(item, how.keys), item]));
    const items = value.map(
      (item, index) => merge(earlier.get(identityOf(item, how.keys)), item, how.child(index), [...path, index]) ?? null,
    );
    for (const item of value) earlier.delete(identityOf(item, how.keys));
    for (const item of earlier.values()) leftovers.push([...path, items.push(item) - 1]);
    return items;
  };
  return { merged: merge(live, manifest, strategyOf(manifest, request), []) as JsonObject, leftovers };
}

/**
 * Client-side apply matches a list's items by one key only: a port by its number, whatever its protocol. So its patch
 * can hit the wrong item when it changes items that share that key.
 */
export function mergeKeyClashes([live, manifest]: readonly [JsonObject, JsonObject], request: ApplyRequest): Problem[] {
  const clashesIn = (
    old: Json | undefined,
    value: Json | undefined,
    how: Strategy | undefined,
    path: FieldPath,
  ): Problem[] => {
    if (!how || old === value) return [];
    if (isObject(old) && isObject(value))
      return Object.keys(value).flatMap((key) =>
        clashesIn(valueAt(old, key), value[key], how.child(key), [...path, key]),
      );
    const [key] = how.keys;
    if (!Array.isArray(old) || !Array.isArray(value) || old.length === 0 || key === undefined) return [];
    const earlier = groupBy(old, (item) => valueAt(item, key));
    return [...groupBy(value, (item) => valueAt(item, key))].flatMap(([name, items]) => {
      const before = earlier.get(name) ?? [];
      const place = [...path, value.lastIndexOf(items.at(-1) ?? null)];
      if (items.length === 1 && before.length < 2) return clashesIn(before[0], items[0], how.child(0), place);
      const areAlike = [...before, ...items].every((item) => isEqual(item, items[0]));
      if (areAlike || isEqual(before, items)) return [];
      const effect = before.length === 1 ? "will keep only one of them" : "may lose one, or edit the wrong one";
      const fact = items.length > 1 ? "stands twice in its list" : "stood twice in its list";
      const remedy =
        how.keys.length > 1
          ? "Set ServerSideApply=true on the object first, in a pull request of its own"
          : items.length > 1
            ? "Keep one entry"
            : "Check the live object after the sync";
      const requirement = `${fact}, and client-side apply cannot tell the entries apart, so the live object ${effect}. ${remedy}`;
      return [{ path: [...place, key], requirement, about: "value", refused: false, sort: "repeat" } satisfies Problem];
    });
  };
  // A custom resource's lists are replaced whole.
  return request.method === "client-side" && !request.crd
    ? clashesIn(live, manifest, strategyOf(manifest, request), [])
    : [];
}

function identityOf(item: Json, keys: readonly string[]): string {
  return toJsonText(keys.map((key) => valueAt(item, key) ?? (key === "protocol" ? "TCP" : null)));
}

function strategyOf(object: JsonObject, { crd, kubeVersion, method }: ApplyRequest): Strategy {
  const release = kubeMinorOf(kubeVersion);
  const isServerSide = method === "server-side";
  const builtIn = (type: Type, name: string | number): Strategy => ({
    isAtomic: isServerSide ? ATOMIC.test(String(name)) : type.is === "struct" && RETAINS_KEYS.has(type.name),
    keys: (type.is === "list" && type.keys) || [],
    child(key) {
      const child =
        type.is === "struct" ? fieldsOf(type.name, release).get(String(key)) : type.is === "scalar" ? type : type.of;
      return child && builtIn(child, key);
    },
  });
  const custom = (schema: Schema): Strategy => ({
    isAtomic: isServerSide && schema["x-kubernetes-map-type"] === "atomic",
    keys: (isServerSide && listKeysOf(schema)) || [],
    child: (key) => custom(childSchemaOf(schema, key) ?? {}),
  });
  const type = typeOfKind(stringAt(object, "apiVersion") ?? "", stringAt(object, "kind") ?? "", release);
  return type ? builtIn(type, "") : custom(schemaOf(crd ?? {}, groupVersionOf(object).version));
}
