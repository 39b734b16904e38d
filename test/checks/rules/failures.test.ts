import { expect, test } from "vitest";
import { application, config, configMap, findingsOf, like, planOf, set, yaml } from "../fleet.ts";
import { REPO_URL } from "../../support/repository.ts";

const web = { "argocd/web.yaml": yaml(application("web")), "apps/web/map.yaml": yaml(configMap("web")) };
const edit = (name: string) => ({ [`apps/${name}/map.yaml`]: yaml(configMap(name, { mode: "off" })) });
const source = { repoURL: REPO_URL, targetRevision: "main", path: "apps/shop" };
const needsPlugin = {
  "argocd/shop.yaml": yaml(application("shop", { source: { ...source, plugin: { name: "stencil" } } })),
  "apps/shop/map.yaml": yaml(configMap("shop")),
};

test("an untouched Application that cannot render is listed as old", async () => {
  const base = { ...web, "argocd/gone.yaml": yaml(application("gone")) };
  expect(await findingsOf("render-failed")(base, edit("web"))).toEqual(like(/^old error gone: /));
});

test("an untouched Application that we cannot evaluate is a notice", async () => {
  expect(await findingsOf("not-evaluated")({ ...web, ...needsPlugin }, edit("web"))).toEqual(
    like(/^old notice shop: .*stencil/),
  );
});

test("a touched one leaves the run incomplete under any --fail-on, unless the config excuses it", async () => {
  expect((await planOf(needsPlugin, edit("shop"), { failOn: "never" })).verdict).toBe("incomplete");
  expect(
    (await planOf({ ...needsPlugin, ...config({ rules: { "not-evaluated": "warning" } }) }, edit("shop"))).verdict,
  ).toBe("passed");
});

test("a base that we cannot evaluate does not block the move away from it", async () => {
  const findings = await findingsOf("not-evaluated")(needsPlugin, { "argocd/shop.yaml": yaml(application("shop")) });
  expect(findings).toEqual(like(/^warning shop: The base was not evaluated/));
});

test("a set whose generator has no fixture fails the run only when it is edited, and not offline", async () => {
  const previews = (repo: string) => ({
    "argocd/set.yaml": yaml(
      set("previews", [], { generators: [{ pullRequest: { github: { owner: "example", repo } } }] }),
    ),
  });
  const base = { ...web, ...previews("one") };
  expect((await planOf(base, previews("two"), { offline: false })).verdict).toBe("incomplete");
  expect((await planOf(base, edit("web"), { offline: false })).verdict).toBe("passed");
  expect((await planOf(base, previews("two"), { failOn: "warning" })).verdict).toBe("passed");
});

test("an Application that Argo CD cannot decode blocks, and is no deletion", async () => {
  const { verdict, findings } = await planOf(web, {
    "argocd/web.yaml": yaml(application("web", { syncPolicy: { automated: { prune: "yes please" } } })),
  });
  expect(verdict).toBe("blocked");
  expect(findings.map(({ rule }) => rule)).not.toContain("application-deleted");
  expect(findings[0]).toMatchObject({ file: "argocd/web.yaml", message: expect.stringContaining("prune") });
});

const mistyped = { syncPolicy: { automated: { prune: "yes please" } } };

test.each([
  ["an Application in a root", { "argocd/cart.yaml": yaml(application("cart", mistyped)) }],
  ["an Application in a parent", { "apps/web/cart.yaml": yaml(application("cart", mistyped)) }],
  ["a set in a root", { "argocd/set.yaml": yaml(set("carts", ["cart"], { template: mistyped })) }],
  ["a set in a parent", { "apps/web/set.yaml": yaml(set("carts", ["cart"], { template: mistyped })) }],
])("a field of the wrong type in %s is one finding", async (_, head) => {
  const { findings } = await planOf(web, head);
  expect(findings.map(({ rule, message }) => `${rule}: ${message}`)).toEqual(like(/-failed: .*prune/));
});

test("a syntax error in an imported Jsonnet file is placed there, and not at the import", async () => {
  const library = (fields: string) => ({ "apps/web/data.libsonnet": `{\n  mode: 'on',\n${fields}}\n` });
  const program = "{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'more' }, data: import 'data.libsonnet' }";
  const { findings } = await planOf(
    { ...web, "apps/web/more.jsonnet": program, ...library("") },
    library("  mode: 'off',\n"),
  );
  expect(findings).toMatchObject([
    {
      file: "apps/web/data.libsonnet",
      line: 3,
      message: expect.stringContaining("data.libsonnet: Duplicate field: mode"),
    },
  ]);
});
