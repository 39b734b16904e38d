// What the recorded cases leave out. The expected values come from reading Argo CD's applicationset/ code at v3.5.1.
import { describe, expect, test } from "vitest";
import { setPolicy, updatedApplication } from "../../src/applicationset/policy.ts";
import { applicationOf, applicationSpec, expand, settingsOf } from "../support/argocd.ts";

const generators = [{ list: { elements: [{ app: "web" }] } }];
const template = (spec = {}, metadata = {}) => ({
  metadata: { name: "web", ...metadata },
  spec: applicationSpec("web", spec),
});
const withHelm = (helm) => ({ source: { repoURL: "r", helm } });

describe("rendering", () => {
  test("a flat tag counts only if one line holds both its ends", async () => {
    expect((await expand("{{\napp}}", { generators })).names).toEqual(["{{\napp}}"]);
    expect((await expand("{{app}} {{\napp}}", { generators })).names).toEqual(["web web"]);
  });

  test("an option other than missingkey is refused, in Go mode only", async () => {
    const spec = { generators, goTemplateOptions: ["strict"] };
    expect((await expand("x", spec)).names).toEqual(["x"]);
    expect((await expand("x", { ...spec, goTemplate: true })).names).toContain("panics");
  });

  test("a template cannot stand where a boolean belongs", async () => {
    const { fault } = await expand("", {
      generators,
      template: template({ syncPolicy: { automated: { prune: "{{app}}" } } }),
    });
    expect(fault.message).toContain("spec.template.spec.syncPolicy.automated.prune must be a boolean");
  });

  test("a failure in a generator's own template points there", async () => {
    const own = { list: { ...generators[0].list, template: { metadata: { name: "{{ nope }}" } } } };
    const { fault } = await expand("x", { goTemplate: true, generators: [own] });
    expect(fault.path).toEqual(["spec", "generators", 0, "list", "template", "metadata", "name"]);
  });

  test("a generator's valuesObject is taken whole", async () => {
    const own = { list: { ...generators[0].list, template: { spec: withHelm({ valuesObject: { a: 1 } }) } } };
    const { objects } = await expand("", {
      generators: [own],
      template: template(withHelm({ valuesObject: { b: 2 }, releaseName: "r" })),
    });
    expect(objects[0].spec.source.helm).toEqual({ valuesObject: { a: 1 }, releaseName: "r" });
  });

  test("a parameter that holds itself is a limit, not a crash", async () => {
    const { fault } = await expand('{{ $_ := set . "self" . }}{{ . }}', { goTemplate: true, generators });
    expect(fault.reason).toBe("limit");
  });

  test("RollingSync turns automated sync off, where the controller has it enabled", async () => {
    const strategy = { type: "RollingSync", rollingSync: { steps: [{}] } };
    const spec = { generators, strategy, template: template({ syncPolicy: { automated: { prune: true } } }) };
    const settings = settingsOf({ parameters: { "applicationsetcontroller.enable.progressive.syncs": "true" } });
    expect((await expand("", spec)).objects[0].spec.syncPolicy.automated).toEqual({ prune: true });
    expect((await expand("", spec, { settings })).objects[0].spec.syncPolicy.automated).toEqual({
      prune: true,
      enabled: false,
    });
  });
});

