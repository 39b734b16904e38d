import { describe, expect, test } from "vitest";
import type { JsonObject } from "../../../src/support/json.ts";
import type { Files } from "../../support/files.ts";
import { application, chart, config, deployment, findingsOf, like, planOf, specOf, yaml } from "../fleet.ts";

const unused = findingsOf("unused-value");
const app = (name: string, source: JsonObject): Files => ({
  [`argocd/${name}.yaml`]: yaml(application(name, { source: { ...(specOf(name).source as JsonObject), ...source } })),
});
const located = async (base: Files, head: Files, rule = "unused-value") =>
  (await planOf(base, head)).findings
    .filter((finding) => finding.rule === rule)
    .map(({ file, line, severity, message }) => `${file}:${line} ${severity} ${message}`);

describe("Helm", () => {
  const template = (type = ".Values.service.type") => `apiVersion: v1
kind: Service
metadata:
  name: shop
  annotations: {{ toJson .Values.podAnnotations }}
spec:
  type: {{ ${type} }}
  ports: [{ port: {{ .Values.service.port }} }]
{{- if .Values.metrics.enabled }}
  selector: {{ toJson .Values.metrics.labels }}
{{- end }}
`;
  const defaults = (service: JsonObject) => yaml({ podAnnotations: {}, service, metrics: { enabled: false } });
  const shop: Files = {
    ...chart("shop", template()),
    "apps/shop/values.yaml": defaults({ type: "LoadBalancer", port: 80 }),
    "values/shop.yaml": "service:\n  type: ClusterIP\n",
    ...app("shop", { helm: { valueFiles: ["/values/shop.yaml"] } }),
  };
  const bump = (type: string): Files => ({
    ...chart("shop", template(".Values.service.spec.type")),
    "apps/shop/values.yaml": defaults({ spec: { type }, port: 80 }),
  });

  test("names each added key at its line beside an edit that works, with the likely key or level", async () => {
    const values = "service:\n  type: NodePort\npodAnotations:\n  team: a\nport: 81\n";
    const { findings } = await planOf(shop, { "values/shop.yaml": values });
    expect(findings.filter(({ rule }) => rule === "unused-value")).toMatchObject([
      { file: "values/shop.yaml", line: 3, fix: { from: "podAnotations", to: "podAnnotations" } },
      { line: 5, severity: "warning", message: expect.stringContaining("Did you mean `service.port`?") },
    ]);
  });

  test("passes over a disabled feature, a default, an anchor and an old key, with no further render", async () => {
    const old = { ...shop, "values/shop.yaml": "old: 1\n" };
    const values = "old: 2\nshared: &shared { team: a }\nmetrics: { labels: *shared }\nservice: { port: 80 }\n";
    const stages: string[] = [];
    const observer = { task: (stage: string) => (stages.push(stage), () => {}) };
    expect(await unused(old, { "values/shop.yaml": values }, { observer })).toEqual([]);
    expect(stages.filter((stage) => stage === "helm")).toHaveLength(2);
  });

  test("covers inline values and parameters", async () => {
    const helm = { valuesObject: { servise: { port: 81 } }, parameters: [{ name: "service.Type", value: "NodePort" }] };
    expect((await located(shop, app("shop", { helm }))).map((each) => each.replace(/:\d+/, "")).sort()).toEqual(
      like(/^argocd.shop.yaml warning .* service.Type: .*`type`/, /^argocd.shop.yaml warning .* servise: .*`service`/),
    );
  });

  test("a key in a shared file is used if any chart that is given it reads it", async () => {
    const cart = {
      ...chart(
        "cart",
        "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: cart }\ndata: { a: '{{ .Values.size }}' }\n",
      ),
      ...app("cart", { helm: { valueFiles: ["/values/shop.yaml"] } }),
    };
    const head = { "values/shop.yaml": "service:\n  type: ClusterIP\nsize: big\ncolour: red\n" };
    expect(await unused({ ...shop, ...cart }, head)).toEqual(like(/cart: .* colour:/, /shop: .* colour:/));

    const inline = { helm: { valuesObject: { size: "big" } } };
    const apart = { ...app("shop", inline), ...app("cart", inline) };
    expect(await unused({ ...shop, ...cart }, apart)).toEqual(like(/shop: .* size:/));
  });

  test("a wrapper chart's own values must stand under the subchart's name", async () => {
    const wrapper: Files = {
      ...chart("shop", ""),
      ...chart("shop/charts/web", template()),
      "apps/shop/charts/web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
      "apps/shop/charts/web/values.yaml": defaults({ type: "ClusterIP", port: 80 }),
      ...app("shop", {}),
    };
    expect(await located(wrapper, { "apps/shop/values.yaml": "service:\n  port: 81\n" })).toEqual(
      like(/^apps.shop.values.yaml:1 warning .*Did you mean `web.service`/),
    );
  });

  test("a bump that stops reading a key says what it used to do", async () => {
    expect(await located(shop, bump("LoadBalancer"))).toEqual([
      "values/shop.yaml:2 warning The chart no longer reads the value service.type. It used to set the Service's spec.type (now LoadBalancer). Did you mean `service.spec.type`?",
    ]);
    expect(await located(shop, bump("ClusterIP"))).toEqual(like(/notice .* stays as it was/));
  });

  test("a chart's new default is reported only where a template reads a similar key that has none", async () => {
    const head = {
      ...chart("shop", `${template()}# {{ .Values.fqdnUrl }}\n`),
      "apps/shop/values.yaml": `${defaults({ type: "LoadBalancer", port: 80 })}fqdn: a\nspare: b\nport: 1\n`,
    };
    expect(await unused(shop, head)).toEqual(like(/value fqdn: .*`fqdnUrl`/));
  });

  test("a key under one that omit takes out is not read with the rest", async () => {
    const data = `{ rest: {{ omit .Values "apps" | toJson | quote }}, apps: "{{ range .Values.apps }}{{ .name }}{{ end }}" }`;
    const base = { ...shop, ...chart("shop", `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\ndata: ${data}`) };
    const head = { "values/shop.yaml": "free: 1\napps:\n  - name: a\n    volumes: [a]\n" };
    expect(await located(base, head)).toEqual(like(/^values.shop.yaml:4 warning .*apps\[0\].volumes/));
  });

  test("a key that leaves the defaults and is still read is no finding", async () => {
    const head = { ...chart("shop", `${template()}# new\n`), "apps/shop/values.yaml": defaults({ port: 80 }) };
    expect(await unused(shop, head)).toEqual([]);
  });

  test.each([
    [{ additionalProperties: false, properties: { podAnnotations: {}, service: {}, metrics: {} } }, 3],
    [{ properties: { service: { properties: { type: { enum: ["NodePort"] } } } } }, 2],
  ])("a schema error points at the key: %j", async (schema, line) => {
    const base = { ...shop, "values/shop.yaml": "service:\n  type: ClusterIP\njournal: debug\n" };
    const head = { "apps/shop/values.schema.json": JSON.stringify(schema) };
    expect(await located(base, head, "render-failed")).toEqual(like(new RegExp(`^values/shop.yaml:${line} error`)));
  });
});

