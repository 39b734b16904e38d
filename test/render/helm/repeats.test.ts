// How often Helm runs, and how often a large document is kept.

import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { planChange } from "../../../src/plan/plan-change.ts";
import { splitDocuments } from "../../../src/kubernetes/yaml/index.ts";
import { piecesOf, textOfPieces } from "../../../src/render/run/pieces.ts";
import { type Files, temporaryFolder } from "../../support/files.ts";
import { createPullRequest } from "../../support/repository.ts";
import { application, rootConfig, stream } from "../../support/review.ts";
import { chart, configMap, objectsOf, packed, serve, testRenderer } from "../support.ts";

function largeCrd(description: string) {
  const fields = Array.from(
    { length: 500 },
    (_, index) =>
      `          field${index}:\n            description: ${index ? "A field." : description}\n            type: string\n`,
  );
  return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.example.com }
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Widget, plural: widgets }
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
${fields.join("")}`;
}

test.each([
  ["templates", "keeps each release's CRD once", 2],
  ["crds", "keeps no CRD", 0],
])("with a CRD in %s/, a bump on five clusters runs Helm ten times, and the cache %s", async (place, _, kept) => {
  const versions = ["1.0.0", "2.0.0"];
  const release = (version: string) => ({
    "shop/Chart.yaml": `apiVersion: v2\nname: shop\nversion: ${version}\n`,
    "shop/values.yaml": "# Make one with htpasswd.\npassword: given\n",
    "shop/README.md": "Passwords are hashed with bcrypt.",
    [`shop/${place}/widgets.yaml`]: largeCrd(`As of ${version}.`),
    "shop/templates/settings.yaml": configMap("{{ .Release.Name }}", "{ version: {{ .Chart.Version }} }"),
    "shop/templates/unused.yaml": `{{ if .Values.extra }}{{ tpl (printf "%s" (values .Values.extra)) . }}{{ end }}
{{ if .Capabilities.APIVersions.Has "autoscaling.k8s.io/v1" }}{{ end }}
{{ if not .Values.password }}{{ randAlphaNum 8 }}{{ now }}{{ end }}`,
  });
  const entries = versions.map((version) => ({ name: "shop", version, urls: [`${version}.tgz`] }));
  const { url } = await serve({
    ...Object.fromEntries(versions.map((version) => [`/${version}.tgz`, packed(release(version), "shop")])),
    "/index.yaml": JSON.stringify({ apiVersion: "v1", entries: { shop: entries } }),
  });
  const [base, head] = versions.map((targetRevision) => ({
    "argocd/all.yaml": stream(
      ...["a", "b", "c", "d", "e"].map((name) =>
        application(name, {
          source: { repoURL: url, path: undefined, chart: "shop", targetRevision },
          spec: { destination: { server: `https://${name}.example.com`, namespace: "default" } },
        }),
      ),
    ),
  }));
  const repo = createPullRequest({ ".wetdiff.yaml": rootConfig(), ...base }, head);
  const cacheDir = temporaryFolder();
  const run = async () => {
    const tasks: string[] = [];
    const observer = { task: (stage: string) => (tasks.push(stage), () => {}) };
    const plan = await planChange({ repo, targetBranch: "main", env: process.env, cacheDir, observer });
    return { plan, renders: tasks.filter((stage) => stage === "helm").length };
  };

  const { plan, renders } = await run();
  expect(renders).toBe(10);
  for (const { resources } of plan.applications) {
    const [settings, crd] = resources;
    expect(settings).toMatchObject({ kind: "ConfigMap", diff: expect.stringContaining("+  version: 2.0.0") });
    expect(crd.diff).toContain("+            description: As of 2.0.0.");
    expect(crd.fullDiff).toBeUndefined();
  }
  expect(await run()).toEqual({ plan, renders: 0 });

  const folder = path.join(cacheDir, "renders");
  const large = fs.readdirSync(folder).filter((name) => fs.statSync(path.join(folder, name)).size > 1000);
  expect(large).toHaveLength(kept);
  for (const name of large.slice(1)) fs.rmSync(path.join(folder, name));
  expect((await run()).plan).toEqual(plan);
});

