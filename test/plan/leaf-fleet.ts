import { applicationSpec, argoObject, LOCAL } from "../support/argocd.ts";
import type { Files } from "../support/files.ts";
import { REPO_URL } from "../support/repository.ts";
import { application, chart, configMap, deployment, secret, stream } from "../support/review.ts";
import { INVALID_FILE, UNPARSABLE_FILE, valueFile } from "./support.ts";

// One instance, most of whose Applications no single edit reaches. Many of them matter to a check of `web` all the same.

const widget = (size: unknown) => ({ apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "own" }, size });
const role = (verb: string) => ({
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRole",
  metadata: { name: "reader" },
  rules: [{ apiGroups: [""], resources: ["pods"], verbs: [verb] }],
});
const crd = (type: string, group = "example.com") => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `widgets.${group}` },
  spec: {
    group,
    scope: "Namespaced",
    names: { kind: "Widget", plural: "widgets" },
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", properties: { size: { type } } } },
      },
    ],
  },
});
const teams = argoObject("ApplicationSet", "teams", {
  generators: [{ git: { repoURL: REPO_URL, revision: "HEAD", directories: [{ path: "teams/*" }] } }],
  template: {
    metadata: { name: "{{path.basename}}" },
    spec: applicationSpec("{{path.basename}}", { source: { repoURL: REPO_URL, path: "{{path}}" } }),
  },
});
const user = deployment("user", { container: { envFrom: [{ configMapRef: { name: "lent" } }] } });
const inFar = { namespace: "far" };

const IDLE = Array.from({ length: 20 }, (_, index) => `idle-${index}`);

/** It needs a branch `release`. */
export const LEAF_FLEET: Files = {
  ...Object.fromEntries(
    [...IDLE, "web", "far", "crds", "parent", "vault", "missing", "twin"].flatMap((name) => [
      [`argocd/${name}.yaml`, stream(application(name))],
      ...(name === "missing" ? [] : [[`apps/${name}/map.yaml`, valueFile("1")]]),
    ]),
  ),
  "argocd/twin-again.yaml": stream(application("twin", { path: "apps/far" })),
  "argocd/beside.yaml": stream(application("beside", { spec: { destination: { server: LOCAL, namespace: "web" } } })),
  "argocd/lone.yaml": stream(application("lone", { spec: { destination: { name: "unlisted", namespace: "lone" } } })),
  "apps/lone/map.yaml": valueFile("1"),
  "argocd/follower.yaml": stream(application("follower", { source: { targetRevision: "release" } })),
  "apps/follower/map.yaml": valueFile("1"),
  "argocd/teams.yaml": stream(teams, argoObject("AppProject", "other", {})),
  "apps/web/widget.yaml": stream(widget(1)),
  "apps/web/role.yaml": stream(role("get")),
  "apps/web/lent.yaml": stream(configMap("lent", {}, inFar)),
  "apps/web/abroad.yaml": stream(configMap("abroad", { value: "1" }, inFar)),
  "apps/web/spare.yaml": "",
  "apps/beside/map.yaml": valueFile("1"),
  "apps/far/all.yaml": stream(user, role("get"), configMap("abroad", { value: "1" })),
  "apps/crds/crd.yaml": stream(crd("integer")),
  "apps/parent/child.yaml": stream(application("child")),
  "apps/child/map.yaml": valueFile("1"),
  "argocd/asker.yaml": stream(application("asker")),
  ...chart("apps/asker", { "map.yaml": valueFile("{{ .Capabilities.APIVersions.Has `example.org/v1` }}") }),
  "apps/vault/secret.yaml": stream(secret("vault", { stringData: { password: "correct-horse-battery" } })),
  "teams/red/map.yaml": valueFile("1"),
  "teams/blue/map.yaml": valueFile("1"),
};

/** None adds or deletes a file. */
export const LEAF_EDITS = {
  "changes an object that the next Application renders too": { "apps/web/map.yaml": valueFile("2") },
  "changes one that an Application of another namespace renders": {
    "apps/web/abroad.yaml": stream(configMap("abroad", { value: "2" }, inFar)),
  },
  "changes a cluster-scoped one that another renders": { "apps/web/role.yaml": stream(role("list")) },
  "adds one that another renders": { "apps/web/spare.yaml": valueFile("2", { namespace: "idle-3" }) },
  "removes one that another needs": { "apps/web/lent.yaml": "" },
  "goes against another's CRD": { "apps/web/widget.yaml": stream(widget("large")) },
  "edits a CRD": { "apps/crds/crd.yaml": stream(crd("string")) },
  "has a leaf define a CRD that a chart asks for": { "apps/idle-9/map.yaml": stream(crd("string", "example.org")) },
  "makes a parent of a leaf": { "apps/idle-1/map.yaml": stream(application("born", { path: "apps/child" })) },
  "has a leaf define another again": { "apps/idle-2/map.yaml": stream(application("idle-4", { path: "apps/far" })) },
  "has a leaf bring settings, from a cluster of its own": {
    "apps/lone/map.yaml": stream(
      configMap("argocd-cm", { "application.resourceTrackingMethod": "label" }, { namespace: "argocd" }),
    ),
  },
  "breaks a leaf": { "apps/idle-6/map.yaml": UNPARSABLE_FILE },
  "edits a set's Application": { "teams/red/map.yaml": INVALID_FILE },
  "edits what only a promotion will read": { "apps/follower/map.yaml": valueFile("2") },
  "edits a child": { "apps/child/map.yaml": valueFile("2") },
  "edits an Application itself": { "argocd/idle-7.yaml": stream(application("idle-7", { path: "apps/web" })) },
  "copies a Secret's value": { "apps/idle-8/map.yaml": valueFile("correct-horse-battery") },
} satisfies Record<string, Files>;
