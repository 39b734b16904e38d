import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { Plugin } from "../../src/config/plugins.ts";
import { parseYaml } from "../../src/kubernetes/yaml/index.ts";
import { RefusedError } from "../../src/support/errors.ts";
import { type JsonObject, listAt } from "../../src/support/json.ts";
import { type Files, temporaryFolder } from "../support/files.ts";
import { chart, configMap, faultOf, namesOf, objectsOf, testRenderer } from "./support.ts";

// Expected values come from reading Argo CD v3.5.1's cmpserver and repo-server code.

const shell = (script: string) => ({ command: ["sh", "-ec"], args: [script] });
const plugin = (name: string, spec: Partial<Plugin["spec"]> = {}): Plugin => ({
  metadata: { name },
  spec: { generate: shell(`printf '${configMap(name)}'`), ...spec },
});

async function prepare(plugins: Plugin[], files: Files, source: JsonObject = {}) {
  return (await testRenderer({ plugins }).side(files)).prepare({ path: "app", ...source });
}

describe.concurrent("a declared plugin", () => {
  const files = { "app/plain.yaml": configMap("plain"), "app/deep/er/marker.cue": "" };

  it("gets Argo CD's variables, and none of the job's", async () => {
    const print = "console.log(JSON.stringify({ kind: 'ConfigMap', data: process.env }))";
    const plugins = [plugin("env", { generate: { command: [process.execPath, "-e", print] } })];
    const side = await testRenderer({ plugins, env: { ...process.env, GITHUB_TOKEN: "canary" } }).side(files);
    const parameters = [
      { name: "image-tag", string: "1" },
      { name: "list", array: ["a", "b"] },
      { name: "map", map: { "z.z": "1", a: "2" } },
    ];
    const env = [{ name: "PATH", value: "$ARGOCD_APP_NAME@$KUBE_VERSION$HOME" }];
    const source = { path: "app", plugin: { name: "env", env, parameters } };
    const [object] = await objectsOf(side.prepare(source, { apiVersions: ["v1", "apps/v1"] }));
    expect(object?.data).toMatchObject({
      ARGOCD_APP_NAMESPACE: "shop",
      ARGOCD_APP_REVISION_SHORT: "aaaaaaa",
      KUBE_API_VERSIONS: "v1,apps/v1",
      ARGOCD_ENV_PATH: "web@1.34.0",
      ARGOCD_APP_PARAMETERS:
        '[{"name":"image-tag","string":"1"},{"array":["a","b"],"name":"list"},{"map":{"a":"2","z.z":"1"},"name":"map"}]',
      PARAM_IMAGE_TAG: "1",
      PARAM_LIST_1: "b",
      PARAM_MAP_Z_Z: "1",
    });
    expect(JSON.stringify(object)).not.toContain("canary");
  });

  it("runs init and generate in a copy of its own", async () => {
    const plugins = [
      plugin("sed", { init: shell("echo '  x: z' >> ../shared.yaml"), generate: shell("cat ../shared.yaml") }),
    ];
    const side = await testRenderer({ plugins }).side({ ...files, "other/a": "", "shared.yaml": "kind: A\ndata:\n" });
    for (const path of ["app", "other"]) {
      expect(await objectsOf(side.prepare({ path, plugin: { name: "sed" } }))).toEqual([
        { kind: "A", data: { x: "z" } },
      ]);
    }
  });

  it.each([
    [{ fileName: "./plain.*" }, "found"],
    [{ fileName: "**/marker.cue" }, "plain"],
    [{ find: { glob: "**/marker.cue" } }, "found"],
    [{ find: shell("ls deep") }, "found"],
    [{ find: shell("true") }, "plain"],
    [{ fileName: "absent", find: { glob: "*" } }, "plain"],
    [undefined, "plain"],
  ])("with the discovery rule %j renders %s", async (discover, name) => {
    expect(await namesOf(prepare([plugin("found", { discover })], files))).toEqual([name]);
  });

  it("is chosen by name among those that accept, and never over a block", async () => {
    const plugins = ["b", "a"].map((name) => plugin(name, { discover: { fileName: "*" } }));
    expect(await namesOf(prepare(plugins, files))).toEqual(["a"]);
    expect(await namesOf(prepare(plugins, files, { directory: { recurse: true } }))).toEqual(["plain"]);
  });

  it("is named with its version, and must still pass its own rule", async () => {
    const plugins = [plugin("cue", { version: "v1" }), plugin("picky", { discover: { fileName: "absent" } })];
    expect(await namesOf(prepare(plugins, files, { plugin: { name: "cue-v1" } }))).toEqual(["cue"]);
    expect(await faultOf(prepare(plugins, files, { plugin: { name: "cue" } }))).toMatchObject({ reason: "plugin" });
    expect(await faultOf(prepare(plugins, files, { plugin: { name: "picky" } }))).toBeInstanceOf(RefusedError);
  });

  it.each([
    [shell("echo broken >&2; exit 3"), { message: "the plugin it failed: broken" }],
    [shell("no-such-program"), { reason: "binary" }],
    [{ command: ["no-such-program"] }, { reason: "binary" }],
    [shell("kill -9 $$"), { reason: "system" }],
  ])("whose command is %j has the fault %j", async (generate, fault) => {
    expect(await faultOf(prepare([plugin("it", { generate })], files, { plugin: { name: "it" } }))).toMatchObject(
      fault,
    );
  });

  it("leaves nothing in the cache", async () => {
    const cacheDir = temporaryFolder();
    const renderer = testRenderer({ plugins: [plugin("it")], cacheDir });
    await objectsOf((await renderer.side(files)).prepare({ path: "app", plugin: { name: "it" } }));
    await renderer.close();
    expect(fs.readdirSync(cacheDir)).toEqual([]);
  });
});