test.for<[string, string, Files?]>([
  ["a branch that is taken", "{{ if not .Values.given }}{{ randAlpha 16 }}{{ end }}"],
  ["an argument", '{{ default (uuidv4) "" }}'],
  ["a named template", '{{ define "id" }}{{ uuidv4 }}{{ end }}{{ include "id" . }}'],
  ["a string that tpl runs", '{{ tpl "{{ uuidv4 }}" . }}'],
  ["a value that tpl runs", "{{ tpl .Values.id . }}", { "app/values.yaml": "id: '{{ uuidv4 }}'" }],
  ["a value that becomes an action", '{{ tpl (printf "{{ %s }}" .Values.id) . }}', { "app/values.yaml": "id: uuidv4" }],
  ["a file that tpl runs", '{{ tpl (.Files.Get "id") . }}', { "app/id": '{{ printf "{%s}" uuidv4 | sha1sum }}' }],
  ["keys that are sorted too late", '{{ keys (dict "a" 1 "b" 2) | first | list | sortAlpha }}{{ keys dict }}'],
])("a value that varies is still found in %s", async ([, template, files]) => {
  const side = await testRenderer().side({ ...chart("app", `id: x${template}`), ...files });
  const volatile = await (await side.prepare({ path: "app" })).volatile();
  expect([...volatile.values()].map(({ paths }) => paths)).toEqual([[["data", "id"]]]);
});

test.for<[string, string, Files?]>([
  ["by name", '{{ .Capabilities.APIVersions.Has "example.com/v1" }}'],
  ["by a computed name", '{{ .Capabilities.APIVersions.Has (print "example.com" "/v1") }}'],
  ["through a variable", '{{ $all := .Capabilities }}{{ $all.APIVersions.Has "example.com/v1" }}'],
  ["in the whole context", '{{ toJson . | contains "example.com/v1" }}'],
  [
    "in a value",
    '{{ tpl (printf "%s" .Values.a) . }}',
    { "app/values.yaml": 'a: "{{ .Capabilities.APIVersions.Has `example.com/v1` }}"' },
  ],
  [
    "in a named template that only a value includes",
    "{{ tpl .Values.a . }}",
    {
      "app/values.yaml": `a: '{{ include "has" . }}'`,
      "app/templates/_has.tpl": '{{ define "has" }}{{ .Capabilities.APIVersions.Has "example.com/v1" }}{{ end }}',
    },
  ],
  [
    "in a value that prints the context",
    '{{ tpl (printf "%s" .Values.a) . }}',
    { "app/values.yaml": 'a: "{{ toJson . | contains (print `example.com` `/v1`) }}"' },
  ],
])("a chart that looks for an API version %s finds it", async ([, template, files]) => {
  const side = await testRenderer().side({ ...chart("app", `served: ${template}`), ...files });
  const [object] = await objectsOf(side.prepare({ path: "app" }, { apiVersions: ["example.com/v1", "other.com/v1"] }));
  expect(object.data.served).toBe(true);
});

test("the pieces of an output hold the documents of the whole", () => {
  const large = `a: ${"é".repeat(20_000)}\n`;
  const parts = [large, "b: |+\n  x\n\n", "---\n", "--- # comment\n", "# comment\n", "\n"];
  const textsOf = (text: string) => splitDocuments(text).map((document) => document.text);
  for (const first of parts) {
    for (const second of parts) {
      const output = [first, "---\n", large, "---\n", second, first, "---\n", large, second].join("");
      const pieces = piecesOf(Buffer.from(output), new Map())!;
      expect(textOfPieces(pieces)).toBe(output);
      expect(pieces.flatMap(({ text }) => textsOf(text))).toEqual(textsOf(output));
    }
  }
});
