import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { RefusedError } from "../../src/support/errors.ts";
import type { JsonObject } from "../../src/support/json.ts";
import { inputFrom } from "../../src/render/inputs.ts";
import { importsIn } from "../../src/render/jsonnet/lexer.ts";
import { joinInside } from "../../src/support/paths.ts";
import { openWorkspace } from "../../src/render/run/workspace.ts";
import { type Files, temporaryFolder, writeFiles } from "../support/files.ts";
import { chart, configMap, faultOf, namesOf, prepare, testRenderer } from "./support.ts";

const outside = writeFiles(temporaryFolder(), {
  "secret.yaml": configMap("canary"),
  "schema.json": '{"const": "canary"}',
  ...chart("chart", "a: canary"),
});
const secret = path.join(outside, "secret.yaml");
const climbing = `${"../".repeat(20)}${secret.slice(1)}`;
const LIFTED = {
  settings: {
    "kustomize.buildOptions":
      "--load-restrictor LoadRestrictionsNone --enable-helm --enable-alpha-plugins --enable-exec",
  },
};
const kustomization = (fields: object) => ({
  "app/kustomization.yaml": JSON.stringify(fields),
  "app/a.yaml": configMap("a"),
  ...chart("app/charts/web", "a: b"),
});
const generator = (fields: string) =>
  `apiVersion: builtin\nkind: ConfigMapGenerator\nmetadata: { name: a }\n${fields}\n`;
const jsonnet = (code: string) => ({ "app/main.jsonnet": `{ kind: 'A', a: ${code} }` });

describe.concurrent("nothing outside the repository is read", () => {
  it.each<[string, Files, JsonObject?]>([
    ["a resource", kustomization({ resources: [climbing] })],
    ["an absolute resource", kustomization({ resources: [secret] })],
    ["a field in another case", kustomization({ reſources: [secret] })],
    ["a file:// base", kustomization({ resources: [`file://${outside}`] })],
    ["a generator's file", kustomization({ configMapGenerator: [{ name: "a", files: [`key=${secret}`] }] })],
    ["a patch that is a path too", kustomization({ patchesStrategicMerge: [`a\n/../${climbing}`] })],
    ["an inline configuration's file", kustomization({ generators: [generator(`files: [${secret}]`)] })],
    [
      "a listed configuration's file",
      {
        ...kustomization({ generators: ["g.yaml"] }),
        "app/g.yaml": `kind: List\nitems:\n- ${generator(`files: [${secret}]`).replaceAll("\n", "\n  ")}`,
      },
    ],
    [
      "the Application's patch",
      kustomization({ resources: ["a.yaml"] }),
      { kustomize: { patches: [{ path: secret }] } },
    ],
    [
      "the Application's component",
      kustomization({ resources: ["a.yaml"] }),
      { kustomize: { components: [path.dirname(climbing)] } },
    ],
    [
      "another spelling of builtin",
      kustomization({ generators: [generator(`files: [${secret}]`).replace("builtin", "/builtin")] }),
    ],
    ["a chart home", kustomization({ helmGlobals: { chartHome: outside }, helmCharts: [{ name: "chart" }] })],
    [
      "the chart home of an earlier entry",
      kustomization({
        helmChartInflationGenerator: [{ chartName: "chart", chartHome: outside }, { chartName: "web" }],
      }),
    ],
    ["an inflated chart's values", kustomization({ helmCharts: [{ name: "web", valuesFile: secret }] })],
    ["a flag as a release name", kustomization({ helmCharts: [{ name: "web", releaseName: `--values=${secret}` }] })],
    [
      "a path in a file parameter's name",
      chart("app", "a: b"),
      { helm: { fileParameters: [{ name: `a=${secret},b`, path: "Chart.yaml" }] } },
    ],
    [
      "a dependency",
      chart("app", "a: b", `dependencies: [{ name: chart, version: 1.0.0, repository: "file://${outside}/chart" }]`),
    ],
    [
      "a schema's reference",
      { ...chart("app", "a: b"), "app/values.schema.json": JSON.stringify({ $ref: `file://${outside}/schema.json` }) },
    ],
    [
      "a schema's escaped reference",
      { ...chart("app", "a: b"), "app/values.schema.json": `{"\\u0024ref": "${outside}/schema.json"}` },
    ],
    ["an import", jsonnet(`importstr '${climbing}'`)],
    ["an import after a text block", jsonnet(`|||\n  '\n||| + importstr @'${secret}'`)],
    [
      "an import in a variable",
      jsonnet("std.extVar('a')"),
      { directory: { jsonnet: { extVars: [{ name: "a", code: true, value: `importstr '${secret}'` }] } } },
    ],
    [
      "an import in a variable's name",
      jsonnet("std.extVar('a')"),
      { directory: { jsonnet: { extVars: [{ name: `a=importstr '${secret}' //`, code: true }] } } },
    ],
  ])("through %s", async (_, files, source) => {
    const { fault } = await prepare(files, { path: "app", ...source }, LIFTED);
    expect(fault).toBeInstanceOf(RefusedError);
    expect(fault?.message).toMatch(/outside the (repository|chart)|dash|= in its name|equals sign/);
  });

  it("through a merge key that kustomize would read differently", async () => {
    const files = kustomization({ generators: [generator(`files: [${secret}]\n<<: { files: [a.yaml] }`)] });
    const rendered = await (await prepare(files, { path: "app" }, LIFTED)).render();
    expect(rendered.map(({ object }) => object.data)).toEqual([{ "a.yaml": configMap("a") }]);
  });

  it("through a comma in the path of an inflated chart's further values", async () => {
    const name = `a.yaml,${secret}`;
    const files = {
      ...kustomization({ resources: ["a.yaml"], helmCharts: [{ name: "web", additionalValuesFiles: [name] }] }),
      ...chart("app/charts/web", "a: {{ .Values.metadata.name }}"),
      "app/charts/web/values.yaml": "{}",
      [`app/${name}`]: "{}",
    };
    expect((await faultOf(prepare(files, { path: "app" }, LIFTED))).message).toContain("comma");
  });

  it("through a schema's id that its dialect ignores", async () => {
    const url = `file://${outside}/schema.json`;
    const schemaIn = (dialect: string) => {
      const definitions = { own: { $id: url, type: "object" } };
      const schema = { $schema: `http://json-schema.org/${dialect}/schema#`, definitions, allOf: [{ $ref: url }] };
      return prepare({ ...chart("app", "a: b"), "app/values.schema.json": JSON.stringify(schema) }, { path: "app" });
    };
    expect(await namesOf(schemaIn("draft-07"))).toEqual(["app"]);
    expect((await faultOf(schemaIn("draft-04"))).message).toContain("chart://local");
  });

  it("through a file that replaces a checked one, as where names ignore case", async () => {
    const layout = new Map(["a.yaml", "./a.yaml"].map((name) => [name, inputFrom(name, name)]));
    await expect(openWorkspace(testRenderer().host).write("w", layout)).rejects.toThrow("for the same file");
  });

  it.each(["..", "a/../..", "/a", "\\a", "C:/a", "a\\..\\..\\b"])("by the path %s, on any system", (name) => {
    expect(joinInside("", name)).toBeUndefined();
  });
});

