import { describe, expect, test } from "vitest";
import { REPO_URL } from "../support/repository.ts";
import { stream } from "../support/review.ts";
import { app, appsChart, clusterSecret, kustomization, list, set } from "./support.ts";

describe("roots", () => {
  test("literal files are roots, however they were saved", async () => {
    const { instances, roots } = await list({
      "argocd/web.yml": `\uFEFF---\n${app("web")}---\n`.replaceAll("\n", "\r\n"),
      ".gitops/api.json": app("api").replace(/^#.*/, ""),
    });
    expect(instances).toEqual({ argocd: ["api", "web"] });
    expect(roots).toEqual([".gitops/api.json", "argocd/web.yml"]);
  });

  test("an app-of-apps that syncs itself is the only root", async () => {
    const { instances, roots, reasons } = await list({
      "apps/root.yaml": app("root", { path: "apps" }),
      "apps/web.yaml": app("web"),
    });
    expect(instances).toEqual({ argocd: ["root", "web"] });
    expect(roots).toEqual(["apps/root.yaml"]);
    expect(reasons["apps/web.yaml"]).toBe("rendered under apps/root.yaml");
  });

  test("overlays are roots, and their base and patches are not", async () => {
    const patch = {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Application",
      metadata: { name: "web", namespace: "argocd" },
      spec: { project: "shop" },
    };
    const { instances, reasons, listing } = await list({
      "argo/base/kustomization.yaml": kustomization("web.yaml"),
      "argo/base/web.yaml": app("web"),
      "argo/overlays/e2e/kustomization.yaml": kustomization("../../base"),
      "argo/overlays/tokyo/kustomization.yaml": "resources: [../../base]\npatches: [{path: web.yaml}]\n",
      "argo/overlays/tokyo/web.yaml": stream(patch),
    });
    expect(instances).toEqual({ e2e: ["web"], tokyo: ["web"] });
    expect(listing.applications.map(({ manifest }) => manifest.spec.project)).toEqual(["default", "shop"]);
    expect(reasons).toEqual({
      "argo/base": "a base of argo/overlays/e2e",
      "argo/overlays/tokyo/web.yaml": "a patch of argo/overlays/tokyo",
    });
  });

  test("a chart is a root once for each environment's values, over the shared ones", async () => {
    const { instances, listing } = await list({
      ...appsChart("fleet"),
      "fleet/values-common.yaml": "project: shop\n",
      "fleet/values-staging.yaml": "apps: [web, api]\n",
      "fleet/envs/prod/values.yaml": "apps: [web]\n",
      "fleet/values-example.yaml": "apps: [sample]\n",
      "fleet/grafana-values.yaml": "replicas: 2\n",
    });
    expect(instances).toEqual({ prod: ["web"], staging: ["api", "web"] });
    expect(listing.applications.map(({ manifest }) => manifest.spec.project)).toEqual(["shop", "shop", "shop"]);
  });

  test("values-base.yaml is an environment when it sets what the others do", async () => {
    const { instances } = await list({
      ...appsChart("fleet"),
      "fleet/values-base.yaml": "project: base\napps: [camera]\n",
      "fleet/values-summit.yaml": "project: summit\napps: [dome]\n",
    });
    expect(instances).toEqual({ base: ["camera"], summit: ["dome"] });
  });

  test("a chart's values are found outside it, by their keys", async () => {
    const { instances } = await list({
      ...appsChart("charts/fleet"),
      "clusters/osaka/values.yaml": '"apps": [web]\n',
      "clusters/tokyo/values.yaml": "apps: [web, api]\n",
      "clusters/tokyo/web-values.yaml": "replicas: 2\nimage: web\nproject: x\n",
    });
    expect(instances).toEqual({ osaka: ["web"], tokyo: ["api", "web"] });
  });

  test("a chart that depends on the templating chart is the root in its place", async () => {
    const { instances, roots } = await list({
      ...appsChart("charts/fleet", "apps: [sample]\n"),
      "hub/Chart.yaml":
        "apiVersion: v2\nname: hub\nversion: 1.0.0\ndependencies: [{name: fleet, version: 1.0.0, repository: 'file://../charts/fleet'}]\n",
      "hub/values.yaml": "fleet: {apps: [web]}\n",
    });
    expect(instances).toEqual({ argocd: ["web"] });
    expect(roots).toEqual(["hub"]);
  });

  test("a Jsonnet program is a root, through its libraries", async () => {
    const { instances, roots } = await list({
      "lib/argo.libsonnet": `function(name) ${app("web").replace(/^#.*/, "")} + { metadata+: { name: name } }`,
      "lib/all.libsonnet": "{ app: import 'argo.libsonnet' }",
      "main.jsonnet": "local all = import 'lib/all.libsonnet'; [all.app('web'), all.app('api')]",
    });
    expect(instances).toEqual({ argocd: ["api", "web"] });
    expect(roots).toEqual(["main.jsonnet"]);
  });

  test("what a kustomization lists stands in for it while its remote base cannot be fetched", async () => {
    const { instances, listing } = await list({
      "boot/kustomization.yaml": kustomization("https://git.example.com/catalog.git//operator?ref=v1", "../sets"),
      "sets/kustomization.yaml": kustomization("web.yaml"),
      "sets/web.yaml": app("web"),
    });
    expect(instances).toEqual({ argocd: ["web"] });
    expect(listing.findings).toMatchObject([{ rule: "not-evaluated", message: expect.stringContaining("boot") }]);
  });

  test("a folder that is only called like an example is kept", async () => {
    const remote = (name: string) => app(name, { repoURL: "https://git.example.com/other.git" });
    const byApplication = ["web", "api", "shop", "docs"].map((name) => [`apps/${name}/app.yaml`, remote(name)]);
    expect((await list(Object.fromEntries(byApplication))).instances).toEqual({
      argocd: ["api", "docs", "shop", "web"],
    });
    const byEnvironment = { "test/web.yaml": remote("web"), "prod/web.yaml": remote("web") };
    expect((await list(byEnvironment)).instances).toEqual({ prod: ["web"], test: ["web"] });
  });

  test.each(["archive", "vendor", "e2e", "test", "examples"])("a service may be called %s", async (odd) => {
    const services = (names: string[], fileOf: (name: string) => string, suffix = "") =>
      Object.fromEntries(names.map((name) => [fileOf(name), app(name + suffix, { path: `${name}/k8s` })]));
    for (const files of [
      services(["api", "web", odd], (name) => `services/${name}/${name}.yaml`, "-eu"),
      services(["api", "web", odd], (name) => `${name}/app.yaml`, "-eu"),
      services(["api", odd], (name) => `services/${name}/app.yaml`),
    ]) {
      expect((await list(files)).roots).toEqual(Object.keys(files).sort());
    }
  });

  test("a folder of retired services is not one of their series", async () => {
    const { roots } = await list({
      "services/api/app.yaml": app("api"),
      "services/web/app.yaml": app("web"),
      "services/archive/shop/app.yaml": app("shop"),
      "services/_old/app.yaml": app("cart"),
    });
    expect(roots).toEqual(["services/api/app.yaml", "services/web/app.yaml"]);
  });

  test("a kustomization that patches another type into an Application is a root", async () => {
    const patch = Object.entries({ apiVersion: "argoproj.io/v1alpha1", kind: "Application" })
      .map(([field, value]) => `- { op: replace, path: /${field}, value: ${value} }`)
      .join("\n");
    const { instances } = await list({
      "boot/kustomization.yaml": JSON.stringify({
        resources: ["web.yaml"],
        patches: [{ target: { kind: "Draft" }, patch }],
      }),
      "boot/web.yaml": app("web", {}, { metadata: { finalizers: [] } })
        .replace("argoproj.io", "example.com")
        .replace("Application", "Draft"),
    });
    expect(instances).toEqual({ argocd: ["web"] });
  });

  test("a kept Source comment does not make a copy of what nothing renders", async () => {
    const { roots } = await list({ "apps/web.yaml": `# Source: fleet/templates/app.yaml\n${app("web")}` });
    expect(roots).toEqual(["apps/web.yaml"]);
  });

  test("a set whose kind is misspelt fails", async () => {
    const misspelt = set("shops", { list: { elements: [] } }, "shop").replace("ApplicationSet", "Applicationset");
    const { listing } = await list({ "apps/web.yaml": app("web"), "apps/shops.yaml": misspelt });
    expect(listing.findings).toMatchObject([{ rule: "render-failed", file: "apps/shops.yaml" }]);
  });

  test("a chart's defaults are an environment beside values that stop short of production", async () => {
    const files = { ...appsChart("fleet", "apps: [web]\n"), "fleet/values-dev.yaml": "apps: [web, debug]\n" };
    expect((await list(files)).instances).toEqual({ default: ["web"], dev: ["debug", "web"] });
  });

  test("a broken Application is a root that fails, not an absent one", async () => {
    const { listing } = await list({
      "apps/web.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: [\n",
    });
    expect(listing.findings).toMatchObject([{ rule: "render-failed", file: "apps/web.yaml" }]);
  });

  test("a set that forgot its quotes fails among plain files, and is a template elsewhere", async () => {
    const unquoted = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata:\n  name: {{name}}-web\n";
    const { listing, reasons } = await list({
      "apps/web.yaml": app("web"),
      "apps/shops.yaml": unquoted + "\n".repeat(300_000),
      "apps/shops.tmpl.yaml": unquoted,
      "ansible/shops.yaml": unquoted,
    });
    expect(listing.findings).toMatchObject([{ rule: "render-failed", file: "apps/shops.yaml" }]);
    expect(Object.keys(reasons)).toEqual(["ansible/shops.yaml", "apps/shops.tmpl.yaml"]);
  });

  test.each([
    ["kind: Application", "kind: application"],
    ["kind: Application", "Kind: Application"],
    ["kind: Application", "kind:\u00a0Application"],
    ["argoproj.io", "agroproj.io"],
    ["  name: api\n", "  labels: {}\n"],
  ])("a file with a slip is not passed over: %j as %j", async (right, wrong) => {
    const text = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: api
spec:
  project: default
  source: { repoURL: "${REPO_URL}", path: workload }
  destination: { name: in-cluster }
`;
    const { roots } = await list({ "apps/web.yaml": app("web"), "apps/api.yaml": text.replace(right, wrong) });
    expect(roots).toEqual(["apps/api.yaml", "apps/web.yaml"]);
  });

  test("a file is a root though a test's kustomization lists it", async () => {
    const files = { "apps/web.yaml": app("web"), "tests/kustomization.yaml": kustomization("../apps/web.yaml") };
    expect((await list(files)).roots).toEqual(["apps/web.yaml"]);
  });

  test("a chart is tried when its values give sources to a remote dependency", async () => {
    const wrapper = (name: string, values: string) => ({
      [`${name}/Chart.yaml`]: `apiVersion: v2\nname: ${name}\nversion: 1.0.0\ndependencies:\n  - {name: parent, version: 1.0.0, repository: "https://charts.example.com"}\n`,
      [`${name}/values.yaml`]: values,
    });
    const { roots, listing } = await list({
      ...wrapper("boot", `parent:\n  sources:\n    - repoUrl: ${REPO_URL}\n`),
      ...wrapper("cache", "parent:\n  replicas: 2\n"),
    });
    expect(roots).toEqual(["boot"]);
    expect(listing.findings).toMatchObject([{ rule: "not-evaluated" }]);
  });

  test("a kustomization that inflates argocd-apps is a root", async () => {
    const files = {
      ...appsChart("tests/argocd-apps"),
      "apps/api.yaml": app("api"),
      "kustomization.yaml":
        "helmGlobals: {chartHome: tests}\nhelmCharts: [{name: argocd-apps, valuesInline: {apps: [web]}}]\n",
    };
    const config = { ".wetdiff.yaml": "settings: {kustomize.buildOptions: ''}" };
    expect((await list({ ...files, ...config })).reasons["."]).toContain("--enable-helm");
    expect((await list(files)).instances).toEqual({ argocd: ["api", "web"] });
  });

  test("excluded paths are not searched", async () => {
    const files = {
      ".wetdiff.yaml": "exclude: {paths: [lab]}",
      "lab/api.yaml": app("api"),
      "apps/web.yaml": app("web"),
    };
    expect((await list(files)).instances).toEqual({ argocd: ["web"] });
  });
});

describe("decoys", () => {
  test("each is passed over, with its reason", async () => {
    const header = { apiVersion: "argoproj.io/v1alpha1", kind: "Application" };
    const decoys: Record<string, [string, string]> = {
      "tests/data/app.yaml": [app("a"), "test data or vendored code"],
      "apps/_archive/app.yaml": [app("b"), "archived or disabled"],
      "docs/app.yaml": [app("c", { repoURL: "https://git.example.com/other.git" }), "an example or a test"],
      "terraform/app.yaml": [app("d", { repoURL: "${repo_url}" }), "an unrendered template"],
      "ansible/app.yaml": [
        `apiVersion: argoproj.io/v1alpha1\nkind: Application\n{% if x %}\nspec: [\n`,
        "an unrendered template",
      ],
      "misc/patch.yaml": [
        stream({ ...header, metadata: { name: "e" }, spec: { project: "x" } }),
        "a patch or a fragment, not a whole Application or set",
      ],
      "misc/other.yaml": [
        app("f").replace("argoproj.io/v1alpha1", "app.k8s.io/v1beta1"),
        "its kind Application is of another API group",
      ],
      "out/helm.yaml": [
        `# Source: fleet/templates/app.yaml\n${app("web", { path: "before" })}`,
        "a committed copy of rendered output",
      ],
      "out/web.yaml": [app("web"), "a committed copy of rendered output"],
      "root/dropped.yaml": [app("h"), "the kustomization beside it does not list it"],
      "root/more/off.yaml": [app("j"), "commented out in a kustomization"],
      "misc/cluster.yaml": [stream({ ...clusterSecret("i"), sops: { version: "3" } }), "encrypted"],
    };
    const { instances, reasons, listing } = await list({
      "root/kustomization.yaml": "resources:\n  - web.yaml\n  # - more/off.yaml\n",
      "root/web.yaml": app("web"),
      ...Object.fromEntries(Object.entries(decoys).map(([path, [text]]) => [path, text])),
    });
    expect(instances).toEqual({ argocd: ["web"] });
    expect(listing.instances[0]?.clusters).toEqual([]);
    expect(reasons).toEqual(Object.fromEntries(Object.entries(decoys).map(([path, [, reason]]) => [path, reason])));
  });

  test("a base that its cluster's kustomization has stopped listing", async () => {
    const bases = ["web", "api", "dropped"].flatMap((name) => [
      [`hub/${name}/kustomization.yaml`, kustomization("app.yaml")],
      [`hub/${name}/app.yaml`, app(name)],
    ]);
    const { instances, reasons } = await list({
      "hub/kustomization.yaml": kustomization("web", "api"),
      ...Object.fromEntries(bases),
    });
    expect(instances).toEqual({ argocd: ["api", "web"] });
    expect(reasons["hub/dropped"]).toBe("a base that no kustomization lists");
  });

  test.each([
    ["none is known", {}],
    ["it picks none of those known", { ".wetdiff.yaml": "clusters: [{name: hub, server: 'https://hub.example.com'}]" }],
  ])("a chart that a set would give values, had it clusters, where %s", async (_, config) => {
    const { instances, reasons } = await list({
      ...config,
      "boot/set.yaml": set("addons", { clusters: { selector: { matchLabels: { a: "b" } } } }, "{{name}}", {
        path: "charts/fleet",
      }),
      ...appsChart("charts/fleet", "apps: [sample]\n"),
    });
    expect(instances).toEqual({ argocd: [] });
    expect(reasons["charts/fleet"]).toBe("in a folder that a set under boot/set.yaml names");
  });

  test("what only a decoy renders is a root", async () => {
    const { roots } = await list({
      "boot/set.yaml": set("boot", { clusters: { selector: { matchLabels: { a: "b" } } } }, "{{name}}", {
        path: "addons/all",
      }),
      "addons/all/teams/parent.yaml": app("parent", { path: "apps" }),
      "apps/web.yaml": app("web"),
    });
    expect(roots).toEqual(["apps/web.yaml", "boot/set.yaml"]);
  });

  test("values files that a set does not give its chart", async () => {
    const { instances } = await list({
      "boot/set.yaml": set("boot", { list: { elements: [{ env: "prod" }] } }, "boot", {
        path: "fleet",
        helm: { valueFiles: ["values-{{env}}.yaml"] },
      }),
      ...appsChart("fleet"),
      "fleet/values-prod.yaml": "apps: [web]\n",
      "fleet/values-tokyo.yaml": "apps: [web]\n",
    });
    expect(instances).toEqual({ argocd: ["boot", "web"] });
  });

  test("a chart whose environment is given from outside git", async () => {
    const { instances, reasons } = await list({
      "apps/web.yaml": app("web"),
      "boot/Chart.yaml": "apiVersion: v2\nname: boot\nversion: 1.0.0\n",
      "boot/templates/app.yaml": app("config", {
        repoURL: REPO_URL,
        helm: { valueFiles: ["values-{{ .Values.env }}.yaml"] },
      }),
    });
    expect(instances).toEqual({ argocd: ["web"] });
    expect(reasons.boot).toBe("a chart that needs values which git does not hold");
  });
});

