// Shows the rules the values that an entry of `helmCharts` gives its chart, and builds without some of them.

import { dumpYaml } from "../../kubernetes/yaml/index.ts";
import type { HelmValues, ValuePath, ValuesLayer } from "../../model/helm-values.ts";
import { type JsonObject, listAt, objectAt, stringAt, stringsIn } from "../../support/json.ts";
import { once } from "../../support/memo.ts";
import { childOf, joinInside } from "../../support/paths.ts";
import { metadataIn } from "../helm/chart.ts";
import { chartSideOf, fileWithout, layerOf, without } from "../helm/layers.ts";
import { type Input, inputFrom, type Layout } from "../inputs.ts";
import type { KustomizeGraph } from "./graph.ts";
import type { HelmChartsEntry } from "./scan.ts";

/** `buildWith` builds the source with some of its files replaced. */
export function chartValuesOf(
  { chart, place, kustomization, index }: HelmChartsEntry,
  graph: KustomizeGraph,
  buildWith: (replaced: Layout) => Promise<readonly JsonObject[]>,
): HelmValues {
  const entry = objectAt(kustomization.document, "helmCharts", index);
  const filesAt = (paths: readonly string[]): [layoutPath: string, file: Input][] =>
    paths.flatMap((path) => {
      const layoutPath = childOf(place.mount, joinInside(place.directory, path) ?? "");
      const file = graph.layout().get(layoutPath);
      return file ? [[layoutPath, file]] : [];
    });
  const main = stringsIn([stringAt(entry, "valuesFile") ?? null]);
  const additional = stringsIn(listAt(entry, "additionalValuesFiles"));
  const layersOf = (paths: readonly string[]): Promise<ValuesLayer[]> =>
    Promise.all(filesAt(paths).map(([, file]) => layerOf(file)));

  async function kustomizationWithout(keys: readonly ValuePath[]): Promise<Input> {
    // The layout's copy, in which remote bases already have local paths.
    const document = await metadataIn(graph.layout().get(kustomization.layoutPath));
    const own = objectAt(document, "helmCharts", index);
    const edited = { ...own, valuesInline: keys.reduce(without, objectAt(own, "valuesInline")) };
    const helmCharts = listAt(document, "helmCharts").with(index, edited);
    return inputFrom(kustomization.file.path, dumpYaml({ ...document, helmCharts }));
  }

  return {
    ...chartSideOf(chart),
    layers: once(async (): Promise<ValuesLayer[]> => [
      ...(await layersOf(main)),
      {
        type: "file",
        values: objectAt(entry, "valuesInline"),
        file: kustomization.file.path,
        within: ["helmCharts", index, "valuesInline"],
      },
      ...(await layersOf(additional)),
    ]),
    async renderWithout(given) {
      const keys = given.map(({ path }) => path);
      const replaced = new Map([[kustomization.layoutPath, await kustomizationWithout(keys)]]);
      for (const [path, file] of filesAt([...main, ...additional])) replaced.set(path, await fileWithout(file, keys));
      return buildWith(replaced);
    },
  };
}
