import { expect, test } from "vitest";
import { renderMarkdown } from "../../src/report/markdown/index.ts";
import { gitBackend } from "../remote/support/git-server.ts";
import { serve } from "../remote/support/http.ts";
import { createRunner, gitLogin } from "../remote/support/runner.ts";
import { commit, createRepository, git } from "../support/repository.ts";
import { application, configMap, review, stream } from "../support/review.ts";

const pinned = (url, targetRevision) => ({
  "argocd/web.yaml": stream(
    application("web", { path: "app", source: { repoURL: `${url}/other.git`, targetRevision } }),
  ),
});

test("a public report gives only counts for what took a credential to fetch", async () => {
  const at = (plan) => ({ "app/a.yaml": stream(configMap("takeover", { plan })) });
  const other = createRepository(at("undecided"));
  const [before, after] = [git(other, "rev-parse", "HEAD"), commit(other, at("acquire"))];
  const { url } = await serve(gitBackend({ other }), { password: true });
  const { run } = await review(pinned(url, before), pinned(url, after));
  const options = { offline: false, env: createRunner(gitLogin(url)).env };
  expect(renderMarkdown(await run(options))).toContain("+plan: acquire");

  const plan = await run({ ...options, publicReport: true });
  expect(plan.applications).toMatchObject([{ status: "changed", withheld: { added: 0, removed: 0, changed: 1 } }]);
  expect(JSON.stringify(plan)).not.toMatch(/takeover|acquire|undecided/);
  expect(renderMarkdown(plan)).toContain("Only counts are given for `web`");
});

test("an object of a private source that stays in the cluster is not counted as removed", async () => {
  const spared = {
    ...configMap("spared", {}),
    metadata: { name: "spared", annotations: { "argocd.argoproj.io/sync-options": "Prune=false" } },
  };
  const other = createRepository({ "app/a.yaml": stream(configMap("stays", {}), spared) });
  const before = git(other, "rev-parse", "HEAD");
  const after = commit(other, { "app/a.yaml": stream(configMap("stays", {})) });
  const { url } = await serve(gitBackend({ other }), { password: true });
  const { run } = await review(pinned(url, before), pinned(url, after));

  const plan = await run({ offline: false, env: createRunner(gitLogin(url)).env, publicReport: true });
  expect(plan.applications[0]?.withheld).toEqual({ added: 0, removed: 0, changed: 0, leftRunning: 1 });
  expect(renderMarkdown(plan)).toContain("1 left running");
});
