import { describe, expect, test } from "vitest";
import type { JsonObject } from "../../src/support/json.ts";
import { claim, config, configMap, deployment, IN_CLUSTER, like, object, options, planOf } from "../checks/fleet.ts";
import type { Files } from "../support/files.ts";
import {
  aggregated,
  annotated,
  app,
  crd,
  hook,
  job,
  mounting,
  onNodePort,
  ported,
  probed,
  queue,
  routes,
  secret,
  SERVER_DIFF,
  shop,
  SSA,
  statefulSet,
  storageClass,
  syncing,
  wave,
  withSpec,
} from "./objects.ts";

// Where each way of failing, stalling or looping begins and ends, by Argo CD v3.5.1's source.
// The plain cases, with their remedies, are in test/checks/remedies.

type Case = [title: string, base: Files, head: Files, ...expected: RegExp[]];

function expectEach(cases: Case[]) {
  test.each(cases)("%s", async (_title, base, head, ...expected) => {
    const findings = (await planOf(base, head)).findings.filter(
      (finding) => finding.new && finding.severity !== "notice",
    );
    expect(findings.map(({ severity, rule, message }) => `${severity} ${rule}: ${message}`)).toEqual(like(...expected));
  });
}

const ssa = syncing(SSA);
const edit = configMap("more");

describe("Replace=true", () => {
  const replacing = (...more: string[]) => syncing("Replace=true", ...more);
  const keeping = (target: JsonObject, spec: JsonObject = replacing()): [Files, Files] => [
    shop([target], spec),
    shop([target, edit], spec),
  ];
  const ignoreDifferences = [{ kind: "PersistentVolumeClaim", jsonPointers: ["/spec/volumeName"] }];
  expectEach([
    ["fails over an unchanged Job", ...keeping(job("a:1")), /^error immutable-field: .*replace Job/],
    ["spares a hook", ...keeping(job("a:1", hook("Sync")))],
    ["spares a claim that names its volume", ...keeping(withSpec(claim("data"), { volumeName: "disk" }))],
    ["spares what ApplyOutOfSyncOnly passes over", ...keeping(claim("data"), replacing("ApplyOutOfSyncOnly=true"))],
    [
      "spares a respected volumeName",
      ...keeping(claim("data"), { ...replacing("RespectIgnoreDifferences=true"), ignoreDifferences }),
    ],
    [
      "only warns while no sync starts",
      shop([claim("data")]),
      shop([claim("data")], replacing()),
      /^warning .*starts no sync/,
    ],
    [
      "lingers on the live object",
      shop([claim("data", options("Replace=true"))]),
      shop([claim("data")]),
      /^warning .*may refuse.*on the live object/,
    ],
  ]);
});

describe("a hook's old object", () => {
  expectEach([
    ["is gone under HookSucceeded", shop([job("a:1", hook("PreSync", "HookSucceeded"))]), shop([job("a:2")])],
    [
      "is in the way of one that is only deleted afterwards",
      shop([job("a:1")]),
      shop([job("a:2", hook("Sync", "HookSucceeded")), edit]),
      /^error immutable-field/,
    ],
    [
      "may have expired",
      shop([job("a:1", hook("Sync"), { ttlSecondsAfterFinished: 60 })]),
      shop([job("a:2")]),
      /^warning .*may refuse/,
    ],
  ]);
});

describe("a switch of apply method", () => {
  const withEnv = (variable: JsonObject) => deployment("web", { container: { env: [{ name: "A", ...variable }] } });
  const fromField = withEnv({ valueFrom: { fieldRef: { fieldPath: "metadata.name" } } });
  const migrating = annotated({ "argocd.argoproj.io/client-side-apply-migration-manager": "argocd-controller" });
  const on = (nodeSelector: JsonObject) => deployment("web", { pod: { nodeSelector } });
  expectEach([
    [
      "keeps a variable's old value",
      shop([withEnv({ value: "a" })]),
      shop([fromField], ssa),
      /^error invalid-object: .*env\[0\]\.value/,
    ],
    [
      "keeps a port's old number",
      shop([ported("web", [{ name: "http", port: 80 }])]),
      shop([ported("web", [{ name: "http", port: 81 }])], ssa),
      /^error .*keep http in spec\.ports/,
    ],
    ["replaces an atomic map whole", shop([on({ a: "1" })]), shop([on({ b: "1" })], ssa)],
    [
      "is clean when the old fields are migrated",
      shop([probed({ httpGet: { port: 80 } })]),
      shop([probed({ tcpSocket: { port: 80 } })], ssa, migrating),
    ],
    [
      "keeps fields on the way back too",
      shop([configMap("flags", { a: "1", b: "2" })], ssa),
      shop([configMap("flags", { a: "1" })]),
      /^warning ignored-change: .*data\.b/,
    ],
    [
      "has no part in a key that moves to data",
      shop([secret({ a: "some value" })]),
      shop([object("v1", "Secret", "login", { data: { a: "eA==" } })]),
    ],
  ]);
});

describe("a CRD's new field", () => {
  const [before, after] = [crd({ size: { type: "integer" } }), crd({ count: { type: "integer" } })];
  expectEach([
    ["is fine under client-side apply", shop([before, queue({ size: 1 })]), shop([after, queue({ count: 1 })])],
    ["is fine in a new object, which is not compared", shop([before], ssa), shop([after, queue({ count: 1 })], ssa)],
    [
      "fails a server-side diff",
      shop([before, queue({ size: 1 })], syncing(), SERVER_DIFF),
      shop([after, queue({ count: 1 })], syncing(), SERVER_DIFF),
      /^error .*ComparisonError/,
    ],
  ]);
});

