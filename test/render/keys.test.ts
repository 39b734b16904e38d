import { spawnSync } from "node:child_process";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseManifests } from "../../src/kubernetes/yaml/index.ts";
import { asFault } from "../../src/support/errors.ts";
import type { JsonObject } from "../../src/support/json.ts";
import { type Files, temporaryFolder, writeFiles } from "../support/files.ts";
import { chart, configMap, objectsOf, packed, prepare, testRenderer } from "./support.ts";

const FLEET: Record<string, string | { link: string }> = {
  ...chart(
    "chart",
    'a: {{ tpl .Values.a . | quote }}\n  b: {{ .Files.Get (printf "tags/%s" .Values.tag) | quote }}',
    "dependencies: [{ name: lib, version: 1.0.0, repository: file://../lib }]",
  ),
  "chart/values.yaml": "a: v0\ntag: web",
  "chart/values-dev.yaml": "a: '{{ .Files.Get \"motd.txt\" }} v0'",
  "chart/values-prod.yaml": "a: v0",
  "chart/motd.txt": "v0",
  "chart/tags/web": { link: "../../shared/tag" },
  "chart/README.md": "v0",
  ...chart("lib", "a: v0"),
  "shared/tag": "v0",
  "overlay/kustomization.yaml":
    "resources: [../base]\nnameSuffix: -v0\nconfigMapGenerator: [{ name: env, envs: [a.env] }]",
  "overlay/a.env": "A=v0",
  "base/kustomization.yaml": "resources: [a.yaml]",
  "base/a.yaml": configMap("v0"),
  "base/unused.yaml": configMap("unused-v0"),
  "code/main.jsonnet": "{ kind: 'A', a: import 'a.libsonnet', b: 'v0' }",
  "vendor/a.libsonnet": "[importstr '../shared/tag', 'v0']",
  "vendor/unused.libsonnet": "'v0'",
};

/** Each Application, with the commands that render it from a plain checkout. */
const APPLICATIONS: Record<string, { source: JsonObject; commands: string[] }> = {
  dev: {
    source: { path: "chart", helm: { valueFiles: ["values-dev.yaml"] } },
    commands: ["helm dependency build chart", "helm template web chart -f chart/values-dev.yaml"],
  },
  prod: {
    source: { path: "chart", helm: { valueFiles: ["values-prod.yaml"] } },
    commands: ["helm dependency build chart", "helm template web chart -f chart/values-prod.yaml"],
  },
  overlay: { source: { path: "overlay" }, commands: ["kustomize build overlay"] },
  code: {
    source: { path: "code", directory: { jsonnet: { libs: ["vendor"] } } },
    commands: ["jsonnet -J code -J vendor code/main.jsonnet"],
  },
};

const renderer = testRenderer();

async function prepareAll(files: Files) {
  const side = await renderer.side(files);
  return Promise.all(Object.values(APPLICATIONS).map(({ source }) => side.prepare(source)));
}

function renderPlainly(files: Files) {
  const cwd = writeFiles(temporaryFolder(), files);
  return Object.values(APPLICATIONS).map(({ commands }) => {
    const runs = commands
      .map((command) => command.split(" "))
      .map(([program = "", ...args]) =>
        spawnSync(program, args, { cwd, encoding: "utf8", env: { PATH: process.env.PATH, HOME: cwd } }),
      );
    return runs.every(({ status }) => status === 0)
      ? parseManifests(runs.at(-1)?.stdout ?? "").map(({ object }) => object)
      : "failed";
  });
}

it("gives equal keys, after random edits, only where the renderers themselves give equal output", async () => {
  const [before, expectedBefore] = [await prepareAll(FLEET), renderPlainly(FLEET)];
  const existing = Object.entries(FLEET).flatMap(([name, content]) =>
    typeof content === "string" ? [[name, content] as const] : [],
  );
  const edit = fc.oneof(
    {
      weight: 4,
      arbitrary: fc
        .constantFrom(...existing)
        .map(([name, content]): Files => ({ [name]: content.replace("v0", "v1") })),
    },
    { weight: 1, arbitrary: fc.constantFrom(...existing).map(([name]): Files => ({ [name]: null })) },
    {
      weight: 1,
      arbitrary: fc.constantFrom<Files>(
        { "code/a.libsonnet": "1" },
        { "chart/templates/new.yaml": configMap("new") },
        { "chart/.helmignore": "motd.txt" },
        { "chart/tags/web": { link: "../motd.txt" } },
      ),
    },
  );
  const property = fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 3 }), async (edits) => {
    const files = Object.assign({}, FLEET, ...edits);
    const expected = renderPlainly(files);
    for (const [index, after] of (await prepareAll(files)).entries()) {
      if (after.key === before[index]?.key) expect(expected[index]).toEqual(expectedBefore[index]);
      expect(await objectsOf(after).catch((error) => asFault(error) && "failed")).toEqual(expected[index]);
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 10 });
});

