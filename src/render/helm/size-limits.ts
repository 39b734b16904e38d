import { posix } from "node:path";
import { asFault } from "../../support/errors.ts";
import { childOf } from "../../support/paths.ts";
import type { Input } from "../inputs.ts";
import { type Chart, filesOf, withSubcharts } from "./chart.ts";

// Helm loads every file that .helmignore leaves in, whether or not a template reads it.
// Mirrors Helm v4.2.0: pkg/chart/loader/archive/archive.go.
// Helm has had both limits since v3.17.3.
export const HELM_FILE_BYTES = 5 * 2 ** 20;
export const HELM_ARCHIVE_BYTES = 100 * 2 ** 20;

export interface Oversized {
  /** The files over the limit, by their paths below the chart. Helm is given them, so that its own version decides. */
  readonly files: ReadonlyMap<string, Input>;
  /** A packed subchart over the limit for all its files. Helm cannot notice, since we give it subcharts unpacked. */
  readonly archive: { readonly name: string; readonly packedIn: Input } | undefined;
}

export async function oversizedIn(root: Chart): Promise<Oversized> {
  const family = withSubcharts(root);
  const files = family.flatMap(({ chart, folder }) =>
    [...chart.files, ...archivesOf(chart)].map(([path, file]) => [childOf(folder, path), file] as const),
  );
  const packed = family.flatMap(({ chart }) => chart.subcharts.filter(({ packedIn }) => packedIn));
  const [sizes, totals] = await Promise.all([
    Promise.all(files.map(([, file]) => sizeOf(file))),
    Promise.all(packed.map(({ chart }) => totalSizeOf(chart))),
  ]);
  const sub = packed.find((_, index) => (totals[index] ?? 0) > HELM_ARCHIVE_BYTES);
  return {
    files: new Map(files.filter((_, index) => (sizes[index] ?? 0) > HELM_FILE_BYTES)),
    archive: sub?.packedIn && { name: sub.chart.name, packedIn: sub.packedIn },
  };
}

export function hasSizeLimits(helmVersion: string): boolean {
  return helmVersion.replace(/^v/, "").localeCompare("3.17.3", "en", { numeric: true }) >= 0;
}

/**
 * The size limit applies to a `.tgz` in charts/ too. It is passed outside that folder, so that Helm does not load it
 * twice.
 */
function archivesOf({ subcharts }: Chart): [string, Input][] {
  return subcharts.flatMap(({ chart, packedIn }) =>
    packedIn && chart.indirectInputs.includes(packedIn) ? [[posix.basename(packedIn.path), packedIn]] : [],
  );
}

async function totalSizeOf(chart: Chart): Promise<number> {
  const sizes = await Promise.all(filesOf(chart, () => true).map(sizeOf));
  return sizes.reduce((sum, size) => sum + size, 0);
}

/**
 * A file missing from the clone counts as within the limit, since the base is already deployed. The plan reports it if
 * the change adds or edits it.
 */
async function sizeOf({ fetched, path }: Input): Promise<number> {
  const entry = fetched?.snapshot.entry(path);
  const size = entry && (await fetched?.snapshot.size(entry).catch(asFault));
  return typeof size === "number" ? size : 0;
}
