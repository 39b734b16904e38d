import { expect, test } from "vitest";
import { application, chart, configMap, deployment, review, reviewObjects, stream } from "../support/review.ts";

const reasons = (resource) => resource.folds.map(({ reason }) => reason);
const web = { "argocd/web.yaml": stream(application("web")) };

test("version labels and checksums are counted, and stay in the full diff", async () => {
  const at = (version, digit) => {
    const labels = { "helm.sh/chart": `shop-${version}` };
    const pod = { annotations: { "checksum/config": digit.repeat(64) } };
    return [
      configMap("a", {}, { labels }),
      configMap("b", {}, { labels }),
      deployment("web", { metadata: { labels }, pod }),
    ];
  };
  const { app, markdown } = await reviewObjects(at("1.0.0", "a"), at("1.0.1", "b"));
  expect(app("web").resources.flatMap(({ hunks }) => hunks)).toEqual([]);
  expect(app("web").resources[2].diff).toContain("b".repeat(64));
  expect(markdown).toContain("| chart `shop` | `1.0.0` | `1.0.1` |");
  expect(markdown).toContain("Version labels: 3 objects");
  expect(markdown).toContain("Checksums: `Deployment/web`");
});

test("a version label in a selector stays in view", async () => {
  const service = (version) => ({
    apiVersion: "v1",
    kind: "Service",
    metadata: { name: "web" },
    spec: { ports: [{ port: 80 }], selector: { "app.kubernetes.io/version": version } },
  });
  const { markdown } = await reviewObjects([service("a")], [service("b")]);
  expect(markdown).toContain("spec.selector @@\n-app.kubernetes.io/version: a\n+app.kubernetes.io/version: b");
});

test("a generated ConfigMap is one edit, and the references to it are folded", async () => {
  const kustomization = (queue) =>
    `resources: [web.yaml]\nconfigMapGenerator:\n- {name: settings, literals: [QUEUE=${queue}, FAR=away]}\n`;
  const container = { envFrom: [{ configMapRef: { name: "settings" } }] };
  const { app, markdown } = await review(
    {
      ...web,
      "apps/web/web.yaml": stream(deployment("web", { container })),
      "apps/web/kustomization.yaml": kustomization("slow"),
    },
    { "apps/web/kustomization.yaml": kustomization("fast") },
  );
  const [settings, workload] = app("web").resources;
  expect(settings).toMatchObject({ change: "changed", hunks: [{ lines: ["-QUEUE: slow", "+QUEUE: fast"] }] });
  expect(workload).toMatchObject({ hunks: [], folds: [{ reason: "hash-suffix" }], effects: [{ type: "restart" }] });
  expect(markdown).not.toContain("Removed");
});

test("random values are in no plan, so two runs give the same one", async () => {
  const template = stream(
    configMap("seed", { seed: "drawn-{{ randAlphaNum 16 }}" }),
    configMap("text", { text: "{{ .Values.text }}" }),
  );
  const { plan, app, run } = await review(
    { ...web, ...chart("apps/web", { "all.yaml": template }, { text: "hello" }) },
    { "apps/web/values.yaml": "text: goodbye" },
  );
  expect(app("web").resources.map(reasons)).toEqual([[]]);
  expect(JSON.stringify(plan)).not.toContain("drawn-");
  expect(await run()).toEqual(plan);
});

test("a hook with a random name is one object, with a steady name", async () => {
  const hook = configMap(
    "run-{{ randAlphaNum 8 | lower }}",
    { text: "{{ .Values.text }}" },
    { annotations: { "helm.sh/hook": "pre-upgrade" } },
  );
  const { plan, app, run } = await review(
    { ...web, ...chart("apps/web", { "all.yaml": stream(hook) }, { text: "hello" }) },
    { "apps/web/values.yaml": "text: goodbye" },
  );
  expect(app("web").resources).toMatchObject([
    { name: "(random name 1)", change: "changed", hunks: [{ lines: ["-text: hello", "+text: goodbye"] }] },
  ]);
  expect((await run()).applications).toEqual(plan.applications);
});

