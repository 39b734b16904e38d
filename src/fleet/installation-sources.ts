import { posix } from "node:path";
import { readableText } from "../git/readable-text.ts";
import type { Preparation, PreparedSource } from "../model/rendering.ts";
import type { Snapshot, TreeEntry } from "../model/snapshot.ts";
import { MAY_INSTALL_ARGO_CD } from "../queries/prefilters.ts";
import { type Json, type JsonObject, listAt, objectAt, stringAt, valueAt } from "../support/json.ts";
import {
  type Installation,
  installationFromChartValues,
  installationIn,
  versionNamedIn,
  versionOfChart,
} from "./installation.ts";
import { tryParseManifests, tryParseYaml } from "./try-parse.ts";

const CHART = "argo-cd";

/**
 * Reads Argo CD's settings and version from the files of an Application that installs it but cannot be rendered. The
 * chart or manifests are usually remote, but the settings are in this repository, in values files and patches.
 */
export async function readInstallations(preparation: Preparation, snapshot: Snapshot): Promise<Installation[]> {
  const { sources, inputs } = preparation;
  const found = await Promise.all(sources.filter(({ tool }) => tool !== "kustomize").map(fromChart));
  if (sources.some(({ tool }) => tool === "kustomize") && (await preparation.mentions(MAY_INSTALL_ARGO_CD))) {
    const files = inputs.flatMap((path) => snapshot.entry(path) ?? []).filter(({ kind }) => kind === "file");
    found.push(...(await Promise.all(files.map((file) => fromKustomizeInput(file, snapshot)))));
  }
  return found.flat();
}

async function fromChart({ spec, fetched, directory, valueFiles }: PreparedSource): Promise<Installation[]> {
  const own = (name: string): Promise<Json | undefined> => readValues(fetched?.snapshot, posix.join(directory, name));
  const dependencies = spec.chart ? [] : listAt(await own("Chart.yaml"), "dependencies");
  const dependency = dependencies.find((each) => stringAt(each, "name") === CHART);
  if (spec.chart?.split("/").at(-1) !== CHART && !dependency) return [];

  const layers = [
    dependency && (await own("values.yaml")),
    ...(await Promise.all(valueFiles.map((file) => readValues(file.fetched.snapshot, file.path)))),
    spec.helm?.valuesObject ?? tryParseYaml(spec.helm?.values ?? ""),
  ];
  const under = dependency ? [stringAt(dependency, "alias") ?? CHART] : [];
  return [
    { version: versionOfChart(dependency ? stringAt(dependency, "version") : spec.targetRevision) },
    ...layers.map((layer) => installationFromChartValues(valueAt(layer, ...under))),
  ];
}

/** A patch, a whole ConfigMap, or a kustomization that generates one or inflates the chart. */
async function fromKustomizeInput(file: TreeEntry, snapshot: Snapshot): Promise<Installation[]> {
  const text = await readableText(snapshot, file);
  if (!text || !MAY_INSTALL_ARGO_CD.test(text)) return [];
  const content = tryParseYaml(text);
  const objects = [
    ...(tryParseManifests(text) ?? []),
    ...listAt(content, "configMapGenerator").map(generatedConfigMap),
  ];
  const chart = listAt(content, "helmCharts").find((each) => stringAt(each, "name") === CHART);
  return [
    { version: versionNamedIn(text) },
    ...(chart ? await fromInflatedChart(chart, posix.dirname(file.path), snapshot) : []),
    ...objects.flatMap((object) => installationIn(object) ?? []),
  ];
}

async function fromInflatedChart(chart: Json, folder: string, snapshot: Snapshot): Promise<Installation[]> {
  const read = async (file: Json | undefined): Promise<Json | undefined> =>
    typeof file === "string" ? readValues(snapshot, posix.join(folder, file)) : undefined;
  const layers = [
    await read(valueAt(chart, "valuesFile")),
    valueAt(chart, "valuesInline"),
    ...(await Promise.all(listAt(chart, "additionalValuesFiles").map(read))),
  ];
  return [{ version: versionOfChart(stringAt(chart, "version")) }, ...layers.map(installationFromChartValues)];
}

function generatedConfigMap(generator: Json): JsonObject {
  const literals = listAt(generator, "literals").filter((literal) => typeof literal === "string");
  const entries = literals.flatMap((literal) => {
    const [, key, value] = /^([^=]+)=["']?(.*?)["']?$/s.exec(literal) ?? [];
    return key === undefined ? [] : [[key, value] as const];
  });
  return { kind: "ConfigMap", metadata: objectAt(generator), data: Object.fromEntries(entries) };
}

async function readValues(snapshot: Snapshot | undefined, path: string): Promise<Json | undefined> {
  const entry = snapshot?.resolve(path);
  return snapshot && entry?.kind === "file" ? tryParseYaml((await readableText(snapshot, entry)) ?? "") : undefined;
}
