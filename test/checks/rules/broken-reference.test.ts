import { expect, test } from "vitest";
import {
  application,
  configMap,
  deployment,
  FINALIZER,
  findingsOf,
  like,
  object,
  options,
  service,
  yaml,
} from "../fleet.ts";

const check = findingsOf("broken-reference");
const fleet = {
  "argocd/shop.yaml": yaml(application("shop")),
  "argocd/common.yaml": yaml(application("common", {}, { finalizers: [FINALIZER] })),
  "apps/shop/map.yaml": yaml(configMap("shop")),
  "apps/common/map.yaml": yaml(configMap("common")),
};
const [WEB, OWN, OTHER] = ["apps/shop/web.yaml", "apps/shop/own.yaml", "apps/common/other.yaml"];
const reading = (name: string, key = "mode") =>
  yaml(deployment("web", { container: { env: [{ name: "MODE", valueFrom: { configMapKeyRef: { name, key } } }] } }));
const withSecret = (name: string) => yaml(deployment("web", { container: { envFrom: [{ secretRef: { name } }] } }));
const secret = yaml(object("v1", "Secret", "login", { stringData: { user: "somebody-else" } }));

test.each([
  ["the object", { [OTHER]: null }, /needs ConfigMap shop\/flags, which common no longer renders/],
  ["the key", { [OTHER]: yaml(configMap("flags", { other: "x" })) }, /needs the key mode of ConfigMap shop\/flags/],
  ["the whole Application", { "argocd/common.yaml": null }, /needs ConfigMap shop\/flags/],
])("blocks an untouched user when another Application loses %s", async (_name, head, message) => {
  const base = { ...fleet, [WEB]: reading("flags"), [OTHER]: yaml(configMap("flags")) };
  expect(await check(base, head)).toEqual(like(new RegExp(`^error shop: .*${message.source}`)));
});

test.each([
  ["name", reading("flgas"), /^error shop: .*It used ConfigMap shop\/flags/],
  ["key", reading("flags", "mood"), /^error shop: .*the key mood/],
])("blocks a mistyped %s", async (_name, edited, expected) => {
  expect(
    await check({ ...fleet, [WEB]: reading("flags"), [OWN]: yaml(configMap("flags")) }, { [WEB]: edited }),
  ).toEqual(like(expected));
});

test("only warns when a Secret is handed over to one that is made outside git", async () => {
  const base = { ...fleet, [WEB]: withSecret("login"), [OWN]: secret };
  expect(await check(base, { [WEB]: withSecret("existing"), [OWN]: null })).toEqual(like(/^warning shop: /));
});

test.each([
  [
    "an ExternalSecret",
    object("external-secrets.io/v1", "ExternalSecret", "any", { spec: { target: { name: "login" } } }),
    [],
  ],
  ["a SealedSecret", object("bitnami.com/v1alpha1", "SealedSecret", "login"), []],
  [
    "an unknown operator's object that names it",
    object("example.com/v1", "Password", "any", { spec: { into: "login" } }),
    like(/^warning shop: /),
  ],
  [
    "an ExternalSecret of another name",
    object("external-secrets.io/v1", "ExternalSecret", "other"),
    like(/^error shop: /),
  ],
])("a Secret replaced by %s", async (_name, maker, expected) => {
  expect(await check({ ...fleet, [WEB]: withSecret("login"), [OWN]: secret }, { [OWN]: yaml(maker) })).toEqual(
    expected,
  );
});

test("an object under Prune=false stays for its users", async () => {
  const base = {
    ...fleet,
    [WEB]: reading("flags"),
    [OWN]: yaml(configMap("flags", { mode: "on" }, options("Prune=false"))),
  };
  expect(await check(base, { [OWN]: null })).toEqual(like(/^warning shop: .*stays in the cluster/));
});

test.each([
  ["ServiceAccount", { serviceAccountName: "it" }],
  ["PersistentVolumeClaim", { volumes: [{ name: "v", persistentVolumeClaim: { claimName: "it" } }] }],
  ["Secret", { volumes: [{ name: "v", projected: { sources: [{ secret: { name: "it" } }] } }] }],
])("follows a pod's reference to a %s", async (kind, pod) => {
  const base = { ...fleet, [WEB]: yaml(deployment("web", { pod })), [OWN]: yaml(object("v1", kind, "it")) };
  expect(await check(base, { [OWN]: null })).toEqual(like(new RegExp(`^error shop: .*needs ${kind} shop/it`)));
});

test("blocks when a Service drops the port that an Ingress uses", async () => {
  const ingress = object("networking.k8s.io/v1", "Ingress", "front", {
    spec: { defaultBackend: { service: { name: "web", port: { number: 80 } } } },
  });
  const base = { ...fleet, [WEB]: yaml(ingress), [OWN]: yaml(service("web", {}, 80)) };
  expect(await check(base, { [OWN]: yaml(service("web", {}, 8080)) })).toEqual(
    like(/^error shop: .*the port 80 of Service shop\/web/),
  );
});

test("flags a reference that kustomize left without its hash", async () => {
  const inNamespace = reading("flags").replace("name: web\n", "name: web\n  namespace: shop\n");
  const head = {
    [WEB]: inNamespace,
    "apps/shop/kustomization.yaml": "resources: [web.yaml]\nconfigMapGenerator: [{name: flags, literals: [mode=on]}]\n",
  };
  expect(await check(fleet, head)).toEqual(like(/^error shop: .*Only flags-\w{10} is rendered/));
});

test("blocks when pods lose the label that another Application's Service selects", async () => {
  const base = {
    ...fleet,
    [WEB]: yaml(deployment("web", { labels: { tier: "front" } })),
    [OTHER]: yaml(service("entry", { tier: "front" })),
  };
  expect(await check(base, { [WEB]: yaml(deployment("web")) })).toEqual(
    like(/^error common: Service shop\/entry selected the pods of Deployment shop\/web/),
  );
});

test("a Service may move on to pods of another Application, or to a label that a controller sets", async () => {
  const base = {
    ...fleet,
    [WEB]: yaml(deployment("web")),
    [OTHER]: yaml(deployment("next")),
    [OWN]: yaml(service("entry", { app: "web" })),
  };
  expect(await check(base, { [OWN]: yaml(service("entry", { app: "next" })) })).toEqual([]);
  expect(await check(base, { [OWN]: yaml(service("entry", { app: "web", "pod-template-hash": "abc" })) })).toEqual([]);
});
