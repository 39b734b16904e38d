import { posix } from "node:path";
import { parseManifests, parseYaml } from "../kubernetes/yaml/index.ts";
import { asFault } from "../model/errors.ts";
import { type Json, type JsonObject, listAt, objectAt, stringAt, stringsAt, valueAt } from "../model/json.ts";
import type { Preparation, PreparedSource } from "../model/rendering.ts";
import type { Snapshot } from "../model/snapshot.ts";
import {
  type Installation,
  installationFromChartValues,
  installationIn,
  versionNamedIn,
  versionOfChart,
} from "./installation.ts";

const CHART = "argo-cd";
const NAMES_SETTINGS = /argocd-(cmd-params-)?cm\b|argoproj\/argo-cd\b|kind: *ArgoCD\b/;

/**
 * How an Application that cannot be rendered would install Argo CD. Most fetch the chart or the manifests from elsewhere,
 * but the settings that matter stand in this repository, in values files and patches.
 */
export async function readInstallations(preparation: Preparation, snapshot: Snapshot): Promise<Installation[]> {
  const { sources, inputs } = preparation;
  const found = await Promise.all(sources.filter(({ tool }) => tool !== "kustomize").map(fromChart));
  if (sources.some(({ tool }) => tool === "kustomize") && (await preparation.mentions(NAMES_SETTINGS))) {
    const files = inputs.flatMap((path) => snapshot.entry(path) ?? []).filter(({ kind }) => kind === "file");
    for (const text of await Promise.all(files.map((file) => snapshot.text(file)))) {
      if (NAMES_SETTINGS.test(text)) found.push(fromKustomizeInput(text));
    }
  }
  return found.flat();
}

async function fromChart({ spec, fetched, directory, valueFiles }: PreparedSource): Promise<Installation[]> {
  const read = async (snapshot: Snapshot | undefined, path: string): Promise<Json | undefined> => {
    const entry = snapshot?.resolve(path);
    return snapshot && entry?.kind === "file" ? parsed(await snapshot.text(entry)) : undefined;
  };
  const own = (name: string): Promise<Json | undefined> => read(fetched?.snapshot, posix.join(directory, name));
  const dependencies = spec.chart ? [] : listAt(await own("Chart.yaml"), "dependencies");
  const dependency = dependencies.find((each) => stringAt(each, "name") === CHART);
  if (spec.chart?.split("/").at(-1) !== CHART && !dependency) return [];

  const layers = await Promise.all([
    dependency && own("values.yaml"),
    ...valueFiles.map((file) => read(file.fetched.snapshot, file.path)),
    spec.helm?.valuesObject ?? parsed(spec.helm?.values ?? ""),
  ]);
  const under = dependency ? [stringAt(dependency, "alias") ?? CHART] : [];
  return [
    { version: versionOfChart(dependency ? stringAt(dependency, "version") : spec.targetRevision) },
    ...layers.map((layer) => installationFromChartValues(valueAt(layer, ...under))),
  ];
}

/** A patch, a whole ConfigMap, or a kustomization that generates one. */
function fromKustomizeInput(text: string): Installation[] {
  const generated = listAt(parsed(text), "configMapGenerator").map((generator): JsonObject => {
    const literals = Object.values(stringsAt({ ...listAt(generator, "literals") }));
    const data = literals.map((literal) => /^([^=]*)=["']?(.*?)["']?$/s.exec(literal)?.slice(1) ?? []);
    return { kind: "ConfigMap", metadata: objectAt(generator), data: Object.fromEntries(data) as JsonObject };
  });
  const objects = attempt(() => parseManifests(text).map(({ object }) => object)) ?? [];
  return [
    { version: versionNamedIn(text) },
    ...[...objects, ...generated].flatMap((object) => installationIn(object) ?? []),
  ];
}

function parsed(text: string): Json | undefined {
  return attempt(() => parseYaml(text));
}

/** The Application's own failure is reported; here a broken file only tells nothing. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    return void asFault(error);
  }
}
