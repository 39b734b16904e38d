import { parseDocument } from "../../kubernetes/yaml/index.ts";
import type { Host } from "../../model/host.ts";
import type { Fetched } from "../../model/sources.ts";
import { RefusedError } from "../../support/errors.ts";
import { isObject, type JsonObject } from "../../support/json.ts";
import { MAX_SUBCHART_BYTES, MAX_SUBCHART_DEPTH } from "../../support/limits.ts";
import { groupBy } from "../../support/memo.ts";
import { childOf } from "../../support/paths.ts";
import { limitFault, parsing } from "../faults.ts";
import { byContent, type Input, type Layout, locationOf, textOf } from "../inputs.ts";
import { follow, listRecursively } from "../paths.ts";
import { type IsIgnored, parseIgnoreFile } from "./ignore.ts";
import { dependenciesIn, type Dependency, textAt } from "./metadata.ts";

/** A chart as Helm loads it: through symlinks, without what it ignores, and with its archives unpacked. */
export interface Chart {
  readonly name: string;
  readonly version: string;
  readonly apiVersion: string;
  readonly dependencies: readonly Dependency[];
  /** Its own files, by their paths in the chart. */
  readonly files: Layout;
  readonly subcharts: readonly Subchart[];
  /** Files that affect the chart but are not passed to Helm: symlinks, archives and the .helmignore. */
  readonly indirectInputs: readonly Input[];
}

export interface Subchart {
  /** Its name in `charts/`. */
  readonly folder: string;
  readonly chart: Chart;
  /** The archive that it came in, if any. Errors point at this file. */
  readonly packedIn?: Input;
}

/** How much each run has unpacked. Subcharts stay in memory, which many small archives could otherwise fill. */
const unpackedBytes = new WeakMap<Host, number>();

const unpack = byContent(async (archive) => {
  const { unpackArchive } = await import("../../git/unpack.ts");
  // A chart's files all come from a snapshot.
  const { host } = (archive.fetched as Fetched).snapshot;
  return unpackArchive({ bytes: await archive.read(), subject: archive.path, layout: "chart" }, host, (bytes) => {
    const total = (unpackedBytes.get(host) ?? 0) + bytes;
    unpackedBytes.set(host, total);
    if (total <= MAX_SUBCHART_BYTES) return;
    throw limitFault(`the packed subcharts pass the limit of ${MAX_SUBCHART_BYTES / 2 ** 20} MiB in all, unpacked`);
  });
});

/** The chart in a folder. */
export async function loadChart(fetched: Fetched, directory: string): Promise<Chart & { isIgnored: IsIgnored }> {
  const rules = follow(fetched, childOf(directory, ".helmignore"));
  const text = rules.file ? await textOf(rules.file) : "";
  const isIgnored = rules.file ? parsing(rules.file, () => parseIgnoreFile(text)) : parseIgnoreFile("");
  const { files, indirectInputs } = listFiles(fetched, directory, isIgnored);
  if (rules.file) indirectInputs.push(...rules.inputs);
  return { ...(await assemble(files, 0)), indirectInputs, isIgnored };
}

/** A chart that was an archive, in which Helm ignores nothing. */
export function loadPackedChart(fetched: Fetched, depth = 0): Promise<Chart> {
  return assemble(listFiles(fetched, "", () => false).files, depth);
}

/** A chart and all its subcharts, each with its folder below the first. */
export function withSubcharts(chart: Chart, folder = ""): { chart: Chart; folder: string }[] {
  const below = chart.subcharts.flatMap((sub) => withSubcharts(sub.chart, childOf(folder, `charts/${sub.folder}`)));
  return [{ chart, folder }, ...below];
}

/** The files of a chart and all its subcharts, chosen by their paths in their own charts. */
export function filesOf(root: Chart, isWanted: (path: string) => boolean): Input[] {
  return withSubcharts(root).flatMap(({ chart }) =>
    [...chart.files].filter(([path]) => isWanted(path)).map(([, file]) => file),
  );
}

/** The symlinks through which a chart's files were found. */
export function linksIn(root: Chart): string[] {
  return withSubcharts(root).flatMap(({ chart }) =>
    chart.indirectInputs.flatMap(({ path, target }) => (target ? [path] : [])),
  );
}

function listFiles(
  fetched: Fetched,
  directory: string,
  isIgnored: IsIgnored,
): { files: Layout; indirectInputs: Input[] } {
  const files = new Map<string, Input>();
  const indirectInputs: Input[] = [];
  for (const { name, entry, file, inputs } of listRecursively(
    fetched,
    directory,
    (folder) => !isIgnored(folder, "directory"),
  )) {
    if (!entry) {
      throw new RefusedError(`${childOf(directory, name)}: the symlink leads nowhere`, locationOf(inputs[0], 1));
    }
    if (isIgnored(name, file ? "file" : "directory")) continue;
    if (file) files.set(name, file);
    indirectInputs.push(...inputs.filter((input) => input !== file));
  }
  return { files, indirectInputs };
}

async function assemble(all: Layout, depth: number): Promise<Chart> {
  if (depth > MAX_SUBCHART_DEPTH) throw limitFault(`subcharts are nested more than ${MAX_SUBCHART_DEPTH} deep`);
  const files = new Map(all);
  const loading: Promise<Subchart>[] = [];
  for (const [folder, members] of groupBy(all, ([path]) => /^charts\/([^/_.][^/]*)/.exec(path)?.[1])) {
    const prefix = `charts/${folder}`;
    const archive = folder?.endsWith(".tgz") ? all.get(prefix) : undefined;
    // Whatever else stands in charts/ stays there, for Helm to refuse.
    if (folder === undefined || !(archive || all.has(`${prefix}/Chart.yaml`))) continue;
    for (const [path] of members) files.delete(path);
    const own = new Map(members.map(([path, file]) => [path.slice(prefix.length + 1), file]));
    loading.push(
      archive ? fromArchive(folder, archive, depth) : assemble(own, depth + 1).then((chart) => ({ folder, chart })),
    );
  }
  const [subcharts, main, legacy] = await Promise.all([
    Promise.all(loading),
    metadataIn(files.get("Chart.yaml")),
    metadataIn(files.get("requirements.yaml")),
  ]);
  return {
    name: textAt(main, "name"),
    version: textAt(main, "version"),
    apiVersion: textAt(main, "apiVersion") || "v1",
    dependencies: dependenciesIn(legacy.dependencies === undefined ? main : legacy),
    files,
    subcharts,
    indirectInputs: [],
  };
}

async function fromArchive(name: string, archive: Input, depth: number): Promise<Subchart> {
  const credentialed = archive.fetched?.credentialed ?? false;
  const chart = await loadPackedChart({ snapshot: await unpack(archive), revision: "", credentialed }, depth + 1);
  return { folder: packedFolder(name), chart: { ...chart, indirectInputs: [archive] }, packedIn: archive };
}

/** The folder for an unpacked subchart. Helm would take `NAME.tgz` for an archive, and `NAME` may already exist. */
export function packedFolder(archiveName: string): string {
  return `${archiveName}.unpacked`;
}

/** Empty if it does not parse, which Helm then reports in its own words. */
export async function metadataIn(file: Input | undefined): Promise<JsonObject> {
  const text = file ? await textOf(file) : "";
  try {
    const value = parseDocument(text);
    return isObject(value) ? value : {};
  } catch (error) {
    if (error instanceof RefusedError) return {};
    throw error;
  }
}
