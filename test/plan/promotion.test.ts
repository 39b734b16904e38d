import { expect, test } from "vitest";
import { renderMarkdown } from "../../src/report/markdown/index.ts";
import { applicationRemarks } from "../../src/report/remarks.ts";
import { createPullRequest, git } from "../support/repository.ts";
import { application, configMap, rootConfig, stream } from "../support/review.ts";
import { plan } from "./support.ts";

test("a promotion's preview tells the hooks that it runs and the windows that it waits for", async () => {
  const hook = {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "migrate", annotations: { "argocd.argoproj.io/hook": "PreSync" } },
    spec: { containers: [{ name: "main", image: "migrate:1" }] },
  };
  const project = {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "AppProject",
    metadata: { name: "default", namespace: "argocd" },
    spec: {
      sourceRepos: ["*"],
      destinations: [{ server: "*", namespace: "*" }],
      syncWindows: [{ kind: "deny", schedule: "0 22 * * *", duration: "8h", applications: ["*"] }],
    },
  };
  const objects = (value: string) => ({ "apps/web/all.yaml": stream(hook, configMap("web", { value })) });
  const repo = createPullRequest(
    {
      ".wetdiff.yaml": rootConfig(),
      "argocd/all.yaml": stream(project, application("web", { source: { targetRevision: "release" } })),
      ...objects("1"),
    },
    objects("2"),
  );
  git(repo, "branch", "release", "main");
  const result = await plan(repo);
  const [web] = result.applications;
  expect(web.sync).toBeUndefined();
  expect(web.promotion?.sync).toEqual({
    trigger: "automatic",
    windows: ["deny 0 22 * * * for 8h"],
    hooks: [{ phase: "PreSync", kind: "Pod", name: "migrate" }],
  });
  expect(renderMarkdown(result)).toMatch(/`Pod\/migrate` at `PreSync` \(.* when promoted to `release`\)/);
  expect(renderMarkdown(result)).toMatch(/`deny 0 22 \* \* \* for 8h` \(.* when promoted to `release`\)/);
  expect(applicationRemarks(web)).toContain("PreSync hook: Pod/migrate (when promoted to release)");
});
