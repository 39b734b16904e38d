import { posix } from "node:path";
import type { Config, InstanceConfig, RootConfig } from "../config/schema.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { PACKAGE_FILE } from "../queries/inputs.ts";
import type { Both } from "../sides/revisions.ts";
import type { Sides } from "../sides/sides.ts";
import { listAt } from "../support/json.ts";

export const DEFAULT_NAMESPACE = "argocd";

/** An instance before it is loaded: configured or discovered, with the config's top-level defaults applied. */
export type InstanceSpec = InstanceConfig & { readonly namespace: string };

export function withDefaults(instance: InstanceConfig, config: Config): InstanceSpec {
  const own = new Set(instance.clusters?.map(({ name }) => name));
  return {
    ...instance,
    namespace: instance.namespace ?? DEFAULT_NAMESPACE,
    // A root whose path is already tidy stays the same object, by which its render key is reused.
    roots: instance.roots.map((root) =>
      tidyPath(root.path) === root.path ? root : { ...root, path: tidyPath(root.path) },
    ),
    argocdVersion: instance.argocdVersion ?? config.argocdVersion,
    kubeVersion: instance.kubeVersion ?? config.kubeVersion,
    apiVersions: instance.apiVersions ?? config.apiVersions,
    settings: { ...config.settings, ...instance.settings },
    parameters: { ...config.parameters, ...instance.parameters },
    clusters: [...(config.clusters ?? []).filter(({ name }) => !own.has(name)), ...(instance.clusters ?? [])],
  };
}

/** Tells one root from another: a chart is a root once for each set of values files. */
export function rootId(root: RootConfig): string {
  return [placeOfRoot(root), ...valueFilesOf(root)].join(" ");
}

/** The root's path. For one in another repository, its URL and then its path or chart. */
export function placeOfRoot({ repoURL, chart, path }: RootConfig): string {
  return repoURL === undefined ? path : `${repoURL.replace(/\/$/, "")}/${chart ?? path}`;
}

/** The root's folder or values file that this side lacks, if any. A root with a `repoURL` is not read from the side. */
export function missingPartOf(root: RootConfig, snapshot: Snapshot): string | undefined {
  if (root.repoURL !== undefined) return undefined;
  const required = root.helm?.ignoreMissingValueFiles ? [] : valueFilesOf(root).filter((file) => !/[*?[:$]/.test(file));
  return [root.path, ...required].find((path) => !path.startsWith("..") && !snapshot.resolve(path));
}

/** A root's values files, as paths from the top of the repository. */
export function valueFilesOf({ path, helm }: RootConfig): string[] {
  return listAt(helm, "valueFiles")
    .filter((file) => typeof file === "string")
    .map((file) => (file.startsWith("/") ? file.slice(1) : posix.join(path, file)));
}

function tidyPath(path: string): string {
  return posix.normalize(path).replace(/^\/+|\/+$/g, "") || ".";
}

/**
 * The chart and kustomization roots whose folder or values file the change deletes, with no new root in their place.
 * What becomes of their Applications is unknown, while deleting a plain file deletes its Applications.
 */
export function abandonedRoots(pair: Both<InstanceSpec>, sides: Sides): RootConfig[] {
  const { base, head } = sides;
  if (sides.reachesOnlyReaders && sides.addedOrDeleted.length === 0) return [];
  const isOnlyIn = (root: RootConfig, own: Snapshot, other: Snapshot): boolean =>
    missingPartOf(root, other) !== undefined && !missingPartOf(root, own) && isRendered(root, own);
  const isReplaced = pair.head.roots.some((root) => isOnlyIn(root, head.snapshot, base.snapshot));
  return isReplaced ? [] : pair.base.roots.filter((root) => isOnlyIn(root, base.snapshot, head.snapshot));
}

function isRendered({ path }: RootConfig, snapshot: Snapshot): boolean {
  const folder = snapshot.resolve(path)?.path;
  return folder !== undefined && snapshot.children(folder).some(({ name }) => PACKAGE_FILE.test(name));
}
