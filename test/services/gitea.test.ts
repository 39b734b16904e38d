// The API and the git server are Gitea's own. So are the events and the job's token in the test of init's workflow.
import path from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { application, commitToMain, configMap, EDIT, FAULT } from "../action/support/fleet.ts";
import { Hub } from "../action/support/hub.ts";
import { runAction } from "../action/support/runner.ts";
import { wetdiff } from "../support/cli.ts";
import { temporaryFolder, writeFiles } from "../support/files.ts";
import { commit, createRepository, git } from "../support/repository.ts";
import { registerRunner } from "./gitea-runner.ts";
import { startGitea } from "./gitea-server.ts";

const REPO = "/repos/example/fleet";

let gitea: Awaited<ReturnType<typeof startGitea>>;
beforeAll(async () => {
  gitea = await startGitea();
}, 300_000);

/** A new private repository, with a pull request that the API server would refuse, and a main that has moved on. */
async function openPullRequest(prepareMain?: (repository: string) => Promise<unknown>) {
  const { api, url, tokens } = gitea;
  await api("DELETE", REPO).catch(() => {});
  await api("POST", "/user/repos", { name: "fleet", private: true, default_branch: "main" });
  await api("PUT", `${REPO}/collaborators/robot`, { permission: "write" });
  const repository = createRepository({
    "argocd/apps.yaml": application(gitea, "staging", "staging") + application(gitea, "production", "production"),
    "staging/map.yaml": configMap("map", "first"),
    "production/map.yaml": configMap("map", "first"),
  });
  await prepareMain?.(repository);
  const hub = Object.assign(new Hub(), { url, repository });
  const push = () =>
    git(
      repository,
      "push",
      "--quiet",
      `${url.replace("//", `//example:${tokens.owner}@`)}/example/fleet`,
      "main",
      "change",
    );
  git(repository, "checkout", "--quiet", "-b", "change");
  commit(repository, FAULT);
  commitToMain(hub, { "staging/map.yaml": configMap("map", "theirs") });
  push();
  // Gitea takes in a push in the background.
  await vi.waitFor(() => api("POST", `${REPO}/pulls`, { title: "Change", head: "change", base: "main" }), 30_000);
  return { hub, push };
}

/** The event for the pull request as it stands, once Gitea has seen its last push. */
async function eventOf({ repository }: Hub) {
  const sha = git(repository, "rev-parse", "change");
  const pull = await vi.waitFor(async () => {
    const found = await gitea.api("GET", `${REPO}/pulls/1`);
    if (found.head.sha !== sha) throw new Error("The pull request is still at an earlier commit.");
    return found;
  }, 30_000);
  const payload = { pull_request: pull, repository: pull.base.repo };
  return { name: "pull_request", ref: "refs/pull/1/head", sha, payload };
}

async function runCi(hub: Hub, token: string) {
  const [{ payload, sha, ref }, cwd, folder] = [await eventOf(hub), temporaryFolder(), temporaryFolder()];
  writeFiles(folder, { "event.json": JSON.stringify(payload) });
  git(cwd, "init", "--quiet");
  git(cwd, "remote", "add", "origin", `${gitea.url}/example/fleet`);
  git(cwd, "fetch", "--quiet", "--depth=1", `file://${hub.repository}`, `${sha}:refs/remotes/pull/1/head`);
  const env = {
    GITHUB_API_URL: `${gitea.url}/api/v1`,
    GITHUB_SERVER_URL: gitea.url,
    GITHUB_REPOSITORY: "example/fleet",
    GITHUB_EVENT_PATH: path.join(folder, "event.json"),
    GITHUB_SHA: sha,
    GITHUB_REF: ref,
    WETDIFF_TOKEN: token,
  };
  const { code, stderr } = await wetdiff(["ci", "--offline"], { cwd, env });
  return { code, warnings: stderr };
}

