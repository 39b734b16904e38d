import { expect, test } from "vitest";
import { renderMarkdown } from "../../src/report/markdown/index.ts";
import { gitBackend } from "../remote/support/git-server.ts";
import { serve } from "../remote/support/http.ts";
import { createRunner, gitLogin } from "../remote/support/runner.ts";
import { commit, createRepository, git } from "../support/repository.ts";
import { application, configMap, review, stream } from "../support/review.ts";

test("a public report gives only counts for what took a credential to fetch", async () => {
  const at = (plan) => ({ "app/a.yaml": stream(configMap("takeover", { plan })) });
  const other = createRepository(at("undecided"));
  const [before, after] = [git(other, "rev-parse", "HEAD"), commit(other, at("acquire"))];
  const { url } = await serve(gitBackend({ other }), { password: true });
  const pinned = (targetRevision) => ({
    "argocd/web.yaml": stream(
      application("web", { path: "app", source: { repoURL: `${url}/other.git`, targetRevision } }),
    ),
  });
  const { run } = await review(pinned(before), pinned(after));
  const options = { offline: false, env: createRunner(gitLogin(url)).env };
  expect(renderMarkdown(await run(options))).toContain("+plan: acquire");

  const plan = await run({ ...options, publicReport: true });
  expect(plan.applications).toMatchObject([{ status: "changed", withheld: { added: 0, removed: 0, changed: 1 } }]);
  expect(JSON.stringify(plan)).not.toMatch(/takeover|acquire|undecided/);
  expect(renderMarkdown(plan)).toContain("Only counts are given for `web`");
});
