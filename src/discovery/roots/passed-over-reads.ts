import { posix } from "node:path";
import type { Side } from "../../sides/side.ts";
import { toJsonText } from "../../support/json.ts";
import { groupBy } from "../../support/memo.ts";
import type { ArgoFile } from "../candidates/argo-file.ts";
import { distinctPathOf, type PassedOver } from "../candidates/candidate.ts";
import { pathAndAncestors } from "../candidates/folder-hints.ts";
import { WHOLE_PLACEHOLDER } from "../heuristics.ts";
import { definitionsUnder, type RenderedCandidate } from "./rendered-candidate.ts";

// Finds the paths that a passed-over Application would read if it were live. Its file may be a template that does not
// parse, so its text is searched.

const REPO_URL = /(?<=\brepoURL["']?: *["']?)[^\s"',}]+/g;
const SOURCE_PATH = /(?<=\bpath["']?: *["']?)[^\s"',}/][^\s"',}]*/g;
/** A values file that is named through a `ref` source, or that lies outside its chart. */
const VALUES_FILE = /(?<=[\s"'[])(?:\$[\w-]+|\.\.)\/[^\s"',\]]+/g;
/** What follows the key `valueFiles`: a list in brackets, or lines that are items, comments or placeholders. */
const VALUE_FILES_LIST = /(?<=\bvalueFiles["']?:)(?:\s*\[[^\]]*|(?:\s*["']?[-#*].*)*)/g;
/** With one of these keys, a source can read any file of a chart's folder. */
const READS_ANY_FILE = /(?<![\w:])(?:fileParameters|directory|plugin|templatePatch)["']?:|\bhelm["']?:\s*["']?\*/;

/** Gives `reads` to each entry that holds an Application or a set which may be live. */
export function withReads(
  passedOver: readonly PassedOver[],
  { argoFiles, tried, side }: { argoFiles: readonly ArgoFile[]; tried: readonly RenderedCandidate[]; side: Side },
): PassedOver[] {
  const within = groupBy(
    argoFiles.flatMap(({ entry, text }) => [".", ...pathAndAncestors(entry.path)].map((path) => ({ path, text }))),
    ({ path }) => path,
  );
  const renderedByPath = groupBy(tried, distinctPathOf);
  return passedOver.map(({ path, reason, isUnused }) => {
    if (isUnused) return { path, reason };
    const rendered = (renderedByPath.get(path) ?? []).flatMap(definitionsUnder).map(({ object }) => toJsonText(object));
    const texts = rendered.length > 0 ? rendered : (within.get(path) ?? []).map(({ text }) => text);
    const reads = [...new Set(texts.flatMap((text) => globsNamedIn(text, side)))].sort();
    if (reads.length === 0) return { path, reason };
    return { path, reason, reads, valueFileNames: [...new Set(texts.flatMap(valueFileNamesIn))] };
  });
}

function valueFileNamesIn(template: string): string[] {
  const text = template.replace(WHOLE_PLACEHOLDER, "*");
  if (READS_ANY_FILE.test(text)) return ["*"];
  const words = (text.match(VALUE_FILES_LIST) ?? []).flatMap((list) => list.match(/[^\s"',[\\]+/g) ?? []);
  return words.map((word) => posix.basename(word));
}

function globsNamedIn(template: string, { isOwnUrl }: Side): string[] {
  const text = template.replace(WHOLE_PLACEHOLDER, "*");
  const urls = text.match(REPO_URL) ?? [];
  if (!urls.some((url) => url.includes("*") || isOwnUrl(url))) return [];
  const paths = (text.match(SOURCE_PATH) ?? []).map((path) => posix.normalize(`${path}/`).replace(/\/$/, ""));
  const valuesFiles = (text.match(VALUES_FILE) ?? []).flatMap((file) =>
    file.startsWith("$") ? file.replace(/^[^/]*\//, "") : paths.map((path) => posix.join(path, file)),
  );
  // A path that is only placeholders says nothing. The set's generator fills it in, and has a `path` of its own.
  const named = [...paths, ...valuesFiles].filter((path) => /[^*/]/.test(path) && !path.startsWith(".."));
  return named.flatMap((path) => {
    if (path !== ".") return path;
    return urls.every(isOwnUrl) ? ["**"] : [];
  });
}
