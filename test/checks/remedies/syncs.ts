import { parseYaml } from "../../../src/kubernetes/yaml/index.ts";
import type { JsonObject } from "../../../src/support/json.ts";
import {
  aggregated,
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
} from "../../sync/objects.ts";
import { application, claim, configMap, deployment, IN_CLUSTER, object, options, specOf } from "../fleet.ts";
import type { Remedy } from "./remedy.ts";

// Syncs that fail, stall or loop. Each fault is one that Argo CD v3.5.1 was seen to meet on Kubernetes 1.34.

const ssa = syncing(SSA);
const recreating = (metadata: JsonObject = {}) => deployment("web", { metadata, strategy: { type: "Recreate" } });
const relabelled = (metadata: JsonObject = {}, name = "web") =>
  deployment(name, { metadata, labels: { tier: "front" }, selector: { matchLabels: { tier: "front" } } });
const binding = (name: string, metadata: JsonObject = {}) =>
  object("rbac.authorization.k8s.io/v1", "RoleBinding", "reader", {
    metadata,
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name },
  });
const [http, tcp] = [probed({ httpGet: { port: 80 } }), probed({ tcpSocket: { port: 80 } })];
const [TCP, UDP] = [
  { name: "http", port: 80 },
  { name: "quic", port: 80, protocol: "UDP" },
];
const [size, sizeAndCount] = [{ size: { type: "integer" } }, { size: { type: "integer" }, count: { type: "integer" } }];
const fresh = (...syncOptions: string[]) => ({
  ...syncing(...syncOptions),
  destination: { server: IN_CLUSTER, namespace: "fresh" },
});
const pod = object("v1", "Pod", "debug", {
  spec: { serviceAccountName: "debugger", containers: [{ name: "main", image: "a:1" }] },
});
const account = (metadata: JsonObject = {}) => object("v1", "ServiceAccount", "debugger", { metadata });
const withEnv = (...values: string[]) =>
  deployment("web", { container: { env: values.map((value) => ({ name: "REGION", value })) } });
const child = (source: JsonObject) =>
  application("cart", { source: { ...(specOf("cart").source as JsonObject), ...source } });
const cartFiles = { "apps/cart/all.yaml": app("cart")["apps/cart/all.yaml"]! };
const column = (priority?: number) => ({
  additionalPrinterColumns: [{ name: "size", type: "integer", jsonPath: ".spec.size", priority }],
});
const certificate = (secretName: string) =>
  object("cert-manager.io/v1", "Certificate", "web", { spec: { secretName } });
const routed = queue({ routes: [{ name: "a" }, { name: "b" }] });

/** Each cause of drift, with the edit that its message names. */
const DRIFTS: {
  title: string;
  others?: JsonObject[];
  object: JsonObject;
  spec?: JsonObject;
  advice: RegExp;
  edited: JsonObject;
}[] = [
  {
    title: "a claim template without a type",
    object: statefulSet(),
    spec: ssa,
    advice: /volumeClaimTemplates\[0\]\.apiVersion.*apiVersion: v1 and kind: PersistentVolumeClaim/,
    edited: statefulSet({ apiVersion: "v1", kind: "PersistentVolumeClaim" }),
  },
  {
    title: "a default inside a list",
    others: [crd(routes())],
    object: routed,
    spec: ssa,
    advice: /routes\[0\]\.weight.*Write out weight: 1,/,
    edited: queue({ routes: [{ name: "a", weight: 1 }] }),
  },
  {
    title: "a column of priority 0",
    object: crd(size, column(0)),
    advice: /priority when it is 0\. Remove it/,
    edited: crd(size, column()),
  },
  {
    title: "preserveUnknownFields",
    object: crd(size, {}, { preserveUnknownFields: false }),
    advice: /spec\.preserveUnknownFields.*Remove it/,
    edited: crd(size),
  },
  {
    title: "a child's block of defaults",
    object: child({ directory: { recurse: false } }),
    advice: /spec\.source\.directory.*Remove it/,
    edited: child({}),
  },
  { title: "an aggregated role's rules", object: aggregated([]), advice: /Leave rules out/, edited: aggregated() },
];

/** The entry that a message offers, as a user would paste it. */
const ignoring = (message: string) => ({
  ignoreDifferences: [parseYaml(/ignoreDifferences: (\{.*\})/.exec(message)![1]!)],
});

