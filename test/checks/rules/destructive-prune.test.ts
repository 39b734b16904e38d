import { expect, test } from "vitest";
import { application, claim, config, configMap, findingsOf, like, object, options, set, yaml } from "../fleet.ts";

const check = findingsOf("destructive-prune");
const shop = (spec = {}) => ({
  "argocd/shop.yaml": yaml(application("shop", spec)),
  "apps/shop/map.yaml": yaml(configMap("stays")),
});
const maps = (prefix: string, count: number) =>
  yaml(...Array.from({ length: count }, (_, index) => configMap(`${prefix}-${index}`)));
const DATA = "apps/shop/data.yaml";

test.each([
  [10, 8, like(/^error shop: Argo CD will prune 10 of its 19 objects/)],
  [10, 9, []],
  [9, 1, []],
])("%i objects going beside %i and one more that stay", async (going, staying, expected) => {
  const base = { ...shop(), [DATA]: maps("goes", going), "apps/shop/rest.yaml": maps("stays", staying) };
  expect(await check(base, { [DATA]: null })).toEqual(expected);
});

test.each([
  [true, /^error shop: .*allowEmpty lets Argo CD prune 1 of its 1 object/],
  [false, /^warning shop: .*stalls/],
])("an empty render with allowEmpty: %s", async (allowEmpty, expected) => {
  const base = { ...shop({ syncPolicy: { automated: { prune: true, allowEmpty } } }), "apps/shop/README.md": "" };
  expect(await check(base, { "apps/shop/map.yaml": null })).toEqual(like(expected));
});

test.each([
  ["the Application's Prune=false", ["Prune=false"], {}, []],
  ["an object's Prune=true over it", ["Prune=false"], options("Prune=true"), like(/^error shop: /)],
  ["Prune=confirm", [], options("Prune=confirm"), like(/^warning shop: .*waits until somebody confirms/)],
  [
    "Helm's keep",
    [],
    { annotations: { "helm.sh/resource-policy": "keep" } },
    like(/^error shop: .*keep does not stop a prune/),
  ],
  ["a hook", [], { annotations: { "argocd.argoproj.io/hook": "PreSync" } }, []],
])("a claim that goes under %s", async (_name, syncOptions, metadata, expected) => {
  const base = {
    ...shop({ syncPolicy: { automated: { prune: true }, syncOptions } }),
    [DATA]: yaml(claim("orders", metadata)),
  };
  expect(await check(base, { [DATA]: null })).toEqual(expected);
});

test("blocks for a kind that the base's config calls data", async () => {
  const base = { ...shop(), [DATA]: yaml(object("example.com/v1", "Cluster", "db")) };
  expect(await check(base, { [DATA]: null })).toEqual([]);
  expect(await check({ ...base, ...config({ dataKinds: ["Cluster.example.com"] }) }, { [DATA]: null })).toEqual(
    like(/^error shop: .*Cluster shop\/db/),
  );
});

test("a CRD that leaves git stays, and one that becomes a hook takes other Applications' objects along", async () => {
  const crd = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "kettles.example.com", {
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { kind: "Kettle", plural: "kettles" },
      versions: [{ name: "v1", served: true, storage: true }],
    },
  });
  const base = {
    ...shop(),
    [DATA]: yaml(crd),
    "argocd/tea.yaml": yaml(application("tea")),
    "apps/tea/all.yaml": yaml(object("example.com/v1", "Kettle", "copper")),
  };
  expect(await check(base, { [DATA]: null })).toEqual([]);
  const hook = { ...crd, metadata: { name: "kettles.example.com", annotations: { "helm.sh/hook": "pre-install" } } };
  expect(await check(base, { [DATA]: yaml(hook) })).toEqual(
    like(/^error shop: .*deletes Kettle shop\/copper, which hits tea too/),
  );
});

test("a move to an Application that is synced by hand still loses the data", async () => {
  const base = {
    ...shop(),
    [DATA]: yaml(claim("orders")),
    "argocd/cart.yaml": yaml(application("cart", { syncPolicy: {} })),
    "apps/cart/map.yaml": yaml(configMap("cart")),
  };
  expect(await check(base, { [DATA]: null, "apps/cart/data.yaml": yaml(claim("orders")) })).toEqual(
    like(/^error shop: .*does not sync automatically/),
  );
});

test("a new destination cluster prunes nothing from the old one", async () => {
  const head = shop({ destination: { server: "https://east.example.com", namespace: "shop" } });
  expect(await check({ ...shop(), [DATA]: yaml(claim("orders")) }, head)).toEqual(
    like(/^warning shop: .*left running, unmanaged/),
  );
});

test("a rolling set prunes although it turns automated sync off", async () => {
  const rolling = set("all", ["shop"], {
    strategy: { type: "RollingSync", rollingSync: { steps: [{ matchExpressions: [] }] } },
  });
  const base = {
    ...shop(),
    ...config({ parameters: { "applicationsetcontroller.enable.progressive.syncs": "true" } }),
    "argocd/shop.yaml": yaml(rolling),
    [DATA]: yaml(claim("orders")),
  };
  expect(await check(base, { [DATA]: null })).toEqual(like(/^error shop: /));
});