test("a CRD is summed up by its fields, less their descriptions", async () => {
  const crd = (spec) => ({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "kettles.example.com" },
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { kind: "Kettle", plural: "kettles" },
      versions: [
        {
          name: "v1",
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: "object", properties: { spec } } },
        },
      ],
    },
  });
  const text = { type: "string" };
  const { app } = await reviewObjects(
    [crd({ type: "object", description: "Old", properties: { colour: text, size: text } })],
    [crd({ type: "object", description: "New", required: ["size"], properties: { size: text, lid: text } })],
  );
  expect(app("web").resources[0]).toMatchObject({
    folds: [{ reason: "crd-body" }],
    hunks: [
      {
        place: "fields of v1",
        lines: ["-.spec.colour: string", "-.spec.size: string", "+.spec.size: string, required", "+.spec.lid: string"],
      },
    ],
  });
});

test("a new Application is listed by kind, the stateful first", async () => {
  const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: "cart" } };
  const { app, markdown } = await review(
    { ...web, "apps/web/all.yaml": stream(deployment("web")) },
    {
      "argocd/cart.yaml": stream(application("cart")),
      "apps/cart/all.yaml": stream(configMap("a", { key: "in-the-body" }), configMap("b", {}), namespace),
    },
  );
  expect(markdown).toContain("`cart` in `production`: `Namespace/cart` and 2 `ConfigMap`");
  expect(markdown).not.toContain("in-the-body");
  expect(app("cart").resources[0].diff).toContain("in-the-body");
});

test("ignoreDifferences folds a field, but not when the same change adds the rule", async () => {
  const spec = { ignoreDifferences: [{ group: "apps", kind: "Deployment", jsonPointers: ["/spec/replicas"] }] };
  const scaled = deployment("web", { replicas: 5 });
  const standing = await reviewObjects([deployment("web")], [scaled], { spec });
  expect(standing.app("web").resources[0]).toMatchObject({ hunks: [], folds: [{ reason: "ignore-differences" }] });

  const smuggled = await review(
    { ...web, "apps/web/all.yaml": stream(deployment("web")) },
    { "argocd/web.yaml": stream(application("web", { spec })), "apps/web/all.yaml": stream(scaled) },
  );
  expect(smuggled.markdown).toContain("+replicas: 5");
});

test("the config's ignore folds fields or whole objects, with a count for each rule", async () => {
  const ignore = [
    { kind: "ConfigMap", jsonPointers: ["/data/built"] },
    { name: "dashboard-*" },
    { applications: ["other"] },
  ];
  const at = (value) => [configMap("info", { built: value, mode: value }), configMap("dashboard-a", { json: value })];
  const { app, markdown } = await reviewObjects(at("a"), at("b"), { config: { ignore } });
  expect(app("web").resources.flatMap(({ hunks }) => hunks)).toEqual([
    { place: "data", lines: ["-mode: a", "+mode: b"] },
  ]);
  expect(markdown).toContain("(rule 1): `ConfigMap/info`");
  expect(markdown).toContain("(rule 2): `ConfigMap/dashboard-a`");
});

test("embedded files are diffed by line, JSON on one line too, and white space is labelled", async () => {
  const filler = Array.from({ length: 30 }, (_, index) => `  key${index}: ${index}\n`).join("");
  const at = (value, indent) =>
    configMap("files", {
      "a.yaml": `server:\n${filler}  timeout: ${value}\n`,
      "b.json": JSON.stringify({ padding: "x".repeat(100), a: 1, b: 2, limits: { timeout: value } }),
      "c.txt": `one\n${indent}two\n`,
    });
  const { app } = await reviewObjects([at(30, "")], [at(90, "  ")]);
  expect(app("web").resources[0].hunks).toEqual([
    { place: "data[a.yaml] › server", lines: ["   key28: 28", "   key29: 29", "-  timeout: 30", "+  timeout: 90"] },
    {
      place: "data[b.json] › limits",
      lines: ['   "b": 2,', '   "limits": {', '-    "timeout": 30', '+    "timeout": 90', "   }", " }"],
    },
    { place: "data[c.txt] (whitespace only)", lines: [" one", "-two", "+  two"] },
  ]);
});
