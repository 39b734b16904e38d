import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { gitBackend } from "../remote/support/git-server.ts";
import { serve } from "../remote/support/http.ts";
import { wetdiff } from "../support/cli.ts";
import { temporaryFolder } from "../support/files.ts";
import { commit, createRepository, git } from "../support/repository.ts";
import { pullRequest } from "./support/events.ts";
import { application, configMap, EDIT, openPullRequest } from "./support/fleet.ts";
import { runAction } from "./support/runner.ts";

/** Git's own switch for testing its check of a repository's owner. */
const OTHER_OWNER = { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" };

describe.concurrent("a checkout that another user owns", () => {
  test("is read by the Action, as in a container job", async () => {
    const hub = await openPullRequest(EDIT);
    const { outputs } = await runAction(hub, pullRequest(hub), { env: OTHER_OWNER });
    expect(outputs).toMatchObject({ verdict: "passed", "has-diff": "true" });
  });

  test("gets git's remedy from the CLI", async () => {
    const { stderr } = await wetdiff(["apps"], { cwd: createRepository({ "README.md": "" }), env: OTHER_OWNER });
    expect(stderr).toContain("git config --global --add safe.directory");
  });
});

test.concurrent("a sparse checkout gets its missing files in one fetch", async () => {
  const hub = await openPullRequest(EDIT);
  const trigger = pullRequest(hub);
  const GIT_TRACE = `${temporaryFolder()}/trace`;
  const prepare = (workspace: string) => {
    git(workspace, "init", "--quiet");
    git(workspace, "remote", "add", "origin", `file://${hub.repository}`);
    git(hub.repository, "config", "uploadpack.allowFilter", "true");
    git(workspace, "fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", "refs/pull/7/merge:refs/merge");
    git(workspace, "remote", "set-url", "origin", `${hub.url}/example/fleet`);
  };
  const { outputs } = await runAction(hub, trigger, { checkout: false, prepare, env: { GIT_TRACE } });
  expect(outputs["changed-environments"]).toBe('["production"]');
  // One for the commits, and one for the files.
  expect(fs.readFileSync(GIT_TRACE, "utf8").match(/built-in: git fetch /g)).toHaveLength(2);
});

test.concurrent("git-token reads another repository that the job's token cannot, and is masked", async () => {
  const backend = gitBackend({ other: createRepository({ "hidden/map.yaml": configMap("map", "members-only") }) });
  const { url } = await serve((request, response) =>
    request.headers.authorization === `basic ${btoa("x-access-token:personal")}`
      ? backend(request, response)
      : response.writeHead(404).end(),
  );
  const hub = await openPullRequest(EDIT);
  const other = application(hub, "other", "hidden").replace(`${hub.url}/example/fleet.git`, `${url}/other.git`);
  commit(hub.repository, { "argocd/other.yaml": other });
  const run = await runAction(hub, pullRequest(hub), {
    cloud: true,
    inputs: { "git-token": "personal", "upload-report": "false", cache: "false" },
    env: { GITHUB_SERVER_URL: url },
  });
  expect(fs.readFileSync(run.outputs["json-report"], "utf8")).toContain("members-only");
  expect(run.commands).toContainEqual(expect.objectContaining({ name: "add-mask", message: "personal" }));
});

test.concurrent("a personal token that is refused the check run gets GitHub's own reason", async () => {
  const hub = await openPullRequest(EDIT);
  const message = "You must authenticate via a GitHub App.";
  hub.faults.push({ on: /POST .*check-runs/, status: 403, body: { message } });
  const { code, log } = await runAction(hub, pullRequest(hub));
  expect([code, log]).toEqual([0, expect.stringContaining(message)]);
  expect(log).not.toContain("checks: write");
});
