import { describe, expect, test } from "vitest";
import type { Plan } from "../../src/model/plan.ts";
import { blockers, essence, outcomes, plan, planInShards, valueFile, warmCache } from "../plan/support.ts";
import type { Files } from "../support/files.ts";
import { createPullRequest } from "../support/repository.ts";
import { configMap, stream } from "../support/review.ts";
import { app, appsChart, kustomization, WORKLOAD } from "../discovery/support.ts";

const MONITORING = "monitoring.coreos.com/v1";
const CONFIG = ".wetdiff.yaml";

const planOf = (base: Files, head: Files) => plan(createPullRequest(base, head));
const configsOf = ({ assumptions = [] }: Plan) => assumptions.map(({ config }) => config).join("");
const messagesOf = ({ findings }: Plan) => findings.map(({ message }) => message).join("\n");
const argoCdConfigMap = (data: Record<string, string>) => ({
  "argocd/cm.yaml": stream(configMap("argocd-cm", data, { namespace: "argocd" })),
});
const DESCRIBED = 'argocdVersion: "3.5"\ninstances: [{name: main, roots: [{path: argocd}]}]\n';

function chart(folder: string, template: string) {
  return {
    [`${folder}/Chart.yaml`]: "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    [`${folder}/values.yaml`]: "value: one\n",
    [`${folder}/templates/all.yaml`]: template,
  };
}
const application = (name: string, source = {}) => ({ [`argocd/${name}.yaml`]: app(name, { path: name, ...source }) });
const plain = (name: string, text = valueFile("1")) => ({ ...application(name), [`${name}/all.yaml`]: text });
const FILLER = Object.assign({}, ...[..."abcdef"].map((name) => plain(name)));
const TEMPLATE = valueFile("VALUE").replace("VALUE", "{{ .Values.value }}");
const guarded = (api: string, text: string) =>
  `{{- if .Capabilities.APIVersions.Has "${api}" }}\n${text}\n{{- end }}\n`;

async function expectSameInEveryRun(repo: string) {
  const cold = await plan(repo);
  expect(essence(await plan(repo, { cacheDir: await warmCache(repo) }))).toEqual(essence(cold));
  for (const other of [await plan(repo, { all: true }), await planInShards(repo, 2)]) {
    expect([outcomes(other), other.assumptions]).toEqual([outcomes(cold), cold.assumptions]);
  }
  return cold;
}

describe.concurrent("settings that git lacks", () => {
  const INFLATING = {
    ...application("web"),
    ...chart("web/charts/web", TEMPLATE),
    "web/kustomization.yaml": "helmCharts: [{name: web}]\n",
  };
  const NEW_VALUE = { "web/charts/web/values.yaml": "value: two\n" };
  const REACHING_OUT = {
    ...application("shop"),
    "shop/kustomization.yaml": kustomization("../shared/map.yaml"),
    "shared/map.yaml": valueFile("1"),
  };

  test("are assumed and stated, and the printed lines settle them", async () => {
    const [base, head] = [
      { ...INFLATING, ...REACHING_OUT },
      { ...NEW_VALUE, "shared/map.yaml": valueFile("2") },
    ];
    const assumed = await planOf(base, head);
    expect(outcomes(assumed)).toEqual({ web: "changed", shop: "changed" });
    expect(configsOf(assumed)).toContain("--enable-helm --load-restrictor LoadRestrictionsNone");
    const settled = await planOf({ ...base, [CONFIG]: configsOf(assumed) }, head);
    expect([outcomes(settled), configsOf(settled)]).toEqual([outcomes(assumed), ""]);
  });

  test("hold for an Application that newly needs them, in every kind of run", async () => {
    const base = { ...FILLER, ...REACHING_OUT, ...plain("cart"), "cart/kustomization.yaml": kustomization("all.yaml") };
    const edit = {
      "cart/kustomization.yaml": JSON.stringify({
        resources: [],
        patches: [],
        configMapGenerator: [{ name: "a", files: ["../shared/map.yaml"] }],
      }),
    };
    const result = await expectSameInEveryRun(createPullRequest(base, edit));
    expect(outcomes(result)).toMatchObject({ cart: "changed", shop: "unchanged" });
  });

  test("are never taken from the pull request", async () => {
    const result = await planOf(plain("a"), { ...INFLATING, ...REACHING_OUT });
    expect([blockers(result).sort(), configsOf(result)]).toEqual([["render-failed shop", "render-failed web"], ""]);
  });

  test("open no file outside the repository", async () => {
    const result = await planOf(REACHING_OUT, { "shop/kustomization.yaml": kustomization("../../map.yaml") });
    expect([blockers(result), messagesOf(result)]).toEqual([
      ["render-failed shop"],
      expect.stringContaining("outside the repository"),
    ]);
  });

  test("let discovery find a root, on both sides", async () => {
    const root = (apps: string) => ({
      "kustomization.yaml": `helmGlobals: {chartHome: tests}\nhelmCharts: [{name: argocd-apps, valuesInline: {apps: [${apps}]}}]\n`,
    });
    const result = await planOf({ ...WORKLOAD, ...appsChart("tests/argocd-apps"), ...root("web") }, root("web, api"));
    expect(outcomes(result)).toEqual({ web: "unchanged", api: "added" });
  });

  test("include a version of kustomize", async () => {
    const base = {
      ...plain("web"),
      ...application("web", { kustomize: { version: "v5.0.0" } }),
      "web/kustomization.yaml": kustomization("all.yaml"),
    };
    expect(outcomes(await planOf(base, { "web/all.yaml": valueFile("2") }))).toEqual({ web: "changed" });
  });

  test("are not set where git holds argocd-cm without them", async () => {
    const result = await planOf(
      { ...INFLATING, ...argoCdConfigMap({ url: "x" }) },
      { "web/kustomization.yaml": "helmCharts: [{name: web, releaseName: b}]\n" },
    );
    expect(result).toMatchObject({ verdict: "passed", findings: [{ rule: "render-failed", severity: "warning" }] });
  });

  test("are asked for by a config that describes the instance, in a line that works", async () => {
    const edit = { "web/kustomization.yaml": "helmCharts: [{name: web, valuesInline: {value: two}}]\n" };
    const result = await planOf({ ...INFLATING, [CONFIG]: DESCRIBED }, edit);
    expect(blockers(result)).toEqual(["not-evaluated web"]);
    const line = /`(settings: .*?)`/.exec(messagesOf(result))?.[1];
    expect(outcomes(await planOf({ ...INFLATING, [CONFIG]: DESCRIBED + line }, edit))).toEqual({ web: "changed" });
  });
});

