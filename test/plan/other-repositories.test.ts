import { expect, test } from "vitest";
import { createPullRequest, createRepository } from "../support/repository.ts";
import { application, chart, stream } from "../support/review.ts";
import { outcomes, plan, valueFile } from "./support.ts";

const CONTROL = "https://github.com/example/control.git";
const config = (...roots: object[]) => ({ ".wetdiff.yaml": JSON.stringify({ instances: [{ name: "main", roots }] }) });
const mapped = (files: Record<string, string>) => ({
  repoMap: [{ url: CONTROL, directory: createRepository(files, CONTROL) }],
});
const editOfWeb = (more = {}) =>
  createPullRequest({ "apps/web/all.yaml": valueFile("1"), ...more }, { "apps/web/all.yaml": valueFile("2") });

test("a root in another repository may take its values from this one", async () => {
  const root = { repoURL: CONTROL, path: "root", helm: { valueFiles: ["$values/apps.yaml"] } };
  const repo = createPullRequest(
    {
      ...config(root),
      "apps.yaml": "names: [web]",
      "apps/web/all.yaml": valueFile("1"),
      "apps/api/all.yaml": valueFile("1", { name: "api" }),
    },
    { "apps.yaml": "names: [web, api]" },
  );
  const template = `{{ range .Values.names }}\n---\n${stream(application("NAME")).replaceAll("NAME", "{{ . }}")}\n{{ end }}`;
  const result = await plan(repo, mapped(chart("root", { "apps.yaml": template })));
  expect(outcomes(result)).toEqual({ web: "unchanged", api: "added" });
});

test("a root that cannot be fetched may read any changed file", async () => {
  const root = { repoURL: "https://charts.example.com", chart: "argocd-apps", targetRevision: "2.0.2" };
  const { files, findings } = await plan(editOfWeb(config(root)));
  expect(files).toMatchObject([{ path: "apps/web/all.yaml", state: "unknown" }]);
  expect(findings).toMatchObject([{ rule: "not-evaluated", message: expect.stringContaining("argocd-apps 2.0.2") }]);
});
