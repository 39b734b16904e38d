import { listApplications } from "../../src/commands/apps.ts";
import { planChange } from "../../src/plan/plan-change.ts";
import type { Files } from "../support/files.ts";
import { OFFLINE_RUN } from "../support/options.ts";
import { createPullRequest, createRepository, REPO_URL } from "../support/repository.ts";
import { configMap, stream } from "../support/review.ts";

export const OFFLINE = { targetBranch: "main", ...OFFLINE_RUN };
export const WORKLOAD = { "workload/map.yaml": stream(configMap("settings", { colour: "blue" })) };

/** What `apps` finds with no config. `instances` has each one's Application names, and `roots` its roots. */
export async function list(files: Files, url = REPO_URL) {
  const listing = await listApplications({ repo: createRepository({ ...WORKLOAD, ...files }, url), ...OFFLINE });
  const namesIn = (instance: string) =>
    listing.applications.flatMap((each) => (each.instance === instance ? each.name : []));
  return {
    listing,
    instances: Object.fromEntries(listing.instances.map(({ name }) => [name, namesIn(name)])),
    roots: listing.instances.flatMap(({ roots }) => roots),
    reasons: Object.fromEntries(listing.passedOver.map(({ path, reason }) => [path, reason])),
    environments: Object.fromEntries(listing.applications.map(({ name, environment }) => [name, environment])),
  };
}

/** The plan of a pull request with no config. `statuses` is by `instance/name`. */
export async function change(base: Files, head: Files) {
  const plan = await planChange({ repo: createPullRequest({ ...WORKLOAD, ...base }, head), ...OFFLINE });
  return {
    plan,
    statuses: Object.fromEntries(
      plan.applications.map(({ instance, name, status }) => [`${instance}/${name}`, status]),
    ),
    rules: [...new Set(plan.findings.filter((finding) => finding.new).map(({ rule }) => rule))],
  };
}

export function app(name: string, source: object = {}, { metadata = {}, spec = {} } = {}) {
  return stream({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name, namespace: "argocd", finalizers: ["resources-finalizer.argocd.argoproj.io"], ...metadata },
    spec: {
      project: "default",
      source: { repoURL: REPO_URL, path: "workload", ...source },
      destination: { server: "https://kubernetes.default.svc", namespace: name.replace(/\W/g, "") },
      syncPolicy: { automated: { prune: true } },
      ...spec,
    },
  });
}

export function set(name: string, generator: object, applicationName: string, source: object = {}) {
  const destination = { server: "https://kubernetes.default.svc", namespace: applicationName };
  return stream({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "ApplicationSet",
    metadata: { name, namespace: "argocd" },
    spec: {
      generators: [generator],
      template: {
        metadata: { name: applicationName },
        spec: { project: "default", source: { repoURL: REPO_URL, path: "workload", ...source }, destination },
      },
    },
  });
}

export function clusterSecret(name: string, labels: object = {}) {
  return {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name, namespace: "argocd", labels: { "argocd.argoproj.io/secret-type": "cluster", ...labels } },
    stringData: { name, server: `https://${name}.example.com` },
  };
}

export function kustomization(...resources: string[]) {
  return JSON.stringify({ resources });
}

/** A chart with an Application for each of `.Values.apps`. */
export function appsChart(folder: string, defaults = "apps: []\n") {
  return {
    [`${folder}/Chart.yaml`]: `apiVersion: v2\nname: ${folder.split("/").at(-1)}\nversion: 1.0.0\n`,
    [`${folder}/values.yaml`]: defaults,
    [`${folder}/templates/apps.yaml`]: `{{- range .Values.apps }}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: {{ . }}
  namespace: argocd
  finalizers: [resources-finalizer.argocd.argoproj.io]
spec:
  project: {{ $.Values.project | default "default" }}
  source: { repoURL: "${REPO_URL}", path: workload }
  destination: { server: "https://kubernetes.default.svc", namespace: {{ . }} }
{{- end }}
`,
  };
}
