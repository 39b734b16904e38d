import { expect } from "vitest";
import { dumpYaml } from "../../src/kubernetes/yaml/index.ts";
import type { JsonObject } from "../../src/support/json.ts";
import type { DiffOptions } from "../../src/model/options.ts";
import { planChange } from "../../src/plan/plan-change.ts";
import type { Files } from "../support/files.ts";
import { OFFLINE_RUN } from "../support/options.ts";
import { createPullRequest, REPO_URL } from "../support/repository.ts";

// Small manifests for the rules' tests. What each test expects is what Argo CD v3.5.1's controllers do with them.

export const FINALIZER = "resources-finalizer.argocd.argoproj.io";
export const IN_CLUSTER = "https://kubernetes.default.svc";

export const yaml = (...objects: JsonObject[]) => objects.map((object) => dumpYaml(object)).join("---\n");
export const options = (text: string) => ({ annotations: { "argocd.argoproj.io/sync-options": text } });

export function object(
  apiVersion: string,
  kind: string,
  name: string,
  { metadata, ...rest }: JsonObject = {},
): JsonObject {
  return { apiVersion, kind, metadata: { name, ...(metadata as JsonObject) }, ...rest };
}

export function specOf(name: string, spec: JsonObject = {}): JsonObject {
  return {
    project: "default",
    source: { repoURL: REPO_URL, targetRevision: "main", path: `apps/${name}` },
    destination: { server: IN_CLUSTER, namespace: "shop" },
    syncPolicy: { automated: { prune: true } },
    ...spec,
  };
}

/** It deploys `apps/NAME` to the namespace shop, and prunes automatically. */
export function application(name: string, spec: JsonObject = {}, metadata: JsonObject = {}) {
  return object("argoproj.io/v1alpha1", "Application", name, {
    metadata: { namespace: "argocd", ...metadata },
    spec: specOf(name, spec),
  });
}

export function set(name: string, members: string[], { template, metadata, ...spec }: JsonObject = {}) {
  return object("argoproj.io/v1alpha1", "ApplicationSet", name, {
    metadata: { namespace: "argocd", ...(metadata as JsonObject) },
    spec: {
      generators: [{ list: { elements: members.map((member) => ({ name: member })) } }],
      template: { metadata: { name: "{{name}}" }, spec: specOf("{{name}}", template as JsonObject) },
      ...spec,
    },
  });
}

export const configMap = (name: string, data: JsonObject = { mode: "on" }, metadata: JsonObject = {}) =>
  object("v1", "ConfigMap", name, { metadata, data });

export const claim = (name: string, metadata: JsonObject = {}) =>
  object("v1", "PersistentVolumeClaim", name, {
    metadata,
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  });

export const service = (name: string, selector: JsonObject, port = 80) =>
  object("v1", "Service", name, { spec: { selector, ports: [{ name: "http", port }] } });

export function deployment(name: string, { container, pod, labels, metadata, ...spec }: JsonObject = {}) {
  return object("apps/v1", "Deployment", name, {
    metadata,
    spec: {
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name, ...(labels as JsonObject) } },
        spec: {
          containers: [{ name: "main", image: "example.com/web:1", ...(container as JsonObject) }],
          ...(pod as JsonObject),
        },
      },
      ...spec,
    },
  });
}

export const chart = (name: string, templates: string): Files => ({
  [`apps/${name}/Chart.yaml`]: `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`,
  [`apps/${name}/templates/all.yaml`]: templates,
});

/** One instance, rooted at the folder argocd. */
export const config = (keys: JsonObject = {}): Files => ({
  ".wetdiff.yaml": yaml({ instances: [{ name: "main", roots: [{ path: "argocd" }] }], ...keys }),
});

export function planOf(base: Files, head: Files, more: Partial<DiffOptions> = {}) {
  const repo = createPullRequest({ ...config(), ...base }, head);
  return planChange({ repo, targetBranch: "main", head: "pull-request", ...OFFLINE_RUN, ...more });
}

/** A function from a pull request to one rule's findings, each as "severity application: message". */
export function findingsOf(rule: string) {
  return async (base: Files, head: Files, more: Partial<DiffOptions> = {}) =>
    (await planOf(base, head, more)).findings
      .filter((finding) => finding.rule === rule)
      .map(
        ({ severity, application: name, message, new: isNew }) =>
          `${isNew ? "" : "old "}${severity} ${name}: ${message}`,
      );
}

/** Matches a list of findings, one pattern each. */
export const like = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));
