import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../../support/files.ts";
import { REPO_URL } from "../../support/repository.ts";
import { application, chart, configMap, deployment, findingsOf, like, object, set, yaml } from "../fleet.ts";

const WEB = "apps/shop/web.yaml";
const shop = (spec = {}, metadata = {}) => ({
  "argocd/shop.yaml": yaml(application("shop", spec, metadata)),
  "apps/shop/map.yaml": yaml(configMap("shop")),
});
const helmSource = (helm: object) => ({
  source: { repoURL: REPO_URL, targetRevision: "main", path: "apps/shop", helm: { ...helm } },
});

describe("ignored-change", () => {
  const check = findingsOf("ignored-change");
  const ignoreDifferences = [{ group: "apps", kind: "Deployment", jsonPointers: ["/spec/replicas"] }];
  const respecting = { automated: {}, syncOptions: ["RespectIgnoreDifferences=true"] };
  const scaled = (replicas: number, minReadySeconds = 0) => ({
    [WEB]: yaml(deployment("web", { replicas, minReadySeconds })),
  });

  test.each([
    ["alone starts no sync", {}, scaled(3), like(/^warning shop: .*spec.replicas.*nothing to sync/)],
    ["goes out with another edit", {}, scaled(3, 5), []],
    [
      "never goes out when the sync respects the rule",
      { syncPolicy: respecting },
      scaled(3, 5),
      like(/^warning shop: .*no sync applies it/),
    ],
  ])("an edit under ignoreDifferences %s", async (_name, spec, head, expected) => {
    expect(await check({ ...shop({ ignoreDifferences, ...spec }), ...scaled(2) }, head)).toEqual(expected);
  });

  test("notes an edit without effect, unless it has one on another Application", async () => {
    const readers = yaml(
      application("shop", helmSource({})),
      application("cart", helmSource({ valuesObject: { mode: "fixed" } })),
    );
    const templates = yaml(configMap("NAME", { mode: "MODE" }))
      .replace("NAME", "{{ .Release.Name }}")
      .replace("MODE", "{{ .Values.mode }}");
    const base = { ...chart("shop", templates), "argocd/shop.yaml": readers, "apps/shop/values.yaml": "mode: one\n" };
    expect(await check(base, { "apps/shop/values.yaml": "mode: two\n" })).toEqual([]);
    expect(await check(base, { "apps/shop/values.yaml": "mode: one\nmood: two\n" })).toEqual(
      like(/^notice cart: /, /^notice shop: /),
    );
  });

  test("an edit to a set's options is without effect only if none of its Applications changes", async () => {
    const pinned = yaml(configMap("NAME", { mode: "MODE" }))
      .replace("NAME", "{{ .Release.Name }}")
      .replace("MODE", '{{ if eq .Release.Name "cart" }}fixed{{ else }}{{ .Values.mode }}{{ end }}');
    const all = (valuesObject: Record<string, string>) => ({
      "argocd/shop.yaml": yaml(set("all", ["shop", "cart"], { template: helmSource({ valuesObject }) })),
    });
    const base = { ...chart("shop", pinned), ...all({ mode: "one" }) };
    expect(await check(base, all({ mode: "two" }))).toEqual([]);
    expect(await check(base, all({ mode: "one", mood: "two" }))).toEqual(like(/^notice cart: /, /^notice shop: /));
  });

  test("deleting a file that another Application read is not without effect", async () => {
    const layered = (name: string, valueFiles: string[]) =>
      application(name, helmSource({ valueFiles, ignoreMissingValueFiles: true }));
    const templates = yaml(configMap("NAME", { mode: "MODE" }))
      .replace("NAME", "{{ .Release.Name }}")
      .replace("MODE", "{{ .Values.mode }}");
    const base = {
      ...chart("shop", templates),
      "argocd/shop.yaml": yaml(layered("shop", ["env/shop.yaml"]), layered("cart", [])),
      "apps/shop/values.yaml": "mode: one\n",
      "apps/shop/env/shop.yaml": "mode: two\n",
    };
    const head = { "apps/shop/env/shop.yaml": null, "apps/shop/env/shop.yml": "mode: two\n" };
    expect(await check(base, head)).toEqual(like(/^warning shop: /));
  });

  test("a set that may not update leaves its Applications as they are", async () => {
    const frozen = (project: string) => ({
      "argocd/shop.yaml": yaml(
        set("all", ["shop"], { syncPolicy: { applicationsSync: "create-only" }, template: { project } }),
      ),
    });
    expect(await check({ ...shop(), ...frozen("default") }, frozen("retail"))).toEqual(
      like(/^warning shop: The edit to spec.project .*forbids updates/),
    );
  });

  test("an edit beside an ignored field of a list wipes that field", async () => {
    const sources = (targetRevision: string) => ({
      "argocd/shop.yaml": yaml(
        set("all", ["shop"], {
          ignoreApplicationDifferences: [{ jqPathExpressions: [".spec.sources[].directory"] }],
          template: {
            source: undefined,
            sources: [{ repoURL: REPO_URL, targetRevision, path: "apps/shop", directory: { recurse: true } }],
          },
        }),
      ),
    });
    expect(await check({ ...shop(), ...sources("main") }, sources("HEAD"))).toEqual(
      like(/^warning shop: .*loses spec.sources\[0\].directory/),
    );
  });

  test.each([
    ["an Application", application("shop", helmSource({ valuesObject: { probe: { path: null } } }))],
    ["a set's template", set("all", ["shop"], { template: helmSource({ valuesObject: { probe: { path: null } } }) })],
  ])("warns of a null in the valuesObject of %s", async (_name, definition) => {
    const findings = await check(
      { ...shop(), ...chart("shop", yaml(configMap("shop"))) },
      { "argocd/shop.yaml": yaml(definition) },
    );
    expect(findings).toContainEqual(expect.stringMatching(/^warning shop: helm.valuesObject sets probe.path to null/));
  });
});

