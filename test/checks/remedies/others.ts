import type { JsonObject } from "../../../src/support/json.ts";
import { annotated, app, shop, SSA, syncing, withSpec } from "../../sync/objects.ts";
import { REPO_URL } from "../../support/repository.ts";
import {
  application,
  chart,
  config,
  configMap,
  deployment,
  IN_CLUSTER,
  object,
  options,
  service,
  set,
  specOf,
  yaml,
} from "../fleet.ts";
import type { Remedy } from "./remedy.ts";

const project = (spec: JsonObject = {}, name = "team") => ({
  [`argocd/project-${name}.yaml`]: yaml(
    object("argoproj.io/v1alpha1", "AppProject", name, {
      metadata: { namespace: "argocd" },
      spec: { sourceRepos: [REPO_URL], destinations: [{ server: IN_CLUSTER, namespace: "shop" }], ...spec },
    }),
  ),
});
const inTeam = (objects: JsonObject[] = [], spec: JsonObject = {}) => shop(objects, { project: "team", ...spec });
const inDefault = { destination: { server: IN_CLUSTER, namespace: "default" } };
const role = object("rbac.authorization.k8s.io/v1", "ClusterRole", "reader");
const budget = (apiVersion: string) =>
  object(apiVersion, "PodDisruptionBudget", "web", { spec: { maxUnavailable: 1 } });
const large = (metadata: JsonObject = {}) => configMap("big", { text: "x".repeat(270_000) }, metadata);
const scaler = object("keda.sh/v1alpha1", "ScaledObject", "web", { spec: { scaleTargetRef: { name: "web" } } });
const reader = (name: string) => deployment("web", { container: { envFrom: [{ configMapRef: { name } }] } });
const members = (element: JsonObject, more: JsonObject = {}) => ({
  "apps/cart/all.yaml": yaml(configMap("cart")),
  "argocd/set.yaml": yaml(
    set("all", [], { generators: [{ list: { elements: [{ name: "cart", ...element }] } }], ...more }),
  ),
});
const spaced = { template: { destination: { server: IN_CLUSTER, namespace: "{{space}}" } } };
const strict = (element: JsonObject) => {
  const files = members(element, { ...spaced, goTemplate: true, goTemplateOptions: ["missingkey=error"] });
  return { ...files, "argocd/set.yaml": files["argocd/set.yaml"].replaceAll("{{", "{{.") };
};
const source = (more: JsonObject) => ({ source: { ...(specOf("shop").source as JsonObject), ...more } });
const templated = (value: string) =>
  chart("shop", `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: shop }\ndata: { id: "${value}" }\n`);
const watching = (paths: string) => ({
  "argocd/shop.yaml": yaml(application("shop", {}, annotated({ "argocd.argoproj.io/manifest-generate-paths": paths }))),
});
const layer = (mode: string) => ({ "base/map.yaml": yaml(configMap("base", { mode })) });
const INSTANCE = { "app.kubernetes.io/instance": "release" };
const monitored = (matchLabels: JsonObject) => [
  { ...service("web", { app: "web" }), metadata: { name: "web", labels: { ...INSTANCE, app: "web" } } },
  object("monitoring.coreos.com/v1", "ServiceMonitor", "web", { spec: { selector: { matchLabels } } }),
];
const FORBIDS_LATEST = `
  const read = (name) => fs.readFileSync(path.join(process.argv[1], name), "utf8");
  if (fs.readdirSync(process.argv[1]).some((name) => read(name).includes(":latest"))) {
    console.log("Pin the image");
    process.exitCode = 1;
  }`;
const running = (image: string) => shop([deployment("web", { container: { image } })]);