async function runAsAction(hub: Hub, token: string) {
  const options = {
    inputs: { "github-token": token, offline: "true" },
    env: { GITHUB_API_URL: `${gitea.url}/api/v1` },
  };
  const { code, commands } = await runAction(hub, await eventOf(hub), options);
  return { code, warnings: commands.flatMap(({ name, message }) => (name === "warning" ? message : [])).join("\n") };
}

test.each([
  ["wetdiff ci", runCi, "robot"],
  ["wetdiff ci, with a token that cannot ask who it is", runCi, "nameless"],
  ["the Action", runAsAction, "robot"],
] as const)(
  "a pull request is blocked, accepted and fixed, with one comment: %s",
  { timeout: 300_000 },
  async (_, run, token) => {
    const { api, tokens } = gitea;
    const { hub, push } = await openPullRequest();
    const robotComments = async () => {
      const all: { id: number; body: string; user: { login: string } }[] = await api(
        "GET",
        `${REPO}/issues/1/comments`,
      );
      return all.filter(({ user }) => user.login === "robot");
    };
    const blocked = { code: 1, warnings: "" };
    expect(await Promise.all([run(hub, tokens[token]), run(hub, tokens[token])])).toEqual([blocked, blocked]);
    const [{ id, body }, ...others] = await robotComments();
    expect([body, others]).toEqual([expect.stringContaining("wetdiff: blocked"), []]);
    expect(body).not.toContain("theirs");
    await api("POST", `${REPO}/issues/1/comments`, { body });

    await api("PATCH", `${REPO}/pulls/1`, { body: /wetdiff-allow: [\w -]+/.exec(body)![0] });
    expect(await run(hub, tokens[token])).toEqual({ code: 0, warnings: "" });
    expect(await robotComments()).toMatchObject([{ id, body: expect.stringContaining("wetdiff: passed") }]);

    await api("PATCH", `${REPO}/pulls/1`, { body: "Fixed." });
    commit(hub.repository, EDIT);
    push();
    expect(await run(hub, tokens[token])).toEqual({ code: 0, warnings: "" });
    expect(await robotComments()).toMatchObject([{ id, body: expect.stringMatching(/wetdiff: passed[^]*second/) }]);
    expect(await api("GET", `${REPO}/issues/1/comments`)).toContainEqual(expect.objectContaining({ body }));
  },
);

test(
  "init's workflow blocks a pull request, and passes it once accepted and once fixed",
  { timeout: 600_000 },
  async () => {
    const { api, url } = gitea;
    const { hub, push } = await openPullRequest(async (cwd) => {
      await wetdiff(["init", "--offline", "--forge", "gitea", "--repo-url", `${url}/example/fleet`], { cwd });
      commit(cwd, {});
    });
    const runNextJob = await registerRunner(gitea, hub);
    const comments = () => api("GET", `${REPO}/issues/1/comments`);
    const blocked = await runNextJob();
    const [comment] = await comments();
    expect(comment, blocked.log).toMatchObject({
      user: { login: "gitea-actions" },
      body: expect.stringContaining("wetdiff: blocked"),
    });
    expect(blocked.failed).toBe(true);
    const { workflow_runs: runs } = await api("GET", `${REPO}/actions/runs`);
    expect(comment.body).toContain(`(${runs[0].html_url})`);

    await api("PATCH", `${REPO}/pulls/1`, { body: /wetdiff-allow: [\w -]+/.exec(comment.body)![0] });
    expect(await runNextJob()).toMatchObject({ failed: false });
    expect(await comments()).toMatchObject([{ id: comment.id, body: expect.stringContaining("wetdiff: passed") }]);

    await api("PATCH", `${REPO}/pulls/1`, { body: "Fixed." });
    expect(await runNextJob()).toMatchObject({ failed: true });
    commit(hub.repository, EDIT);
    push();
    expect(await runNextJob()).toMatchObject({ failed: false });
    expect(await comments()).toMatchObject([{ id: comment.id, body: expect.stringContaining("second") }]);
  },
);
