import { matchesGlob } from "../../argocd/glob.ts";
import { readsLikeDefinition } from "../../argocd/typos.ts";
import { readableText } from "../../git/readable-text.ts";
import type { Snapshot, TreeEntry } from "../../model/snapshot.ts";
import { anyOf, MAY_MAKE_APPLICATIONS, namingKind } from "../../queries/prefilters.ts";
import type { Side } from "../../sides/side.ts";
import { memoize } from "../../support/memo.ts";
import type { FolderHints } from "./folder-hints.ts";

interface Content {
  readonly text: string;
  /** It may make an Application or a set, and not only a project, a cluster or settings. */
  readonly namesApplications: boolean;
}

/** A file whose text names something of Argo CD's. */
export interface ArgoFile extends Content {
  readonly entry: TreeEntry;
}

/** The files that discovery looks at, and what their folders' names suggest. */
export interface SearchedTree {
  readonly searched: readonly TreeEntry[];
  readonly snapshot: Snapshot;
  readonly folderHints: FolderHints;
}

/** Manifests, programs, and templates. Helm takes any file under `templates` for one, whatever it is called. */
const SEARCHED =
  /\.(ya?ml|json|jsonnet|libsonnet|tpl|tmpl|gotmpl)$|(^|\/)Kustomization$|(^|\/)(templates|files)\/(.*\/)?[^./]*(\.(txt|template))?$/;
const NAMES_CONTROL_PLANE_OBJECT = anyOf(
  namingKind("AppProject|ArgoCD"),
  /argocd\.argoproj\.io\/secret-type|name["']?: *["']?argocd-(cmd-params-)?cm\b/,
);

/** By git object id. The renderer lives as long as the run, so a file that both sides have is read once. */
const contents = new WeakMap<Side["renderer"], Map<string, Promise<Content | undefined>>>();

/** The files that discovery looks at. */
export function searchedFiles({ snapshot, config }: Pick<Side, "snapshot" | "config">): TreeEntry[] {
  const globs = (config.exclude?.paths ?? []).flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/*`]);
  const isExcluded = (path: string): boolean => globs.some((glob) => matchesGlob(glob, path));
  return snapshot
    .descendants("")
    .filter(({ kind, path }) => kind === "file" && SEARCHED.test(path) && !isExcluded(path));
}

export async function findArgoFiles(files: readonly TreeEntry[], { snapshot, renderer }: Side): Promise<ArgoFile[]> {
  const known = memoize(contents, renderer, () => new Map<string, Promise<Content | undefined>>());
  const found = await Promise.all(files.map((entry) => memoize(known, entry.id, () => contentOf(entry, snapshot))));
  return files.flatMap((entry, index) => (found[index] ? [{ entry, ...found[index] }] : []));
}

/** Empty for a file that the clone lacks: whatever renders it reports that. */
export async function textOrEmpty(entry: TreeEntry, snapshot: Snapshot): Promise<string> {
  return (await readableText(snapshot, entry)) ?? "";
}

async function contentOf(entry: TreeEntry, snapshot: Snapshot): Promise<Content | undefined> {
  const text = await textOrEmpty(entry, snapshot);
  if (!text.includes("argo") && !text.includes("proj.io/v1alpha1")) return undefined;
  const namesApplications = MAY_MAKE_APPLICATIONS.test(text);
  const isArgoFile = namesApplications || NAMES_CONTROL_PLANE_OBJECT.test(text) || readsLikeDefinition(text);
  return isArgoFile ? { text, namesApplications } : undefined;
}
