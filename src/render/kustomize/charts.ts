// Mirrors kustomize v5.8.1: api/internal/builtins/HelmChartInflationGenerator.go.

import { posix } from "node:path";
import { kustomizeFieldsAt } from "../../kubernetes/kustomization.ts";
import { RefusedError } from "../../support/errors.ts";
import { type Json, type JsonObject, toJsonText } from "../../support/json.ts";
import { childOf, isWithin } from "../../support/paths.ts";
import { fetchChart } from "../fetch.ts";
import { bundleOf } from "../helm/bundle.ts";
import { type Chart, linksIn, loadChart } from "../helm/chart.ts";
import { checkedNameTemplate } from "../helm/flags.ts";
import { inputFrom } from "../inputs.ts";
import { NO_LOAD_RESTRICTIONS } from "./build-options.ts";
import { isUrl } from "./remote.ts";
import { addLocal, type FolderScan, type KustomizeFolder, pathInRepository } from "./scan.ts";

/** A chart that kustomize has Helm render. */
export interface Inflation {
  readonly name: string;
  readonly version: string;
  readonly repo: string;
  readonly chartHome: string;
  readonly configHome: string;
  readonly entry: Json | undefined;
}

/** Those of `helmCharts`, and of the older `helmChartInflationGenerator`. */
export function inflationsIn(kustomization: JsonObject): Inflation[] {
  const legacy = kustomizeFieldsAt(kustomization, "helmChartInflationGenerator.*");
  // With `helmGlobals`, even empty, the older form's homes count for nothing. Else the last that is set serves all.
  const hasGlobals = kustomizeFieldsAt(kustomization, "helmGlobals").some(({ value }) => value !== null);
  const homeOf = (field: string, olderField: string): string =>
    hasGlobals
      ? fieldOf(kustomization, `helmGlobals.${field}`)
      : (legacy.map(({ value }) => fieldOf(value, olderField)).findLast(Boolean) ?? "");
  const homes = { chartHome: homeOf("chartHome", "chartHome"), configHome: homeOf("configHome", "helmHome") };
  return [
    ...kustomizeFieldsAt(kustomization, "helmCharts.*").map(({ value }) => ({ ...inflationOf(value), ...homes })),
    ...legacy.map(({ value: entry }) => ({
      name: fieldOf(entry, "chartName"),
      version: fieldOf(entry, "chartVersion"),
      repo: fieldOf(entry, "chartRepoUrl"),
      entry,
      ...homes,
    })),
  ];
}

export function inflationOf(entry: Json | undefined): Inflation {
  const [name = "", version = "", repo = "", chartHome = "", configHome = ""] = [
    "name",
    "version",
    "repo",
    "chartHome",
    "configHome",
  ].map((field) => fieldOf(entry, field));
  return { name, version, repo, chartHome, configHome, entry };
}

/** Puts the chart where kustomize looks before it would pull. Kustomize builds no dependencies. */
export async function addChart(scan: FolderScan, place: KustomizeFolder, inflation: Inflation): Promise<Chart> {
  const { name, version, repo, chartHome, entry } = inflation;
  checkSafety(inflation, place);
  const path = posix.join(chartHome || "charts", version && repo ? `${name}-${version}` : "", name);
  const isPulled = repo !== "" && place.fetched.snapshot.resolve(pathInRepository(place, path))?.kind !== "directory";
  const local = isPulled ? undefined : addLocal(scan, place, path);
  const folder = local && "folder" in local ? local.folder : undefined;
  if (!folder && !isPulled) throw new RefusedError(`no repo specified for pull, no chart found at ${path}`);
  scan.watched.push(pathInRepository(place, path));
  // With no values file named, kustomize reads the chart's own, under its load restrictions.
  const isOutside = !isWithin(folder?.directory ?? pathInRepository(place, path), place.directory);
  if (isOutside && !fieldOf(entry, "valuesFile")) scan.neededOptions.add(NO_LOAD_RESTRICTIONS);

  const wanted = version || (kustomizeFieldsAt(entry, "devel")[0]?.value === true ? ">0.0.0-0" : "");
  const fetched = folder?.fetched ?? (await fetchChart(scan.request, { repoURL: repo, chart: name, version: wanted }));
  const chart = await loadChart(fetched, folder?.directory ?? "");
  // Its values are among the kustomization's own files, which are all laid out by now.
  const values = [...scan.layout.values(), inputFrom("valuesInline", toJsonText(entry))];
  const bundle = await bundleOf(chart, { values, sources: scan.request.sources });
  const root = childOf(place.mount, folder?.directory ?? pathInRepository(place, path));
  if (!bundle.layout.has("Chart.yaml")) throw new RefusedError(`${path}: Chart.yaml file is missing`);
  for (const [file, input] of bundle.layout) scan.layout.set(childOf(root, file), input);
  for (const input of bundle.inputs) scan.inputs.push(input);
  scan.watched.push(...linksIn(chart));
  scan.charts.push(bundle.features);
  return chart;
}

/** Refuses unsafe names and paths, which kustomize would pass to Helm unchecked. */
function checkSafety({ name, version, configHome, entry }: Inflation, place: KustomizeFolder): void {
  if (name === "") throw new RefusedError("chart name cannot be empty");
  if (`${name}/${version}`.split(/[/\\]/).includes(".."))
    throw new RefusedError(`the chart name ${name} climbs out of its folder`);
  if (fieldOf(entry, "releaseName").startsWith("-")) throw new RefusedError("a release name cannot start with a dash");
  checkedNameTemplate(fieldOf(entry, "nameTemplate"));
  pathInRepository(place, configHome);
  // Helm splits a values path at commas and reads each segment as a file, even outside the repository.
  for (const { value } of kustomizeFieldsAt(entry, "additionalValuesFiles.*")) {
    const path = typeof value === "string" && !isUrl(value) ? pathInRepository(place, value) : place.directory;
    if (path.includes(",")) throw new RefusedError(`Helm would take the comma in ${path} to start another file`);
  }
}

/**
 * Kustomize ignores the case of field names. Two spellings are refused, or we might check one while it uses the other.
 */
function fieldOf(entry: Json | undefined, path: string): string {
  const [first, second] = kustomizeFieldsAt(entry, path);
  if (second) throw new RefusedError(`${path} is given twice`);
  return first?.value === undefined || typeof first.value === "object" ? "" : String(first.value);
}
