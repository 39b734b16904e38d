import { expect, test } from "vitest";
import type { JsonObject } from "../../../src/support/json.ts";
import type { Files } from "../../support/files.ts";
import { application, claim, configMap, FINALIZER, IN_CLUSTER, object, options, planOf, set, yaml } from "../fleet.ts";

const DATA = "apps/shop/data.yaml";
const healing = { syncPolicy: { automated: { prune: true, selfHeal: true } } };
const withOptions = (syncOptions: string[], more = {}) => ({
  syncPolicy: { automated: { prune: true }, syncOptions, ...more },
});
const shop = (spec = {}, metadata = {}) => ({ "argocd/shop.yaml": yaml(application("shop", spec, metadata)) });
const cart = (spec = {}) => ({ "argocd/cart.yaml": yaml(application("cart", spec)) });
const data = (metadata: JsonObject = {}) => ({ [DATA]: yaml(claim("orders", metadata)) });
const BASE = {
  ...shop(healing),
  ...cart(),
  ...data(),
  "apps/shop/map.yaml": yaml(configMap("shop")),
  "apps/cart/map.yaml": yaml(configMap("cart")),
};
const MOVE = { [DATA]: null, "apps/cart/data.yaml": yaml(claim("orders")) };
const EDIT = { "apps/shop/map.yaml": yaml(configMap("shop", { mode: "off" })) };
const HOOK = { annotations: { "argocd.argoproj.io/hook": "PreSync" } };
const WAVE = { annotations: { "argocd.argoproj.io/sync-wave": "-1" } };
const asSet = (members: string[], spec = {}) => ({ "argocd/shop.yaml": yaml(set("all", members, spec)) });
const NO_DELETION = { syncPolicy: { applicationsSync: "create-update" } };
const database = (size: string) => ({
  [DATA]: yaml(object("postgresql.cnpg.io/v1", "Cluster", "db", { spec: { instances: 1, storage: { size } } })),
});
const parent = (...children: JsonObject[]) => ({
  "argocd/shop.yaml": yaml(application("top", { destination: { server: IN_CLUSTER, namespace: "teams" } })),
  "apps/top/all.yaml": yaml(configMap("top"), ...children),
});

interface Remedy {
  advice: RegExp;
  base?: Files;
  head: Files;
  /** The remedy as a change that is merged first, and as an edit of the pull request. */
  first?: Files;
  instead?: Files;
  /** An Application that leaves git always has a warning that says what is left running. */
  remains?: RegExp;
}

const REMEDIES: Record<string, Remedy> = {
  "a pruned claim": {
    advice: /first merge .*Prune=false/,
    head: { [DATA]: null },
    first: data(options("Prune=false")),
  },
  "a claim that moves": { advice: /first merge .*Prune=false/, head: MOVE, first: data(options("Prune=false")) },
  "a move to FailOnSharedResource": {
    advice: /Leave that option out/,
    base: data(options("Prune=false")),
    head: { ...MOVE, ...cart(withOptions(["FailOnSharedResource=true"])) },
    instead: cart(),
  },
  "a Namespace that gives way to CreateNamespace": {
    advice: /add managedNamespaceMetadata/,
    base: { "apps/shop/namespace.yaml": yaml(object("v1", "Namespace", "shop")) },
    head: { "apps/shop/namespace.yaml": null, ...shop(withOptions(["CreateNamespace=true"])) },
    instead: shop(withOptions(["CreateNamespace=true"], { managedNamespaceMetadata: { labels: { team: "a" } } })),
  },
  "a claim that becomes a hook": { advice: /Remove its hook annotations/, head: data(HOOK), instead: data(WAVE) },
  "a claim that is a hook": {
    advice: /Remove its hook annotations/,
    base: data(HOOK),
    head: EDIT,
    instead: data(WAVE),
  },
  "a claim that gains Force and Replace": {
    advice: /Remove Force=true/,
    head: data(options("Force=true,Replace=true")),
    instead: data(),
  },
  "a pasted owner": {
    advice: /Remove metadata.ownerReferences/,
    head: data({ ownerReferences: [{ apiVersion: "apps/v1", kind: "StatefulSet", name: "db", uid: "1" }] }),
    instead: data(),
  },
  "storage that shrinks": {
    advice: /Keep the old size/,
    base: database("2Gi"),
    head: database("1Gi"),
    instead: database("2048Mi"),
  },
  "a deleted Application": {
    advice: /first merge a change that removes its finalizer/,
    base: shop({}, { finalizers: [FINALIZER] }),
    head: { "argocd/shop.yaml": null },
    first: shop(),
    remains: /^warning application-deleted: .*left running/,
  },
  "an Application that its set drops": {
    advice: /first merge a change that sets preserveResourcesOnDeletion/,
    base: asSet(["shop"]),
    head: { "argocd/shop.yaml": null },
    first: asSet(["shop"], { syncPolicy: { preserveResourcesOnDeletion: true } }),
    remains: /^warning application-deleted: .*left running/,
  },
  "a deleted set that may not delete": {
    advice: /may delete .*first merge a change that gives the set the finalizer/,
    base: asSet(["shop"], NO_DELETION),
    head: { "argocd/shop.yaml": null },
    first: asSet(["shop"], { ...NO_DELETION, metadata: { finalizers: [FINALIZER] } }),
    remains: /^warning application-deleted: .*releases/,
  },
  "a child with no namespace": {
    advice: /Set metadata.namespace to argocd/,
    base: parent(),
    head: parent({ ...application("shop"), metadata: { name: "shop" } }),
    instead: parent(application("shop")),
  },
};

async function newFindings(base: Files, head: Files) {
  const { findings } = await planOf(base, head);
  return findings
    .filter((finding) => finding.new && finding.severity !== "notice")
    .map(({ severity, rule, message }) => `${severity} ${rule}: ${message}`);
}

test.each(Object.entries(REMEDIES))("the remedy works for %s", async (_name, remedy) => {
  const { advice, base, head, first, instead, remains } = remedy;
  expect(await newFindings({ ...BASE, ...base }, head)).toContainEqual(expect.stringMatching(advice));
  expect(await newFindings({ ...BASE, ...base, ...first }, { ...head, ...instead })).toEqual(
    remains ? [expect.stringMatching(remains)] : [],
  );
});
