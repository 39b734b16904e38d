import path from "node:path";
import { matchesPath } from "../../argocd/path-glob.ts";
import type { App, Change } from "../../model/fleet.ts";
import { renderedPair } from "../../queries/change.ts";
import { isEqual } from "../../support/json.ts";
import { changedInputs, changedUnder } from "../../trace/changed-inputs.ts";
import { changesObjects, firstEditIn } from "../edits.ts";
import type { Rule } from "../rule.ts";
import { sentences } from "../sentences.ts";

// A change that Argo CD will not notice, because manifest-generate-paths does not cover the changed files.
// Mirrors Argo CD v3.5.1: util/app/path/path.go.

const ANNOTATION = "argocd.argoproj.io/manifest-generate-paths";

export const rule: Rule = {
  async compare(pair, { change }) {
    const { base, head } = pair;
    // A change to the spec renders anew, whatever the annotation says.
    if (!base || !head || !isEqual(base.manifest.spec, head.manifest.spec)) return [];
    const watched = watchedPaths(head);
    if (watched.length === 0 || isTouched(watched, change)) return [];
    const [file] = [head, base].flatMap(({ preparation }) => changedInputs(preparation, change));
    const sides = await renderedPair(pair);
    if (file === undefined || !sides || !(await changesObjects(sides))) return [];

    const location = await firstEditIn(file, change);
    const message = sentences(
      `${file} changes what this Application renders, but no changed file is under its ${ANNOTATION} (${watched.map((item) => `/${item}`).join(";")})`,
      "Argo CD keeps using the cached manifests until they expire or somebody does a hard refresh",
      `Add /${file.includes("/") ? path.posix.dirname(file) : file} to the annotation; without the leading slash a path starts at the source's folder`,
    );
    const subject = location
      ? { location }
      : { definition: head.definition, path: ["metadata", "annotations", ANNOTATION] };
    return [{ rule: "generate-paths", severity: "warning", message, identity: "paths", owner: head, subject }];
  },
};

/** From the repository's root. A source that is only a `ref` renders nothing, so it has no manifests to keep. */
function watchedPaths({ manifest, preparation }: App): string[] {
  const items = (manifest.metadata.annotations?.[ANNOTATION] ?? "")
    .split(";")
    .map((item) => item.trim())
    .filter(Boolean);
  const folders = preparation.sources
    .filter(({ tool }) => tool !== "none")
    .map(({ spec }) => path.posix.join("/", spec.path ?? ""));
  return [...new Set(folders.flatMap((folder) => items.map((item) => path.posix.resolve(folder, item).slice(1))))];
}

/** A path takes in all below it, but a glob must match a whole file. */
function isTouched(watched: readonly string[], change: Change): boolean {
  if (changedUnder(watched, change).length > 0) return true;
  return watched.some((glob) => /[*?[]/.test(glob) && change.changedFiles.some((file) => matchesPath(glob, file)));
}
