import { posix } from "node:path";
import type { TreeEntry } from "../../model/snapshot.ts";
import { NAMES_SOURCE } from "../../queries/prefilters.ts";
import { HELMFILE_NAME } from "../../render/helmfile/files.ts";
import { isWithin, parentOf } from "../../support/paths.ts";
import type { RootCandidate } from "./candidate.ts";
import { type SearchedTree, textOrEmpty } from "./scan.ts";

// A helmfile is often a template that does not parse, so its text is searched.
const CHART = /(?<=\bchart: *["']?)[\w./:-]+/g;
const ENVIRONMENTS = /^environments:.*\n((?:(?:[ #].*)?\r?\n)*)/gm;
/** Charts that make whatever objects their values list. */
const MAKES_OBJECTS = /\/(?:argocd-apps|raw)$/;

/** The helmfiles that release one of these charts, or give a `repoURL` to argocd-apps: once for each environment. */
export async function helmfileCandidates(charts: ReadonlySet<string>, tree: SearchedTree): Promise<RootCandidate[]> {
  const { searched, snapshot, folderHints } = tree;
  const helmfiles = searched.filter(({ name, path }) => HELMFILE_NAME.test(name) && !folderHints.isTestData(path));
  const candidates = helmfiles.map(async (file): Promise<RootCandidate[]> => {
    const text = await textOrEmpty(file, snapshot);
    const named = text.match(CHART) ?? [];
    const hasLocalParent = named.some((chart) => charts.has(posix.join(parentOf(file.path), chart, ".")));
    if (!hasLocalParent && !(named.some((chart) => MAKES_OBJECTS.test(chart)) && (await namesSource(file, tree))))
      return [];
    return environmentsIn(text).map((value) => ({
      kind: "helmfile",
      root: { path: file.path, plugin: { name: "helmfile", env: [{ name: "HELMFILE_ENVIRONMENT", value }] } },
      variant: value === "default" ? undefined : value,
    }));
  });
  return (await Promise.all(candidates)).flat();
}

/** In the helmfile, or in a file below it that is no manifest. */
async function namesSource({ path }: TreeEntry, { searched, snapshot }: SearchedTree): Promise<boolean> {
  const below = searched.filter((file) => isWithin(file.path, parentOf(path)));
  const texts = await Promise.all(below.map((file) => textOrEmpty(file, snapshot)));
  return texts.some((text) => NAMES_SOURCE.test(text) && !/^kind:/m.test(text));
}

function environmentsIn(text: string): string[] {
  const names = [...text.matchAll(ENVIRONMENTS)].flatMap(([, block = ""]) => {
    const indent = /^ +(?=\w)/m.exec(block)?.[0];
    return block.match(new RegExp(`(?<=^${indent})[\\w.-]+(?=:)`, "gm")) ?? [];
  });
  return names.length > 0 ? [...new Set(names)] : ["default"];
}
