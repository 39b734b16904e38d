import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { JsonObject } from "../../../src/support/json.ts";
import { accessOf } from "../../../src/render/helm/analysis/access.ts";
import { scanTemplate } from "../../../src/render/helm/analysis/template.ts";
import { mayBeRead } from "../../../src/render/helm/analysis/texts.ts";
import { volatilityOfText } from "../../../src/render/helm/analysis/features.ts";
import type { Files } from "../../support/files.ts";
import { chart, objectsOf, prepare, testRenderer } from "../support.ts";

const accessOfText = (text: string) => accessOf([scanTemplate(text)], []);

it.each([
  ["{{ .Values.Filesystem }} {{ toYaml .Values }} {{ with .Values.a }}{{ toYaml . }}{{ end }}", []],
  ['{{ define "a" }}{{ range $v := . }}{{ toYaml . }}{{ toJson $v }}{{ end }}{{ end }}{{ include "a" .Values }}', []],
  ["{{ with .a }}{{ $v := . }}{{ toYaml $v }}{{ if .b }}{{ else }}{{ . | toYaml }}{{ end }}{{ end }}", []],
  ['{{ $.Files.Get "a.txt" | trim }} {{ .Files.Lines `b` }} {{ "c" | .Files.Get }}', ["a.txt", "b", "c"]],
  ['{{ (.Files.Glob "conf/*.{a,b}").AsConfig }}', ["conf/"]],
  ['{{ .Files.Get (printf "tags/%s" (.Values.a | lower)) }} {{ .Files.Get (print "x/" .a) }}', ["tags/", "x/"]],
  ['{{ $p := printf "a/%s" .x }}{{ if .y }}{{ $p = "b" }}{{ end }}{{ .Files.Get $p }}', ["a/", "b"]],
  ['{{ range $p, $_ := .Files.Glob "d/**" }}{{ $.Files.Get $p }}{{ end }}', ["d/"]],
  ['{{/* {{ toYaml . }} */}} {{ "}} {{ toYaml . }}" }} {{ if hasKey . "a" }}{{ index . "Values" "a" }}{{ end }}', []],
  ['{{ include (print $.Template.BasePath "/a.yaml") . | sha256sum }}{{ define "b" }}{{ toYaml . }}{{ end }}', []],
  ['{{ define "a" }}{{ toYaml .v }}{{ .c.Files.Get "a" }}{{ end }}{{ include "a" (dict "c" $ "v" .Values.v) }}', ["a"]],
  ['{{ define "a" }}{{ $ := index . 0 }}{{ index . 1 | toYaml }}{{ end }}{{ template "a" list . .Values.v }}', []],
  ['{{ define "a" }}{{ .port }}{{ .Values.a }}{{ end }}{{ include "a" (merge (dict "port" 80) .) }}', []],
  ['{{ tpl (toYaml .Values.a | trim) . }} {{ range .Values.b }}{{ tpl . (set . "Template" $.Template) }}{{ end }}', []],
  ['{{ $all := list }}{{ range .Values.a }}{{ $all = append $all (printf "%s-%s" . $all) }}{{ end }}', []],
])("bounds what %s reads", (text, prefixes) => {
  expect(accessOfText(text)).toMatchObject({ prefixes, readsApiVersions: false });
});

it.each([
  "{{ .Files.Get .Values.Name }}",
  "{{ $files := .Files }}",
  '{{ .Files.Get (printf "a/%s" .x | base) }}',
  '{{ .Files.Get ("a" | upper) }}',
  '{{ $p := "a" }}{{ $p = .Release.Name }}{{ .Files.Get $p }}',
  "{{ range $i, $p := .Values.names }}{{ $.Files.Get $p }}{{ end }}",
  '{{ $p := "a" }}{{ .Files.Get $p.name }}',
  "{{ with .a }}{{ end }}{{ if .b }}{{ . | toJson }}{{ end }}",
  "{{ with .a }}{{ else }}{{ toYaml . }}{{ end }}",
  "{{ with .a }}{{ else with $ }}{{ toYaml . }}{{ end }}",
  '{{ block "a" . }}{{ if .a }}{{ . | mustToJson }}{{ end }}{{ end }}',
  "{{- $root := . -}}{{ range .Values.a }}{{ toJson $root }}{{ end }}",
  "{{ range .Values.a }}{{with$}}{{ toYaml . }}{{ end }}{{ end }}",
  '{{ toYaml (omit . "Release") }}',
  "{{ toYaml .Subcharts.db }}",
  '{{ toYaml (.Table "Subcharts") }}',
  "{{ with .Subcharts }}{{ toYaml .Values }}{{ end }}",
  '{{ .Files.Glob "conf/[" }}',
  "{{ aFunctionOfSomeLaterHelm . }}",
  "{{ if .a }}",
  '{{ "never closed }}',
  `{{ ${"(".repeat(100_000)}$x }}`,
  '{{ define "a" }}{{ include "a" (dict "a" .) }}{{ end }}{{ include "a" . }}',
])("takes case %# to read everything", (text) => {
  expect(accessOfText(text).prefixes).toContain("");
});

