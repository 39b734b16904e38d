import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { application, commitToMain, configMap, EDIT, FAULT } from "../action/support/fleet.ts";
import { wetdiff } from "../support/cli.ts";
import { type Files, temporaryFolder } from "../support/files.ts";
import { commit, createRepository, git } from "../support/repository.ts";
import { ACCESS_TOKEN, type GitLab, JOB_TOKEN, startGitLab } from "./gitlab-server.ts";

async function openMergeRequest(edits: Files, moreAtBase: Files = {}) {
  const lab = await startGitLab();
  lab.repository = createRepository({
    "argocd/apps.yaml": application(lab, "staging", "staging") + application(lab, "production", "production"),
    "staging/map.yaml": configMap("map", "first"),
    "production/map.yaml": configMap("map", "first"),
    ...moreAtBase,
  });
  git(lab.repository, "checkout", "--quiet", "-b", "change");
  commit(lab.repository, edits);
  return lab;
}

/** Runs the job in a clone of depth 1, with the variables of a merge request pipeline. */
async function runJob(lab: GitLab, variables: Record<string, string | undefined> = {}) {
  const [cwd, project] = [temporaryFolder(), `${lab.url}/example/fleet`];
  const sha = variables.CI_COMMIT_SHA ?? git(lab.repository, "rev-parse", "change");
  git(cwd, "init", "--quiet");
  git(cwd, "remote", "add", "origin", `${project}.git`);
  git(cwd, "fetch", "--quiet", "--depth=1", `file://${lab.repository}`, `${sha}:refs/pipelines/1`);
  git(cwd, "checkout", "--quiet", "--detach", sha);
  const env = {
    GITLAB_CI: "true",
    CI_API_V4_URL: `${lab.url}/api/v4`,
    CI_JOB_URL: `${project}/-/jobs/1`,
    CI_PROJECT_ID: "5",
    CI_PROJECT_URL: project,
    CI_PROJECT_DIR: cwd,
    CI_PROJECT_VISIBILITY: "private",
    CI_MERGE_REQUEST_IID: "7",
    CI_MERGE_REQUEST_PROJECT_ID: "5",
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
    CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: "",
    CI_MERGE_REQUEST_TARGET_BRANCH_SHA: "",
    CI_DEFAULT_BRANCH: "main",
    CI_COMMIT_SHA: sha,
    CI_JOB_TOKEN: JOB_TOKEN,
    WETDIFF_TOKEN: ACCESS_TOKEN,
    ...variables,
  };
  const { code, stdout, stderr } = await wetdiff(["ci", "--offline"], { cwd, env });
  const report = () => JSON.parse(fs.readFileSync(path.join(cwd, "gl-code-quality-report.json"), "utf8"));
  return { code, stdout, stderr, report };
}

