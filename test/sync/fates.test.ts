import { expect, test } from "vitest";
import type { JsonObject } from "../../src/support/json.ts";
import type { Plan } from "../../src/model/plan.ts";
import { pageOf } from "../../src/report/html/page-of.ts";
import { renderMarkdown } from "../../src/report/markdown/index.ts";
import { verdictSentence } from "../../src/report/verdict.ts";
import {
  application,
  claim,
  configMap,
  FINALIZER,
  IN_CLUSTER,
  object,
  options,
  planOf,
  set,
  yaml,
} from "../checks/fleet.ts";
import { REPO_URL } from "../support/repository.ts";

// Combinations that the live cases lack. The expected values follow Argo CD v3.5.1's controller and sync engine.

const DATA = "apps/shop/data.yaml";
const BASE = {
  "argocd/shop.yaml": yaml(application("shop")),
  "argocd/cart.yaml": yaml(application("cart")),
  "apps/shop/map.yaml": yaml(configMap("shop")),
  "apps/cart/map.yaml": yaml(configMap("cart")),
  [DATA]: yaml(claim("orders")),
};
const EDIT = { "apps/shop/map.yaml": yaml(configMap("shop", { mode: "off" })) };
const annotated = (annotations: JsonObject) => ({ [DATA]: yaml(claim("orders", { annotations })) });
const withOptions = (text: string) => ({ [DATA]: yaml(claim("orders", options(text))) });
const shopWith = (...syncOptions: string[]) => ({
  "argocd/shop.yaml": yaml(application("shop", { syncPolicy: { automated: { prune: true }, syncOptions } })),
});
const confirmedIn = (wave: string) => ({
  "apps/shop/held.yaml": yaml(
    configMap(
      "held",
      {},
      { annotations: { ...options("Prune=confirm").annotations, "argocd.argoproj.io/sync-wave": wave } },
    ),
  ),
});
const FORCED = "Force=true,Replace=true";

function fateOfClaim({ applications, verdict }: Plan) {
  const shop = applications.find(({ name }) => name === "shop");
  const fate = shop?.resources.find(({ name }) => name === "orders")?.fate;
  return `${verdict} ${fate?.certain === false ? "maybe " : ""}${fate?.type ?? "-"}`;
}

test.each([
  ["becomes a Helm test", {}, annotated({ "helm.sh/hook": "test" }), "blocked pruned"],
  ["becomes a PostDelete hook", {}, annotated({ "argocd.argoproj.io/hook": "PostDelete" }), "blocked pruned"],
  [
    "loses Force and Replace, which the live one has",
    withOptions(FORCED),
    withOptions("Validate=true"),
    "blocked recreated",
  ],
  [
    "is forced, but in sync under ApplyOutOfSyncOnly",
    { ...withOptions(FORCED), ...shopWith("ApplyOutOfSyncOnly=true") },
    EDIT,
    "passed -",
  ],
  [
    "changes its access mode under Force=true",
    withOptions("Force=true"),
    { [DATA]: withOptions("Force=true")[DATA].replace("ReadWriteOnce", "ReadWriteMany") },
    "blocked recreated",
  ],
  [
    "is a scratch hook",
    annotated({ "helm.sh/hook": "pre-install", "helm.sh/hook-delete-policy": "hook-succeeded" }),
    EDIT,
    "passed -",
  ],
  [
    "goes in the wave of a Prune=confirm",
    confirmedIn("0"),
    { [DATA]: null, "apps/shop/held.yaml": null },
    "passed orphaned",
  ],
  ["goes before a Prune=confirm", confirmedIn("-1"), { [DATA]: null, "apps/shop/held.yaml": null }, "blocked pruned"],
  [
    "goes alone under IgnoreExtraneous",
    annotated({ "argocd.argoproj.io/compare-options": "IgnoreExtraneous" }),
    { [DATA]: null },
    "passed orphaned",
  ],
  ["moves without self-heal", {}, { [DATA]: null, "apps/cart/data.yaml": BASE[DATA] }, "passed maybe recreated"],
  [
    "moves under Prune=false",
    withOptions("Prune=false"),
    { [DATA]: null, "apps/cart/data.yaml": BASE[DATA] },
    "passed moved",
  ],
  [
    "is kept in a Namespace that another Application prunes",
    { ...withOptions("Prune=false"), "apps/cart/namespace.yaml": yaml(object("v1", "Namespace", "shop")) },
    { [DATA]: null, "apps/cart/namespace.yaml": null },
    "blocked deleted",
  ],
])("a claim that %s", async (_name, base, head, expected) => {
  expect(fateOfClaim(await planOf({ ...BASE, ...base }, head))).toBe(expected);
});

