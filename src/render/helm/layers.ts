// Shows the rules where a chart's values come from, and renders it without some of them.

import { parseDocument } from "../../kubernetes/yaml/index.ts";
import type { HelmOptions } from "../../model/argocd.ts";
import { ANY_KEY, type HelmValues, type ValuePath, type ValuesLayer } from "../../model/helm-values.ts";
import { isEqual, isObject, type Json, type JsonObject, objectAt } from "../../support/json.ts";
import { memoize, once } from "../../support/memo.ts";
import { hashOf } from "../../system/hash.ts";
import type { RenderUnit, Source } from "../contract.ts";
import { digestOf, type Input, textOf } from "../inputs.ts";
import { forFurtherRender } from "../task.ts";
import { subchartsByKey, valueReadsOf } from "./analysis/value-reads.ts";
import { type Chart, metadataIn, withSubcharts } from "./chart.ts";
import { releasesIn } from "./releases.ts";
import { type Values, valuesInput } from "./values.ts";

type UnitOf = (source: Source, chart: Chart, values: Values) => Promise<RenderUnit>;

const DEFAULTS = "values.yaml";

const digests = new WeakMap<Chart, string>();

export function helmValuesOf(
  source: Source,
  { chart, values, unitOf }: { chart: Chart; values: Values; unitOf: UnitOf },
): HelmValues {
  const { helm = {} } = source.spec;
  const defaults = chart.files.get(DEFAULTS);
  return {
    layers: once(async () => [
      ...(defaults ? [{ ...(await layerOf(defaults)), type: "defaults" as const }] : []),
      ...(await Promise.all(values.layers.map(layerOf))),
      ...parameterLayers(helm),
    ]),
    layersDigest: () => hashOf([defaults?.id, values.layers.map(({ id }) => id), helm.parameters]),
    ...chartSideOf(chart),
    async renderWithout(given) {
      const keys = given.map(({ path }) => path);
      const ownKeys = given.filter(({ layer }) => layer.type === "defaults").map(({ path }) => path);
      const own = defaults && (await fileWithout(defaults, ownKeys));
      const files = own && own !== defaults ? new Map(chart.files).set(DEFAULTS, own) : undefined;
      const layers = await Promise.all(values.layers.map((layer) => fileWithout(layer, keys)));
      const parameters = helm.parameters?.filter(({ name = "" }) => !keys.some((key) => isUnder(pathOf(name), key)));
      const further = forFurtherRender({ ...source, spec: { ...source.spec, helm: { ...helm, parameters } } });
      const unit = await unitOf(further, files ? { ...chart, files } : chart, { ...values, layers });
      return (await unit.render()).map(({ object }) => object);
    },
  };
}

/** The part of `HelmValues` that depends on the chart alone. */
export function chartSideOf(chart: Chart): Omit<HelmValues, "layers" | "renderWithout"> {
  return {
    templatesDigest: () => memoize(digests, chart, () => templatesDigestOf(chart)),
    subcharts: subchartsByKey(chart).map(([key]) => key),
    defaults: once(() => defaultsOf(chart)),
    releases: once(() => releasesIn(chart)),
    reads: () => valueReadsOf(chart),
  };
}

function templatesDigestOf(root: Chart): string {
  const files = withSubcharts(root).flatMap(({ chart, folder }) =>
    [...chart.files]
      .filter(([path]) => /^templates\/|^(?:Chart|requirements)\.yaml$/.test(path))
      .map(([path, file]) => [`${folder}/${path}`, file] as const),
  );
  return digestOf(new Map(files));
}

export async function layerOf(input: Input): Promise<ValuesLayer> {
  const values = await metadataIn(input);
  if (!input.fetched && input.path.startsWith("helm.")) {
    return { type: "inline", values, specPath: input.path.split(".") };
  }
  return { type: "file", values, file: input.fetched?.local === "side" ? input.path : undefined };
}

function parameterLayers({ parameters = [] }: HelmOptions): ValuesLayer[] {
  return parameters.map(({ name = "", value = "" }, index) => ({
    type: "parameter",
    values: objectAt(
      pathOf(name).reduceRight<Json>((inner, key) => (key === ANY_KEY ? [inner] : { [key]: inner }), value),
    ),
    specPath: ["helm", "parameters", index, "name"],
  }));
}

/** The path that a name of `--set` stands for, such as `hosts[0].name` or `annotations.example\.com/team`. */
function pathOf(name: string): ValuePath {
  const steps = name.match(/\[\d+\]|(?:\\.|[^.[\\])+/g) ?? [];
  return steps.map((step) => (step.startsWith("[") ? ANY_KEY : step.replace(/\\(.)/g, "$1")));
}

function isUnder(path: ValuePath, outer: ValuePath): boolean {
  return isEqual(path.slice(0, outer.length), outer);
}

async function defaultsOf(chart: Chart): Promise<JsonObject[]> {
  const below = subchartsByKey(chart).map(async ([key, subchart]) =>
    (await defaultsOf(subchart)).map((values) => ({ [key]: values })),
  );
  return [await metadataIn(chart.files.get(DEFAULTS)), ...(await Promise.all(below)).flat()];
}

export async function fileWithout(file: Input, keys: readonly ValuePath[]): Promise<Input> {
  const values = parseDocument(await textOf(file));
  const rest = keys.reduce(without, values);
  return isEqual(rest, values) ? file : valuesInput(file.path, rest);
}

export function without(value: Json, [key, ...below]: ValuePath): Json {
  if (Array.isArray(value)) return key === ANY_KEY ? value.map((item) => without(item, below)) : value;
  if (!isObject(value) || key === undefined || !Object.hasOwn(value, key)) return value;
  return { ...value, [key]: below.length > 0 ? without(value[key] ?? null, below) : undefined };
}