describe.concurrent("wetdiff ci on GitLab", () => {
  test("a merge request is blocked, accepted and fixed, with one comment past pages of pasted copies", async () => {
    const lab = await openMergeRequest(FAULT);
    commitToMain(lab, { "staging/map.yaml": configMap("map", "theirs") });
    const blocked = await runJob(lab);
    expect([blocked.code, blocked.stderr]).toEqual([1, ""]);
    expect(blocked.report()).toMatchObject([
      {
        check_name: "invalid-object",
        severity: "critical",
        location: { path: "production/map.yaml", lines: { begin: 6 } },
      },
    ]);
    const [body] = lab.ownComments;
    expect(body).toContain("wetdiff: blocked");
    expect(body).not.toContain("theirs");

    lab.notes.unshift(...Array.from({ length: 150 }, (_, id) => ({ id, body, author: { id: 1 } })));
    lab.mergeRequest.description = "Intended.\r\n\r\nwetdiff-allow: invalid-object production";
    expect((await runJob(lab)).code).toBe(0);
    expect(lab.ownComments).toEqual([expect.stringContaining("wetdiff: passed")]);

    lab.mergeRequest.description = null;
    commit(lab.repository, EDIT);
    const fixed = await runJob(lab);
    expect([fixed.code, fixed.report()]).toEqual([0, []]);
    expect(lab.ownComments).toEqual([expect.stringContaining("second")]);
    expect(lab.ownComments[0]).toContain("Since the last push");
  });

  test("a fix is suggested once, on the head's line, and removed when it is applied", async () => {
    const withValue = (value: string) => ({ "production/map.yaml": configMap("map", "x").replace('"x"', value) });
    const lab = await openMergeRequest(withValue("1.10"));
    commitToMain(lab, { "production/map.yaml": `# Theirs\n${configMap("map", "first")}` });
    const threads = () => lab.notes.filter(({ position }) => position);
    await runJob(lab);
    await runJob(lab);
    expect(threads()).toMatchObject([
      { body: expect.stringContaining('```suggestion\n  value: "1.10"\n```'), position: { new_line: 8 } },
    ]);
    commit(lab.repository, withValue('"1.10"'));
    expect((await runJob(lab)).code).toBe(0);
    expect(threads()).toEqual([]);
  });

  test("with only the job's token, labels are read, and the missing comment is explained", async () => {
    const lab = await openMergeRequest(FAULT, { ".wetdiff.yaml": "labels: [{ name: known, effect: accepts }]\n" });
    lab.mergeRequest.labels = ["known"];
    const { code, stderr } = await runJob(lab, { WETDIFF_TOKEN: undefined });
    expect([code, lab.notes]).toEqual([0, []]);
    expect(stderr).toMatch(/comment was not published.*WETDIFF_TOKEN/);
  });

  test("a changed target is followed, and a test merge for the old one is refused", async () => {
    const lab = await openMergeRequest(FAULT);
    git(lab.repository, "branch", "staging");
    commit(lab.repository, { "README.md": "Notes\n" });
    const old = { CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "staging" };
    expect((await runJob(lab, old)).code).toBe(1);

    const [base, head] = git(lab.repository, "rev-parse", "staging", "change").split("\n");
    const merge = git(lab.repository, "commit-tree", "-m", "Merge", "-p", base, "-p", head, "change^{tree}");
    git(lab.repository, "update-ref", "refs/merge-requests/7/merge", merge);
    const shas = {
      CI_COMMIT_SHA: merge,
      CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: head,
      CI_MERGE_REQUEST_TARGET_BRANCH_SHA: base,
    };
    expect((await runJob(lab, { ...old, ...shas })).code).toBe(2);
    expect(lab.ownComments).toEqual([expect.stringMatching(/could not finish[^]*Run a new one/)]);
    lab.mergeRequest.target_branch = "staging";
    expect((await runJob(lab, { ...old, ...shas })).code).toBe(0);
  });

  test("a fork's pipeline uses the forge's merge base, not the fork's own main", async () => {
    const lab = await openMergeRequest(FAULT);
    const base = git(lab.repository, "rev-parse", "main");
    git(lab.repository, "branch", "--force", "main", "change");
    expect((await runJob(lab, { CI_PROJECT_ID: "6", CI_MERGE_REQUEST_DIFF_BASE_SHA: base })).code).toBe(1);
  });

  test("the default branch gets an empty report, and no other branch passes unchecked", async () => {
    const lab = await openMergeRequest(FAULT);
    const branch = { CI_MERGE_REQUEST_IID: undefined, CI_MERGE_REQUEST_TARGET_BRANCH_NAME: undefined };
    const main = await runJob(lab, { ...branch, CI_COMMIT_BRANCH: "main" });
    expect([main.code, main.report()]).toEqual([0, []]);
    expect((await runJob(lab, { ...branch, CI_COMMIT_BRANCH: "change" })).code).toBe(2);
  });
});

test("outside CI, wetdiff ci says what to use", async () => {
  const env = { GITLAB_CI: undefined, GITHUB_API_URL: undefined, GITHUB_ACTIONS: undefined };
  expect(await wetdiff(["ci"], { env })).toMatchObject({ code: 2, stderr: expect.stringContaining("wetdiff diff") });
});
