import { expect, test } from "vitest";
import { useOf } from "../../../src/checks/unused/value-keys.ts";
import { valueReadsOf } from "../../../src/render/helm/analysis/value-reads.ts";
import type { Chart } from "../../../src/render/helm/chart.ts";
import { inputFrom } from "../../../src/render/inputs.ts";

const chartOf = (name: string, template: string, more: Partial<Chart> = {}): Chart => ({
  name,
  version: "1.0.0",
  apiVersion: "v2",
  dependencies: [],
  files: new Map([["templates/all.yaml", inputFrom("all.yaml", template)]]),
  subcharts: [],
  indirectInputs: [],
  ...more,
});
const usesIn = async (chart: Chart, ...paths: string[]) => {
  const reads = await valueReadsOf(chart);
  return paths.map((path) => useOf(path.split("."), reads));
};

test.each([
  "{{ .Values.a.b }}",
  "{{ if false }}{{ $.Values.a.b | quote }}{{ end }}",
  "{{ with .Values.a }}{{ .b }}{{ else }}{{ .c }}{{ end }}",
  "{{ with .Values.x }}{{ else with .Values.a }}{{ .b }}{{ end }}",
  "{{ $v := .Values.a }}{{ if 1 }}{{ $v := .Values.x }}{{ $v.c }}{{ end }}{{ $v.b }}",
  "{{ $v := dict }}{{ range until 2 }}{{ $v.b }}{{ $v = $.Values.a }}{{ end }}",
  "{{ range $name, $v := .Values }}{{ $v.b }}{{ end }}",
  "{{ (.Values.a | default dict).b }}",
  '{{ index .Values "a" "b" }}',
  '{{ dig "a" "b" "" .Values.AsMap }}',
  '{{ if hasKey .Values.a "b" }}{{ end }}',
  '{{ define "t" }}{{ .v.b }}{{ end }}{{ include "t" (dict "root" . "v" .Values.a) }}',
  '{{ define "t" }}{{ (index . 1).b }}{{ end }}{{ template "t" list . .Values.a }}',
  '{{ define "x.t" }}{{ .b }}{{ end }}{{ include (printf "%s.t" .Chart.Name) .Values.a }}',
  '{{ $all := dict }}{{ $_ := set $all "k" (omit .Values.a "z") }}{{ range $all }}{{ .b }}{{ end }}',
  "{{ $v := dict }}{{ $_ := mergeOverwrite $v .Values.x .Values.a }}{{ $v.b }}",
])("%s reads a.b and not a.c", async (template) => {
  expect(await usesIn(chartOf("shop", template), "a.b", "a.c")).toEqual(["named", "never"]);
});

test.each([
  "{{ toYaml .Values.a }}",
  "{{ with .Values.a }}{{ . | toJson }}{{ end }}",
  "{{ range $key, $value := .Values.a }}{{ $key }}{{ end }}",
  "{{ index .Values.a .Release.Name }}",
  "{{ include .Values.name . }}",
  '{{ define "t" }}{{ range . }}{{ include "t" . }}{{ end }}{{ end }}{{ include "t" .Values }}',
])("%s may read any key of a", async (template) => {
  expect(await usesIn(chartOf("shop", template), "a.c")).toEqual(["possibly"]);
});

test("a subchart reads under its alias, shares global, and is switched by its condition", async () => {
  const chart = chartOf("shop", "", {
    dependencies: [{ name: "redis", alias: "cache", repository: "", condition: "cache.enabled" }],
    subcharts: [{ folder: "redis", chart: chartOf("redis", "{{ .Values.port }}{{ .Values.global.zone }}") }],
  });
  expect(await usesIn(chart, "cache.port", "cache.enabled", "global.zone")).toEqual(["named", "named", "named"]);
  expect(await usesIn(chart, "redis", "port", "global.port")).toEqual(["never", "never", "never"]);
});
