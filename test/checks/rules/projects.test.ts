// The expected verdicts come from reading Argo CD's util/argo, its AppProject types and its sync code at v3.5.1.
import { describe, expect, test } from "vitest";
import { applicationSpec, argoObject, LOCAL } from "../../support/argocd.ts";
import { wetdiff } from "../../support/cli.ts";
import { createPullRequest, createRepository } from "../../support/repository.ts";

const OPEN = { sourceRepos: ["*"], destinations: [{ server: "*", namespace: "*" }] };
const json = (value) => JSON.stringify(value, undefined, 2);
const object = (apiVersion, kind, metadata = {}, rest = {}) =>
  json({ apiVersion, kind, metadata: { name: "a", ...metadata }, ...rest });
const project = (spec = {}, metadata = {}) => ({
  "argocd/retail.json": json(argoObject("AppProject", "retail", { ...OPEN, ...spec }, metadata)),
});
const app = (name, spec = {}, metadata = {}) => ({
  [`argocd/${name}.json`]: json(
    argoObject("Application", name, applicationSpec(name, { project: "retail", ...spec }), metadata),
  ),
  [`${name}/settings.json`]: object("v1", "ConfigMap", { name }),
});
const secret = (type, stringData) => ({
  [`argocd/${type}.json`]: object(
    "v1",
    "Secret",
    { name: type, namespace: "argocd", labels: { "argocd.argoproj.io/secret-type": type } },
    { stringData },
  ),
});
const config = (fields = {}) => ({
  ".wetdiff.yaml": json({ instances: [{ name: "main", roots: [{ path: "argocd" }], ...fields }] }),
});

/** The new findings of these rules, as "rule severity application". */
async function findingsOf(base, head) {
  const repository = createPullRequest({ ...config(), ...app("shop"), ...base }, head);
  const { findings } = (
    await wetdiff(["diff", "--repo", repository, "--base", "main", "--format", "json", "--offline"])
  ).json;
  return findings
    .filter((finding) => finding.new && /^(project-|tracking-label|unresolved-placeholder)/.test(finding.rule))
    .map(({ rule, severity, application }) => `${rule} ${severity} ${application}`);
}

function cases(table) {
  test.concurrent.each(table)("%s", async (_, base, head, ...expected) => {
    expect(await findingsOf(base, head)).toEqual(expected);
  });
}

describe("project-missing", () => {
  test("with one side only, a project that several Applications use is taken to be kept elsewhere", async () => {
    const members = {
      ...app("a", { project: "shared" }),
      ...app("b", { project: "shared" }),
      ...app("c", { project: "typo" }),
    };
    const repository = createRepository({ ...config(), ...project(), ...members });
    const { findings } = (await wetdiff(["check", "--repo", repository, "--format", "json", "--offline"])).json;
    expect(Object.fromEntries(findings.map(({ application, severity }) => [application, severity]))).toEqual({
      a: "notice",
      b: "notice",
      c: "warning",
    });
  });

  cases([
    ["a project that leaves git blocks", project(), { "argocd/retail.json": null }, "project-missing error shop"],
    [
      "a name that git lacks is a warning",
      project(),
      app("cart", { project: "retial" }),
      "project-missing warning cart",
    ],
    ["with no project in git nothing is said", {}, app("cart", { project: "other" })],
  ]);
});

describe("project-source", () => {
  const ssh = project({ sourceRepos: ["git@github.com:example/*"] });
  const watching = config({ parameters: { "application.namespaces": "team-*" } });
  const inTeam = app("cart", {}, { namespace: "team-a" });
  const global = config({ settings: { globalProjects: "- {projectName: shared, labelSelector: {}}" } });
  cases([
    ["narrowing a project rechecks its members", project(), ssh, "project-source error shop"],
    [
      "a scoped repository permits",
      project(),
      { ...ssh, ...secret("repository", { url: applicationSpec("").source.repoURL, project: "retail" }) },
    ],
    ["a global project outside git may permit", { ...project(), ...global }, ssh, "project-source warning shop"],
    ["another namespace needs sourceNamespaces", { ...project(), ...watching }, inTeam, "project-source error cart"],
    ["which may be an expression", { ...project({ sourceNamespaces: ["/^team-/"] }), ...watching }, inTeam],
  ]);
});

