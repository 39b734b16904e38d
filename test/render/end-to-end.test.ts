import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import type { JsonObject } from "../../src/support/json.ts";
import { applicationSpec, argoObject } from "../support/argocd.ts";
import { wetdiff } from "../support/cli.ts";
import { type Files, temporaryFolder } from "../support/files.ts";
import { createPullRequest, REPO_URL } from "../support/repository.ts";
import { chart, configMap } from "./support.ts";

const app = (name: string, options: JsonObject = {}) => ({
  [`argocd/${name}.yaml`]: JSON.stringify(
    argoObject("Application", name, applicationSpec(name, { source: { repoURL: REPO_URL, path: name, ...options } })),
  ),
});
const config = (fields: object = {}) => ({
  ".wetdiff.yaml": JSON.stringify({ instances: [{ name: "main", roots: [{ path: "argocd" }] }], ...fields }),
});

async function diff(base: Files, head: Files) {
  const { code, json } = await wetdiff(["diff", "--offline", "--format", "json"], {
    cwd: createPullRequest(base, head),
  });
  const statuses = json.applications.map(({ name, status }: JsonObject) => [name, status]);
  return { code, statuses: Object.fromEntries(statuses) };
}

it("shows an edit to one shared file through each renderer that reads it", async () => {
  const base = {
    ...config(),
    ...app("helm", { helm: { valueFiles: ["/shared/a.yaml"] } }),
    ...chart("helm", "a: {{ .Values.data.a }}"),
    ...app("kustomize"),
    "kustomize/kustomization.yaml": "resources: [../shared]",
    ...app("jsonnet"),
    "jsonnet/main.jsonnet": "std.parseYaml(importstr '../shared/a.yaml') + { metadata: { name: 'jsonnet' } }",
    ...app("directory"),
    "directory/a.yaml": { link: "../shared/a.yaml" },
    ...app("bystander"),
    ...chart("bystander", "a: b"),
    "shared/kustomization.yaml": "resources: [a.yaml]",
    "shared/a.yaml": configMap("a", "{ a: old }"),
  };
  expect(await diff(base, { "shared/a.yaml": configMap("a", "{ a: new }") })).toEqual({
    code: 0,
    statuses: {
      helm: "changed",
      kustomize: "changed",
      jsonnet: "changed",
      directory: "changed",
      bystander: "unchanged",
    },
  });
});

it("runs a plugin that the target branch declares, and never one that the pull request does", async () => {
  const ran = path.join(temporaryFolder(), "ran");
  const generate = { command: ["sh", "-c", `touch '${ran}'; cat a.yaml`] };
  const declared = config({ plugins: [{ metadata: { name: "cat" }, spec: { generate } }] });
  const base = { ...app("web", { plugin: { name: "cat" } }), "web/a.yaml": configMap("a", "{ a: old }") };
  const edit = { "web/a.yaml": configMap("a", "{ a: new }") };

  expect(await diff({ ...base, ...config() }, { ...edit, ...declared })).toEqual({
    code: 2,
    statuses: { web: "skipped" },
  });
  expect(fs.existsSync(ran)).toBe(false);
  expect(await diff({ ...base, ...declared }, edit)).toEqual({ code: 0, statuses: { web: "changed" } });
});
