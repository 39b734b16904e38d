import { posix } from "node:path";
import type { Config, InstanceConfig, RootConfig } from "../config/schema.ts";
import { listAt } from "../support/json.ts";
import type { Snapshot } from "../model/snapshot.ts";

export const DEFAULT_NAMESPACE = "argocd";

/** An instance before it is walked: configured or discovered, with the config's top-level defaults applied. */
export type InstanceSpec = InstanceConfig & { readonly namespace: string };

export function withDefaults(instance: InstanceConfig, config: Config): InstanceSpec {
  const own = new Set(instance.clusters?.map(({ name }) => name));
  return {
    ...instance,
    namespace: instance.namespace ?? DEFAULT_NAMESPACE,
    roots: instance.roots.map((root) => ({ ...root, path: tidyPath(root.path) })),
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
  return [root.path, ...valueFilesOf(root)].join(" ");
}

/** The root's folder or values file that this side lacks, if any. */
export function missingPartOf(root: RootConfig, snapshot: Snapshot): string | undefined {
  const required = root.helm?.ignoreMissingValueFiles ? [] : valueFilesOf(root).filter((file) => !/[*?[:$]/.test(file));
  return [root.path, ...required].find((path) => !path.startsWith("..") && !snapshot.resolve(path));
}

/** From the repository's root. */
export function valueFilesOf({ path, helm }: RootConfig): string[] {
  return listAt(helm, "valueFiles")
    .filter((file) => typeof file === "string")
    .map((file) => (file.startsWith("/") ? file.slice(1) : posix.join(path, file)));
}

function tidyPath(path: string): string {
  return posix.normalize(path).replace(/^\/+|\/+$/g, "") || ".";
}
