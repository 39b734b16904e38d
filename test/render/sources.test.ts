import { describe, expect, it } from "vitest";
import { NotEvaluatedError, RefusedError } from "../../src/support/errors.ts";
import type { JsonObject } from "../../src/support/json.ts";
import { substitute } from "../../src/render/environment.ts";
import { REPO_URL } from "../support/repository.ts";
import {
  application,
  chart,
  configMap,
  faultOf,
  namesOf,
  objectsOf,
  prepare,
  type RequestOptions,
  testRenderer,
} from "./support.ts";

// What the recorded cases do not cover. Expected values come from reading Argo CD v3.5.1's code, and its release notes.

const OTHER = "https://github.com/example/other.git";
const files = {
  ...chart(
    "chart",
    "all: {{ toJson .Values | quote }}\n  kube: {{ .Capabilities.KubeVersion.Version }}\n  flux: '{{ .Capabilities.APIVersions.Has `flux/v1` }}'",
  ),
  "chart/a1.yaml": "a: 1",
  "chart/a2.yaml": "a: 2",
  "plain/a.yaml": configMap("a"),
  "plain/b.yaml": `# +argocd:skip-file-rendering\n${configMap("b")}`,
  "plain/c.jsonnet": "[null, { kind: 'ConfigMap', metadata: { name: 'c' } }]",
  "built/kustomization.yaml": "resources: [a.yaml]\nnamePrefix: built-",
  "built/a.yaml": configMap("a"),
  "twice/1.jsonnet": "{ kind: 'A', metadata: { name: std.extVar('x') } }",
  "twice/2.jsonnet": "{ kind: 'A', metadata: { name: std.extVar('x') } }",
  "json/none.json": '{"name": "package"}',
  "json/two.json": '{"kind": "A"}\n{"kind": "B"}',
  "json/list.json": '[{"kind": "A"}]',
};
const side = testRenderer().side(files, { others: { [OTHER]: { "values.yaml": "a: other" } } });
const prepared = async (spec: JsonObject, request?: RequestOptions) =>
  (await side).prepareApplication(application(spec), request);
const dataOf = async (spec: JsonObject, request?: RequestOptions) =>
  (await objectsOf(prepared(spec, request)))[0]?.data;
const usingRefs = (valueFiles: string[], ...refs: JsonObject[]) => ({
  sources: [{ path: "chart", helm: { valueFiles } }, ...refs],
});
const syncSource = { targetBranch: "hydrated", path: "out" };

describe.concurrent("Argo CD refuses", () => {
  it.each<[string, JsonObject]>([
    ["repoURL and either spec.source.path or spec.source.chart", {}],
    ["repoURL and either spec.source.path or spec.source.chart", { source: { repoURL: "", path: "plain" } }],
    ["repoURL and either spec.source.path or spec.source.chart", { source: { ref: "values" } }],
    ["either source.path, source.chart, or source.ref", { sources: [{ path: "plain" }, {}] }],
    ["targetRevision is required", { source: { chart: "web", targetRevision: "" } }],
    ["cannot contain any special characters", { sources: [{ ref: "a.b" }] }],
    ["same `ref` key", { sources: [{ ref: "a" }, { ref: "a" }] }],
    ["no source has a 'ref' field", usingRefs(["$values/a.yaml"])],
    ["not one of the available sources ($values)", usingRefs(["$ARGOCD_APP_NAME/a.yaml"], { ref: "values" })],
    ["not supported for 'ref' sources", usingRefs(["$values/a.yaml"], { ref: "values", chart: "web" })],
    [
      "multiple revisions for the same repository",
      usingRefs(
        ["$a/values.yaml", "$b/values.yaml"],
        { ref: "a", repoURL: OTHER },
        { ref: "b", repoURL: OTHER, targetRevision: "v1" },
      ),
    ],
    ["app path is absolute", { source: { path: "/plain" } }],
    ["app path outside root", { source: { path: "plain/../.." } }],
    ["app path does not exist", { source: { path: "absent" } }],
    ["outside repository root", { source: { path: "chart", helm: { valueFiles: ["../../a.yaml"] } } }],
    ["outside repository root", usingRefs(["$values/../a.yaml"], { ref: "values" })],
    ["outside repository root", { source: { path: "plain", directory: { jsonnet: { libs: ["../lib"] } } } }],
    ["the URL scheme 'file' is not allowed", { source: { path: "chart", helm: { valueFiles: ["file:///a.yaml"] } } }],
    ["version 'v2' is not supported", { source: { path: "chart", helm: { version: "v2" } } }],
    ["could not parse kubernetes version", { source: { path: "chart", helm: { kubeVersion: "latest" } } }],
    [
      "expected integer value for count",
      { source: { path: "built", kustomize: { replicas: [{ name: "a", count: "50%" }] } } },
    ],
    ["none.json: Object 'Kind' is missing", { source: { path: "json", directory: { include: "none.json" } } }],
    ["two.json: invalid JSON", { source: { path: "json", directory: { include: "two.json" } } }],
    [
      "list.json: a JSON file must hold exactly one object",
      { source: { path: "json", directory: { include: "list.json" } } },
    ],
    ["drySource.repoURL is required", { sourceHydrator: { drySource: { path: "plain" }, syncSource } }],
    ["targetBranch is required", { sourceHydrator: { drySource: { repoURL: REPO_URL, path: "plain" } } }],
  ])("%s", async (message, spec) => {
    const fault = await faultOf(prepared(spec));
    expect(fault).toBeInstanceOf(RefusedError);
    expect(fault.message).toContain(message);
  });

  it("a ref to another revision of the source's own repository", async () => {
    const pinned = await testRenderer().side(files, { others: { [`${REPO_URL}@v1`]: files } });
    const spec = usingRefs(["$old/chart/a1.yaml"], { ref: "old", targetRevision: "v1" });
    expect((await faultOf(pinned.prepareApplication(application(spec)))).message).toContain(
      "different revision of the same",
    );
  });

  it("every source of a repository with a symlink that leaves it", async () => {
    const fault = await faultOf(prepare({ ...files, "docs/link": { link: "../../outside" } }, { path: "plain" }));
    expect(fault).toMatchObject({ message: expect.stringContaining("out-of-bounds symlinks"), file: "docs/link" });
  });

  it("a directory that is too large, not counting Jsonnet or skipped files", async () => {
    const limited = (size: number) => ({
      parameters: { "reposerver.max.combined.directory.manifests.size": String(size) },
    });
    const [spec, size] = [{ source: { path: "plain" } }, files["plain/a.yaml"].length];
    expect(await namesOf(prepared(spec, limited(size)))).toEqual(["a", "c"]);
    expect((await faultOf(prepared(spec, limited(size - 1)))).message).toContain(
      "exceeded max combined manifest file size",
    );
  });

  it("an empty override file", async () => {
    expect(await faultOf(prepare({ ...files, "plain/.argocd-source.yaml": "" }, { path: "plain" }))).toMatchObject({
      file: "plain/.argocd-source.yaml",
    });
  });
});