describe("replicas-with-autoscaler", () => {
  const check = findingsOf("replicas-with-autoscaler");
  const scaler = {
    "apps/shop/scaler.yaml": yaml(
      object("keda.sh/v1alpha1", "ScaledObject", "web", { spec: { scaleTargetRef: { name: "web" } } }),
    ),
  };
  const fixed = (replicas?: number) => ({ [WEB]: yaml(deployment("web", { replicas })) });

  test("knows KEDA, and trusts a rule about field managers", async () => {
    expect(await check({ ...shop(), ...fixed(2) }, scaler)).toEqual(
      like(/^warning shop: .*while ScaledObject web scales it/),
    );
    const ignoreDifferences = [{ group: "*", kind: "*", managedFieldsManagers: ["kube-controller-manager"] }];
    expect(await check({ ...shop({ ignoreDifferences }), ...fixed(2) }, scaler)).toEqual([]);
  });

  test("warns when a count above one is removed", async () => {
    expect(await check({ ...shop(), ...fixed(4) }, fixed())).toEqual(like(/^warning shop: .*drop it to one pod/));
    expect(await check({ ...shop(), ...fixed(1) }, fixed())).toEqual([]);
  });
});

describe("hook-order", () => {
  const check = findingsOf("hook-order");
  const job = (annotations: object) =>
    object("batch/v1", "Job", "migrate", {
      metadata: { annotations: { ...annotations } },
      spec: {
        template: {
          spec: {
            restartPolicy: "Never",
            containers: [
              { name: "main", image: "example.com/migrate:1", envFrom: [{ configMapRef: { name: "flags" } }] },
            ],
          },
        },
      },
    });

  test.each([
    ["pre-upgrade", like(/^warning shop: .*PreSync phase, but that is new/)],
    ["post-upgrade", []],
    ["test", []],
  ])("a Helm %s hook that needs a new ConfigMap", async (hook, expected) => {
    expect(await check(shop(), { [WEB]: yaml(job({ "helm.sh/hook": hook }), configMap("flags")) })).toEqual(expected);
  });
});

describe("generate-paths", () => {
  const check = findingsOf("generate-paths");
  const layers = {
    "apps/shop/kustomization.yaml": "resources: [../../base]\n",
    "base/kustomization.yaml": "resources: [map.yaml]\n",
    "base/map.yaml": yaml(configMap("base")),
  };
  const edit = { "base/map.yaml": yaml(configMap("base", { mode: "off" })) };

  test.each([
    [".; ../../base", edit, 0],
    ["/base/*.yaml", edit, 0],
    ["/ba*", edit, 1],
    ["/bas", edit, 1],
    [".", { ...edit, "apps/shop/README.md": "Any file under a path will do." }, 0],
  ])("the annotation %s", async (paths, head, count) => {
    const base = { ...shop({}, { annotations: { "argocd.argoproj.io/manifest-generate-paths": paths } }), ...layers };
    expect(await check(base, head)).toHaveLength(count);
  });
});

describe("nondeterministic", () => {
  const check = findingsOf("nondeterministic");
  const random = (manifest: string) => chart("shop", manifest.replace("RANDOM", "r{{ randAlpha 12 }}"));

  test("is a notice for a harmless field of an Application that is synced by hand, and a warning for a pod template", async () => {
    const base = shop({ syncPolicy: {} });
    expect(await check(base, random(yaml(configMap("shop", { id: "RANDOM" }))))).toEqual(
      like(/^notice shop: .*data.id/),
    );
    expect(await check(base, random(yaml(deployment("web", { labels: { roll: "RANDOM" } }))))).toEqual(
      like(/^warning shop: .*restarts its pods/),
    );
  });

  test("finds a subchart that is there both unpacked and as a differing archive", async () => {
    const subchart = (mode: string) => ({
      "Chart.yaml": "name: cache\napiVersion: v2\nversion: 1.0.0\n",
      "templates/map.yaml": yaml(configMap("cache", { mode })),
    });
    const folder = writeFiles(temporaryFolder(), subchart("packed"));
    execFileSync("helm", ["package", folder, "--destination", folder]);
    const base = {
      ...shop(),
      ...chart("shop", ""),
      "apps/shop/charts/cache-1.0.0.tgz": { base64: fs.readFileSync(path.join(folder, "cache-1.0.0.tgz"), "base64") },
    };
    const unpacked = (mode: string) =>
      Object.fromEntries(
        Object.entries(subchart(mode)).map(([name, text]) => [`apps/shop/charts/cache/${name}`, text]),
      );
    expect(await check(base, unpacked("loose"))).toContainEqual(
      expect.stringMatching(/^warning shop: The subchart cache is there twice/),
    );
    expect(await check(base, unpacked("packed"))).toEqual([]);
  });
});
