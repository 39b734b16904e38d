import { APPLICATION_SHAPE } from "../argocd/application-shape.ts";
import { FieldError } from "../argocd/field-error.ts";
import { conform, type GoShape } from "../argocd/shape.ts";
import { parseJson, parseYaml } from "../kubernetes/yaml/index.ts";
import { asFault, NotEvaluatedError, RefusedError } from "../support/errors.ts";
import {
  type FieldPath,
  isObject,
  type Json,
  type JsonObject,
  listAt,
  objectAt,
  setEntry,
  valueAt,
} from "../support/json.ts";

// Mirrors Argo CD v3.5.1: applicationset/controllers/template/patch.go.
// Mirrors Kubernetes v1.34: staging/src/k8s.io/apimachinery/pkg/util/strategicpatch/patch.go.

export const TEMPLATE_PATCH_PATH = ["spec", "templatePatch"];

const DELETE_FROM_LIST = "$deleteFromPrimitiveList/";

/** Applies a rendered `templatePatch` as a strategic merge patch. It cannot change the project. */
export function applyTemplatePatch(application: JsonObject, text: string): JsonObject {
  try {
    const patch = text.trimStart().startsWith("{") ? parseJson(text) : parseYaml(text);
    conform(patch, APPLICATION_SHAPE);
    assertSupported(patch, APPLICATION_SHAPE);
    const patched = objectAt(conform(mergeMaps(application, objectAt(patch), []), APPLICATION_SHAPE));
    return { ...patched, spec: { ...objectAt(patched, "spec"), project: valueAt(application, "spec", "project") } };
  } catch (error) {
    if (error instanceof NotEvaluatedError) throw error;
    throw new FieldError(TEMPLATE_PATCH_PATH, `invalid templatePatch: ${asFault(error).message}`, { cause: error });
  }
}

/** Rejects `$setElementOrder`, and field names in the wrong case: Go accepts those, with an order-dependent result. */
function assertSupported(patch: Json | undefined, shape: GoShape): void {
  if (typeof shape === "string" || "map" in shape) return;
  if ("kept" in shape) return assertSupported(patch, shape.kept);
  if ("list" in shape) return listAt(patch).forEach((item) => assertSupported(item, shape.list));
  for (const [key, value] of Object.entries(objectAt(patch))) {
    const [name, field] =
      Object.entries(shape.fields).find(([known]) => known.toLowerCase() === key.toLowerCase()) ?? [];
    if (key.startsWith("$setElementOrder/")) throw unsupported(key, "Remove it, and write the list in its order.");
    if (name !== undefined && name !== key) throw unsupported(key, `Spell it ${name}.`);
    if (field) assertSupported(value, field);
  }
}

function unsupported(key: string, remedy: string): NotEvaluatedError {
  return new NotEvaluatedError(`wetdiff cannot apply the key ${key} of a templatePatch as Argo CD does.`, {
    reason: "limit",
    remedy,
  });
}

function mergeMaps(original: JsonObject, patch: JsonObject, path: FieldPath): JsonObject {
  const { $patch: directive, $retainKeys: retained, ...entries } = patch;
  if (directive === "replace") return entries;
  if (directive === "delete") return {};
  if (directive !== undefined) throw new RefusedError("$patch must be replace or delete.");

  const kept = Object.entries(original).filter(([key]) => !Array.isArray(retained) || retained.includes(key));
  const result = Object.fromEntries(kept);
  for (const [key, value = null] of Object.entries(entries)) {
    if (key.startsWith(DELETE_FROM_LIST)) {
      const name = key.slice(DELETE_FROM_LIST.length);
      const remaining = listAt(result, name).filter((item) => !listAt(value).includes(item));
      if (Array.isArray(valueAt(result, name))) setEntry(result, name, remaining);
      continue;
    }
    const merged = mergeValues(valueAt(result, key), value, [...path, key]);
    if (merged === undefined) delete result[key];
    else setEntry(result, key, merged);
  }
  return result;
}

function mergeValues(original: Json | undefined, patch: Json, path: FieldPath): Json | undefined {
  const areMaps = isObject(original) && isObject(patch);
  const areLists = Array.isArray(original) && Array.isArray(patch);
  if ((areMaps || areLists) && path.at(-2) === "valuesObject") {
    // The merge looks every key up in the Go type, and valuesObject has no fields there.
    throw new RefusedError(
      `unable to find api field "${path.at(-1)}": a patch cannot merge into a map or list that valuesObject already has. Set it in only one of the template and the patch.`,
    );
  }
  if (areMaps) return mergeMaps(original, patch, path);
  if (areLists) return path.join(".") === "metadata.finalizers" ? unite(original, patch) : patch;
  return patch === null ? undefined : withoutNulls(patch);
}

/** The patch's items come first, except where the original already orders two of them. */
function unite(original: Json[], patch: Json[]): Json[] {
  const united = new Set<Json>();
  const named = new Set(patch);
  for (const item of patch) {
    const earlier = original.slice(0, Math.max(original.indexOf(item), 0));
    for (const other of earlier) if (!named.has(other)) united.add(other);
    united.add(item);
  }
  return [...new Set([...united, ...original])];
}

/** A value that the patch adds, less its null entries and any map with a `$patch` directive. */
function withoutNulls(value: Json): Json | undefined {
  if (Array.isArray(value)) return value.map(withoutNulls).filter((item) => item !== undefined);
  if (!isObject(value)) return value;
  if (Object.hasOwn(value, "$patch")) return undefined;
  const entries = Object.entries(value).map(
    ([key, item = null]) => [key, item === null ? undefined : withoutNulls(item)] as const,
  );
  return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
}
