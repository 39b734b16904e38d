import { parseDocument } from "../kubernetes/yaml/index.ts";
import type { ChartMove } from "../model/application-change.ts";
import type { App } from "../model/fleet.ts";
import type { ChartRelease } from "../model/helm-values.ts";
import { textAt } from "../render/helm/metadata.ts";
import { asFault } from "../support/errors.ts";
import { type JsonObject, listAt, stringAt } from "../support/json.ts";

const MOST_NOTES = 30;
/** Artifact Hub's kinds, and the words by which charts without kinds mark what needs care. */
const NEEDS_CARE = /^(?:removed|deprecated|security):|breaking|\w\)?!:/i;
const CHORE = /^(?:ci|chore|docs?|tests?|build|style)\b/i;
const MAJOR_RELEASE = /^v?\d+\.0\.0(?:$|[-+])/;

type Note = ChartMove["notes"][number];

/** The charts and subcharts of an Application that move to another version or become deprecated. Both sides must render. */
export async function chartMovesOf(base: App, head: App): Promise<ChartMove[]> {
  const [old, current] = await Promise.all([releasesOf(base), releasesOf(head)]);
  const moves = [...current].map(async ([name, release]): Promise<ChartMove[]> => {
    const previous = old.get(name);
    if (!previous) return [];
    const [from, to] = [textAt(previous.metadata, "version"), textAt(release.metadata, "version")];
    const deprecated = release.metadata.deprecated === true;
    if (from === to && (!deprecated || previous.metadata.deprecated === true)) return [];
    const between = (from !== to && (await release.releasesSince?.(from))) || [];
    const notes = newNotes(previous.metadata, [...between, release.metadata]);
    return [
      { name, from, to, notes, ...(deprecated && { deprecated }), ...(release.isDependency && { isDependency: true }) },
    ];
  });
  return (await Promise.all(moves)).flat();
}

/** By chart name. An umbrella chart is often named after its one dependency, which then is the one that matters. */
async function releasesOf({ preparation }: App): Promise<Map<string, ChartRelease>> {
  const charts = preparation.sources.flatMap(
    ({ helmValues, helmCharts }) => helmValues ?? [...(helmCharts?.values() ?? [])],
  );
  const releases = await Promise.all(charts.map((chart) => chart.releases()));
  return new Map(releases.flat().map((release) => [textAt(release.metadata, "name"), release]));
}

/** The notes of these releases, which are in rising order. Some charts leave one release's notes in place for the next. */
function newNotes(previous: JsonObject, releases: readonly JsonObject[]): Note[] {
  const known = new Set(notesIn(previous));
  const byRelease = releases.map((metadata) => {
    const texts = notesIn(metadata).filter((text) => !known.has(text));
    for (const text of texts) known.add(text);
    return texts.map((text) => ({ version: textAt(metadata, "version"), text }));
  });
  return byRelease
    .reverse()
    .flat()
    .sort((a, b) => rankOf(a) - rankOf(b))
    .slice(0, MOST_NOTES);
}

/** What needs care, then what a major release says, then the rest, and chores last. */
function rankOf({ version, text }: Note): number {
  const rank = NEEDS_CARE.test(text) ? 0 : CHORE.test(text) ? 4 : 2;
  return rank + Number(!MAJOR_RELEASE.test(version));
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
