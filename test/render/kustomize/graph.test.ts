import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { parseManifests } from "../../../src/kubernetes/yaml/index.ts";
import { RefusedError } from "../../../src/support/errors.ts";
import { parseRemoteBase } from "../../../src/render/kustomize/remote.ts";
import { type Files, temporaryFolder, writeFiles } from "../../support/files.ts";
import { REPO_URL } from "../../support/repository.ts";
import {
  chart,
  chartRepository,
  configMap,
  faultOf,
  namesOf,
  objectsOf,
  prepare,
  serve,
  testRenderer,
} from "../support.ts";

const builtIn = (kind: string, fields: string) =>
  `apiVersion: builtin\nkind: ${kind}\nmetadata: { name: ${kind.toLowerCase()} }\n${fields}\n`;
const jsonPatch = (key: string) => `[{ "op": "add", "path": "/data/${key}", "value": "1" }]`;
const target = { version: "v1", kind: "ConfigMap", name: "a" };
const HELM = { settings: { "kustomize.buildOptions": "--enable-helm" } };

it("finds every file that a kustomization reads, and no other", async () => {
  const read: Files = {
    "app/kustomization.yaml": JSON.stringify({
      Resources: ["link.yaml"],
      bases: ["../alias"],
      components: ["../component"],
      crds: ["crd.json"],
      configurations: ["fields.yaml"],
      patches: [{ path: "patch.json", target }],
      patchesJson6902: [{ path: "6902.json", target }],
      patchesStrategicMerge: ["merge.yaml", configMap("a", "{ inline: x }")],
      replacements: [{ path: "replacement.yaml" }],
      configMapGenerator: [{ name: "made", files: ["key=file.txt"], envs: ["a.env"] }],
      secretGenerator: [{ name: "secret", env: "b.env" }],
      generators: ["generator.yaml"],
      transformers: [
        "../transformers",
        builtIn("PatchTransformer", `path: inline.json\ntarget: ${JSON.stringify(target)}`),
      ],
      helmGlobals: { chartHome: "../charts" },
      helmCharts: [{ name: "web", valuesFile: "values.yaml", additionalValuesFiles: ["more.yaml"] }],
    }),
    "app/link.yaml": { link: "real/a.yaml" },
    "app/real/a.yaml": configMap("a", "{ first: x }"),
    "app/crd.json": "{}",
    "app/fields.yaml": "nameReference: []",
    "app/patch.json": jsonPatch("patch"),
    "app/6902.json": jsonPatch("json"),
    "app/inline.json": jsonPatch("config"),
    "app/folder.json": jsonPatch("folder"),
    "app/merge.yaml": configMap("a", "{ merged: x }"),
    "app/replacement.yaml": "source: { name: b }\ntargets: [{ select: { name: a }, fieldPaths: [data.first] }]",
    "app/file.txt": "text",
    "app/a.env": "A=1",
    "app/b.env": "B=1",
    "app/generator.yaml": builtIn("ConfigMapGenerator", "files: [generated.txt]"),
    "app/generated.txt": "text",
    "app/values.yaml": "a: 1",
    "app/more.yaml": "b: 2",
    alias: { link: "base" },
    "base/kustomization.yml": "resources: [b.yaml]",
    "base/b.yaml": configMap("b"),
    "component/kustomization.yaml":
      "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ncommonAnnotations: { a: b }",
    "transformers/kustomization.yaml": "resources: [patch.yaml]",
    "transformers/patch.yaml": builtIn(
      "PatchJson6902Transformer",
      `path: folder.json\ntarget: ${JSON.stringify(target)}`,
    ),
    ...chart("charts/web", "values: {{ toJson .Values | quote }}"),
  };
  const files = { ...read, "app/unused.yaml": configMap("unused"), "base/README.md": "", "charts/web/README.md": "" };
  const preparation = await prepare(files, { path: "app" }, HELM);
  const built = execFileSync("kustomize", ["build", "app", "--enable-helm"], {
    cwd: writeFiles(temporaryFolder(), files),
    stdio: "pipe",
  });
  expect(await objectsOf(preparation)).toEqual(parseManifests(built.toString()).map(({ object }) => object));
  expect(preparation.inputs).toEqual(Object.keys(read).sort());
});

it("leaves a cycle for kustomize to refuse", async () => {
  const files = { "a/kustomization.yaml": "resources: [../b]", "b/kustomization.yaml": "resources: [../a]" };
  expect((await faultOf(prepare(files, { path: "a" }))).message).toContain("cycle detected");
});

