import { type ExpandOptions, expandSet } from "../../src/applicationset/expand.ts";
import { decodeApplication } from "../../src/argocd/application.ts";
import type { Cluster, Settings } from "../../src/model/argocd.ts";
import { once } from "../../src/support/memo.ts";
import type { Files } from "./files.ts";
import { REPO_URL } from "./repository.ts";
import { snapshotOf } from "./snapshot.ts";

export const LOCAL = "https://kubernetes.default.svc";

export function settingsOf(fields: Partial<Settings> = {}): Settings {
  return { version: "3.5", namespace: "argocd", values: {}, parameters: {}, ...fields };
}

export function cluster(name: string, fields: Partial<Cluster> = {}): Cluster {
  return { name, server: `https://${name}.example.com`, labels: {}, annotations: {}, ...fields };
}

export function argoObject(kind: string, name: string, spec: object, metadata: object = {}) {
  return { apiVersion: "argoproj.io/v1alpha1", kind, metadata: { name, namespace: "argocd", ...metadata }, spec };
}

/** The spec of an Application that deploys one folder to the namespace of that name. */
export function applicationSpec(name: string, spec: object = {}) {
  return {
    project: "default",
    source: { repoURL: REPO_URL, path: name },
    destination: { server: LOCAL, namespace: name },
    ...spec,
  };
}

export function applicationOf(spec: object = {}, metadata: object = {}) {
  return decodeApplication(argoObject("Application", "shop", applicationSpec("shop", spec), metadata), "argocd");
}

/** Sources whose every repository is a commit of these files, made on first use. */
export function sourcesOf(files: Files): ExpandOptions["sources"] {
  return {
    git: once(async () => ({
      snapshot: await snapshotOf(files),
      revision: "main",
      local: "side" as const,
      credentialed: false,
    })),
  };
}

/** Expands a set whose Applications are named by the template `name`. */
export async function expand(name: string, spec: object, options: Partial<ExpandOptions> = {}) {
  const set = argoObject("ApplicationSet", "apps", {
    template: { metadata: { name }, spec: applicationSpec("shop") },
    ...spec,
  });
  const defaults = { namespace: "argocd", settings: settingsOf(), clusters: [], sources: sourcesOf({}), fixtures: [] };
  const expansion = await expandSet(set, { ...defaults, ...options });
  const objects = expansion.applications.map(({ object }) => object as ReturnType<typeof applicationOf>);
  return { ...expansion, objects, names: expansion.fault?.message ?? objects.map(({ metadata }) => metadata.name) };
}