describe("a new namespace", () => {
  const fresh = (...syncOptions: string[]) => ({
    ...syncing(...syncOptions),
    destination: { server: IN_CLUSTER, namespace: "fresh" },
  });
  const cart = app("cart", [], fresh());
  expectEach([
    ["may be rendered by another Application", shop(), { ...cart, ...shop([object("v1", "Namespace", "fresh")]) }],
    [
      "may be rendered by a root",
      shop(),
      { ...cart, "argocd/namespace.yaml": JSON.stringify(object("v1", "Namespace", "fresh")) },
    ],
    [
      "may be rendered by one that is not evaluated",
      shop(),
      {
        ...cart,
        ...app("till", [], {
          ...fresh(),
          source: { repoURL: "https://charts.example.com", chart: "till", targetRevision: "1.0.0" },
        }),
      },
    ],
    ["may be created by another", shop(), { ...cart, ...app("till", [], fresh("CreateNamespace=true")) }],
    ["exists if the base has an object in it", shop([configMap("far", {}, { namespace: "fresh" })]), cart],
  ]);
});

describe("a node port", () => {
  const renamed = (spec: JsonObject): [Files, Files] => [
    shop([onNodePort("old", 30080)], spec),
    shop([onNodePort("new", 30080)], spec),
  ];
  expectEach([
    ["is freed by a prune", ...renamed(syncing())],
    ["is not freed in time under PruneLast", ...renamed(syncing("PruneLast=true")), /^error .*still holds it/],
  ]);
});

describe("a claim under WaitForFirstConsumer", () => {
  const base = (mode = "WaitForFirstConsumer") => ({ ...shop(), ...app("storage", [storageClass(mode)]) });
  const early = shop([claim("data", wave(-1)), deployment("web", { pod: mounting("data") })]);
  const settings = { "resource.customizations.health.PersistentVolumeClaim": 'return { status = "Healthy" }' };
  expectEach([
    [
      "with no pod may hold up a later wave",
      base(),
      shop([claim("data", wave(-1))]),
      /^warning hook-order: .*may wait/,
    ],
    ["holds up nothing in the last wave", base(), shop([claim("data")])],
    ["is bound at once in another mode", base("Immediate"), early],
    ["may be healthy by a check of one's own", { ...base(), ...config({ settings }) }, early],
  ]);
});

describe("never-in-sync", () => {
  const routed = queue({ routes: [{ name: "a" }] });
  const keyed = routes({ "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"] });
  const ignoring = "jqPathExpressions: ['.spec.volumeClaimTemplates[] | .apiVersion, .kind']";
  const under = (keys: JsonObject) => ({ ...config(keys), ...shop([], ssa) });
  const users = { ...app("operator", [crd(routes({}, {}))]), ...shop([routed], ssa) };
  const partly = {
    ...ssa,
    ignoreDifferences: [{ group: "apps", kind: "StatefulSet", jsonPointers: ["/spec/volumeClaimTemplates/0/kind"] }],
  };
  const ownerReferences = [{ apiVersion: "apps/v1", kind: "Deployment", name: "gone", uid: "0a0a0a0a" }];
  const owned = claim("data", { ownerReferences });
  const byHand = { syncPolicy: {} };
  expectEach([
    [
      "a Job that expires, under manual sync",
      shop([], byHand),
      shop([job("a:1", {}, { ttlSecondsAfterFinished: 9 })], byHand),
    ],
    [
      "sees ownerReferences in a new Application",
      shop(),
      app("cart", [owned]),
      /^warning never-in-sync: .*data may never come into sync.*Remove metadata\.ownerReferences/,
    ],
    ["reports a live object that gains them once", shop([claim("data")]), shop([owned]), /^error destructive-prune/],
    ["spares an object that has had them", shop([owned]), shop([owned, edit])],
    ["spares a list whose items have keys", shop([crd(keyed)], ssa), shop([crd(keyed), routed], ssa)],
    [
      "heeds argocd-cm's ignoreDifferences",
      under({ settings: { "resource.customizations.ignoreDifferences.apps_StatefulSet": ignoring } }),
      shop([statefulSet()], ssa),
    ],
    [
      "heeds the controller's server-side diff",
      under({ parameters: { "controller.diff.server.side": "true" } }),
      shop([statefulSet()], ssa),
    ],
    [
      "heeds ignoreAggregatedRoles",
      under({ settings: { "resource.compareoptions": "ignoreAggregatedRoles: true" } }),
      shop([aggregated([])], ssa),
    ],
    [
      "names what an entry leaves uncovered",
      shop([], partly),
      shop([statefulSet()], partly),
      /^warning never-in-sync: .*adds spec\.volumeClaimTemplates\[0\]\.apiVersion, which/,
    ],
    ["sees a switch to server-side apply", shop([statefulSet()]), shop([statefulSet()], ssa), /^warning never-in-sync/],
    [
      "sees a default that another Application's CRD gains",
      users,
      app("operator", [crd(routes())]),
      /^warning never-in-sync: Queue shop\/orders/,
    ],
    [
      "sees ServerSideDiff go",
      { ...app("operator", [crd(routes())]), ...shop([routed], ssa, SERVER_DIFF) },
      shop([routed], ssa),
      /^warning never-in-sync/,
    ],
  ]);
});

describe("a Secret in git", () => {
  const external = (creationPolicy?: string) =>
    object("external-secrets.io/v1", "ExternalSecret", "login", {
      spec: { dataFrom: [{ extract: { key: "login" } }], target: { creationPolicy } },
    });
  const base = shop([secret({ user: "some value" })]);
  expectEach([
    [
      "is shared with another Application's new ExternalSecret",
      base,
      app("cart", [external()]),
      /^warning shared-resource/,
    ],
    ["may be merged into", base, app("cart", [external("Merge")])],
  ]);
});
