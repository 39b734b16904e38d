import { describe, expect, test } from "vitest";
import { application, applicationSet, chart, placesOf, planOf } from "./fleet.ts";
import { REPO_URL } from "../support/repository.ts";

const source = 'path: chart\nhelm:\n  values: |\n    replicas: {{ .size }}\n    layer: "{{ .tier }}"';

describe.concurrent("a list generator", () => {
  const elements = ["blue", "green", "red"].map(
    (name) => `      - name: ${name}\n        size: 1\n        tier: ${name}-front\n`,
  );
  const base = { ...chart, "argocd/set.yaml": applicationSet(`- list:\n    elements:\n${elements.join("")}`, source) };

  test("an element's parameter is found through the template and the chart", async () => {
    const edits = {
      "argocd/set.yaml": [
        ["size: 1", "size: 2"],
        ["green-front", "edge"],
      ],
    };
    expect(await placesOf("immutable-field", base, edits)).toEqual(["argocd/set.yaml: tier: edge"]);
  });

  test("the template is found where that is what changed", async () => {
    const edits = {
      "argocd/set.yaml": [
        ["size: 1", "size: 2"],
        ["{{ .tier }}", "{{ .tier }}-2"],
      ],
    };
    expect(await placesOf("immutable-field", base, edits)).toEqual(['argocd/set.yaml: layer: "{{ .tier }}-2"']);
  });

  test("a deleted element is at the one that follows it", async () => {
    const element = "          - name: green\n            size: 1\n            tier: green-front\n";
    const edits = {
      "argocd/set.yaml": [
        ["size: 1", "size: 2"],
        [element, ""],
      ],
    };
    expect(await placesOf("application-deleted", base, edits)).toEqual(["argocd/set.yaml: - name: red"]);
  });

  test("Applications renamed by the template are at its name", async () => {
    const edits = { "argocd/set.yaml": [['name: "{{ .name }}"', 'name: "eu-{{ .name }}"']] };
    expect(await placesOf("application-deleted", base, edits)).toEqual(['argocd/set.yaml: name: "eu-{{ .name }}"']);
  });

  test("a missing key is at its line within a block of text", async () => {
    const edits = {
      "argocd/set.yaml": [
        ["{{ .size }}", "{{ .size | int }}"],
        [".tier", ".teir"],
      ],
    };
    expect(await placesOf("applicationset-failed", base, edits)).toEqual(['argocd/set.yaml: layer: "{{ .teir }}"']);
  });
});

describe.concurrent("a git generator", () => {
  const generator = `- git:\n    repoURL: ${REPO_URL}\n    revision: HEAD\n    files:\n      - path: tenants/*.json`;
  const tenant = (name) => JSON.stringify({ name, size: 1, tier: "front" }, null, 2);
  const base = {
    ...chart,
    "argocd/set.yaml": applicationSet(generator, source),
    "tenants/blue.json": tenant("blue"),
    "tenants/green.json": tenant("green"),
  };
  const edits = {
    "tenants/blue.json": [["1", "2"]],
    "tenants/green.json": [
      ["1", "2"],
      ["front", "edge"],
    ],
  };

  test("a parameter is found in the Application's own file", async () => {
    expect(await placesOf("immutable-field", base, edits)).toEqual(['tenants/green.json: "tier": "edge"']);
  });

  test("a deleted file is at the pattern that matched it", async () => {
    const places = await placesOf("application-deleted", base, { ...edits, "tenants/green.json": null });
    expect(places).toEqual(["argocd/set.yaml: - path: tenants/*.json"]);
  });

  test("a key that a file lost is in that file", async () => {
    const places = await placesOf("applicationset-failed", base, {
      ...edits,
      "tenants/green.json": [["size", "sise"]],
    });
    expect(places).toEqual(['tenants/green.json: "sise": 1,']);
  });
});

describe.concurrent("a chart of Applications", () => {
  const child = application(
    "{{ .name }}",
    "path: {{ .path }}\nhelm:\n  valuesObject:\n    layer: {{ .tier }}\n    owner: OWNER",
  );
  const base = {
    ...chart,
    "argocd/root.yaml": application("root", "path: parent"),
    "parent/Chart.yaml": "apiVersion: v2\nname: parent\nversion: 1.0.0\n",
    "parent/values.yaml": `apps:\n${["blue", "green"].map((name) => `  - name: ${name}\n    path: chart\n    tier: front\n`).join("")}`,
    "parent/templates/apps.yaml": `{{- range .Values.apps }}\n---\n${child}{{- end }}\n`.replace(
      "OWNER",
      '{{ printf "owners/%s" .name | $.Files.Get | trim }}',
    ),
    "parent/owners/blue": "retail\n",
    "parent/owners/green": "retail\n",
  };

  test("a child's value is found in its own item of the parent's values", async () => {
    const values = base["parent/values.yaml"].replace("front", "'edge'").replace("front", '"edge"');
    expect(await placesOf("immutable-field", base, { "parent/values.yaml": values })).toEqual([
      "parent/values.yaml: tier: 'edge'",
      'parent/values.yaml: tier: "edge"',
    ]);
  });

  test("each child's change is put down to the file that the parent read for it", async () => {
    const plan = await planOf(base, { "parent/owners/blue": "sales\n", "parent/owners/green": "sales\n" });
    const children = plan.applications.filter(({ name }) => name !== "root");
    expect(children.map(({ causes }) => causes)).toEqual([["parent/owners/blue"], ["parent/owners/green"]]);
  });
});