const top = (...syncOptions: string[]) =>
  yaml(
    application("top", {
      destination: { server: IN_CLUSTER, namespace: "argocd" },
      syncPolicy: { automated: { prune: true }, syncOptions },
    }),
  );
const under = (...children: JsonObject[]) => ({ "apps/top/all.yaml": yaml(configMap("top"), ...children) });
const child = (annotations: JsonObject = {}, spec = {}) =>
  application("shop", spec, { finalizers: [FINALIZER], annotations });
const project = (wave: string) =>
  object("argoproj.io/v1alpha1", "AppProject", "team", {
    metadata: { namespace: "argocd", annotations: { "argocd.argoproj.io/sync-wave": wave } },
    spec: { sourceRepos: ["*"], destinations: [{ server: "*", namespace: "*" }] },
  });

test.each([
  [
    "its parent gains Replace beside its Force",
    under(child(options("Force=true").annotations)),
    { "argocd/shop.yaml": top("Replace=true") },
    /^Argo CD will delete this Application, because it is under Force=true.*orders/,
  ],
  [
    "its set gains Force and Replace",
    under(set("all", ["shop"])),
    under(set("all", ["shop"], { metadata: options(FORCED) })),
    /ApplicationSet all, which owns it, is deleted.*orders.*Remove Force=true/,
  ],
  [
    "its project goes in the same wave",
    under(project("0"), child({}, { project: "team" })),
    under(),
    /may hang in Terminating/,
  ],
  ["its project goes first", under(project("1"), child({}, { project: "team" })), under(), /will hang in Terminating/],
])("a child with a finalizer blocks when %s", async (_name, base, head, message) => {
  const { findings } = await planOf({ ...BASE, "argocd/shop.yaml": top(), ...base }, head);
  expect(
    findings.filter(({ blocking, application: name }) => blocking && name === "shop").map((item) => item.message),
  ).toEqual([expect.stringMatching(message)]);
});

test("every report shows what survives as not deleted", async () => {
  const base = { ...BASE, "argocd/shop.yaml": yaml(child()), ...withOptions("Delete=false") };
  const kept = { "argocd/cart.yaml": yaml(application("cart", {}, options("Prune=false"))) };
  const stays = { "argocd/web.yaml": yaml(application("web")), "apps/web/map.yaml": yaml(configMap("web")) };
  const plan = await planOf({ ...base, ...kept, ...stays }, { "argocd/shop.yaml": null, "argocd/cart.yaml": null });
  expect(verdictSentence(plan)).toContain("1 Application is removed; 1 Application leaves git but is not deleted");
  const markdown = renderMarkdown(plan, {});
  const [removed, surviving] = markdown.slice(markdown.indexOf("Removed")).split("Out of git, but not deleted");
  expect(removed).toContain("ConfigMap/shop");
  expect(removed).not.toMatch(/orders|ConfigMap\/cart/);
  expect(surviving).toMatch(/ConfigMap\/cart/);
  expect(surviving).toMatch(/PersistentVolumeClaim\/orders/);
  expect(markdown).toContain("1 deleted, 2 left running");
  expect(
    pageOf(plan)
      .changes.map(({ change, kind, name }) => `${change} ${kind} ${name}`)
      .sort(),
  ).toEqual([
    "kept Application cart",
    "kept ConfigMap shop/cart",
    "kept PersistentVolumeClaim shop/orders",
    "removed Application shop",
    "removed ConfigMap shop/shop",
  ]);
});

test("a root that prunes itself also prunes the children that leave with it", async () => {
  const root = application("root", {
    source: { repoURL: REPO_URL, targetRevision: "main", path: "./argocd/" },
    destination: { server: IN_CLUSTER, namespace: "argocd" },
  });
  const base = { ...BASE, "argocd/root.yaml": yaml(root), "argocd/shop.yaml": yaml(child()) };
  const plan = await planOf(base, { "argocd/root.yaml": null, "argocd/shop.yaml": null });
  expect(fateOfClaim(plan)).toBe("blocked deleted");
  expect(plan.applications.find(({ name }) => name === "root")?.fate?.reason).toBe("it prunes itself");
});
