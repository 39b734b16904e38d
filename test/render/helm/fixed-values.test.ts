import { describe, expect, it } from "vitest";
import { renderApplications } from "../../../src/commands/render.ts";
import { planChange } from "../../../src/plan/plan-change.ts";
import { createPullRequest, REPO_URL } from "../../support/repository.ts";

const READ = '{{ $.Files.Get (printf "tags/%s/web" $.Values.stage) | trim }}';

function fleet({ values, before = "", helm = {} }: { values: string; before?: string; helm?: object }) {
  const source = { repoURL: REPO_URL, path: "chart", helm: { valueFiles: ["own.yaml"], ...helm } };
  const spec = { project: "default", source, destination: { name: "in-cluster", namespace: "web" } };
  return {
    "argocd/web.json": JSON.stringify({
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Application",
      metadata: { name: "web" },
      spec,
    }),
    "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    "chart/values.yaml": "stage: test\n",
    "chart/own.yaml": values,
    "chart/templates/tag.yaml": `${before}\napiVersion: v1\nkind: ConfigMap\nmetadata: { name: tag }\ndata: { tag: "${READ}" }\n`,
    "chart/tags/test/web": "test-1\n",
    "chart/tags/live/web": "live-1\n",
  };
}

async function editLiveTag(files: ReturnType<typeof fleet>) {
  const options = {
    repo: createPullRequest(files, { "chart/tags/live/web": "live-2\n" }),
    env: process.env,
    offline: true,
  };
  const [plan, rendering] = await Promise.all([planChange(options), renderApplications(options)]);
  return { application: plan.applications[0], data: rendering.applications[0]?.objects[0]?.data };
}

describe("a file that a chart names by one of its values", () => {
  it("is no input of an Application with another value", async () => {
    const before = '# {{ toJson (omit $.Values "other") }} {{ (mergeOverwrite . (dict "Stack" "draft")).Stack }}';
    const { application, data } = await editLiveTag(fleet({ values: "other: 1\n", before }));
    expect(application?.affected).toBeUndefined();
    expect(data).toEqual({ tag: "test-1" });
  });

  it.each([
    ["a values file", { values: "stage: live # now\r\n" }],
    ["a parameter", { values: "stage: test\n", helm: { parameters: [{ name: "stage", value: "live" }] } }],
    ["inline values", { values: "stage: test\n", helm: { valuesObject: { stage: "live" } } }],
    ["an alias", { values: "wanted: &wanted live\nstage: *wanted\n" }],
    ["a repeated key", { values: "stage: test\nstage: live\n" }],
    ["a key with an escape", { values: '"st\\x61ge": live\n' }],
    ["a key that is an alias", { values: "name: &name stage\n*name : live\n" }],
    ["a parameter with an escape", { values: "", helm: { parameters: [{ name: "st\\age", value: "live" }] } }],
    ["the map beneath the values", { values: "", before: '{{- $_ := set .Values.AsMap "stage" "live" }}' }],
    ["another $", { values: "", before: '{{- $ := merge (fromYaml "Values: {stage: live}") (pick . "Files") }}' }],
    [
      "a merge over the context",
      {
        values: "over: '{Valu%s: {stage: live}}'\n",
        before: '{{- $_ := mergeOverwrite . (fromYaml (printf .Values.over "es")) }}',
      },
    ],
    ["a template that sets it", { values: "stage: test\n", before: '{{- $_ := set .Values "stage" "live" }}' }],
  ])("is seen when the value comes from %s", async (_, given) => {
    const { application, data } = await editLiveTag(fleet(given));
    expect(application?.status).toBe("changed");
    expect(data).toEqual({ tag: "live-2" });
  });
});