export const OTHER_REMEDIES: Remedy[] = [
  {
    rule: "api-not-served",
    title: "a removed version",
    base: shop(),
    faulty: shop([budget("policy/v1beta1")]),
    advice: /Move it to policy\/v1\./,
    fixed: [shop([budget("policy/v1")])],
  },
  {
    rule: "invalid-object",
    title: "a boolean for a string",
    base: shop(),
    faulty: shop([configMap("flags", { debug: false })]),
    advice: /put it in quotes/,
    fixed: [shop([configMap("flags", { debug: "false" })])],
  },
  {
    rule: "object-too-large",
    title: "too large for an annotation",
    base: shop(),
    faulty: shop([large()]),
    advice: /ServerSideApply=true/,
    fixed: [shop([large(options(SSA))])],
  },
  {
    rule: "broken-reference",
    title: "a renamed ConfigMap",
    base: shop([reader("old"), configMap("old")]),
    faulty: shop([reader("old"), configMap("new")]),
    advice: /update the reference/,
    fixed: [shop([reader("new"), configMap("new")])],
  },
  {
    rule: "duplicate-application",
    title: "a copied Application",
    base: shop(),
    faulty: { ...app("cart"), "argocd/cart.yaml": yaml(application("shop", specOf("cart"))) },
    advice: /another name/,
    fixed: [app("cart")],
  },
  {
    rule: "duplicate-resource",
    title: "a copied object",
    base: shop([configMap("flags")]),
    faulty: shop([configMap("flags"), configMap("flags", { mode: "off" })]),
    advice: /Remove or rename one/,
    fixed: [shop([configMap("flags"), configMap("more", { mode: "off" })])],
  },
  {
    rule: "shared-resource",
    title: "another Application's object",
    base: { ...shop(), ...app("cart", [configMap("rates")]) },
    faulty: shop([configMap("rates")]),
    advice: /rename it/,
    fixed: [shop([configMap("shop-rates")])],
  },
  {
    rule: "render-failed",
    title: "a missing resource",
    base: shop(),
    faulty: { "apps/shop/kustomization.yaml": "resources: [al.yaml]\n" },
    advice: /al\.yaml/,
    fixed: [{ "apps/shop/kustomization.yaml": "resources: [all.yaml]\n", ...shop([configMap("more")]) }],
  },
  {
    rule: "applicationset-failed",
    title: "a missing parameter",
    base: shop(),
    faulty: strict({}),
    advice: /space/,
    fixed: [strict({ space: "shop" })],
  },
  {
    rule: "unresolved-placeholder",
    title: "a missing parameter",
    base: shop(),
    faulty: members({}, spaced),
    advice: /supply the parameter/,
    fixed: [members({ space: "shop" }, spaced)],
  },
  {
    rule: "not-evaluated",
    title: "a plugin that is not declared",
    base: shop(),
    faulty: shop([], source({ plugin: { name: "own" } })),
    advice: /plugins/,
    fixed: [
      config({ plugins: [{ metadata: { name: "own" }, spec: { generate: { command: ["cat", "all.yaml"] } } }] }),
      shop([], source({ plugin: { name: "own" } })),
    ],
  },
  {
    rule: "project-missing",
    title: "a project that git lacks",
    base: { ...project(), ...inTeam() },
    faulty: shop([], { project: "retail" }),
    advice: /add the project/,
    fixed: [{ ...shop([], { project: "retail" }), ...project({}, "retail") }],
  },
  {
    rule: "project-source",
    title: "a repository that is not listed",
    base: { ...project({ sourceRepos: ["https://example.com/other.git"] }), ...shop() },
    faulty: inTeam(),
    advice: /Add it to the project's sourceRepos/,
    fixed: [{ ...inTeam(), ...project({ sourceRepos: ["https://example.com/other.git", REPO_URL] }) }],
  },
  {
    rule: "project-destination",
    title: "a namespace that is not listed",
    base: { ...project(), ...shop([], inDefault) },
    faulty: inTeam([], inDefault),
    advice: /add it to the project's destinations/,
    fixed: [{ ...inTeam([], inDefault), ...project({ destinations: [inDefault.destination] }) }],
  },
  {
    rule: "project-resource",
    title: "a cluster-scoped kind",
    base: { ...project(), ...inTeam() },
    faulty: inTeam([role]),
    advice: /Add \{ group: "rbac\.authorization\.k8s\.io", kind: ClusterRole \} to its clusterResourceWhitelist/,
    fixed: [
      {
        ...inTeam([role]),
        ...project({ clusterResourceWhitelist: [{ group: "rbac.authorization.k8s.io", kind: "ClusterRole" }] }),
      },
    ],
  },
  {
    rule: "replicas-with-autoscaler",
    title: "a count beside an autoscaler",
    base: shop([deployment("web", { replicas: 3 })]),
    faulty: shop([deployment("web", { replicas: 3 }), scaler]),
    advice: /ignoreDifferences with RespectIgnoreDifferences=true/,
    fixed: [
      shop([deployment("web", { replicas: 3 }), scaler], {
        ...syncing("RespectIgnoreDifferences=true"),
        ignoreDifferences: [{ group: "apps", kind: "Deployment", jsonPointers: ["/spec/replicas"] }],
      }),
    ],
  },
  {
    rule: "nondeterministic",
    title: "a random value",
    base: { ...shop(), ...templated("one") },
    faulty: templated("{{ randAlpha 12 }}"),
    advice: /Supply a fixed value/,
    fixed: [templated("two")],
  },
  {
    rule: "ignored-change",
    title: "values beside valuesObject",
    base: { ...shop(), ...templated("{{ .Values.a }}{{ .Values.b }}") },
    faulty: shop([], source({ helm: { values: "a: x", valuesObject: { b: "y" } } })),
    advice: /Move its keys into valuesObject/,
    fixed: [shop([], source({ helm: { valuesObject: { a: "x", b: "y" } } }))],
  },
  {
    rule: "generate-paths",
    title: "an edit outside the paths",
    base: {
      ...watching("."),
      ...layer("on"),
      "apps/shop/kustomization.yaml": "resources: [../../base]\n",
      "base/kustomization.yaml": "resources: [map.yaml]\n",
    },
    faulty: layer("off"),
    advice: /Add \/base to the annotation/,
    fixed: [{ ...layer("off"), ...watching(".;/base") }],
  },
  {
    rule: "tracking-label",
    title: "a selector on the tracking label",
    base: { ...config({ settings: { "application.resourceTrackingMethod": "label" } }), ...shop() },
    faulty: shop(monitored(INSTANCE)),
    advice: /Select by another label/,
    fixed: [shop(monitored({ app: "web" }))],
  },
  {
    rule: "suspect-value",
    title: "an empty tag",
    base: running("a:1"),
    faulty: running("a:"),
    advice: /Set the tag/,
    fixed: [running("a:2")],
  },
  {
    rule: "exposure-widens",
    title: "a Service that goes public",
    base: shop([service("web", {})]),
    faulty: shop([withSpec(service("web", {}), { type: "LoadBalancer" })]),
    advice: /keep it a plain ClusterIP Service/,
    fixed: [shop([withSpec(service("web", {}), { type: "ClusterIP" })])],
  },
  {
    rule: "privilege-widens",
    title: "the node's network",
    base: running("a:1"),
    faulty: shop([deployment("web", { pod: { hostNetwork: true } })]),
    advice: /Take that out/,
    fixed: [shop([deployment("web")])],
  },
  {
    rule: "validator",
    title: "a validator's own advice",
    base: {
      ...config({ validators: [{ name: "own", command: [process.execPath, "-e", FORBIDS_LATEST] }] }),
      ...shop(),
    },
    faulty: running("a:latest"),
    advice: /Pin the image/,
    fixed: [running("a:1")],
  },
  {
    rule: "config",
    title: "a misspelt rule",
    base: shop(),
    faulty: config({ rules: { "hook-ordre": "error" } }),
    advice: /hook-ordre/,
    fixed: [config({ rules: { "hook-order": "error" } })],
  },
];