describe.concurrent("argocd-cm", () => {
  it("switches tools off", async () => {
    expect(await namesOf(prepared({ source: { path: "plain" } }, { settings: { "jsonnet.enable": "false" } }))).toEqual(
      ["a"],
    );
    expect(
      await namesOf(prepared({ source: { path: "built" } }, { settings: { "kustomize.enable": "false" } })),
    ).toEqual(["a"]);
    const helm = { path: "chart", helm: { releaseName: "a" } };
    expect(await namesOf(prepared({ source: helm }, { settings: { "helm.enable": "false" } }))).toEqual([]);
  });

  it("lists the schemes of value files", async () => {
    const settings = { "helm.valuesFileSchemes": "secrets" };
    const faultWith = (url: string) =>
      faultOf(prepared({ source: { path: "chart", helm: { valueFiles: [url] } } }, { settings }));
    expect((await faultWith("https://example.com/a.yaml")).message).toContain("'https' is not allowed");
    expect(await faultWith("secrets:///etc/a.yaml")).toMatchObject({ reason: "plugin" });
  });
});

describe.concurrent("the version of Argo CD", () => {
  it("decides whether the skip marker counts", async () => {
    expect(await namesOf(prepared({ source: { path: "plain" } }, { version: "3.0" }))).toEqual(["a", "b", "c"]);
  });

  it("decides whether value files are globs", async () => {
    const source = { path: "chart", helm: { valueFiles: ["a*.yaml"] } };
    expect((await dataOf({ source }, { version: "3.4" })).all).toBe('{"a":2}');
    expect(await faultOf(prepared({ source }, { version: "3.3" }))).toBeInstanceOf(RefusedError);
  });

  it("decides where a repeated value file counts", async () => {
    const source = { path: "chart", helm: { valueFiles: ["a1.yaml", "a2.yaml", "./a1.yaml"] } };
    expect((await dataOf({ source }, { version: "3.4" })).all).toBe('{"a":2}');
    expect((await dataOf({ source }, { version: "3.3" })).all).toBe('{"a":1}');
  });

  it("decides whether the project is in the environment, and how much of a Kubernetes version is kept", async () => {
    const source = { path: "chart", helm: { parameters: [{ name: "p", value: "$ARGOCD_APP_PROJECT_NAME" }] } };
    const kubeVersion = "1.30.2-gke.1";
    expect(await dataOf({ source }, { version: "2.14", kubeVersion })).toMatchObject({
      all: '{"p":""}',
      kube: "v1.30.2-gke.1",
    });
    expect(await dataOf({ source }, { version: "3.1", kubeVersion })).toMatchObject({
      all: '{"p":"default"}',
      kube: "v1.30.2",
    });
  });

  it("decides whether a dry source has tool blocks", async () => {
    const drySource = { repoURL: REPO_URL, path: "built", kustomize: { namePrefix: "dry-" } };
    const spec = { source: { path: "plain" }, sourceHydrator: { drySource, syncSource } };
    expect(await namesOf(prepared(spec, { version: "3.3" }))).toEqual(["dry-a"]);
    expect(await namesOf(prepared(spec, { version: "3.2" }))).toEqual(["built-a"]);
  });
});

