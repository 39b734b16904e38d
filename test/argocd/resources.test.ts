// The expected values come from reading Argo CD's controller, util/argo and gitops-engine at v3.5.1.
import { describe, expect, test } from "vitest";
import { ignoredPaths, selectPaths } from "../../src/argocd/ignore-differences.ts";
import { toResources } from "../../src/argocd/resources.ts";
import { trackingLabel } from "../../src/argocd/tracking.ts";
import { applicationOf, LOCAL, settingsOf } from "../support/argocd.ts";

const object = (kind, metadata = {}, apiVersion = "v1") => ({ apiVersion, kind, metadata: { name: "a", ...metadata } });

function process(objects, settings = {}) {
  const rendered = objects.map((item) => ({ object: item, source: 0 }));
  const isClusterScoped = (_, kind) => kind === "Namespace";
  return toResources(rendered, {
    application: applicationOf(),
    settings: settingsOf(settings),
    cluster: { server: LOCAL },
    isClusterScoped,
  });
}
const idsOf = (objects, settings) => process(objects, settings).resources.map(({ id }) => id);

describe("post-processing", () => {
  test("namespaces are filled and dropped before duplicates are found", () => {
    const objects = [
      object("Secret"),
      object("Secret", { namespace: "shop" }),
      object("Namespace", { namespace: "x" }),
    ];
    const { resources, overridden } = process(objects);
    expect(resources.map(({ id }) => id)).toEqual(["/Secret/shop/a", "/Namespace//a"]);
    expect(resources[0].object).toBe(objects[1]);
    expect(overridden.map((resource) => resource.object)).toEqual([objects[0]]);
  });

  test("objects with a generateName never collide", () => {
    const job = object("Pod", { name: undefined, generateName: "run-" });
    expect(new Set(idsOf([job, job])).size).toBe(2);
  });

  test("exclusions drop kinds, and inclusions all others on their clusters", () => {
    const objects = [object("Event"), object("Secret"), object("Job", {}, "batch/v1")];
    expect(idsOf(objects, { values: { "resource.exclusions": "- apiGroups: ['ba*']" } })).toEqual(["/Secret/shop/a"]);
    expect(idsOf(objects, { values: { "resource.inclusions": "- kinds: [Job, Event]" } })).toEqual([
      "batch/Job/shop/a",
    ]);
    expect(
      idsOf(objects, { values: { "resource.inclusions": "- {kinds: [Job], clusters: [https://other]}" } }),
    ).toHaveLength(2);
  });

  test.each([
    [{ "helm.sh/hook": "pre-install, pre-upgrade,post-delete" }, "3.5", ["PreSync", "PostDelete"]],
    [{ "helm.sh/hook": "pre-install", "argocd.argoproj.io/hook": "PostSync" }, "3.5", ["PostSync"]],
    [{ "helm.sh/hook": "test" }, "3.5", ["Skip"]],
    [{ "helm.sh/hook": "crd-install" }, "3.5", []],
    [{ "argocd.argoproj.io/hook": "Skip" }, "3.5", ["Skip"]],
    [{ "helm.sh/hook": "pre-delete" }, "3.3", ["PreDelete"]],
    [{ "helm.sh/hook": "pre-delete" }, "3.2", ["Skip"]],
  ])("the hook %j in %s", (annotations, version, hooks) => {
    expect(process([object("Pod", { annotations })], { version }).resources[0].hooks).toEqual(hooks);
  });

  test("a non-string fails only in the map that tracking edits, and never on a CRD", () => {
    const [labelled, annotated] = ["labels", "annotations"].map((field) => [object("Secret", { [field]: { n: 1 } })]);
    expect(() => process(annotated)).toThrow("metadata.annotations");
    expect(() => process(labelled, { version: "2.14" })).toThrow("metadata.labels");
    expect(idsOf(labelled)).toHaveLength(1);
    expect(
      idsOf([object("CustomResourceDefinition", { annotations: { n: 1 } }, "apiextensions.k8s.io/v1")]),
    ).toHaveLength(1);
  });

  test("the tracking label is cut only beside the annotation", () => {
    const application = applicationOf({}, { name: `${"a".repeat(62)}-b` });
    const valueUnder = (method) =>
      trackingLabel(application, settingsOf({ values: { "application.resourceTrackingMethod": method } }))?.value;
    expect(["annotation", "label", "annotation+label"].map(valueUnder)).toEqual([
      undefined,
      application.metadata.name,
      "a".repeat(62),
    ]);
  });
});

describe("ignored differences", () => {
  const value = { a: { "b/c": 1 }, list: [{ name: "x" }, { name: "y" }, { name: "z" }] };

  test("pointers name only what is there", async () => {
    const jsonPointers = ["/a/b~1c", "/list/1/name", "/list/-1", "/missing", "/list/length", "/a/constructor", ""];
    expect(await selectPaths(value, { jsonPointers })).toEqual([
      ["a", "b/c"],
      ["list", 1, "name"],
      ["list", 2],
    ]);
  });

  test.each([
    ['.list[] | select(.name == "y")', [["list", 1]]],
    [".list[-1].name, .missing.deep", [["list", 2, "name"]]],
    [".list[:1]", [["list", 0]]],
    [".a[0]", []],
    [".[", []],
  ])("the expression %s", async (expression, paths) => {
    expect(await selectPaths(value, { jqPathExpressions: [expression] })).toEqual(paths);
  });

  test("an endless expression is skipped, and the next still runs", async () => {
    expect(await selectPaths(value, { jqPathExpressions: ["until(false; .)", ".a"] })).toEqual([["a"]]);
  });

  test.each([
    [[{ group: "apps", kind: "Deploy*", jsonPointers: ["/spec"] }], {}, ["spec", "status"]],
    [[{ kind: "Deployment", jsonPointers: ["/spec"] }], {}, ["status"]],
    [[{ group: "*", kind: "*", namespace: "other", jsonPointers: ["/spec"] }], {}, ["status"]],
    [[], { version: "2.14" }, []],
    [[], { values: { "resource.compareoptions": "ignoreResourceStatusField: off" } }, []],
    [
      [],
      { values: { "resource.customizations.ignoreDifferences.apps_Deployment": "jsonPointers: [/spec]" } },
      ["spec", "status"],
    ],
    [
      [],
      { values: { "resource.customizations.ignoreDifferences.all": "jqPathExpressions: [.spec]" } },
      ["spec", "status"],
    ],
    [
      [],
      { values: { "resource.customizations": "apps/Deployment: {ignoreDifferences: 'jsonPointers: [/spec]'}" } },
      ["spec", "status"],
    ],
  ])("the rules %j under %j", async (ignoreDifferences, settings, fields) => {
    const [resource] = process([{ ...object("Deployment", {}, "apps/v1"), spec: {}, status: {} }]).resources;
    const paths = await ignoredPaths(resource, applicationOf({ ignoreDifferences }), settingsOf(settings));
    expect(paths.flat().map(String).sort()).toEqual(fields);
  });
});