describe("an edit changes the keys of those that can read it, and no others", () => {
  const before = prepareAll(FLEET);
  it.each([
    ["chart/values-prod.yaml", ["prod"]],
    ["chart/motd.txt", ["dev"]],
    ["chart/README.md", []],
    ["lib/templates/settings.yaml", ["dev", "prod"]],
    ["shared/tag", ["dev", "prod", "code"]],
    ["base/a.yaml", ["overlay"]],
    ["base/unused.yaml", []],
    ["vendor/a.libsonnet", ["code"]],
    ["vendor/unused.libsonnet", []],
  ])("%s: %j", async (file, affected) => {
    const [old, edited] = [await before, await prepareAll({ ...FLEET, [file]: `${FLEET[file] as string}\n` })];
    const names = Object.keys(APPLICATIONS);
    expect(names.filter((_, index) => edited[index]?.key !== old[index]?.key)).toEqual(affected);
    expect(names.filter((_, index) => edited[index]?.inputs.includes(file))).toEqual(affected);
  });
});

it("has the commit and the API versions in the key only where they are used", async () => {
  const files = { ...chart("plain", "a: b"), ...chart("asking", "a: '{{ .Capabilities.APIVersions.Has `x/v1` }}'") };
  const sources = [
    { path: "plain" },
    { path: "plain", helm: { parameters: [{ name: "a", value: "$ARGOCD_APP_REVISION" }] } },
    { path: "asking" },
  ];
  const prepareAt = async (revision: string, apiVersions: string[]) => {
    const side = await renderer.side(files, { revision });
    return Promise.all(sources.map((source) => side.prepare(source, { apiVersions })));
  };
  const first = await prepareAt("1", []);
  const changes = (others: typeof first) => others.map(({ key }, index) => key !== first[index]?.key);
  expect(changes(await prepareAt("2", []))).toEqual([false, true, false]);
  expect(changes(await prepareAt("1", ["x/v1"]))).toEqual([false, false, true]);
  expect(first.map(({ readsApiVersions }) => readsApiVersions)).toEqual([false, false, true]);
});

it("searches all of an Application's inputs, and nothing else, without rendering", async () => {
  const { side, tasks } = testRenderer();
  const files = {
    ...chart("app", "a: b"),
    "app/charts/db.tgz": { base64: packed(chart("db", "a: in-archive"), "db").toString("base64") },
    "app/named.yaml": "a: in-file",
    "app/other.yaml": "a: elsewhere",
  };
  const preparation = await (
    await side(files)
  ).prepare({ path: "app", helm: { valueFiles: ["named.yaml"], values: "a: inline" } });
  const found = await Promise.all(
    [/in-archive/, /in-file/g, /inline/, /elsewhere/].map((pattern) => preparation.mentions(pattern)),
  );
  expect(found).toEqual([true, true, true, false]);
  expect(tasks).toEqual([]);
});

describe.concurrent("the paths that differ from one render to the next", () => {
  const volatileOf = async (files: Files) =>
    [...(await (await prepare(files, { path: "app" })).volatile()).values()].map(({ paths }) => paths);

  it("are those of random values and of the clock", async () => {
    expect(await volatileOf(chart("app", "fixed: a\n  password: x{{ randAlphaNum 16 }}"))).toEqual([
      [["data", "password"]],
    ]);
    expect(await volatileOf(chart("app", "at: '{{ now | unixEpoch }}'"))).toEqual([[["data", "at"]]]);
  });

  it("include a random name", async () => {
    const files = { ...chart("app", "a: b"), "app/templates/job.yaml": configMap("x{{ randAlpha 16 }}") };
    expect(await volatileOf(files)).toEqual([[["metadata", "name"]]]);
  });

  it("include those in which a packed subchart differs from its unpacked twin", async () => {
    const archive = { base64: packed(chart("db", "a: old"), "db").toString("base64") };
    const files = { ...chart("app", "a: b"), ...chart("app/charts/db", "a: new"), "app/charts/db-1.0.0.tgz": archive };
    expect(await volatileOf(files)).toEqual([[["data", "a"]]]);
  });

  it("cost no render when nothing can be random", async () => {
    const { side, tasks } = testRenderer();
    expect((await (await (await side(chart("app", "a: b"))).prepare({ path: "app" })).volatile()).size).toBe(0);
    expect(tasks).toEqual([]);
  });
});

it("has every file of a chart in the key when a named template prints the whole context", async () => {
  const files = {
    ...chart("app", 'sum: x{{ include "sum" . }}'),
    "app/templates/_sum.tpl": '{{ define "sum" }}{{ toYaml . | sha256sum }}{{ end }}',
  };
  const [one, two] = await Promise.all(
    ["1", "2"].map((text) => objectsOf(prepare({ ...files, "app/notes.txt": text }, { path: "app" }))),
  );
  expect(one).not.toEqual(two);
});