it("tells a dry source nothing of the cluster", async () => {
  const request = { kubeVersion: "1.19.0", apiVersions: ["flux/v1"] };
  expect(await dataOf({ source: { path: "chart" } }, request)).toMatchObject({ kube: "v1.19.0", flux: "true" });
  const dry = await dataOf(
    { sourceHydrator: { drySource: { repoURL: REPO_URL, path: "chart" }, syncSource } },
    request,
  );
  expect(dry.flux).toBe("false");
  expect(dry.kube).not.toBe("v1.19.0");
});

it("reads a ref from the root of its repository, and tells which files it used", async () => {
  const helm = { valueFiles: ["a1.yaml", "absent.yaml", "$other/values.yaml"], ignoreMissingValueFiles: true };
  const preparation = await prepared({
    sources: [
      { path: "chart", helm },
      { ref: "other", repoURL: OTHER },
    ],
  });
  expect((await objectsOf(preparation))[0]?.data.all).toBe('{"a":"other"}');
  expect(preparation.sources).toMatchObject([
    {
      tool: "helm",
      valueFiles: [{ path: "chart/a1.yaml" }, { path: "values.yaml" }],
      skippedValueFiles: ["absent.yaml"],
    },
    { tool: "none", specPath: ["spec", "sources", 1] },
  ]);
  expect(preparation.inputs).toEqual(["chart/Chart.yaml", "chart/a1.yaml", "chart/templates/settings.yaml"]);
});

it("substitutes Jsonnet's variables again for each file", async () => {
  const jsonnet = { extVars: [{ name: "x", value: "$$ARGOCD_APP_NAME" }] };
  expect(await namesOf(prepared({ source: { path: "twice", directory: { jsonnet } } }))).toEqual([
    "$ARGOCD_APP_NAME",
    "web",
  ]);
});

it("lets null in an override remove nothing but a key of valuesObject", async () => {
  const override = "helm:\n  parameters: null\n  valuesObject: { gone: null, added: 3 }";
  const helm = { parameters: [{ name: "p", value: "1" }], valuesObject: { gone: 1, kept: 2 } };
  const [object] = await objectsOf(
    prepare({ ...files, "chart/.argocd-source.yaml": override }, { path: "chart", helm }),
  );
  expect(object?.data.all).toBe('{"added":3,"kept":2,"p":1}');
});

it("names the override file of an Application outside the control plane's namespace with that namespace", async () => {
  const overridden = await testRenderer().side({
    ...files,
    "built/.argocd-source-team_web.yaml": "kustomize: { namePrefix: team- }",
  });
  const manifest = { ...application({ source: { path: "built" } }), metadata: { name: "web", namespace: "team" } };
  expect(await namesOf(overridden.prepareApplication(manifest))).toEqual(["team-a"]);
});

it("lets a root name one file", async () => {
  expect(await namesOf(prepared({ source: { path: "plain/a.yaml" } }, { root: true }))).toEqual(["a"]);
  expect(await namesOf(prepared({ source: { path: "built/kustomization.yaml" } }, { root: true }))).toEqual([
    "built-a",
  ]);
});

it("is not evaluated when it can read a submodule that could not be fetched", async () => {
  const fault = new NotEvaluatedError("offline", { reason: "offline", remedy: "" });
  const partial = await testRenderer().side(files, { missingSubmodules: new Map([["vendor", fault]]) });
  expect((await partial.prepare({ path: "vendor/app" })).fault).toBe(fault);
  expect(
    (await partial.prepare({ path: "chart", helm: { valueFiles: ["/vendor/a.yaml"], ignoreMissingValueFiles: true } }))
      .fault,
  ).toBe(fault);
  expect((await partial.prepare({ path: "plain" })).fault).toBeUndefined();
});

it.each([
  ["$X ${X} $XY ${X}Y", "x x  xY"],
  ["$1a $* ${X:-d}", "a  "],
  ["$$X $(X) $ a$", "$X $(X) $ a$"],
  ["a${}b${c", "abc"],
])("substitutes %s as Go's os.Expand does", (text, expected) => {
  expect(substitute(text, new Map([["X", "x"]]))).toBe(expected);
});
