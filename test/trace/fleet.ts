import fs from "node:fs";
import path from "node:path";
import { wetdiff } from "../support/cli.ts";
import { createPullRequest, createRepository, REPO_URL } from "../support/repository.ts";

export const indent = (text, spaces) => text.trimEnd().replace(/^/gm, " ".repeat(spaces));

export const spec = (source, namespace = "shop") => `spec:
  project: default
  source:
    repoURL: ${REPO_URL}
${indent(source, 4)}
  destination:
    server: https://kubernetes.default.svc
    namespace: ${namespace}
  syncPolicy:
    automated:
      prune: true
`;

export const application = (name, source) => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: ${name}
  namespace: argocd
  finalizers: [resources-finalizer.argocd.argoproj.io]
${spec(source, name)}`;

export const applicationSet = (generator, source) => `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: tenants
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
${indent(generator, 4)}
  template:
    metadata:
      name: "{{ .name }}"
${indent(spec(source, '"{{ .name }}"'), 4)}
`;

export const deployment = ({ name = "web", team = "retail", tier = "front" } = {}) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
  labels:
    team: ${team}
spec:
  selector:
    matchLabels:
      tier: ${tier}
  template:
    metadata:
      labels:
        tier: ${tier}
    spec:
      containers:
        - name: main
          image: example.com/web:1
`;

export const claim = `apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
`;

export const chart = {
  "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
  "chart/values.yaml": "replicas: 1\nowner: retail\nlayer: front\n",
  "chart/templates/deployment.yaml": deployment({ team: "{{ .Values.owner }}", tier: "{{ .Values.layer }}" }),
};

/** Each edit is a file's new text, null, or pairs of old and new text. */
function applyEdits(base, edits) {
  const edit = (text, [old, replacement]) => {
    if (!text.includes(old)) throw new Error(`no "${old}" to replace`);
    return text.replace(old, () => replacement);
  };
  return Object.fromEntries(
    Object.entries(edits).map(([file, change]) => [
      file,
      Array.isArray(change) ? change.reduce(edit, base[file]) : change,
    ]),
  );
}

export async function planOf(base, edits) {
  const repository = createPullRequest(base, applyEdits(base, edits));
  const { json } = await wetdiff(["diff", "--repo", repository, "--base", "main", "--format", "json", "--offline"]);
  return { ...json, repository };
}

/** Each place where a rule's findings stand, as the file and the text of the line. Without edits, under `check`. */
export async function placesOf(rule, base, edits?) {
  const repository = edits ? undefined : createRepository(base);
  const result = edits
    ? await planOf(base, edits)
    : { ...(await wetdiff(["check", "--repo", repository, "--format", "json", "--offline"])).json, repository };
  const lineOf = ({ file, line }) => fs.readFileSync(path.join(result.repository, file), "utf8").split("\n")[line - 1];
  const places = result.findings.filter((finding) => finding.rule === rule);
  return [...new Set(places.map((finding) => `${finding.file}: ${lineOf(finding).trim()}`))];
}
