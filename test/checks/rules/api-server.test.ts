import { describe, expect, test } from "vitest";
import type { JsonObject } from "../../../src/support/json.ts";
import {
  application,
  config,
  configMap,
  deployment,
  findingsOf,
  like,
  object,
  options,
  planOf,
  set,
  yaml,
} from "../fleet.ts";

const invalid = findingsOf("invalid-object");
const immutable = findingsOf("immutable-field");
const notServed = findingsOf("api-not-served");
const tooLarge = findingsOf("object-too-large");

const withOptions = (...syncOptions: string[]) => ({ syncPolicy: { automated: { prune: true }, syncOptions } });
const objects = (name: string, ...all: JsonObject[]) => ({
  [`apps/${name}/all.yaml`]: yaml(configMap(`${name}-settings`), ...all),
});
const app = (name: string, all: JsonObject[] = [], spec: JsonObject = {}) => ({
  [`argocd/${name}.yaml`]: yaml(application(name, spec)),
  ...objects(name, ...all),
});

const version = (name: string, { depth = {}, ...fields }: JsonObject = {}) => ({
  name,
  served: true,
  storage: name === "v1",
  schema: {
    openAPIV3Schema: {
      type: "object",
      properties: { spec: { type: "object", properties: { depth: { type: "integer", ...(depth as JsonObject) } } } },
    },
  },
  ...fields,
});
const crd = (...versions: JsonObject[]) =>
  object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "queues.mq.example.com", {
    spec: { group: "mq.example.com", scope: "Namespaced", names: { kind: "Queue", plural: "queues" }, versions },
  });
const queue = (depth: number | string, name = "v1") =>
  object(`mq.example.com/${name}`, "Queue", "orders", { spec: { depth } });

describe("invalid-object", () => {
  test("an unknown field is dropped by client-side apply and refused by server-side apply", async () => {
    const head = objects("web", deployment("web", { replica: 2 }));
    expect(await invalid(app("web"), head)).toEqual(like(/^warning web: .*spec\.replica is not a known field/));
    expect(await invalid(app("web", [], withOptions("ServerSideApply=true")), head)).toEqual(
      like(/^error web: .*spec\.replica/),
    );
  });

  test("a fault stays old when an item is inserted before it", async () => {
    const env = (...more: JsonObject[]) =>
      deployment("web", { container: { env: [...more, { name: "DEBUG", value: false }] } });
    expect(await invalid(app("web", [env()]), objects("web", env({ name: "A", value: "b" })))).toEqual(
      like(/^old error/),
    );
  });

  test("a custom resource is held to the CRD of another Application on its cluster", async () => {
    const base = { ...app("operator", [crd(version("v1"))]), ...app("web", [queue(1)]) };
    expect(await invalid(base, objects("web", queue("deep")))).toEqual(
      like(/^error web: .*spec\.depth \("deep"\) must be an integer/),
    );
  });

  test("a stricter CRD warns of the unchanged objects that no longer fit, wherever they are", async () => {
    const stricter = crd(version("v1", { depth: { maximum: 5 } }));
    const elsewhere = { ...app("operator", [crd(version("v1"))]), ...app("web", [queue(9)]) };
    expect(await invalid(elsewhere, objects("operator", stricter))).toEqual(
      like(/^warning web: .*changed CRD.*at most 5/),
    );
    expect(await invalid(app("web", [crd(version("v1")), queue(9)]), objects("web", stricter, queue(9)))).toEqual(
      like(/^warning web/),
    );
  });

  test("an object that no schema covers is counted, and not reported", async () => {
    const plan = await planOf(app("web"), objects("web", queue("deep")));
    expect(plan).toMatchObject({ verdict: "passed", unvalidated: 1, findings: [] });
  });

  test("Argo CD's own kinds are known without their CRDs", async () => {
    const head = {
      "argocd/web.yaml": yaml(application("web", { syncPolicy: { automatic: {} } })),
      "argocd/project.yaml": yaml(object("argoproj.io/v1alpha1", "AppProject", "team", { spec: { sourceRepos: "*" } })),
      "argocd/set.yaml": yaml(set("shops", ["Big_Shop"])),
      ...objects("Big_Shop", configMap("big")),
    };
    expect((await invalid(app("web"), head)).join("\n")).toMatch(
      /(?=.*sourceRepos \("\*"\) must be a list)(?=.*name \("Big_Shop"\))(?=.*syncPolicy\.automatic)/s,
    );
  });

  test("what a secret plugin fills in, and a hook that never runs, are passed over", async () => {
    const secret = object("v1", "Secret", "db", { data: { password: "<path:secret/data/db#password>" } });
    const skipped = configMap("Never_Applied", {}, { annotations: { "helm.sh/hook": "test" } });
    expect(await invalid(app("web"), objects("web", secret, skipped))).toEqual([]);
  });

  test("Force=true cannot go with server-side apply", async () => {
    const forced = configMap("forced", {}, options("Force=true,ServerSideApply=true"));
    expect(await invalid(app("web"), objects("web", forced))).toEqual(like(/^error web: .*Force=true/));
  });

  test("an object needs a namespace from somewhere", async () => {
    const head = app("web", [], { destination: { server: "https://kubernetes.default.svc" } });
    expect(await invalid(app("other"), head)).toEqual(like(/^error web: .*metadata\.namespace is required/));
  });

  test("a tag that was read as a number is a warning", async () => {
    const head = objects("web", deployment("web", { container: { image: "example.com/web:7.2225e+06" } }));
    expect(await invalid(app("web"), head)).toEqual(like(/^warning web: .*read as a number/));
  });

  test("a rule that the server waives for a live object only warns of one", async () => {
    const ingress = (ingressClassName: string) =>
      object("networking.k8s.io/v1", "Ingress", "web", {
        metadata: { annotations: { "kubernetes.io/ingress.class": "old" } },
        spec: { ingressClassName, rules: [{ host: "example.com" }] },
      });
    expect(await invalid(app("web", [ingress("old")]), objects("web", ingress("new")))).toEqual(like(/^warning web/));
    expect(await invalid(app("web"), objects("web", ingress("new")))).toEqual(like(/^error web/));
  });
});