describe.concurrent("API versions that git lacks", () => {
  const rule = (value: string) =>
    `apiVersion: ${MONITORING}\nkind: PrometheusRule\nmetadata: {name: web}\nspec: {value: "${value}"}\n`;
  const ASKING = { ...application("web"), ...chart("web", guarded(MONITORING, rule("{{ .Values.value }}"))) };
  const NEW_VALUE = { "web/values.yaml": "value: two\n" };
  const CRD = stream({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "prometheusrules.monitoring.coreos.com" },
    spec: {
      group: "monitoring.coreos.com",
      names: { kind: "PrometheusRule" },
      versions: [{ name: "v1", served: true }],
    },
  });

  test("one that a neighbour uses is served, in every kind of run", async () => {
    const result = await expectSameInEveryRun(
      createPullRequest({ ...FILLER, ...ASKING, ...plain("alerts", rule("x")) }, NEW_VALUE),
    );
    expect(outcomes(result).web).toBe("changed");
    expect(configsOf(result)).toContain(MONITORING);
  });

  test("one that only the pull request uses is not", async () => {
    const result = await planOf(ASKING, { ...NEW_VALUE, ...plain("alerts", rule("x")) });
    expect(outcomes(result).web).toBe("unchanged");
  });

  test("an unknown one is named, no key is blamed, and the printed lines settle it", async () => {
    const result = await planOf(ASKING, NEW_VALUE);
    expect(result.assumptions?.[0]?.message).toContain(`${MONITORING} (in web/templates/all.yaml)`);
    expect(messagesOf(result)).toContain(`apiVersions: [${MONITORING}]`);
    expect(messagesOf(result)).not.toContain("mistyped");
    const settled = await planOf({ ...ASKING, [CONFIG]: configsOf(result) }, NEW_VALUE);
    expect([outcomes(settled), configsOf(settled)]).toEqual([{ web: "changed" }, ""]);
  });

  test.each([
    ["Argo CD's own", "argoproj.io/v1alpha1/ApplicationSet", {}],
    ["a CRD's", `${MONITORING}/PrometheusRule`, plain("crds", CRD)],
    ["a neighbour's", MONITORING, plain("alerts", rule("x"))],
  ])("a parent sees %s", async (_, api, others) => {
    const base = {
      ...FILLER,
      ...WORKLOAD,
      ...others,
      ...application("parent"),
      ...chart("parent", guarded(api, app("child"))),
    };
    const result = await expectSameInEveryRun(createPullRequest(base, { "workload/map.yaml": valueFile("2") }));
    expect(outcomes(result).child).toBe("changed");
  });

  test("a CRD that enters or leaves git tells its kind's scope on both sides", async () => {
    const crd = { "crds/crd.yaml": CRD.replace('"names":', '"scope": "Cluster", "names":') };
    const base = { ...plain("alerts", rule("x")), ...plain("crds") };
    for (const repo of [
      createPullRequest(base, crd),
      createPullRequest({ ...base, ...crd }, { "crds/crd.yaml": null }),
    ]) {
      expect(outcomes(await plan(repo, { all: true })).alerts).toBe("unchanged");
    }
  });

  test("a parent's Applications behind an unknown one are no result, until the config tells", async () => {
    const base = { ...WORKLOAD, ...application("parent"), ...chart("parent", guarded(MONITORING, app("child"))) };
    const edit = { "workload/map.yaml": valueFile("2") };
    const result = await planOf(base, edit);
    expect(blockers(result)).toEqual(["not-evaluated parent"]);
    expect(outcomes(await planOf({ ...base, [CONFIG]: configsOf(result) }, edit)).child).toBe("changed");
    expect((await planOf({ ...base, [CONFIG]: "apiVersions: []" }, edit)).verdict).toBe("passed");
  });

  test("a root sees them too", async () => {
    const base = {
      ...WORKLOAD,
      ...chart("root", `${app("alerts", { path: "alerts" })}\n---\n${guarded(MONITORING, app("child"))}`),
      "alerts/all.yaml": rule("x"),
    };
    expect(outcomes(await planOf(base, { "workload/map.yaml": valueFile("2") })).child).toBe("changed");
  });
});

