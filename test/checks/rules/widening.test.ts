import { expect, test } from "vitest";
import type { JsonObject } from "../../../src/support/json.ts";
import { shop } from "../../sync/objects.ts";
import { config, configMap, deployment, findingsOf, like, object, planOf } from "../fleet.ts";

const exposure = (before: JsonObject[], after: JsonObject[]) =>
  findingsOf("exposure-widens")(shop(before), shop(after));
const privilege = (before: JsonObject[], after: JsonObject[]) =>
  findingsOf("privilege-widens")(shop(before), shop(after));

const service = (name: string, spec: JsonObject = {}, annotations: JsonObject = {}) =>
  object("v1", "Service", name, { metadata: { annotations }, spec: { ports: [{ port: 80 }], ...spec } });
const ingress = (name: string, host: string, annotations: JsonObject = {}) =>
  object("networking.k8s.io/v1", "Ingress", name, { metadata: { annotations }, spec: { rules: [{ host }] } });
const policy = (name: string, spec: JsonObject = {}) =>
  object("networking.k8s.io/v1", "NetworkPolicy", name, {
    spec: { podSelector: { matchLabels: { app: name } }, ...spec },
  });
const BALANCER = { type: "LoadBalancer" };
const INTERNAL = { "service.beta.kubernetes.io/aws-load-balancer-scheme": "internal" };
const pods = { podSelector: { matchLabels: { app: "proxy" } } };
const spaces = { namespaceSelector: { matchLabels: { team: "edge" } } };
const from = (...peers: JsonObject[]) => ({ ingress: [{ from: peers, ports: [{ port: 80 }] }] });

test("warns of each new way in", async () => {
  const ranges = { "nginx.ingress.kubernetes.io/whitelist-source-range": "10.0.0.0/8" };
  const before = [
    service("a"),
    service("b", BALANCER, INTERNAL),
    service("c", { ...BALANCER, loadBalancerSourceRanges: ["10.0.0.0/8"] }),
    ingress("d", "d.example.com", ranges),
  ];
  const after = [
    service("a", { type: "NodePort" }),
    service("b", BALANCER),
    service("c", BALANCER),
    ingress("d", "d.example.com"),
    ingress("e", "e.example.com"),
  ];
  expect((await exposure(before, after)).sort()).toEqual(
    like(
      /^warning shop: Ingress shop\/d admitted only 10.0.0.0\/8/,
      /Ingress shop\/e now serves e.example.com/,
      /shop\/a is now a NodePort/,
      /shop\/b is now a LoadBalancer/,
      /shop\/c admitted only/,
    ),
  );
});

test("is silent on what is internal, renamed, moved or narrowed", async () => {
  const route = object("gateway.networking.k8s.io/v1", "HTTPRoute", "c", { spec: { hostnames: ["c.example.com"] } });
  const before = [service("old", BALANCER), service("a", BALANCER), ingress("c", "c.example.com")];
  const after = [
    service("new", BALANCER),
    service("a", { type: "NodePort" }),
    service("b", BALANCER, INTERNAL),
    route,
    ingress("d", "d.internal.example.com"),
  ];
  expect(await exposure(before, after)).toEqual([]);
});

test("warns of a NetworkPolicy that is opened or removed", async () => {
  const before = [policy("a", from(pods)), policy("b", from({ ...pods, ...spaces })), policy("c"), deployment("c")];
  const after = [policy("a", from()), policy("b", from(pods, spaces)), deployment("c")];
  expect((await exposure(before, after)).sort()).toEqual(
    like(
      /shop\/a now allows ingress from anywhere/,
      /shop\/b has a podSelector and a namespaceSelector/,
      /shop\/c is removed/,
    ),
  );
});

test("is silent on a further peer, a renamed policy, and one that leaves with its pods", async () => {
  const renamed = { ...policy("b"), metadata: { name: "renamed" } };
  const before = [policy("a", from(pods)), policy("b"), policy("c"), deployment("c")];
  expect(await exposure(before, [policy("a", from(pods, spaces)), renamed, deployment("proxy")])).toEqual([]);
});

test("warns of a new policy's two peers, when the podSelector alone finds no pods", async () => {
  expect(await exposure([], [policy("a", from(pods, spaces))])).toEqual(like(/namespaceSelector as two peers/));
});

const secured = (securityContext: JsonObject, pod: JsonObject = {}) =>
  deployment("web", { container: { securityContext }, pod });
const admin = (...names: string[]) =>
  object("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "admin", {
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "cluster-admin" },
    subjects: names.map((name) => ({ kind: "ServiceAccount", namespace: "shop", name })),
  });

test("warns of each new privilege, and of none that was there", async () => {
  const pod = { hostPID: true, volumes: [{ name: "root", hostPath: { path: "/etc" } }] };
  const capabilities = { add: ["NET_ADMIN", "SYS_ADMIN", "NET_BIND_SERVICE"] };
  const before = [secured({ capabilities: { add: ["NET_ADMIN"] } }), admin("old")];
  expect(
    (await privilege(before, [secured({ privileged: true, capabilities }, pod), admin("old", "ci")])).sort(),
  ).toEqual(
    like(/makes ServiceAccount shop\/ci cluster-admin/, /SYS_ADMIN/, /node's \/etc/, /as privileged/, /hostPID/),
  );
});

test("leaves a new Application alone, and blocks where the config says so", async () => {
  const risky = shop([secured({ privileged: true }), service("web", BALANCER)]);
  expect((await planOf({}, risky)).findings.filter(({ rule }) => rule.endsWith("-widens"))).toEqual([]);
  const strict = config({ rules: { "exposure-widens": "error" } });
  expect((await planOf({ ...strict, ...shop([configMap("web")]) }, risky)).verdict).toBe("blocked");
});