describe("templatePatch", () => {
  const patched = async (templatePatch, base = template()) =>
    (await expand("", { generators, template: base, templatePatch })).objects[0];

  test("can rename, but changes neither project nor namespace", async () => {
    const { metadata, spec } = await patched("metadata: {name: other, namespace: x}\nspec: {project: x}");
    expect([metadata.name, metadata.namespace, spec.project]).toEqual(["other", "argocd", "default"]);
  });

  test("a blank one changes nothing", async () => {
    expect(await patched(" \n# nothing\n")).toEqual(await patched(undefined));
  });

  test.each([
    ["finalizers: [c]", ["c", "a", "b"]],
    ["finalizers: [b, c]", ["a", "b", "c"]],
    ["$deleteFromPrimitiveList/finalizers: [a]", ["b"]],
    ["finalizers: null", undefined],
  ])("%s", async (patch, finalizers) => {
    expect(
      (await patched(`metadata:\n  ${patch}`, template({}, { finalizers: ["a", "b"] }))).metadata.finalizers,
    ).toEqual(finalizers);
  });

  test("$patch: replace takes a map whole", async () => {
    expect((await patched("spec: {destination: {$patch: replace, name: eu}}")).spec.destination).toEqual({
      name: "eu",
    });
  });

  test("what it adds to valuesObject loses its nulls", async () => {
    const { spec } = await patched("spec: {source: {helm: {valuesObject: {a: {b: null, c: 1}}}}}");
    expect(spec.source.helm.valuesObject).toEqual({ a: { c: 1 } });
  });
});

describe("updates", () => {
  const POLICY = "applicationsetcontroller.policy";
  const OVERRIDE = "applicationsetcontroller.enable.policy.override";

  test.each([
    [undefined, {}, true, true],
    ["create-only", {}, false, false],
    ["create-update", {}, true, false],
    ["create-delete", {}, false, true],
    ["create-only", { [POLICY]: "sync" }, true, true],
    ["create-only", { [POLICY]: "sync", [OVERRIDE]: "true" }, false, false],
    ["create-only", { [OVERRIDE]: "false" }, true, true],
    [undefined, { [POLICY]: "create-update" }, true, false],
  ])("policy %s under %j", (applicationsSync, parameters, update, remove) => {
    expect(setPolicy({ spec: { syncPolicy: { applicationsSync } } }, settingsOf({ parameters }))).toEqual({
      update,
      delete: remove,
    });
  });

  const update = (spec, live, generated, parameters = {}) =>
    updatedApplication({ spec }, live, generated, settingsOf({ parameters }));
  const revised = (targetRevision, path = "shop") => applicationOf({ source: { repoURL: "r", path, targetRevision } });

  test("create-only keeps the live Application", async () => {
    expect(await update({ syncPolicy: { applicationsSync: "create-only" } }, revised("1"), revised("2"))).toEqual(
      revised("1"),
    );
  });

  test("preserved keys and deletion-hook finalizers keep their live values", async () => {
    const hook = "post-delete-finalizer.argocd.argoproj.io/cleanup";
    const live = applicationOf(
      {},
      { labels: { a: "old", b: "old" }, annotations: { c: "old" }, finalizers: [hook, "other"] },
    );
    const generated = applicationOf({}, { labels: { a: "new", b: "new" } });
    const parameters = { "applicationsetcontroller.global.preserved.annotations": "x, c" };
    const { metadata } = await update({ preservedFields: { labels: ["a"] } }, live, generated, parameters);
    expect(metadata).toMatchObject({ labels: { a: "old", b: "new" }, annotations: { c: "old" }, finalizers: [hook] });
  });

  test.each([
    [{ jsonPointers: ["/spec/source/targetRevision"] }, "1"],
    [{ jqPathExpressions: [".spec.source.targetRevision"], name: "shop" }, "1"],
    [{ jsonPointers: ["/spec/source/targetRevision"], name: "other" }, "2"],
  ])("ignoring %j", async (rule, revision) => {
    expect(await update({ ignoreApplicationDifferences: [rule] }, revised("1"), revised("2", "moved"))).toEqual(
      revised(revision, "moved"),
    );
  });

  test("another change in a list resends it without the ignored fields", async () => {
    const spec = { ignoreApplicationDifferences: [{ jqPathExpressions: [".spec.sources[].targetRevision"] }] };
    const app = (targetRevision, path) => applicationOf({ sources: [{ repoURL: "r", path, targetRevision }] });
    expect(await update(spec, app("1", "a"), app("2", "a"))).toEqual(app("1", "a"));
    expect(await update(spec, app("1", "a"), app("2", "b"))).toEqual(app(undefined, "b"));
  });
});
