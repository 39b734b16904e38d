import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { parseManifests } from "../../src/kubernetes/yaml/index.ts";
import { planChange } from "../../src/plan/plan-change.ts";
import { type Files, temporaryFolder, writeFiles } from "../support/files.ts";
import { createPullRequest } from "../support/repository.ts";
import { application, stream } from "../support/review.ts";
import { chart, chartRepository, configMap, faultOf, objectsOf, prepare, serve, testRenderer } from "./support.ts";

const CHART = chart("app/web", "{{ .Release.Name }}: {{ list .Release.Namespace .Values | toJson | quote }}");

function prepareWith(files: Files, options = "") {
  const env = [
    { name: "HELMFILE_GLOBAL_OPTIONS", value: options },
    { name: "HELMFILE_USE_CONTEXT_NAMESPACE", value: "true" },
  ];
  return prepare({ ...CHART, ...files }, { path: "app", plugin: { name: "helmfile", env } });
}

describe("gives what helmfile itself does", () => {
  const files = {
    ...CHART,
    "app/environments.yaml":
      "environments:\n  default: {}\n  prod:\n    values: [prod.yaml, { extra: { enabled: true } }]\n",
    "app/prod.yaml": "size: 2000000\nnested: { a: 1 }\n",
    "app/note.txt": "a note",
    "app/one.yaml.gotmpl": `size: "{{ .Values.size }}"\nfrom: {{ .Release.Name }}-{{ .Environment.Name }}
note: {{ readFile "note.txt" | quote }}\na: {{ .Values | get "nested.a" "none" }}\n`,
    "app/nested/helmfile.yaml.gotmpl": `environments: { default: {}, prod: {} }\n---
releases: [{ name: inner, namespace: deep, chart: ../web, values: [{ given: {{ .Values.given }} }] }]`,
    "app/helmfile.yaml.gotmpl": `bases: [environments.yaml]
values: [{ size: 1, extra: { enabled: false } }]
---
commonLabels: { team: a }
helmfiles: [{ path: nested/helmfile.yaml.gotmpl, values: [{ given: 7 }] }]
templates:
  usual:
    chart: ./web
    missingFileHandler: Warn
    values: ["{{\`{{ .Release.Name }}\`}}.yaml.gotmpl"]
releases:
  - name: one
    namespace: {{ .Environment.Name }}
    inherit: [{ template: usual }]
    values: [{ from: own }]
    labels: { tier: front }
    set: [{ name: list, values: [a, b] }, { name: text, value: "a,b" }]
  - { name: two, namespace: b, condition: extra.enabled, inherit: [{ template: usual }] }
  - { name: three, namespace: c, chart: ./web, installed: false }
`,
  };

  it.each(["", "-e prod --state-values-set nested.a=5", "-e prod -l tier!=front,team=a -n given"])(
    "%j",
    async (options) => {
      const home = temporaryFolder();
      const output = execFileSync(
        "helmfile",
        [...options.split(" ").filter(Boolean), "-q", "template", "--skip-deps"],
        {
          cwd: path.join(writeFiles(temporaryFolder(), files), "app"),
          env: {
            PATH: process.env.PATH,
            HOME: home,
            KUBECONFIG: path.join(home, "none"),
            HELMFILE_UPGRADE_NOTICE_DISABLED: "1",
          },
          encoding: "utf8",
          stdio: "pipe",
        },
      );
      const dataOf = (objects: { data?: unknown }[]) => Object.assign({}, ...objects.map(({ data }) => data));
      const expected = dataOf(parseManifests(output).map(({ object }) => object));
      expect(Object.keys(expected).length).toBeGreaterThan(0);
      expect(dataOf(await objectsOf(prepareWith(files, options)))).toEqual(expected);
    },
  );
});

it("fetches a release's chart at its locked version", async () => {
  const { url } = await serve(chartRepository("far", ["1.0.0", "1.0.1"]));
  const files = {
    "app/helmfile.yaml": `repositories: [{ name: own, url: "${url}" }]\nreleases: [{ name: a, chart: own/far, version: ~1.0.0 }]`,
    "app/helmfile.lock": "dependencies: [{ name: far, version: 1.0.0 }]",
  };
  const online = async (more = {}) =>
    (await testRenderer({ offline: false }).side({ ...files, ...more })).prepare({ path: "app" });
  expect(await objectsOf(online())).toMatchObject([{ data: { version: "1.0.0" } }]);
  const stale = { "app/helmfile.lock": "dependencies: [{ name: far, version: 0.9.0 }]" };
  expect((await faultOf(online(stale))).message).toContain("helmfile deps");
});

it("runs no program, reads nothing outside, and sees none of the job's variables", async () => {
  const ran = path.join(temporaryFolder(), "ran");
  const release = (fields: string) =>
    prepareWith({ "app/helmfile.yaml.gotmpl": `releases: [{ name: a, chart: ./web, ${fields} }]` });
  for (const fields of [
    `values: [{ a: "{{ exec "touch" (list "${ran}") }}" }]`,
    `hooks: [{ events: [prepare], command: touch, args: ["${ran}"] }]`,
    "postRenderer: ./script",
    "values: [/etc/hostname]",
    `values: [{ a: "{{ requiredEnv "PATH" }}" }]`,
  ])
    expect(await faultOf(release(fields))).toMatchObject({ reason: "plugin" });
  expect((await faultOf(release(`a: {{ readFile "../../a" }}`))).message).toContain("outside the repository");
  expect((await faultOf(release(`a: {{ readFile "/etc/hostname" }}`))).message).toContain("does not exist");
  expect(await objectsOf(release(`values: [{ a: "{{ env "PATH" }}" }]`))).toMatchObject([
    { data: { a: '["default",{"a":""}]' } },
  ]);
  expect(fs.existsSync(ran)).toBe(false);
});

it("keeps a template within its limits after it has called tpl", async () => {
  const endless = '{{ tpl "{{ 1 }}" . }}{{ range until 9000 }}{{ range until 9000 }}{{ end }}{{ end }}';
  expect(await faultOf(prepareWith({ "app/helmfile.yaml.gotmpl": endless }))).toMatchObject({ reason: "limit" });
});

it("is discovered as a root, and as the tool of a folder that holds no manifest", async () => {
  const base = {
    ...CHART,
    "hub/helmfile.yaml": "releases: [{ name: apps, chart: ./apps, values: [{ folder: app }] }]",
    "hub/apps/Chart.yaml": "apiVersion: v2\nname: apps\nversion: 1.0.0",
    "hub/apps/templates/web.yaml": stream(application("web", { path: "{{ .Values.folder }}" })),
    "app/helmfile.yaml": "releases: [{ name: a, chart: ./web, values: [a.yaml] }]",
    "app/a.yaml": "a: 1",
    "other/a.yaml": configMap("a"),
  };
  const repo = createPullRequest(base, { "app/a.yaml": "a: 2" });
  const plan = await planChange({ repo, targetBranch: "main", offline: true, env: process.env });
  expect([plan.verdict, plan.applications]).toMatchObject(["passed", [{ name: "web", status: "changed" }]]);
});