describe("immutable-field", () => {
  const job = (image: string, metadata: JsonObject = {}) =>
    object("batch/v1", "Job", "migrate", {
      metadata,
      spec: { template: { spec: { restartPolicy: "Never", containers: [{ name: "main", image }] } } },
    });
  const newImage = (metadata: JsonObject, spec: JsonObject = {}) =>
    immutable(app("web", [job("a:1", metadata)], spec), objects("web", job("a:2", metadata)));
  const ignoring = {
    ignoreDifferences: [{ group: "batch", kind: "Job", jqPathExpressions: [".spec.template.spec.containers[].image"] }],
  };

  test.each([
    ["a plain Job", {}, {}, [/^error web: .*containers\[0\]\.image \("a:1" to "a:2"\) cannot change/]],
    ["Force on the object", options("Force=true,Replace=true"), {}, [/^warning web: Argo CD will delete and recreate/]],
    ["Force on the Application", {}, withOptions("Force=true"), [/^error/]],
    ["Replace alone", options("Replace=true"), {}, [/^error/]],
    ["Force under server-side apply", options("Force=true,ServerSideApply=true"), {}, [/^error/]],
    ["a hook", { annotations: { "argocd.argoproj.io/hook": "PreSync" } }, {}, []],
    [
      "a hook that stays",
      { annotations: { "helm.sh/hook": "pre-upgrade", "helm.sh/hook-delete-policy": "hook-failed" } },
      {},
      [/^warning web: .*only a retry succeeds/],
    ],
    ["an ignored difference", {}, ignoring, [/^error/]],
    ["a respected one", {}, { ...ignoring, ...withOptions("RespectIgnoreDifferences=true") }, []],
  ] as [string, JsonObject, JsonObject, RegExp[]][])("%s", async (_title, metadata, spec, expected) => {
    expect(await newImage(metadata, spec)).toEqual(like(...expected));
  });

  test("a claim grows only if its class allows it", async () => {
    const sized = (storage: string) =>
      object("v1", "PersistentVolumeClaim", "data", {
        spec: { accessModes: ["ReadWriteOnce"], storageClassName: "disk", resources: { requests: { storage } } },
      });
    const storage = (allowVolumeExpansion: boolean) =>
      app("storage", [
        object("storage.k8s.io/v1", "StorageClass", "disk", { provisioner: "example.com/disk", allowVolumeExpansion }),
      ]);
    const grow = (others: object) =>
      immutable({ ...app("web", [sized("1Gi")]), ...others }, objects("web", sized("2Gi")));
    expect(await grow(storage(false))).toEqual(like(/^error web: .*allowVolumeExpansion/));
    expect(await grow(storage(true))).toEqual([]);
    expect(await grow({})).toEqual([]);
  });
});