it("knows without running anything that an undeclared plugin cannot be evaluated, and what affects it", async () => {
  const files = {
    "app/kustomization.yaml": "resources: [../base]",
    "base/kustomization.yaml": "resources: [a.yaml]",
    "base/a.yaml": configMap("a"),
    "README.md": "",
  };
  const edited = (edit: Files) => prepare([], { ...files, ...edit }, { plugin: { name: "vault" } });
  const [before, unrelated, related] = await Promise.all([
    edited({}),
    edited({ "README.md": "x" }),
    edited({ "base/a.yaml": configMap("b") }),
  ]);
  expect(before.fault).toMatchObject({ reason: "plugin" });
  expect(before.inputs).toEqual(expect.arrayContaining(["app", "base/a.yaml"]));
  expect(unrelated.key).toBe(before.key);
  expect(related.key).not.toBe(before.key);
});

describe.concurrent("the recipes of docs/plugins.md", () => {
  const page = fs.readFileSync(path.resolve("docs/plugins.md"), "utf8");
  const plugins = [...page.matchAll(/```yaml\n([^]*?)```/g)].flatMap(([, text = ""]) =>
    listAt(parseYaml(text), "plugins").map((each) => Plugin.parse(each)),
  );

  it("envsubst", async () => {
    const files = {
      "app/a.yaml": configMap("${ARGOCD_ENV_COLOUR}").trim(),
      "app/b.yaml": configMap("$ARGOCD_APP_NAME"),
    };
    const source = { plugin: { name: "envsubst", env: [{ name: "COLOUR", value: "blue" }] } };
    expect(await namesOf(prepare(plugins, files, source))).toEqual(["blue", "web"]);
  });

  it("Helm, then Kustomize", async () => {
    const files = {
      ...chart("app", "place: {{ .Release.Namespace }}"),
      "app/kustomization.yaml": "resources: [all.yaml]\nnamePrefix: x-",
    };
    const objects = await objectsOf(prepare(plugins, files, { plugin: { name: "kustomized-helm" } }));
    expect(objects).toMatchObject([{ metadata: { name: "x-app" }, data: { place: "shop" } }]);
  });

  it("kpt", async () => {
    const Kptfile =
      'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\n  annotations:\n    config.kubernetes.io/local-config: "true"\n';
    const preparation = await prepare(plugins, { "app/Kptfile": Kptfile, "app/deep/a.yaml": configMap("a") });
    expect(await namesOf(preparation)).toEqual(["a"]);
  });
});