export const SYNC_REMEDIES: Remedy[] = [
  ...DRIFTS.flatMap(({ title, others = [], object: drifting, spec = syncing(), advice, edited }): Remedy[] => {
    const fault = {
      rule: "never-in-sync",
      base: { ...cartFiles, ...shop(others, spec) },
      faulty: shop([...others, drifting], spec),
    } as const;
    return [
      { ...fault, title, advice, fixed: [shop([...others, edited], spec)] },
      {
        ...fault,
        title: `${title}, ignored`,
        advice: /ignoreDifferences: \{/,
        fixed: (message) => [shop([...others, drifting], { ...spec, ...ignoring(message) })],
      },
    ];
  }),
  {
    rule: "never-in-sync",
    title: "a default inside a list, compared by the server",
    base: shop([crd(routes())], ssa),
    faulty: shop([crd(routes()), routed], ssa),
    advice: /compare-options: ServerSideDiff=true/,
    fixed: [shop([crd(routes()), routed], ssa, SERVER_DIFF)],
  },
  {
    rule: "never-in-sync",
    title: "an unknown field",
    base: shop(),
    faulty: shop([deployment("web", { replicaCount: 2 })]),
    advice: /drops spec\.replicaCount.*Correct or remove/,
    fixed: [shop([deployment("web", { replicas: 2 })])],
  },
  {
    rule: "never-in-sync",
    title: "a Job that expires",
    base: shop(),
    faulty: shop([job("a:1", {}, { ttlSecondsAfterFinished: 0 })]),
    advice: /run it again each time.*hook: Sync/,
    fixed: [shop([job("a:1", hook("Sync"), { ttlSecondsAfterFinished: 0 })])],
  },
  {
    rule: "immutable-field",
    title: "Recreate under server-side apply, without deleting the Deployment",
    base: shop([deployment("web")], ssa),
    faulty: shop([recreating()], ssa),
    advice: /^(?!.*Force).*sync-options: Replace=true.*remove that after/,
    fixed: [shop([recreating(options("Replace=true"))], ssa), shop([recreating()], ssa)],
  },
  {
    rule: "immutable-field",
    title: "a new role under server-side apply",
    base: shop([binding("a")], ssa),
    faulty: shop([binding("b")], ssa),
    advice: /ServerSideApply=false/,
    fixed: [shop([binding("b", options("ServerSideApply=false"))], ssa)],
  },
  {
    rule: "immutable-field",
    title: "a selector, by a new name",
    base: shop([deployment("web")]),
    faulty: shop([relabelled()]),
    advice: /a new name/,
    fixed: [shop([relabelled({}, "front")])],
  },
  {
    rule: "immutable-field",
    title: "a selector, by force",
    base: shop([deployment("web")]),
    faulty: shop([relabelled()]),
    advice: /Force=true,Replace=true, and remove that afterwards/,
    fixed: [shop([relabelled(options("Force=true,Replace=true"))])],
    leaves: /delete and recreate Deployment|Deployment shop\/web.*Force=true/,
  },
  {
    rule: "immutable-field",
    title: "a claim's class, never by force",
    base: shop([withSpec(claim("data"), { storageClassName: "slow" })]),
    faulty: shop([withSpec(claim("data"), { storageClassName: "fast" })]),
    advice: /^(?!.*Force).*move what it holds to a new object/,
    fixed: [
      shop([
        withSpec(claim("data"), { storageClassName: "slow" }),
        withSpec(claim("new"), { storageClassName: "fast" }),
      ]),
    ],
  },
  {
    rule: "immutable-field",
    title: "Replace=true over an unchanged claim",
    base: shop([claim("data"), configMap("big")]),
    faulty: shop([claim("data"), configMap("big", { mode: "off" })], syncing("Replace=true")),
    advice: /will refuse to replace.*volumeName.*annotate only the objects that need it/,
    fixed: [shop([claim("data"), configMap("big", { mode: "off" }, options("Replace=true"))])],
  },
  {
    rule: "immutable-field",
    title: "a hook that is not deleted first",
    base: shop([job("a:1", hook("PreSync", "HookFailed"))]),
    faulty: shop([job("a:2", hook("PreSync", "HookFailed"))]),
    advice: /Add BeforeHookCreation/,
    fixed: [shop([job("a:2", hook("PreSync", "HookFailed,BeforeHookCreation"))])],
  },
  {
    rule: "invalid-object",
    title: "a new probe handler with a switch to server-side apply",
    base: shop([http]),
    faulty: shop([tcp], ssa),
    advice: /keep .*livenessProbe\.httpGet.*will refuse.*Merge the edit first/,
    fixed: [shop([tcp]), shop([tcp], ssa)],
  },
  {
    rule: "invalid-object",
    title: "a field that its CRD gains in the same change",
    base: shop([crd(size), queue({ size: 1 })], ssa),
    faulty: shop([crd(sizeAndCount), queue({ count: 1 })], ssa),
    advice: /spec\.count.*ComparisonError.*Merge the CRD first/,
    fixed: [shop([crd(sizeAndCount), queue({ size: 1 })], ssa), shop([crd(sizeAndCount), queue({ count: 1 })], ssa)],
  },
  {
    rule: "invalid-object",
    title: "one port number for two protocols",
    base: shop([ported("web", [TCP])]),
    faulty: shop([ported("web", [TCP, UDP])]),
    advice: /will keep only one.*ServerSideApply=true/,
    fixed: [shop([ported("web", [TCP], {}, options(SSA))]), shop([ported("web", [TCP, UDP], {}, options(SSA))])],
  },
  {
    rule: "invalid-object",
    title: "a variable's second entry",
    base: shop([withEnv("a")]),
    faulty: shop([withEnv("a", "b")]),
    advice: /REGION.*will keep only one.*Keep one entry/,
    fixed: [shop([withEnv("b")])],
  },
  {
    rule: "invalid-object",
    title: "a node port that another Application has",
    leaves: /is now a NodePort/,
    base: { ...shop(), ...app("cart", [onNodePort("cart", 30080)]) },
    faulty: shop([onNodePort("web", 30080)]),
    advice: /Service shop\/cart has it too\. Choose another port/,
    fixed: [shop([onNodePort("web", 30081)])],
  },
  {
    rule: "invalid-object",
    title: "a pasted resourceVersion",
    base: shop(),
    faulty: shop([configMap("flags", {}, { resourceVersion: "12" })]),
    advice: /Remove it/,
    fixed: [shop([configMap("flags", {})])],
  },
  {
    rule: "invalid-object",
    title: "a generateName on no hook",
    base: shop(),
    faulty: shop([job("a:1", { name: undefined, generateName: "migrate-" })]),
    advice: /make it a hook/,
    fixed: [shop([job("a:1", { name: undefined, generateName: "migrate-", ...hook("Sync") })])],
  },
  {
    rule: "ignored-change",
    title: "a key that leaves stringData",
    base: shop([secret({ user: "first value", token: "second value" })]),
    faulty: shop([secret({ user: "first value" })]),
    advice: /will keep token.*Replace=true/,
    fixed: [shop([secret({ user: "first value" }, options("Replace=true"))])],
  },
  {
    rule: "ignored-change",
    title: "a key that goes with a switch to server-side apply",
    base: shop([configMap("flags", { a: "1", b: "2" })]),
    faulty: shop([configMap("flags", { a: "1" })], ssa),
    advice: /will keep data\.b\. Merge the edit first/,
    fixed: [shop([configMap("flags", { a: "1" })]), shop([configMap("flags", { a: "1" })], ssa)],
  },
  {
    rule: "ignored-change",
    title: "a Service that stops being headless",
    base: shop([ported("web", [TCP], { clusterIP: "None" })]),
    faulty: shop([ported("web", [TCP])]),
    advice: /will stay headless.*a new name/,
    fixed: [shop([ported("front", [TCP])])],
  },
  {
    rule: "missing-namespace",
    title: "a namespace that nothing creates",
    base: shop(),
    faulty: app("cart", [], fresh("createNamespace=true")),
    advice: /Correct the sync option "createNamespace=true" to CreateNamespace=true/,
    fixed: [app("cart", [], fresh("CreateNamespace=true"))],
  },
  {
    rule: "missing-namespace",
    title: "a namespace that is not the destination's",
    base: shop([], syncing("CreateNamespace=true")),
    faulty: shop([configMap("far", {}, { namespace: "fresh" })], syncing("CreateNamespace=true")),
    advice: /Add a Namespace object/,
    fixed: [
      shop(
        [configMap("far", {}, { namespace: "fresh" }), object("v1", "Namespace", "fresh")],
        syncing("CreateNamespace=true"),
      ),
    ],
  },
  {
    rule: "broken-reference",
    title: "a Pod's account",
    base: shop(),
    faulty: shop([pod]),
    advice: /Add the ServiceAccount/,
    fixed: [shop([pod, account()])],
  },
  {
    rule: "hook-order",
    title: "a hook's new account",
    base: shop(),
    faulty: shop([job("a:1", hook("PreSync"), {}, { serviceAccountName: "debugger" }), account()]),
    advice: /give it the hook PreSync/,
    fixed: [shop([job("a:1", hook("PreSync"), {}, { serviceAccountName: "debugger" }), account(hook("PreSync"))])],
  },
  {
    rule: "hook-order",
    title: "a hook's new claim, which must not become a hook",
    base: shop(),
    faulty: shop([job("a:1", hook("PreSync"), {}, mounting("data")), claim("data")]),
    advice: /^(?!.*give it the hook).*Merge the claim first/,
    fixed: [shop([claim("data")]), shop([job("a:1", hook("PreSync"), {}, mounting("data")), claim("data")])],
  },
  {
    rule: "hook-order",
    title: "a claim that waits for a later pod",
    base: { ...shop(), ...app("storage", [storageClass("WaitForFirstConsumer")]) },
    faulty: shop([claim("data", wave(-1)), deployment("web", { pod: mounting("data") })]),
    advice: /will wait for ever\. Give it the sync wave of its pod/,
    fixed: [shop([claim("data"), deployment("web", { pod: mounting("data") })])],
  },
  {
    rule: "shared-resource",
    title: "a Secret that a Certificate makes too",
    base: { ...shop(), ...app("cart", [certificate("login")]) },
    faulty: shop([secret({ key: "some value" })]),
    advice: /Certificate shop\/web writes it too.*another name/,
    fixed: [shop([secret({ key: "some value" }, {}, "other")])],
  },
];
