import { formatPath } from "../kubernetes/server/problem.ts";
import type { Override } from "../model/application-change.ts";
import type { App } from "../model/fleet.ts";
import type { PreparedSource } from "../model/rendering.ts";
import { metadataIn } from "../render/helm/chart.ts";
import { type Input, inputAt, inputFrom } from "../render/inputs.ts";
import { type FieldPath, isEqual, isObject, type Json, objectAt, toJsonText, valueAt } from "../support/json.ts";
import { childOf } from "../support/paths.ts";

const MOST_OVERRIDES = 20;

/** The edited keys of Helm values files that never reach the chart, because a later layer sets them too. */
export async function overridesOf(base: App, head: App): Promise<Override[]> {
  const found = head.preparation.sources.map(async (source, index) => {
    const earlier = base.preparation.sources[index];
    return source.tool === "helm" && earlier?.tool === "helm" ? overridesIn(earlier, source) : [];
  });
  return (await Promise.all(found)).flat().slice(0, MOST_OVERRIDES);
}

async function overridesIn(base: PreparedSource, head: PreparedSource): Promise<Override[]> {
  const [before, after] = [layersOf(base), layersOf(head)];
  const atBase = (layer: Input): Input | undefined =>
    before.find(({ path, fetched }) => path === layer.path && fetched?.local === layer.fetched?.local);
  const overrides: Override[] = [];
  for (const [index, layer] of after.entries()) {
    const old = atBase(layer);
    if (layer.fetched?.local !== "side" || !old || old.id === layer.id) continue;
    const later = await Promise.all(
      after.slice(index + 1).map(async (each) => ({
        name: each.path,
        was: await metadataIn(atBase(each)),
        is: await metadataIn(each),
      })),
    );
    const edited = editedKeys(await metadataIn(old), await metadataIn(layer), []);
    for (const path of edited) {
      const key = formatPath(path);
      const winner = later.findLast(({ is }) => valueAt(is, ...path) !== undefined);
      const isParameter = head.spec.helm?.parameters?.some(({ name }) => name === key);
      // Where the change edits the later layer too, its author knows of it.
      const by = winner && isEqual(valueAt(winner.was, ...path), valueAt(winner.is, ...path)) ? winner.name : undefined;
      if (isParameter || by) overrides.push({ file: layer.path, key, by: (!isParameter && by) || "helm.parameters" });
    }
  }
  return overrides;
}

/** In rising precedence: the chart's defaults, the values files, and the Application's inline values. */
function layersOf({ fetched, directory, valueFiles, spec: { helm } }: PreparedSource): Input[] {
  const inline = helm?.valuesObject
    ? inputFrom("helm.valuesObject", toJsonText(helm.valuesObject))
    : inputFrom("helm.values", helm?.values ?? "");
  const files = [...(fetched ? [{ fetched, path: childOf(directory, "values.yaml") }] : []), ...valueFiles];
  return [...files.map((file) => inputAt(file.fetched, file.path)), inline];
}

/** Helm merges maps key by key, and replaces anything else whole, lists too. */
function editedKeys(before: Json | undefined, after: Json | undefined, path: FieldPath): FieldPath[] {
  if (isEqual(before, after)) return [];
  const keys = Object.keys({ ...objectAt(before), ...objectAt(after) });
  if (keys.length === 0) return isObject(after) ? [] : [path];
  return keys.flatMap((key) => editedKeys(valueAt(before, key), valueAt(after, key), [...path, key]));
}
