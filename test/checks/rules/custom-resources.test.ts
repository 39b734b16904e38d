import { expect, test } from "vitest";
import { CRD_CATALOG_URL } from "../../../src/remote/crd-catalog.ts";
import type { JsonObject } from "../../../src/support/json.ts";
import { files, serve } from "../../remote/support/http.ts";
import { temporaryFolder } from "../../support/files.ts";
import { createRepository } from "../../support/repository.ts";
import { app, shop } from "../../sync/objects.ts";
import { configMap, findingsOf, like, object, planOf } from "../fleet.ts";

const invalid = findingsOf("invalid-object");
const widget = (name: string, spec: JsonObject = {}, version = "v1") =>
  object(`example.com/${version}`, "Widget", name, { spec });
const SPEC = { type: "object", properties: { replicas: { type: "integer" }, free: { type: "object" } } };
const CATALOG = { "example.com/widget_v1.json": JSON.stringify({ type: "object", properties: { spec: SPEC } }) };

test("a catalog's schema warns of what is new, and not of what the base does", async () => {
  const repoMap = [{ url: CRD_CATALOG_URL, directory: createRepository(CATALOG, CRD_CATALOG_URL) }];
  const base = shop([widget("a", { newer: true })]);
  const head = shop([
    widget("a", { newer: true, replicas: "two" }),
    widget("b", { newer: 1, replcias: 2, free: { a: 1 } }),
  ]);
  expect((await invalid(base, head, { repoMap })).sort()).toEqual(
    like(/^warning shop: In Widget shop\/a, spec.replicas .*integer/, /^warning .*replcias.*Did you mean replicas/),
  );
});

test("each schema is downloaded once, and a catalog that fails leaves the verdict alone", async () => {
  const asked: string[] = [];
  const served = files({ "/example.com/widget_v1.json": CATALOG["example.com/widget_v1.json"] });
  const { url } = await serve((request, response) => {
    asked.push(request.url!);
    return request.url!.startsWith("/refused") ? response.writeHead(403).end() : served(request, response);
  });
  const online = (address: string) => ({ offline: false, env: { ...process.env, WETDIFF_CRD_CATALOG: address } });
  const untouched = object("example.com/v1", "Untouched", "a");
  const base = shop([untouched]);
  const head = shop([untouched, widget("a", { replcias: 2 }), widget("b"), object("example.com/v1", "Unlisted", "a")]);
  const cacheDir = temporaryFolder();
  for (const _ of ["cold", "warm"]) {
    expect(await invalid(base, head, { ...online(url), cacheDir })).toEqual(like(/replcias/));
  }
  expect(asked.sort()).toEqual(["/example.com/unlisted_v1.json", "/example.com/widget_v1.json"]);
  expect(await planOf(base, head, online(`${url}/refused`))).toMatchObject({ verdict: "passed", findings: [] });
});

test("warns of a version that no other object of the kind has, but not of a migration", async () => {
  const check = findingsOf("api-not-served");
  const others = [widget("a"), widget("b")];
  const odd = like(/^warning shop: .*example.com\/v1beta1, while the others of its kind use v1\./);
  expect(await check(shop(others), shop([...others, widget("c", {}, "v1beta1")]))).toEqual(odd);
  const fleet = { ...app("other", others), ...shop([configMap("a")]) };
  expect(await check(fleet, shop([widget("c", {}, "v1beta1")]))).toEqual(odd);
  expect(await check(fleet, shop([widget("c")]))).toEqual([]);
  expect(await check(shop(others), shop([widget("a", {}, "v2"), widget("b")]))).toEqual([]);
});

test("warns of what well-known operators refuse", async () => {
  const custom = (apiVersion: string, kind: string, spec: JsonObject) => object(apiVersion, kind, "a", { spec });
  const secrets = "external-secrets.io/v1";
  const objects = (isFaulty: boolean) => [
    custom("monitoring.coreos.com/v1alpha1", "AlertmanagerConfig", {
      route: { routes: [{ receiver: isFaulty ? "pager" : "chat" }] },
      receivers: [{ name: "chat" }],
    }),
    custom("cert-manager.io/v1", "Certificate", { secretName: "tls", dnsNames: isFaulty ? [] : ["a.example.com"] }),
    custom(secrets, "ExternalSecret", {
      dataFrom: [{ extract: { key: "a" }, find: isFaulty ? { path: "b" } : undefined }],
      target: { creationPolicy: "Merge", deletionPolicy: isFaulty ? "Delete" : "Merge" },
    }),
    object(secrets, "ExternalSecret", "b", {
      spec: { data: [{ secretKey: "a" }, { secretKey: isFaulty ? "a" : "b" }] },
    }),
    custom("monitoring.coreos.com/v1", "PrometheusRule", {
      groups: [{ name: "a", rules: [{ [isFaulty ? "record" : "alert"]: "a", expr: "up", for: "5m" }] }],
    }),
    custom("keda.sh/v1alpha1", "ScaledObject", { minReplicaCount: isFaulty ? 3 : 2, maxReplicaCount: 2 }),
    custom(secrets, "SecretStore", {
      provider: { vault: { namespace: "team", auth: { tokenSecretRef: { namespace: isFaulty ? "other" : "shop" } } } },
    }),
  ];
  expect(await invalid(shop([configMap("a")]), shop(objects(false)))).toEqual([]);
  expect((await invalid(shop(objects(false)), shop(objects(true)))).sort()).toEqual(
    like(
      /one of extract/,
      /deletionPolicy/,
      /repeats a/,
      /tokenSecretRef.namespace/,
      /minReplicaCount/,
      /names pager/,
      /only for alerts/,
      /dnsNames/,
    ),
  );
});

test("warns of an edited generate rule and of a volume that shrinks", async () => {
  const check = findingsOf("immutable-field");
  const policy = (name: string, rule: JsonObject = {}, generate: JsonObject = {}) =>
    object("kyverno.io/v1", "ClusterPolicy", name, {
      spec: { rules: [{ name: "copy", match: {}, ...rule, generate: { name: "a", synchronize: true, ...generate } }] },
    });
  const match = { resources: { kinds: ["Group"] } };
  const once = { synchronize: false };
  const base = shop([
    ...["match", "context", "name", "data", "target"].map((name) => policy(name)),
    policy("once", {}, once),
    ...["a", "b"].map((name) => widget(name, { storage: { size: "200Gi" } })),
  ]);
  const head = shop([
    policy("match", { match }),
    policy("context", { context: [{ name: "a" }] }),
    policy("name", { name: "clone" }),
    policy("data", { skipBackgroundRequests: true }, { data: { a: 1 } }),
    policy("target", { match }, { name: "b" }),
    policy("once", { match }, once),
    widget("a", { storage: { size: "20Gi" } }),
    widget("b", { storage: { size: "1Ti" } }),
  ]);
  expect((await check(base, head)).sort()).toEqual(
    like(/context of the generate rule copy/, /^warning .*: match of/, /: name of/, /^warning .*from 200Gi to 20Gi/),
  );
});