describe("kustomize", () => {
  const overlay = (more: JsonObject = {}, name = "shop"): Files => ({
    [`apps/${name}/kustomization.yaml`]: yaml({ resources: ["../../base"], ...more }),
  });
  const patch = (name: string) => ({
    patches: [{ target: { kind: "Deployment", name }, patch: "- { op: add, path: /spec/replicas, value: 3 }" }],
  });
  const shop: Files = {
    "base/kustomization.yaml": "resources: [web.yaml]\n",
    "base/web.yaml": yaml(deployment("storefront")),
    ...overlay(),
    ...app("shop", {}),
  };

  test("names an image and a patch target that match nothing", async () => {
    const head = overlay({ images: [{ name: "web", newTag: "2" }], ...patch("storefrnt") });
    expect(await located(shop, head)).toEqual(
      like(/kustomization.yaml:\d warning .*images for web .*`example.com\/web`/, /name: storefrnt .*`storefront`/),
    );
  });

  test("names an Application's own image", async () => {
    expect(await unused(shop, app("shop", { kustomize: { images: ["example.com/wbe:2"] } }))).toEqual(
      like(/^warning shop: .*example.com\/wbe matches no image/),
    );
  });

  test("names a patch whose object the change renames", async () => {
    const base = { ...shop, ...overlay(patch("storefront")) };
    expect(await unused(base, { "base/web.yaml": yaml(deployment("web")) })).toEqual(like(/name: storefront/));
  });

  test("names what helmCharts gives a chart in vain, in a file or inline", async () => {
    const inflating = (values: string, valuesInline: JsonObject): Files => ({
      ...overlay({ helmCharts: [{ name: "queue", releaseName: "queue", valuesFile: "values.yaml", valuesInline }] }),
      "apps/shop/values.yaml": values,
    });
    const template =
      "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\ndata: { a: '{{ .Values.level }}{{ .Values.colour }}' }";
    const base = {
      ...shop,
      ...config({ settings: { "kustomize.buildOptions": "--enable-helm" } }),
      "apps/shop/charts/queue/Chart.yaml": "apiVersion: v2\nname: queue\nversion: 1.0.0\n",
      "apps/shop/charts/queue/templates/all.yaml": template,
      ...inflating("level: a\nold: a\n", { level: "b" }),
    };
    expect(await located(base, inflating("level: a\nold: a\ncolor: red\n", { level: "c", levle: "c" }))).toEqual(
      like(/kustomization.yaml:\d+ warning .*levle.*`level`/, /values.yaml:3 warning .*color.*`colour`/),
    );
  });

  test("a target that matches by a pattern or before a prefix is no finding", async () => {
    const patches = [
      ...patch("store.*").patches,
      { ...patch("storefront").patches[0], patch: "- { op: add, path: /spec/paused, value: true }" },
    ];
    expect(await unused(shop, overlay({ namePrefix: "eu-", patches }))).toEqual([]);
  });

  test("kustomize itself refuses a replicas entry that matches nothing", async () => {
    const head = overlay({ replicas: [{ name: "storefrnt", count: 2 }] });
    expect(await located(shop, head, "render-failed")).toEqual(
      like(/^apps.shop.kustomization.yaml:\d error .*storefrnt/),
    );
  });
});
