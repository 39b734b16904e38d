import { expect, test } from "vitest";
import { chartRepository, tarball } from "../remote/support/archives.ts";
import { files as serveFiles, serve } from "../remote/support/http.ts";
import { createPullRequest, createRepository, REPO_URL } from "../support/repository.ts";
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
  expect(findings).toMatchObject([
    { rule: "not-evaluated", new: true, message: expect.stringContaining("apps/web/all.yaml") },
    { rule: "not-evaluated", new: false, message: expect.stringContaining("argocd-apps 2.0.2") },
  ]);
});

test("a root may be a chart of a Helm repository", async () => {
  const archive = tarball({
    "apps/Chart.yaml": "{ apiVersion: v2, name: apps, version: 1.0.0 }",
    "apps/templates/all.yaml": stream(application("{{ .Values.name }}")),
  });
  const { url } = await serve(serveFiles({ ...chartRepository("apps", ["1.0.0"]), "/apps-1.0.0.tgz": archive }));
  const root = { repoURL: url, chart: "apps", targetRevision: "1.0.0", helm: { valueFiles: ["$values/root.yaml"] } };
  const repo = editOfWeb({ ...config(root), "root.yaml": "name: web" });
  expect(outcomes(await plan(repo, { offline: false }))).toEqual({ web: "changed" });
});

/** The Application `web`, and a Kargo Stage with these steps that may update it. */
function underKargo(source: object, steps: object[]) {
  const app = application("web", { source });
  const metadata = { ...app.metadata, annotations: { "kargo.akuity.io/authorized-stage": "shop:uat" } };
  const stage = {
    apiVersion: "kargo.akuity.io/v1alpha1",
    kind: "Stage",
    metadata: { name: "uat", namespace: "shop" },
    spec: { promotionTemplate: { spec: { steps } } },
  };
  return { "web.yaml": stream({ ...app, metadata }), "stage.yaml": stream(stage) };
}

test("a Stage that builds this repository into another is previewed", async () => {
  const clone = (repoURL: string, path: string) => ({
    uses: "git-clone",
    config: { repoURL, checkout: [{ branch: "main", path }] },
  });
  const build = { uses: "kustomize-build", config: { path: "in/apps/web", outPath: "out/uat" } };
  const files = underKargo({ repoURL: CONTROL, path: "uat" }, [clone(REPO_URL, "in"), clone(CONTROL, "out"), build]);
  const repo = editOfWeb({ ...files, "apps/web/kustomization.yaml": "resources: [all.yaml]" });
  expect(outcomes(await plan(repo, mapped({ "uat/all.yaml": valueFile("1") })))).toEqual({
    web: "unchanged, then uat",
  });
});

test.each([
  [true, "promotion"],
  [false, "automatic"],
])("with updateTargetRevision %s, a Stage's Application has the trigger %s", async (updateTargetRevision, trigger) => {
  const update = {
    uses: "argocd-update",
    config: { apps: [{ name: "web", sources: [{ repoURL: REPO_URL, updateTargetRevision }] }] },
  };
  expect((await plan(editOfWeb(underKargo({}, [update])))).applications[0].sync?.trigger).toBe(trigger);
});