it("never loses the context, however it is handed on", () => {
  // Each takes an expression for the context, and a body that wants another. In Helm, all of them hand on the same.
  type Step = (context: string, body: (context: string) => string, id: string) => string;
  const steps: Step[] = [
    (c, body) => body(`(default "a" ${c})`),
    (c, body) => body(`(false | ternary 1 ${c} | and 1)`),
    (c, body) => body(`(dict "a" 1 "b" ${c}).b`),
    (c, body) => body(`(index (list 1 ${c}) 1)`),
    (c, body) => body(`(get (dict (lower "K") ${c}) "k")`),
    (c, body) => body(`(dig "a" "b" 1 (dict "a" (dict "b" ${c})))`),
    (c, body) => body(`(last (append (list 1) ${c}))`),
    (c, body) => body(`(merge (dict "a" 1) ${c})`),
    (c, body) => body(`(set (deepCopy ${c}) "a" 1)`),
    (c, body) => body(`(omit (required "a" ${c}) "a")`),
    (c, body) => `{{ with ${c} }}${body(".")}{{ end }}`,
    (c, body) => `{{ with 0 }}{{ else with ${c} }}${body(".")}{{ end }}`,
    (c, body, id) => `{{ range $i, $${id} := list ${c} }}${body(`$${id}`)}{{ end }}`,
    (c, body, id) => `{{ $${id} := 1 }}{{ if 1 }}{{ $${id} = ${c} }}{{ end }}${body(`$${id}`)}`,
    (c, body, id) => `{{ $${id} := dict }}{{ $_ := set $${id} "a" ${c} }}${body(`$${id}.a`)}`,
    (c, body, id) => `{{ block "${id}" (list ${c}) }}${body("(first $)")}{{ end }}`,
  ];
  const reads = [
    (c: string) => `{{ (${c}).Files.Get "hidden" }}`,
    (c: string) => `{{ ${c} | toJson }}`,
    (c: string) => `{{ ${c} }}`,
    (c: string) => `{{ (index ${c} (title "files")).Get "hidden" }}`,
  ];
  const property = fc.property(
    fc.array(fc.constantFrom(...steps), { maxLength: 5 }),
    fc.constantFrom(...reads),
    (chain, read) => {
      const from =
        (at: number) =>
        (c: string): string =>
          at < chain.length ? chain[at](c, from(at + 1), `v${at}`) : read(c);
      expect(mayBeRead("hidden", accessOfText(from(0)(".")).prefixes)).toBe(true);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

it.each([
  ["{{ .Capabilities.KubeVersion.Minor }}", false],
  ['{{ .Capabilities.APIVersions.Has "v1" }}', true],
  ["{{ toJson .Capabilities }}", true],
  ["{{ toJson . }}", true],
])("tells whether %s reads the API versions", (text, expected) => {
  expect(accessOfText(text).readsApiVersions).toBe(expected);
});

it.each([
  ["{{ randAlphaNum 8 }}", { isRandom: true, readsClock: false }],
  ["{{ keys .Values | toJson }}", { isRandom: false, isUnordered: true }],
  ["{{ keys .Values | sortAlpha }} {{ .Values.keys }}", { isRandom: false, isUnordered: false }],
  ['{{ date "2006" now }}', { readsClock: true }],
  ["# for now\n{{/* for now */}}{{ .Values.now }}", { readsClock: false }],
])("sees in %s %j", (text, features) => {
  expect(volatilityOfText(text)).toMatchObject(features);
});

describe("a template that disguises what it reads", () => {
  const GET = '.Get "hidden"';
  const SPLIT = '(print "{{ .Fi" "les.Get `hidden` }}")';
  const TPL = "{{ tpl .Values.a . }}";
  const values = (text: string) => ({ "app/values.yaml": text });

  it.for<[string, string, Files?, JsonObject?]>([
    ["index", `{{ (index . (print "Fi" "les"))${GET} }}`],
    ["get with an escape", `{{ (get $ "F\\x69les")${GET} }}`],
    ["the context as a map", `{{ $.AsMap.Files${GET} }}`],
    ["a path into the context", `{{ (.PathValue "Files")${GET} }}`],
    ["the context as YAML", `{{ .YAML | contains (b64enc "found") | ternary "found" "lost" }}`],
    ["pluck", `{{ (first (pluck (title "files") .))${GET} }}`],
    ["dig", `{{ (dig (title "files") 0 (merge (dict) .))${GET} }}`],
    ["range", `{{ range $k, $v := . }}{{ if hasPrefix "Fi" $k }}{{ $v${GET} }}{{ end }}{{ end }}`],
    [
      "a later turn of a loop",
      `{{ $c := dict }}{{ range until 2 }}{{ with get $c (title "files") }}{{ ${GET} }}{{ end }}{{ $c = $ }}{{ end }}`,
    ],
    ["a context among the values", `{{ $_ := set .Values "c" $ }}{{ (get .Values.c (title "files"))${GET} }}`],
    [
      "a context onceNamed Values",
      '{{ with dict "Values" $ }}{{ (get .Values (title "files")).Get "hidden" }}{{ end }}',
    ],
    ["a glob that does not compile", '{{ (.Files.Glob (printf "conf/%s" .Values.a)).Get "hidden" }}', values('a: "["')],
    [
      "a template that is onceNamed at run time",
      `{{ define "a" }}{{ (get . (title "files"))${GET} }}{{ end }}{{ include (lower "A") . }}`,
    ],
    ["built text", `{{ tpl ${SPLIT} . }}`],
    ["built text among the values", `{{ $_ := set .Values "a" ${SPLIT} }}${TPL}`],
    ["built text that is merged in", `{{ $_ := merge .Values (dict "a" ${SPLIT}) }}${TPL}`],
    ["an escape in a value", TPL, values('a: "\\x7b{ .Fi\\x6ces.Get `hidden` }}"')],
    ["a binary value", TPL, values(`a: !!binary ${btoa("{{ .Files.Get `hidden` }}")}`)],
    [
      "a value between two that look like a comment",
      TPL,
      values('0: "{{/*"\na: "{{ .Files.Get `hidden` }}"\nb: "*/}}"'),
    ],
    [
      "an action across values",
      "{{ tpl (toString .Values.a) . | trimAll `[]` }}",
      values("a: ['{{ (get $', '(title `files`)).Get `hidden` }}']"),
    ],
    ["a parameter", TPL, {}, { parameters: [{ name: "a", value: "x{\\{ .Fi\\les.Get `hidden` }}" }] }],
    [
      "a file parameter",
      "{{ tpl .Values.a . | trimAll `# ` }}",
      { "app/a": "# {{ (get . (title `files`)).Get `hidden` }}" },
      { fileParameters: [{ name: "a", path: "a" }] },
    ],
    [
      "a file that is read",
      '{{ tpl (.Files.Get "a") . }}',
      { "app/a": '{{ tpl (.Files.Get "b") . }}', "app/b": `{{ (get . (title "files"))${GET} }}` },
    ],
    [
      "the chart's description",
      "{{ tpl .Chart.Description . }}",
      { "app/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\ndescription: '{{ .Files.Get `hidden` }}'" },
    ],
    [
      "a helper that looks like UTF-16",
      '{{ include "a" . }}',
      { "app/templates/_a.tpl": { base64: btoa(`\xff\xfe{{ define "a" }}{{ .Files${GET} }}{{ end }}`) } },
    ],
  ])("is supplied the file that it gets at by %s", async ([, template, files, helm]) => {
    const all = { ...chart("app", `a: ${template}`), "app/hidden": "found", ...files };
    const preparation = await prepare(all, { path: "app", ...(helm && { helm }) });
    expect(preparation.inputs).toContain("app/hidden");
    expect((await objectsOf(preparation))[0].data.a).toMatch(/^x?found$/);
  });

  it("is told the cluster's API versions", async () => {
    const template = 'a: x{{ (get . (title "capabilities")) | toJson | contains "example.com/v1" }}';
    const objects = await objectsOf(
      prepare(chart("app", template), { path: "app" }, { apiVersions: ["example.com/v1"] }),
    );
    expect(objects[0].data).toEqual({ a: "xtrue" });
  });
});

it("leaves out of the key what neither the templates nor the values that they run can read", async () => {
  const files = {
    ...chart("app", "a: {{ tpl (toYaml .Values.a) . | quote }}"),
    "app/values.yaml": `a: ["{{ .Release.Name }}", '{{ .Files.Get "read" | default "it''s none" }}'] # {{ $x`,
    "app/read": "1",
    "app/unread": "1",
  };
  const preparation = await (await testRenderer().side(files)).prepare({ path: "app" });
  expect(preparation.inputs.filter((path) => path.endsWith("read"))).toEqual(["app/read"]);
  expect(preparation.readsApiVersions).toBe(false);
});
