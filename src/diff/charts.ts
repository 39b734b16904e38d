import { parseDocument } from "../kubernetes/yaml/index.ts";
import type { ChartMove } from "../model/application-change.ts";
import type { App } from "../model/fleet.ts";
import type { PreparedSource } from "../model/rendering.ts";
import { loadChart, metadataIn, withSubcharts } from "../render/helm/chart.ts";
import { dependenciesIn, textAt } from "../render/helm/metadata.ts";
import { asFault } from "../support/errors.ts";
import { type JsonObject, listAt, stringAt } from "../support/json.ts";

const MOST_NOTES = 50;

interface Release {
  readonly version: string;
  readonly isDependency: boolean;
  /** Its Chart.yaml. Empty for a dependency that is fetched during the render. */
  readonly metadata: JsonObject;
}

/** The charts and subcharts of an Application that move to another version or become deprecated. Both sides must render. */
export async function chartMovesOf(base: App, head: App): Promise<ChartMove[]> {
  const [before, after] = [chartSourcesOf(base), chartSourcesOf(head)];
  if (before.map(treeIdOf).join() === after.map(treeIdOf).join()) return [];
  const [old, current] = await Promise.all([releasesIn(before), releasesIn(after)]);
  return [...current].flatMap(([name, { version, isDependency, metadata }]): ChartMove[] => {
    const previous = old.get(name);
    const deprecated = metadata.deprecated === true;
    if (!previous || (previous.version === version && (!deprecated || previous.metadata.deprecated === true)))
      return [];
    // Some charts leave one release's notes in place for the next.
    const known = new Set(notesIn(previous.metadata));
    const notes = notesIn(metadata).filter((note) => !known.has(note));
    return [
      {
        name,
        from: previous.version,
        to: version,
        notes: notes.slice(0, MOST_NOTES),
        ...(deprecated && { deprecated }),
        ...(isDependency && { isDependency }),
      },
    ];
  });
}

function chartSourcesOf({ preparation }: App): PreparedSource[] {
  return preparation.sources.filter(({ tool }) => tool === "helm");
}

function treeIdOf({ fetched, directory }: PreparedSource): string | undefined {
  return fetched?.snapshot.resolve(directory)?.id;
}

/** By chart name. A subchart that is present tells its version better than the lock file, and that better than a range. */
async function releasesIn(sources: readonly PreparedSource[]): Promise<Map<string, Release>> {
  const releases = new Map<string, Release>();
  for (const { fetched, directory } of sources) {
    if (!fetched) continue;
    const root = await loadChart(fetched, directory);
    const locked = dependenciesIn(await metadataIn(root.files.get("Chart.lock")));
    const present = await Promise.all(
      withSubcharts(root).map(({ chart }) => metadataIn(chart.files.get("Chart.yaml"))),
    );
    const [own = {}, ...subcharts] = present;
    releases.set(root.name, { version: root.version, isDependency: false, metadata: own });
    // An umbrella chart is often named after its one dependency, which then is the one that matters.
    for (const { name, version = "" } of [...root.dependencies, ...locked])
      if (version) releases.set(name, { version, isDependency: true, metadata: {} });
    for (const metadata of subcharts)
      releases.set(textAt(metadata, "name"), { version: textAt(metadata, "version"), isDependency: true, metadata });
  }
  return releases;
}

/** Artifact Hub's annotation is a YAML list, of sentences or of `{kind, description}`. */
function notesIn(metadata: JsonObject): string[] {
  const text = stringAt(metadata, "annotations", "artifacthub.io/changes") ?? "";
  try {
    return listAt(parseDocument(text)).flatMap((entry) => {
      const [kind, description] = [stringAt(entry, "kind"), stringAt(entry) ?? stringAt(entry, "description")];
      return description ? [kind ? `${kind}: ${description}` : description] : [];
    });
  } catch (error) {
    // Helm does not read the annotation, so a chart that gets it wrong still renders.
    asFault(error);
    return [text.trim()];
  }
}