describe.concurrent("an affected Application that fails on both sides", () => {
  const NEW_VALUE = { "web/values.yaml": "value: two\n" };
  const web = (template: string, source = {}) => ({ ...application("web", source), ...chart("web", template) });

  test.each([
    ["a template that does not parse", web("{{ .Values.value")],
    ["a value that is required", web('{{ required "give a host" .Values.host }}')],
    ["a missing values file", web(TEMPLATE, { helm: { valueFiles: ["gone.yaml"] } })],
  ])("passes with a warning for %s", async (_, base) => {
    const result = await planOf(base, NEW_VALUE);
    expect(result).toMatchObject({ verdict: "passed", findings: [{ rule: "render-failed", severity: "warning" }] });
    expect(messagesOf(result)).toContain("the edit was not checked");
  });

  const dependency = (repository: string) => ({
    ...web(TEMPLATE),
    "web/Chart.yaml": `apiVersion: v2\nname: web\nversion: 1.0.0\ndependencies: [{name: a, version: 1.0.0, repository: "${repository}"}]\n`,
  });
  const STAND_IN = "plugins: [{metadata: {name: mine}, spec: {generate: {command: [sh, -c, 'exit 1']}}}]\n";
  test.each([
    ["a function of another Helm", web("{{ toNewFormat .Values }}")],
    [
      "a missing API",
      web(`{{ if not (.Capabilities.APIVersions.Has "${MONITORING}") }}{{ fail "install it" }}{{ end }}`),
    ],
    ["a values downloader", web(TEMPLATE, { helm: { valueFiles: ["s3://bucket/private.yaml"] } })],
    ["helm-git", dependency("git+https://example.com/a@chart")],
    ["another downloader", dependency("artifactregistry://example.com/a")],
    ["a stand-in plugin", { ...web(TEMPLATE, { plugin: { name: "mine" } }), [CONFIG]: STAND_IN }],
  ])("has no result for %s", async (_, base) => {
    const result = await planOf(base, NEW_VALUE);
    expect([result.verdict, result.findings.map(({ rule }) => rule)]).toEqual(["incomplete", ["not-evaluated"]]);
  });

  test("is affected by the file that helm-secrets would read", async () => {
    const base = {
      ...web(TEMPLATE, { helm: { valueFiles: ["secrets://../private.yaml"] } }),
      "private.yaml": "a: 1\n",
    };
    const { verdict, applications } = await planOf(base, { "private.yaml": "a: 2\n" });
    expect([verdict, applications.find(({ name }) => name === "web")?.affected]).toEqual(["passed", true]);
  });

  test.each([
    ["{{ toNewFormat .Values }}", "incomplete"],
    ["{{ .Values.value", "passed"],
  ])("an untouched parent with %s leaves an edit to its children's files %s", async (slip, verdict) => {
    const base = { ...WORKLOAD, ...web(app("child") + slip) };
    expect((await planOf(base, { "workload/map.yaml": valueFile("2") })).verdict).toBe(verdict);
  });

  test("stays the author's fault when the base renders", async () => {
    const result = await planOf(web(TEMPLATE), { "web/templates/all.yaml": "{{ toNewFormat .Values }}" });
    expect(blockers(result)).toEqual(["render-failed web"]);
  });
});
