import { IN_CLUSTER } from "../../argocd/clusters.ts";
import { FieldError } from "../../argocd/field-error.ts";
import { normalize, StringMap } from "../../gotemplate/index.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import type { Cluster } from "../../model/argocd.ts";
import { type FieldPath, isObject, type Json, type JsonObject, listAt, objectAt, valueAt } from "../../support/json.ts";
import { memoize } from "../../support/memo.ts";
import { mergeInto } from "../deep-merge.ts";
import { isFreeMap, type Parameter, parameterAt, type Parameters } from "../parameters.ts";
import type { Selector } from "../selector.ts";
import type { Generator, Row } from "./generator.ts";

// Mirrors Argo CD v3.5.1: applicationset/generators/merge.go.

/** The parameters that name a cluster. */
const IDENTIFIERS = ["name", "nameNormalized", "server"];

const identifiersOf = new WeakMap<readonly Cluster[], Set<string>>();

export const merge: Generator<{ generators?: JsonObject[]; mergeKeys?: string[] }> = {
  fields: { mergeKeys: { list: "string" } },

  async generate({ generators = [], mergeKeys: keys = [] }, path, context) {
    const place = formatPath(path);
    if (generators.length < 2) throw new FieldError(path, `${place}: Merge requires two or more generators.`);
    if (keys.length === 0)
      throw new FieldError(path, `${place}: no merge keys were specified, Merge requires at least one.`);

    const children: Map<string, Row>[] = [];
    for (const [index, entry] of generators.entries()) {
      const childPath = [...path, "generators", index];
      children.push(byMergeKey(await context.runChild({ entry, path: childPath }, context), keys, childPath));
    }
    const [rows = new Map<string, Row>(), ...overrides] = children;
    const selector = clusterSelectorIn(generators[0]);
    for (const [key, override] of overrides.flatMap((child) => [...child])) {
      const row = rows.get(key);
      if (row) {
        const parameters = context.templating.isGo
          ? mergeInto(row.parameters, override.parameters)
          : { ...row.parameters, ...override.parameters };
        rows.set(key, {
          parameters,
          files: [...row.files, ...override.files],
          cluster: row.cluster ?? override.cluster,
        });
      } else if (selector) {
        const named = unknownClusterIn(override.parameters, keys, context.clusters);
        if (named) context.requests.unmatched.push({ selector, keys: named });
      }
    }
    return [...rows.values()];
  },
};

/** For a row that overrides nothing: its merge keys that describe a cluster, unless they name a known one. */
function unknownClusterIn(
  row: Parameters,
  keys: readonly string[],
  clusters: readonly Cluster[],
): Record<string, string> | undefined {
  const known = memoize(identifiersOf, clusters, () => {
    return new Set([IN_CLUSTER, ...clusters].flatMap(({ name, server }) => [name, normalize(name), server]));
  });
  const entries = keys.flatMap((key) => {
    const value = parameterAt(row, key);
    if (typeof value !== "string") return [];
    const isUnknown = IDENTIFIERS.includes(key) ? !known.has(value) : key.startsWith("metadata.");
    return isUnknown ? [[key, value] as const] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** A merge key is a literal top-level lookup, and a missing one is null. */
function byMergeKey(rows: readonly Row[], keys: readonly string[], path: FieldPath): Map<string, Row> {
  const result = new Map<string, Row>();
  for (const row of rows) {
    const key = keys.map((name) => `${name}: ${canonicalText(parameterAt(row.parameters, name) ?? null)}`).join(", ");
    if (result.has(key)) {
      const hint = keys.some((name) => name.includes(".") && parameterAt(row.parameters, name) === undefined)
        ? " With goTemplate, a merge key cannot reach into a map."
        : "";
      const problem = `the parameters are not unique by the given mergeKeys: two rows have ${key}`;
      throw new FieldError(path, `${formatPath(path)}: ${problem}.${hint}`);
    }
    result.set(key, row);
  }
  return result;
}

/** JSON with sorted keys, as Go writes it. */
function canonicalText(value: Parameter): string {
  if (Array.isArray(value)) return `[${Array.from(value, canonicalText).join(",")}]`;
  if (typeof value === "string") return JSON.stringify(value);
  if (!(value instanceof StringMap || isFreeMap(value))) return String(value);
  const entries: [string, Parameter][] = value instanceof StringMap ? [...value] : Object.entries(value);
  const texts = entries.map(([key, item]) => `${JSON.stringify(key)}:${canonicalText(item)}`);
  return `{${texts.sort().join(",")}}`;
}

/** The selector of the cluster generator from which an entry's rows come, if they come from one. */
function clusterSelectorIn(entry: Json | undefined): Selector | undefined {
  if (isObject(valueAt(entry, "clusters"))) return objectAt(entry, "clusters", "selector");
  const children = [...listAt(entry, "matrix", "generators"), ...listAt(entry, "merge", "generators").slice(0, 1)];
  return children.map(clusterSelectorIn).find((selector) => selector !== undefined);
}
