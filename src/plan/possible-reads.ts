import { posix } from "node:path";
import { matchesDoublestar } from "../argocd/path-glob.ts";
import { readableText } from "../git/readable-text.ts";
import type { Snapshot, TreeEntry } from "../model/snapshot.ts";
import { PACKAGE_FILE, withFolders } from "../queries/inputs.ts";
import { memoize } from "../support/memo.ts";
import { childOf, isGlob, isWithin, joinInside, parentOf } from "../support/paths.ts";

// Which files an Application could read when only the pattern of its paths is known, so that it cannot be rendered.

const DATA_FILE = /\.(ya?ml|json|jsonnet|libsonnet|tpl)$/;
const MANIFEST_NAME = /(^|[-_./])values[-_./]|(^|\/)(kustomization\.ya?ml|Chart\.yaml)$|sonnet$|\/templates\//;
const MANIFEST_TEXT = /^\s*["']?apiVersion["']?\s*:/m;
/** What lies beside manifests for people and their tools: documents, build files and helm-unittest's suites. */
const NEVER_DEPLOYED =
  /\.md(?:\.gotmpl)?$|(?:^|\/)(?:(?:CODE)?OWNERS\w*|README|LICEN[CS]E|NOTICE|Makefile|Dockerfile|tests\/.*_test\.yaml(?:\.snap)?)$/;
/** The settings of other tools: most dot files and dot folders, and a few well-known names. */
const TOOL_SETTINGS =
  /(?:^|\/)(?:\.(?!env\b|argo|k8s|kube|helm\/|deploy)|(?:renovate|package(?:-lock)?|tsconfig|mkdocs|Taskfile|(?:docker-)?compose|catalog-info|codecov)\.\w+$)/;
/** A path that climbs out of its folder, as in a kustomization's `../../base` or a chart's `file://../common`. */
const CLIMBING_PATH = /(?:\.\.\/)+[\w@./-]*|\.\.(?=["'\s]|$)/g;
/** Jsonnet finds its imports through library paths, which can be any folder. */
const JSONNET_FILE = /\.(?:jsonnet|libsonnet)$/;
/** The files beside Chart.yaml that Helm or Argo CD reads unasked. */
const CHART_OWN_FILE = /^(?:(?:Chart|requirements)\.\w+|values\.yaml|values\.schema\.json|\..*)$/;
/** A chart reads its other files through `.Files`, which the named templates of a dependency can use too. */
const MAY_READ_FILES = /\bFiles\b|\bdependencies["']?:/;

/**
 * Of `files`, those that an Application may read if its paths and value files match `globs`. Where `valueFileNames` are
 * known, a chart's folder does not cover the files beside Chart.yaml that neither they nor the chart can name.
 */
export type PossibleReads = (
  globs: readonly string[],
  files: readonly string[],
  valueFileNames?: readonly string[],
) => Promise<string[]>;

export function openPossibleReads(snapshots: readonly Snapshot[]): PossibleReads {
  const references = new Map<TreeEntry["id"], Promise<string[]>>();
  const foldersByFile = new Map<string, string[]>();
  const usedByGlob = new Map<string, Promise<Set<string>>>();

  /** The paths outside its own folder that a file leads to. */
  async function referencesOf(entry: TreeEntry, snapshot: Snapshot): Promise<string[]> {
    if (entry.kind === "symlink") return [snapshot.resolve(entry.path)?.path ?? []].flat();
    if (entry.kind !== "file" || !(PACKAGE_FILE.test(entry.path) || JSONNET_FILE.test(entry.path))) return [];
    const written = await memoize(references, entry.id, async () => [
      ...((await snapshot.text(entry)).match(CLIMBING_PATH) ?? []),
    ]);
    return written.flatMap((path) => joinInside(parentOf(entry.path), path) ?? []);
  }

  /** The files and folders that match a glob, and all that they lead to. */
  async function pathsUsedBy(glob: string): Promise<Set<string>> {
    const found = new Set<string>();
    for (const snapshot of snapshots) {
      const paths = new Set(matching(glob, snapshot));
      for (const path of paths) {
        const entries = [snapshot.entry(path) ?? [], snapshot.descendants(path)].flat();
        const next = await Promise.all(entries.map((entry) => referencesOf(entry, snapshot)));
        for (const target of next.flat()) if (!isWithin(target, path)) paths.add(target);
        if (entries.some(({ name }) => JSONNET_FILE.test(name))) found.add(ANY_JSONNET);
        found.add(path);
      }
    }
    return found;
  }

  async function possiblyRead(globs: readonly string[], files: readonly string[]): Promise<string[]> {
    if (globs.length === 0 || files.length === 0) return [];
    const mayBeAnywhere = globs.some(isAnywhere);
    const specific = globs.filter((glob) => !isAnywhere(glob));
    const sets = await Promise.all(specific.map((glob) => memoize(usedByGlob, glob, () => pathsUsedBy(glob))));
    const isUsed = (path: string): boolean => sets.some((paths) => paths.has(path));
    const mayRead = async (file: string): Promise<boolean> => {
      if (isUsed(file)) return true;
      const isInUsedFolder =
        mayBeAnywhere ||
        memoize(foldersByFile, file, () => [...withFolders([file])]).some(isUsed) ||
        (JSONNET_FILE.test(file) && isUsed(ANY_JSONNET));
      return (
        isInUsedFolder && (await Promise.all(snapshots.map((snapshot) => mayBeDeployed(file, snapshot)))).includes(true)
      );
    };
    const answers = await Promise.all(files.map(mayRead));
    return files.filter((_, index) => answers[index]);
  }

  return async (globs, files, valueFileNames) => {
    const candidates = await possiblyRead(globs, files);
    if (!valueFileNames) return candidates;
    const kept = candidates.map(async (file) => {
      const areUnused = await Promise.all(snapshots.map((snapshot) => isUnusedByChart(file, valueFileNames, snapshot)));
      if (areUnused.includes(false)) return file;
      const otherGlobs = globs.filter((glob) => isAnywhere(glob) || !matchesDoublestar(glob, parentOf(file)));
      return possiblyRead(otherGlobs, [file]);
    });
    return (await Promise.all(kept)).flat();
  };
}

/** Whether the file lies beside a Chart.yaml, and rendering that chart with those values files cannot read it. */
async function isUnusedByChart(path: string, valueFileNames: readonly string[], snapshot: Snapshot): Promise<boolean> {
  const [folder, name] = [parentOf(path), posix.basename(path)];
  if (!snapshot.entry(childOf(folder, "Chart.yaml")) || CHART_OWN_FILE.test(name)) return false;
  if (valueFileNames.some((glob) => matchesDoublestar(glob, name))) return false;
  const mayRead = snapshot.descendants(folder).map(async (entry) => {
    if (entry.kind === "directory" || NEVER_DEPLOYED.test(entry.path)) return false;
    if (entry.kind !== "file" || entry.name.endsWith(".tgz")) return true;
    const text = await readableText(snapshot, entry);
    return text === undefined || MAY_READ_FILES.test(text);
  });
  return !(await Promise.all(mayRead)).includes(true);
}

/** Stands among the paths for "any Jsonnet file". No real path starts with a slash. */
const ANY_JSONNET = "/jsonnet";

function isAnywhere(glob: string): boolean {
  return ["", ".", "**"].includes(glob);
}

/** A template's parameter may hold slashes, so a glob matches at any depth below its fixed start. */
function matching(glob: string, snapshot: Snapshot): string[] {
  if (!isGlob(glob)) return [glob];
  const start = parentOf(glob.slice(0, glob.search(/[*?[]/)));
  const deep = childOf(start, `**/${glob.slice(start ? start.length + 1 : 0)}`);
  const namesFile = DATA_FILE.test(glob);
  return snapshot
    .descendants(start)
    .filter(({ path, kind }) => (namesFile || kind !== "file") && matchesDoublestar(deep, path))
    .map(({ path }) => path);
}

/** Besides YAML, JSON and Jsonnet, a chart can read any of its files, and a kustomization those that it names. */
async function mayBeDeployed(path: string, snapshot: Snapshot): Promise<boolean> {
  const file = snapshot.entry(path);
  if (!file || NEVER_DEPLOYED.test(path) || TOOL_SETTINGS.test(path)) return false;
  if (DATA_FILE.test(path) || file.kind !== "file") return true;
  const above = [...withFolders([parentOf(path)])].flatMap((folder) => snapshot.children(folder));
  const readers = above
    .filter(({ name, kind }) => kind === "file" && (PACKAGE_FILE.test(name) || JSONNET_FILE.test(name)))
    .map(async (entry) => entry.name === "Chart.yaml" || (await snapshot.text(entry)).includes(file.name));
  return (await Promise.all(readers)).includes(true);
}

/** Whether a file is, by its name or its text, a manifest, a values file or a part of a chart. */
export async function looksLikeManifest(path: string, snapshot: Snapshot): Promise<boolean> {
  const entry = snapshot.resolve(path);
  if (!entry || path.startsWith(".") || !DATA_FILE.test(path)) return false;
  if (MANIFEST_NAME.test(path)) return true;
  const text = entry.kind === "file" ? await readableText(snapshot, entry) : "";
  return text === undefined || MANIFEST_TEXT.test(text);
}
