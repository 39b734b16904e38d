import { expect, it } from "vitest";
import { traitsOfText } from "../../../src/render/helm/traits.ts";

it.each([
  ["{{ .Values.Filesystem }} {{ toYaml .Values }} {{ with .Values.a }}{{ toYaml . }}{{ end }}", []],
  ['{{ define "a" }}{{ range $v := . }}{{ toYaml . }}{{ toJson $v }}{{ end }}{{ toYaml .a }}{{ end }}', []],
  ["{{ with .a }}{{ $v := . }}{{ toYaml $v }}{{ if .b }}{{ else }}{{ . | toYaml }}{{ end }}{{ end }}", []],
  ['{{ $.Files.Get "a.txt" | trim }} {{ .Files.Lines `b` }}', ["a.txt", "b"]],
  ['{{ (.Files.Glob "conf/*.{a,b}").AsConfig }}', ["conf/"]],
  ['{{ .Files.Get (printf "tags/%s" (.Values.a | lower)) }} {{ .Files.Get (print "x/" .a) }}', ["tags/", "x/"]],
  ['{{ $p := printf "a/%s" .x }}{{ if .y }}{{ $p = "b" }}{{ end }}{{ .Files.Get $p }}', ["a/", "b"]],
  ['{{ range $p, $_ := .Files.Glob "d/**" }}{{ $.Files.Get $p }}{{ end }}', ["d/"]],
])("bounds what %s reads", (text, prefixes) => {
  expect(traitsOfText(text).reach).toEqual(prefixes);
});

it.each([
  "{{ .Files.Get .Values.name }}",
  '{{ "a" | .Files.Get }}',
  "{{ $files := .Files }}",
  '{{ index . "Files" }}',
  '{{ .Files.Get (printf "a/%s" .x | base) }}',
  '{{ .Files.Get ("a" | upper) }}',
  '{{ $p := "a" }}{{ $p = .Values.b }}{{ .Files.Get $p }}',
  "{{ range $i, $p := .Values.names }}{{ $.Files.Get $p }}{{ end }}",
  '{{ $p := "a" }}{{ .Files.Get $p.name }}',
  "{{ toYaml $ | sha256sum }}",
  "{{ with .a }}{{ end }}{{ if .b }}{{ . | toJson }}{{ end }}",
  "{{ with .a }}{{ else }}{{ toYaml . }}{{ end }}",
  '{{- define "sum" -}}{{ toYaml . | sha256sum }}{{- end -}}',
  '{{ define "sum" }}{{ if .a }}{{ . | mustToJson }}{{ end }}{{ end }}',
  "{{- $root := . -}}{{ range .Values.a }}{{ toJson $root }}{{ end }}",
  "{{ range .Values.a }}{{ with $ }}{{ toYaml . }}{{ end }}{{ end }}",
  '{{ toYaml (omit . "Release") }}',
  "{{ toYaml .Subcharts.db }}",
  '{{ .Files.Glob "conf/[" }}',
])("takes %s to read everything", (text) => {
  expect(traitsOfText(text).reach).toContain("");
});

it.each([
  ["{{ randAlphaNum 8 }}", { isRandom: true, readsClock: false }],
  ["{{ keys .Values | toJson }}", { isRandom: true }],
  ["{{ keys .Values | sortAlpha }} {{ .Values.keys }}", { isRandom: false }],
  ['{{ date "2006" now }}', { readsClock: true }],
  ["# for now\n{{/* for now */}}{{ .Values.now }}", { readsClock: false }],
  ["{{ .Capabilities.KubeVersion.Minor }}", { readsApiVersions: false }],
  ["{{ toJson .Capabilities }}", { readsApiVersions: true }],
  ["{{ toJson . }}", { readsApiVersions: true }],
])("sees in %s %j", (text, traits) => {
  expect(traitsOfText(text)).toMatchObject(traits);
});