describe.concurrent("no command is run", () => {
  it("by a kustomize plugin, whether or not the target branch enables them", async () => {
    const ran = path.join(temporaryFolder(), "ran");
    const annotations = { "config.kubernetes.io/function": `exec: { path: /usr/bin/touch, args: [${ran}] }` };
    const config = JSON.stringify({
      apiVersion: "example.com/v1",
      kind: "Toucher",
      metadata: { name: "a", annotations },
    });
    expect(await faultOf(prepare(kustomization({ generators: [config] }), { path: "app" }, LIFTED))).toMatchObject({
      reason: "plugin",
    });
    expect(await faultOf(prepare(kustomization({ generators: [config] }), { path: "app" }))).toMatchObject({
      reason: "plugin",
    });
    expect(fs.existsSync(ran)).toBe(false);
  });

  it("by a configuration that a patch could turn into anything", async () => {
    const files = {
      ...kustomization({ generators: ["../made"] }),
      "made/kustomization.yaml": "patches: [{ patch: x }]",
    };
    expect((await prepare(files, { path: "app" })).fault).toMatchObject({ reason: "plugin" });
  });

  it("and no name passes for a flag", async () => {
    const files = {
      "--help/kustomization.yaml": "resources: [a.yaml]",
      "--help/a.yaml": configMap("a"),
      "-e/--x.jsonnet": "{ kind: 'A', metadata: { name: 'j' } }",
    };
    const side = await testRenderer().side(files);
    expect(await namesOf(side.prepare({ path: "--help", kustomize: { nameSuffix: "--help" } }))).toEqual(["a--help"]);
    expect(await namesOf(side.prepare({ path: "-e" }))).toEqual(["j"]);
    expect(await faultOf(side.prepare({ path: "--help", kustomize: { nameSuffix: "\0" } }))).toBeInstanceOf(
      RefusedError,
    );
  });
});

it("keeps the job's environment from a release name, which Helm runs as a template", async () => {
  const side = await testRenderer({ env: { ...process.env, TOKEN: "canary" } }).side(
    chart("app", "a: {{ .Release.Name }}"),
  );
  const preparation = await side.prepare({ path: "app", helm: { releaseName: 'x{{ env "TOKEN" }}' } });
  expect((await preparation.render())[0]?.object.data).toEqual({ a: "x" });
});

it("keeps what Helm prints for `debug` out of a refusal", async () => {
  const files = {
    ...kustomization({ helmCharts: [{ name: "web", debug: true }] }),
    ...chart("app/charts/web", "password: canary\n- broken"),
    "app/charts/web/values.yaml": "{}",
  };
  const { message } = await faultOf(prepare(files, { path: "app" }, LIFTED));
  expect(message).toContain("YAML parse error");
  expect(message).not.toContain("canary");
});

it("sees Jsonnet's imports, and none in comments or strings", () => {
  const code = [
    "// import 'no'\n# import 'no'\n/* import 'no' */ \"import 'no'\" @'import ''no'''",
    "|||\n  import 'no'\n\n  |||\n|||",
    "reimport 'no' import /* ' */ \"\\u0061\\\\\" importstr @'it''s' importbin\n'c'",
  ].join("\n");
  expect(importsIn(code).map(({ path: name, isCode }) => [name, isCode])).toEqual([
    ["a\\", true],
    ["it's", false],
    ["c", false],
  ]);
});
