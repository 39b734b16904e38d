import { compareVersions, parseVersion } from "../../gotemplate/semver.ts";
import { parseJson, parseYaml } from "../../kubernetes/yaml/index.ts";
import { messageOf } from "../../support/errors.ts";
import { type Json, type JsonObject, listAt, objectAt, stringAt, valueAt } from "../../support/json.ts";
import { MAX_DOCUMENT_SIZE } from "../../support/limits.ts";
import { networkFailure } from "../transport/failures.ts";

/** Gives a chart's entries in a repository's index.yaml. */
export type ChartIndex = (chart: string) => readonly Json[];

/** What is no index, such as a proxy's login page, says nothing about the chart, so it is not the author's fault. */
export function parseIndex(bytes: Buffer, url: URL): ChartIndex {
  const text = bytes.toString();
  const parse = (part: string, parser: (text: string) => Json = parseYaml): Json => {
    try {
      return parser(part);
    } catch (error) {
      throw networkFailure(url.href, messageOf(error));
    }
  };
  const isJson = /^\s*\{\s*"/.test(text);
  const isLarge = text.length > MAX_DOCUMENT_SIZE;
  if (isLarge && !isJson && /^entries:\r?\n {2}[^\s-]/m.test(text)) {
    return (chart) => entryTexts(text, chart).flatMap((entry) => listAt(parse(entry)));
  }
  const index = isJson ? parse(text, isLarge ? JSON.parse : parseJson) : parse(text);
  if (!stringAt(index, "apiVersion")) throw networkFailure(url.href, "it is not a chart index");
  return (chart) => listAt(index, "entries", chart);
}

/** Cuts a chart's entries out of an index as Helm lays it out, for one that is too large to parse whole. */
function entryTexts(index: string, chart: string): string[] {
  const sections = index.split(/\n(?=(?: {2})?[^\s#-])/);
  const keys = [chart, `"${chart}"`, `'${chart}'`].map((name) => `  ${name}:`);
  const section = sections.find((each) => keys.some((key) => each.startsWith(key))) ?? "";
  const indent = /^ +(?=- )/m.exec(section)?.[0];
  return indent === undefined ? [] : section.split(new RegExp(`\\n(?=${indent}- )`)).slice(1);
}

/** Each version of a chart, with its address as the index gives it. */
export function versionsIn(index: ChartIndex, chart: string): Map<string, string> {
  const versions = new Map<string, string>();
  for (const entry of index(chart)) {
    const [version, address] = [valueAt(entry, "version"), stringAt(entry, "urls", 0)];
    const spelt = typeof version === "number" ? String(version) : version;
    if (typeof spelt === "string" && address && !versions.has(spelt)) versions.set(spelt, address);
  }
  return versions;
}

/** The version and annotations of each entry that lies strictly between two versions, in rising order. */
export function entriesBetween(entries: readonly Json[], from: string, to: string): JsonObject[] {
  const [low, high] = [parseVersion(from), parseVersion(to)];
  if (!low || !high) return [];
  return entries
    .flatMap((entry) => {
      const version = parseVersion(stringAt(entry, "version") ?? "");
      return version && compareVersions(low, version) < 0 && compareVersions(version, high) < 0
        ? { entry, version }
        : [];
    })
    .sort((a, b) => compareVersions(a.version, b.version))
    .map(({ entry, version }) => ({ version: version.original, annotations: objectAt(entry, "annotations") }));
}
