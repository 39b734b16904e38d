import { posix } from "node:path";
import { valuesStem } from "../../fleet/environments.ts";
import type { Snapshot, TreeEntry } from "../../model/snapshot.ts";
import { stageOf } from "../../support/environment-names.ts";
import { groupBy, memoize } from "../../support/memo.ts";
import { parentOf } from "../../support/paths.ts";
import {
  ENOUGH_KEYS_INSIDE,
  ENOUGH_KEYS_OUTSIDE,
  HOLDS_VALUES_FILES,
  NO_ENVIRONMENT,
  NOT_VALUES,
  SHARED_OR_ENVIRONMENT,
  SHARED_VALUES,
} from "../heuristics.ts";
import { pathAndAncestors } from "./folder-hints.ts";
import { type SearchedTree, textOrEmpty } from "./scan.ts";

// Finds the values files of a chart's environments.

/** One environment of a chart, and its values files in rising precedence. */
export interface Variant {
  readonly variant: string;
  readonly files: readonly string[];
}

interface ValuesFile {
  readonly path: string;
  /** The `prod` of `values-prod.yaml` or `envs/prod/values.yaml`. */
  readonly name: string;
  /** The folder that holds it and its siblings. */
  readonly scope: string;
  readonly keys: readonly string[];
}

/** Gives a function that finds a chart's environments, by values files inside it or elsewhere. */
export function valuesFinder({ searched, snapshot, folderHints }: SearchedTree): (chart: string) => Promise<Variant[]> {
  const chartAbove = (path: string): string | undefined =>
    ["", ...pathAndAncestors(parentOf(path))].findLast((folder) => snapshot.entry(posix.join(folder, "Chart.yaml")));
  const byChart = groupBy(
    searched.filter(({ path }) => /\.ya?ml$/.test(path) && !NOT_VALUES.test(path) && !folderHints.isTestData(path)),
    ({ path }) => chartAbove(path),
  );
  const loose = (byChart.get(undefined) ?? []).filter(
    ({ path }) => looksLikeValues(path) && !folderHints.isAmongExamples(path),
  );
  const files = new Map<TreeEntry, Promise<ValuesFile>>();
  const read = (entries: readonly TreeEntry[]): Promise<ValuesFile[]> =>
    Promise.all(entries.map((entry) => memoize(files, entry, () => readValuesFile(entry, snapshot))));

  return async (chart) => {
    const own = (byChart.get(chart) ?? []).filter(({ path }) => path !== posix.join(chart, "values.yaml"));
    const isAtTop = ({ path }: { path: string }): boolean => parentOf(path) === chart;
    const isPlainlyOwn = (file: ValuesFile): boolean =>
      isAtTop(file) &&
      (posix.basename(file.path).startsWith("values") ||
        (/^[a-z]+$/.test(file.name) && stageOf(file.name) !== undefined));
    const [known, inside, outside] = await Promise.all([
      keysReadBy(chart, snapshot),
      read(own.filter((entry) => isAtTop(entry) || looksLikeValues(entry.path.slice(chart.length)))),
      read(loose),
    ]);
    const shareKnown = ({ keys }: ValuesFile): number => keys.filter((key) => known.has(key)).length / keys.length;
    return variantsAmong(
      [
        ...inside.filter((file) => isPlainlyOwn(file) || shareKnown(file) >= ENOUGH_KEYS_INSIDE),
        ...outside.filter((file) => shareKnown(file) >= ENOUGH_KEYS_OUTSIDE),
      ],
      chart,
    );
  };
}

/**
 * One variant for each environment's file. Shared files in the chart, beside it or above it come first, so that it
 * wins.
 */
function variantsAmong(files: readonly ValuesFile[], chart: string): Variant[] {
  const usable = files.filter(({ name }) => !NO_ENVIRONMENT.test(name));
  const certain = usable.filter(({ name }) => !SHARED_VALUES.test(name) && !SHARED_OR_ENVIRONMENT.test(name));
  const isLayer = (file: ValuesFile): boolean =>
    SHARED_VALUES.test(file.name) || (SHARED_OR_ENVIRONMENT.test(file.name) && !resemblesAll(file, certain));
  const layers = usable.filter(isLayer);
  const environments = usable.filter((file) => !layers.includes(file));
  const liesUnder = ({ path }: ValuesFile, { scope }: ValuesFile): boolean =>
    scope === chart || scope === "" || path.startsWith(`${scope}/`);
  return (environments.length > 0 ? environments : layers).map((file) => ({
    variant: file.name,
    files: [...layers.filter((layer) => layer !== file && liesUnder(file, layer)), file].map(({ path }) => path),
  }));
}

/**
 * Whether a file sets every key that all environments set. A `base.yaml` that does is an environment, and not shared
 * values.
 */
function resemblesAll({ keys }: ValuesFile, environments: readonly ValuesFile[]): boolean {
  const setByAll = environments[0]?.keys.filter((key) => environments.every((other) => other.keys.includes(key)));
  return setByAll !== undefined && setByAll.length > 1 && setByAll.every((key) => keys.includes(key));
}

function looksLikeValues(path: string): boolean {
  const name = posix.basename(path);
  return name.includes("values") || HOLDS_VALUES_FILES.test(path) || stageOf(name) !== undefined;
}

async function readValuesFile(entry: TreeEntry, snapshot: Snapshot): Promise<ValuesFile> {
  const { path } = entry;
  const [folder, stem] = [parentOf(path), valuesStem(entry.name)];
  const keys = topLevelKeys(await textOrEmpty(entry, snapshot));
  const isNamedByFolder = stem === "" || (HOLDS_VALUES_FILES.test(`${parentOf(folder)}/`) && !isKnownName(stem));
  return isNamedByFolder
    ? { path, keys, name: posix.basename(folder) || "default", scope: parentOf(folder) }
    : { path, keys, name: stem, scope: folder };
}

function isKnownName(stem: string): boolean {
  return stageOf(stem) !== undefined || SHARED_VALUES.test(stem) || NO_ENVIRONMENT.test(stem);
}

/** The top-level keys that a chart's defaults hold or its templates name. */
async function keysReadBy(chart: string, snapshot: Snapshot): Promise<Set<string>> {
  const [defaults, templates] = [posix.join(chart, "values.yaml"), posix.join(chart, "templates/")];
  const entries = snapshot
    .descendants(chart)
    .filter(({ kind, path }) => kind === "file" && (path === defaults || path.startsWith(templates)));
  const keys = entries.map(async (entry) => {
    const text = await textOrEmpty(entry, snapshot);
    return entry.path === defaults ? topLevelKeys(text) : (text.match(/(?<=\.Values\.)\w+/g) ?? []);
  });
  return new Set((await Promise.all(keys)).flat());
}

function topLevelKeys(text: string): string[] {
  return text.match(/(?<=^["']?)\w[\w.-]*(?=["']?:)/gm) ?? [];
}