describe("what is remote is fetched by us, and never by kustomize", () => {
  const OTHER = "https://github.com/example/other";

  it("a base, and a component that the Application adds", async () => {
    const other = {
      "deploy/kustomization.yaml": "resources: [../shared]",
      "shared/kustomization.yaml": "resources: [a.yaml]",
      "shared/a.yaml": configMap("a"),
      "suffix/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nnameSuffix: -x",
    };
    const side = await testRenderer().side(
      { "app/kustomization.yaml": `resources: ["${OTHER}//deploy?ref=v1"]` },
      { others: { [`${OTHER}@v1`]: other } },
    );
    const kustomize = { namePrefix: "p-", components: ["github.com/example/other/suffix?ref=v1"] };
    const preparation = await side.prepare({ path: "app", kustomize });
    expect(await namesOf(preparation)).toEqual(["p-a-x"]);
    expect(preparation.inputs).toEqual(["app/kustomization.yaml"]);
  });

  it("a base that is this very repository, at each side", async () => {
    const renderer = testRenderer();
    const files = {
      "app/kustomization.yaml": `resources: ["${REPO_URL}/base"]`,
      "base/kustomization.yaml": "resources: [a.yaml]",
    };
    for (const name of ["before", "after"]) {
      const preparation = await (
        await renderer.side({ ...files, "base/a.yaml": configMap(name) })
      ).prepare({ path: "app" });
      expect(await namesOf(preparation)).toEqual([name]);
      expect(preparation.inputs).toContain("base/a.yaml");
    }
  });

  it("files and a chart", async () => {
    const { url, requests } = await serve({
      ...chartRepository("db", ["1.0.0", "2.0.0"]),
      "/a.yaml": configMap("a"),
      "/motd.txt": "hello",
    });
    const kustomization = {
      resources: [`${url}/a.yaml`],
      configMapGenerator: [{ name: "motd", files: [`${url}/motd.txt`], options: { disableNameSuffixHash: true } }],
      helmCharts: [{ name: "db", repo: url, version: "1.0.0" }],
    };
    const side = await testRenderer({ offline: false }).side({
      "app/kustomization.yaml": JSON.stringify(kustomization),
    });
    const objects = await objectsOf(side.prepare({ path: "app" }, HELM));
    expect(objects.map(({ data }) => data)).toEqual([{}, { version: "1.0.0" }, { "motd.txt": "hello" }]);
    expect(requests.join()).not.toMatch(/Helm|Go-http/);
  });

  it("and offline it is skipped", async () => {
    const files = { "app/kustomization.yaml": "resources: [https://example.com/a.yaml]" };
    expect((await prepare(files, { path: "app" })).fault).toMatchObject({ reason: "offline" });
  });

  // The forms in kustomize's own documentation of remote targets.
  it.each([
    ["https://github.com/o/r//a/b?ref=v1&timeout=9", "https://github.com/o/r", "v1", "a/b"],
    ["github.com/o/r/a?version=v2", "https://github.com/o/r", "v2", "a"],
    ["git@gitlab.com:g/s/r.git/a", "git@gitlab.com:g/s/r.git", "HEAD", "a"],
    ["git::ssh://git@host:22/o/r", "ssh://git@host:22/o/r", "HEAD", ""],
    ["https://dev.azure.com/o/p/_git/r/a", "https://dev.azure.com/o/p/_git/r", "HEAD", "a"],
  ])("reads %s", (text, repoURL, revision, path) => {
    expect(parseRemoteBase(text)).toEqual({ repoURL, revision, path });
  });
});

describe.concurrent("build options", () => {
  const files = {
    "app/kustomization.yaml": "resources: [../a.yaml]",
    "a.yaml": configMap("a"),
    "tame/kustomization.yaml": "resources: [b.yaml]",
    "tame/b.yaml": configMap("b"),
  };
  const side = testRenderer().side(files);
  const LIFTED = "--load-restrictor LoadRestrictionsNone";
  const withOptions = async (path: string, options: string, trusted?: string) =>
    (await side).prepare(
      { path },
      {
        settings: { "kustomize.buildOptions": options },
        trustedBuildOptions: async () => (trusted === undefined ? expect.unreachable() : [trusted]),
      },
    );

  it("are obeyed without asking when they are harmless", async () => {
    const [object] = await objectsOf(withOptions("tame", "--enable-helm --enable-managedby-label --enable-exec"));
    expect(object?.metadata.labels).toHaveProperty(["app.kubernetes.io/managed-by"]);
  });

  it("lift the load restrictions only from the target branch", async () => {
    expect(await namesOf(withOptions("app", LIFTED, "--load-restrictor=LoadRestrictionsNone"))).toEqual(["a"]);
    expect(await faultOf(withOptions("app", LIFTED, ""))).toMatchObject({ reason: "plugin" });
    expect(await namesOf(withOptions("tame", LIFTED, ""))).toEqual(["b"]);
  });

  it("are the author's fault when kustomize does not know them, once they are trusted", async () => {
    expect(await faultOf(withOptions("tame", "--odd", ""))).toMatchObject({ reason: "plugin" });
    expect(await faultOf(withOptions("tame", "--odd", "--odd"))).toBeInstanceOf(RefusedError);
  });

  it("are those of the chosen version up to Argo CD 3.1", async () => {
    const settings = { "kustomize.path.v5": "/custom/kustomize", "kustomize.buildOptions.v5": LIFTED };
    const at = async (version: string) =>
      (await side).prepare(
        { path: "app", kustomize: { version: "v5" } },
        { settings, version, trustedBuildOptions: async () => [LIFTED] },
      );
    expect(await namesOf(at("3.1"))).toEqual(["a"]);
    expect(await faultOf(at("3.2"))).toBeInstanceOf(RefusedError);
  });
});