describe("project-destination", () => {
  const eu = { name: "eu", server: "https://eu.example.com" };
  const to = (destination) => app("cart", { destination: { namespace: "cart", ...destination } });
  const localOnly = project({ destinations: [{ server: LOCAL, namespace: "*" }] });
  const listed = { ...project(), ...secret("cluster", eu) };
  cases([
    [
      "a name and a server together",
      project(),
      to({ name: "in-cluster", server: LOCAL }),
      "project-destination error cart",
    ],
    ["a cluster that the project lacks", localOnly, to({ server: eu.server }), "project-destination error cart"],
    [
      "a scoped cluster permits",
      { ...localOnly, ...secret("cluster", { ...eu, project: "retail" }) },
      to({ name: "eu" }),
    ],
    ["an unlisted cluster may have the server that the project names", localOnly, to({ name: "eu" })],
    ["a name that a complete inventory lacks", listed, to({ name: "ue" }), "project-destination warning cart"],
    [
      "an inventory that already lacks one is not trusted",
      { ...listed, ...app("shop", { destination: { name: "us" } }) },
      to({ name: "ue" }),
    ],
    [
      "a cluster removed under its Application",
      { ...listed, ...to({ name: "eu" }) },
      { "argocd/cluster.json": null },
      "project-destination error cart",
    ],
    [
      "only scoped clusters",
      project(),
      project({ permitOnlyProjectScopedClusters: true }),
      "project-destination error shop",
    ],
  ]);
});

describe("project-resource", () => {
  const creation = (namespace) => ({
    destination: { server: LOCAL, namespace },
    syncPolicy: { syncOptions: ["CreateNamespace=true"] },
  });
  const creating = (namespace) => app("cart", creation(namespace));
  const widget = { "shop/widget.json": object("example.com/v1", "Widget") };
  const crd = {
    group: "example.com",
    scope: "Cluster",
    names: { kind: "Widget", plural: "widgets" },
    versions: [{ name: "v1", served: true, storage: true }],
  };
  const operator = {
    ...app("operator", { project: "default" }),
    "operator/crd.json": object(
      "apiextensions.k8s.io/v1",
      "CustomResourceDefinition",
      { name: "widgets.example.com" },
      { spec: crd },
    ),
  };
  const testHook = object("v1", "Namespace", { annotations: { "helm.sh/hook": "test" } });
  cases([
    ["CreateNamespace needs the kind Namespace", project(), creating("cart"), "project-resource error cart"],
    ["but not for a namespace that the base deploys to", project(), creating("shop")],
    [
      "one that the base only asks for may exist already",
      { ...project(), ...app("till", { ...creation("cart"), project: "default" }) },
      creating("cart"),
      "project-resource warning cart",
    ],
    [
      "a CRD in another Application tells the scope",
      { ...project(), ...operator },
      widget,
      "project-resource error shop",
    ],
    ["a kind of unknown scope is taken to be namespaced", project(), widget],
    ["a hook that is never applied is never refused", project(), { "shop/test.json": testHook }],
  ]);
});

describe("tracking-label", () => {
  const selects = { "app.kubernetes.io/instance": "release" };
  const byLabel = config({ settings: { "application.resourceTrackingMethod": "label" } });
  const service = {
    "shop/service.json": object("v1", "Service", { labels: selects }, { spec: { ports: [{ port: 80 }] } }),
  };
  const monitor = object(
    "monitoring.coreos.com/v1",
    "ServiceMonitor",
    {},
    { spec: { selector: { matchLabels: selects } } },
  );
  const neighbour = {
    ...app("watch", { destination: { server: LOCAL, namespace: "shop" } }),
    "watch/monitor.json": monitor,
  };
  cases([
    [
      "a monitor loses its Service",
      { ...byLabel, ...service },
      { "shop/monitor.json": monitor },
      "tracking-label warning shop",
    ],
    ["also from another Application", { ...byLabel, ...neighbour }, service, "tracking-label warning shop"],
    ["not when tracking is by annotation", service, { "shop/monitor.json": monitor }],
    ["a name too long for a label", byLabel, app("a".repeat(64)), `tracking-label error ${"a".repeat(64)}`],
  ]);
});

describe("unresolved-placeholder", () => {
  const set = (metadata, spec = {}, goTemplate = false) => ({
    "argocd/set.json": json(
      argoObject("ApplicationSet", "apps", {
        goTemplate,
        generators: [{ list: { elements: [{ app: "cart", none: "" }] } }],
        template: { metadata: { name: "cart", ...metadata }, spec: applicationSpec("shop", spec) },
      }),
    ),
  });
  cases([
    ["in the destination", {}, set({}, { destination: { name: "{{cluster}}" } }), "unresolved-placeholder error cart"],
    ["an empty name", {}, set({ name: "{{none}}" }), "unresolved-placeholder error apps"],
    ["an empty project", {}, set({}, { project: "{{none}}" }), "unresolved-placeholder error cart"],
    ["braces in an annotation are for another tool", {}, set({ annotations: { note: "{{later}}" } })],
    [
      "a missing key there is a warning",
      {},
      set({ annotations: { note: "{{ .typo }}" } }, {}, true),
      "unresolved-placeholder warning cart",
    ],
  ]);
});