describe("instances", () => {
  test("folders that give the same names are instances, each with all of its files", async () => {
    const { instances, listing } = await list({
      "sites/berlin/api.yaml": app("api"),
      "sites/berlin/web.yaml": app("web"),
      "sites/paris/a.yaml": app("a"),
      "sites/paris/web.yaml": app("web"),
    });
    expect(instances).toEqual({ berlin: ["api", "web"], paris: ["a", "web"] });
    expect(listing.findings).toEqual([]);
  });

  test("environments with different names share one instance", async () => {
    const { instances } = await list({ "envs/dev/web.yaml": app("web-dev"), "envs/prod/web.yaml": app("web-prod") });
    expect(instances).toEqual({ argocd: ["web-dev", "web-prod"] });
  });

  test("a root that is as near to one instance as to another joins neither", async () => {
    const { instances } = await list({
      "envs/dev/web.yaml": app("web"),
      "envs/prod/web.yaml": app("web"),
      "tools/ci.yaml": app("runner"),
    });
    expect(Object.values(instances)).toEqual(expect.arrayContaining([["web"], ["runner"]]));
    expect(Object.keys(instances)).toHaveLength(3);
  });

  test("what stands in for an Application's content joins that Application's instance", async () => {
    const { instances } = await list({
      "envs/dev/shop.yaml": app("shop", { path: "shop" }),
      "envs/prod/shop.yaml": app("shop"),
      "shop/kustomization.yaml": kustomization("https://git.example.com/catalog.git//base?ref=v1", "database.yaml"),
      "shop/database.yaml": app("database"),
    });
    expect(instances).toEqual({ dev: ["database", "shop"], prod: ["shop"] });
  });

  test("files named for their environments are grouped by them", async () => {
    const files = ["web", "api"].flatMap((name) =>
      ["dev", "prod"].map((env) => [`apps/${name}-${env}-app.yaml`, app(name)]),
    );
    expect((await list(Object.fromEntries(files))).instances).toEqual({ dev: ["api", "web"], prod: ["api", "web"] });
  });

  test("two control planes are two instances", async () => {
    const { listing } = await list({
      "platform/web.yaml": app("web", {}, { metadata: { namespace: "openshift-gitops" } }),
      "tenants/api.yaml": app("api"),
    });
    expect(listing.instances).toMatchObject([
      { name: "platform", namespace: "openshift-gitops" },
      { name: "tenants", namespace: "argocd" },
    ]);
  });

  test("two plain files of one name, side by side, are a duplicate", async () => {
    const { instances, listing } = await list({
      "apps/web.yaml": app("web"),
      "apps/web2.yaml": app("web", { path: "." }),
    });
    expect(instances).toEqual({ argocd: ["web"] });
    expect(listing.findings).toMatchObject([{ rule: "duplicate-application" }]);
  });
});