describe("api-not-served", () => {
  const users = (...versions: JsonObject[]) => ({
    ...app("operator", [crd(...versions)]),
    ...app("web", [queue(1, "v1beta1")]),
  });

  test("a version that stops being served breaks its unchanged users", async () => {
    const head = objects("operator", crd(version("v1"), version("v1beta1", { served: false })));
    expect(await notServed(users(version("v1"), version("v1beta1")), head)).toEqual(
      like(/^error web: .*v1beta1.*Move it to mq\.example\.com\/v1\./),
    );
  });

  test("one that was not served before either is old", async () => {
    const head = objects("operator", crd(version("v1", { depth: { minimum: 0 } })));
    expect(await notServed(users(version("v1")), head)).toEqual(like(/^old error web/));
  });

  test("a CRD may not drop its storage version, and perhaps not another", async () => {
    const base = app("operator", [crd(version("v1"), version("v1beta1"))]);
    expect(await notServed(base, objects("operator", crd(version("v2", { storage: true }))))).toEqual(
      like(/^error .*drops the version v1,/, /^warning .*v1beta1/),
    );
  });

  test("a CRD that arrives in another Application is a race, unless the dry run is skipped", async () => {
    const head = { ...objects("operator", crd(version("v1"))), ...objects("web", queue(1)) };
    expect(await notServed({ ...app("operator"), ...app("web") }, head)).toEqual(
      like(/^warning web: .*Application operator/),
    );
    expect(
      await notServed({ ...app("operator"), ...app("web", [], withOptions("SkipDryRunOnMissingResource=true")) }, head),
    ).toEqual([]);
  });

  test("a version that a later Kubernetes removes is a warning", async () => {
    const head = objects("web", object("flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", "web"));
    expect(await notServed({ ...config({ kubeVersion: "1.30" }), ...app("web") }, head)).toEqual(
      like(/^warning web: .*removes in 1\.32/),
    );
  });
});

describe("object-too-large", () => {
  const holding = (text: string, metadata: JsonObject = {}) => objects("web", configMap("big", { text }, metadata));

  test.each([
    ["well under the limit", holding("x".repeat(250_000)), []],
    ["within 2% of it", holding("x".repeat(260_000)), [/^warning/]],
    ["over it only with Go's escapes", holding("<".repeat(44_000)), [/^error .*ServerSideApply=true/]],
    ["replaced", holding("x".repeat(300_000), options("Replace=true")), []],
    [
      "with too many annotations of its own",
      holding("", { annotations: { ...options("Replace=true").annotations, note: "x".repeat(270_000) } }),
      [/^error .*annotations total/],
    ],
  ])("%s", async (_title, head, expected) => {
    expect(await tooLarge(app("web"), head)).toEqual(like(...expected));
  });
});

test("a block of variables that is pasted twice is one finding, apart from what the base repeats", async () => {
  const block = Array.from({ length: 30 }, (_, index) => ({ name: `V${index + 10}`, value: "on" }));
  const old = ["X", "Y", "X", "Y"].map((name) => ({ name, value: "on" }));
  const web = (env: JsonObject[]) => app("web", [deployment("web", { container: { env } })]);
  expect((await invalid(web([...block, ...old]), web([...block, ...block, ...old.toReversed()]))).sort()).toEqual(
    like(/^old warning web: .*"X".*stands twice.*"Y"\.$/, /^warning web: .*"V10".*"V11", "V12", "V13" and 26 more\.$/),
  );
});
