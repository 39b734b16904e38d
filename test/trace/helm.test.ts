import { describe, expect, test } from "vitest";
import { application, chart, claim, placesOf } from "./fleet.ts";

const TEMPLATE = "chart/templates/deployment.yaml";
const source = `path: chart
helm:
  valueFiles: [../common.yaml, ../prod.yaml]
  values: |
    replicas: 2
    note: inline
  parameters:
    - name: unused
      value: none`;
const base = {
  ...chart,
  "argocd/shop.yaml": application("shop", source),
  "common.yaml": "owner: sales\n",
  "prod.yaml": "replicas: 3\nowner: stores\n",
};

describe.concurrent("a Helm value is found in the layer that wins", () => {
  const everywhere = {
    "chart/values.yaml": [["retail", "Two Words"]],
    "common.yaml": [["sales", "Two Words"]],
    "prod.yaml": [
      ["3", "4"],
      ["stores", "Two Words"],
    ],
  };

  test("the last values file", async () => {
    expect(await placesOf("invalid-object", base, everywhere)).toEqual(["prod.yaml: owner: Two Words"]);
  });

  test("inline values", async () => {
    const edits = {
      ...everywhere,
      "argocd/shop.yaml": [
        ["replicas: 2", "replicas: 5"],
        ["note: inline", "owner: Two Words"],
      ],
    };
    expect(await placesOf("invalid-object", base, edits)).toEqual(["argocd/shop.yaml: owner: Two Words"]);
  });

  test("a parameter", async () => {
    const edits = {
      ...everywhere,
      "argocd/shop.yaml": [
        ["unused", "owner"],
        ["none", "Two Words"],
      ],
    };
    expect(await placesOf("invalid-object", base, edits)).toEqual(["argocd/shop.yaml: value: Two Words"]);
  });

  test("the chart's defaults, with no change", async () => {
    const files = { ...base, "chart/values.yaml": "name: Two Words\nlayer: Two Words\n" };
    expect(await placesOf("invalid-object", files)).toEqual(["chart/values.yaml: layer: Two Words"]);
  });

  test("an override that was deleted", async () => {
    const files = { ...base, "prod.yaml": "layer: edge\nreplicas: 3\n" };
    const edits = { "prod.yaml": [["layer: edge\n", ""]], "common.yaml": [["sales", "stores"]] };
    expect(await placesOf("immutable-field", files, edits)).toEqual(["prod.yaml: replicas: 3"]);
  });
});

describe.concurrent("a Helm template", () => {
  test("has the line, where that is what changed", async () => {
    const edits = { [TEMPLATE]: [["{{ .Values.owner }}", "{{ .Values.owner }} team"]], "prod.yaml": [["3", "4"]] };
    expect(await placesOf("invalid-object", base, edits)).toEqual([`${TEMPLATE}: team: {{ .Values.owner }} team`]);
  });

  test("leads through a helper", async () => {
    const files = {
      ...base,
      "chart/templates/_helpers.tpl": '{{- define "team" -}}\nunit: one\nteam: retail\n{{- end }}\n',
      [TEMPLATE]: chart[TEMPLATE].replace("team: {{ .Values.owner }}", '{{- include "team" . | nindent 4 }}'),
    };
    const edits = {
      "chart/templates/_helpers.tpl": [
        ["one", "two"],
        ["retail", "Two Words"],
      ],
    };
    expect(await placesOf("invalid-object", files, edits)).toEqual(["chart/templates/_helpers.tpl: team: Two Words"]);
  });

  test("leads to the switch that removes an object", async () => {
    const files = {
      ...base,
      "chart/values.yaml": `${chart["chart/values.yaml"]}disk:\n  enabled: true\n`,
      "chart/templates/data.yaml": `{{- if .Values.disk.enabled }}\n${claim}{{- end }}\n`,
    };
    const edits = { "prod.yaml": "replicas: 4\nowner: stores\ndisk:\n  enabled: false\n" };
    expect(await placesOf("destructive-prune", files, edits)).toEqual(["prod.yaml: enabled: false"]);
  });

  test("that fails is at the line that Helm names", async () => {
    const edits = { [TEMPLATE]: [["web:1", "web:{{ .Values.image.tag }}"]], "prod.yaml": [["3", "4"]] };
    const [place] = await placesOf("render-failed", base, edits);
    expect(place).toBe(`${TEMPLATE}: image: example.com/web:{{ .Values.image.tag }}`);
  });
});
