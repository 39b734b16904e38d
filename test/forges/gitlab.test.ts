import { execFile } from "node:child_process";
import fs from "node:fs";
import type { ServerOptions } from "node:https";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import * as z from "zod";
import { application, commitToMain, configMap, EDIT, FAULT } from "../action/support/fleet.ts";
import { certificate } from "../remote/support/http.ts";
import { wetdiff } from "../support/cli.ts";
import { type Files, temporaryFolder, writeFiles } from "../support/files.ts";
import { installingRelease } from "../support/release.ts";
import { commit, createRepository, git } from "../support/repository.ts";
import { prepareJob } from "./gitlab-job.ts";
import { type GitLab, JOB_TOKEN, startGitLab } from "./gitlab-server.ts";

async function openMergeRequest(edits: Files, moreAtBase: Files = {}, tls?: ServerOptions) {
  const lab = await startGitLab(tls);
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

/** GitLab's Code Quality format, as doc/ci/testing/code_quality.md gives it. */
const CodeQuality = z.array(
  z.strictObject({
    description: z.string(),
    check_name: z.string(),
    fingerprint: z.string(),
    severity: z.enum(["info", "minor", "major", "critical", "blocker"]),
    location: z.strictObject({ path: z.string().regex(/^(?!\.?\/)/), lines: z.strictObject({ begin: z.int() }) }),
  }),
);

const reportIn = (file: string) => CodeQuality.parse(JSON.parse(fs.readFileSync(file, "utf8")));

async function runJob(lab: GitLab, variables: Record<string, string | undefined> = {}) {
  const { cwd, env } = prepareJob(lab, variables.CI_COMMIT_SHA);
  const { code, stdout, stderr } = await wetdiff(["ci"], { cwd, env: { ...env, ...variables } });
  return { code, stdout, stderr, report: () => reportIn(path.join(cwd, "gl-code-quality-report.json")) };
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

  test("a retried job follows a changed target, also if its test merge is for the old one", async () => {
    const lab = await openMergeRequest(FAULT);
    git(lab.repository, "branch", "staging");
    commit(lab.repository, { "README.md": "Notes\n" });
    expect((await runJob(lab, { CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "staging" })).code).toBe(1);

    const [base, head] = git(lab.repository, "rev-parse", "staging", "change").split("\n");
    const merge = git(lab.repository, "commit-tree", "-m", "Merge", "-p", base, "-p", head, "change^{tree}");
    git(lab.repository, "update-ref", "refs/merge-requests/7/merge", merge);
    // GitLab gives a retried job the new target's name, and the old one's commit.
    const shas = {
      CI_COMMIT_SHA: merge,
      CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: head,
      CI_MERGE_REQUEST_TARGET_BRANCH_SHA: base,
    };
    expect((await runJob(lab, shas)).code).toBe(1);
    expect((await runJob(lab, { ...shas, CI_MERGE_REQUEST_EVENT_TYPE: "merge_train" })).code).toBe(0);
    lab.mergeRequest.target_branch = "staging";
    expect((await runJob(lab, shas)).code).toBe(0);
  });

  test("a fork's pipeline uses the forge's present merge base, not the fork's own main", async () => {
    const lab = await openMergeRequest(FAULT);
    git(lab.repository, "branch", "upstream", "main");
    git(lab.repository, "branch", "--force", "main", "change");
    lab.mergeRequest.target_branch = "upstream";
    const fork = { CI_PROJECT_ID: "6", CI_MERGE_REQUEST_DIFF_BASE_SHA: git(lab.repository, "rev-parse", "change") };
    const { cwd, env } = prepareJob(lab);
    expect((await wetdiff(["ci", "--target-branch", "main"], { cwd, env: { ...env, ...fork } })).code).toBe(1);
  });

  test("another project is read with the runner's own login, or else with the job's token", async () => {
    const lab = await openMergeRequest(EDIT);
    lab.other.repository = createRepository({ "hidden/map.yaml": configMap("members-only", "first") });
    commit(lab.repository, {
      "argocd/other.yaml": application(lab, "other", "hidden").replace("fleet.git", "other.git"),
    });
    const withToken = await runJob(lab);
    lab.other.login = "deploy:secret";
    const HOME = writeFiles(temporaryFolder(), { ".netrc": "machine 127.0.0.1 login deploy password secret\n" });
    for (const { code, stdout } of [withToken, await runJob(lab, { HOME })]) {
      expect([code, stdout]).toEqual([0, expect.stringContaining("members-only")]);
      expect(stdout + lab.ownComments[0]).not.toContain(JOB_TOKEN);
    }
  });

  test("a checkout that another user owns is read, and a server with its own authority is reached", async () => {
    const { certFile, cert, key } = certificate();
    const lab = await openMergeRequest(EDIT, {}, { cert, key });
    // The first is git's own switch for testing its check of a repository's owner.
    const variables = {
      GIT_TEST_ASSUME_DIFFERENT_OWNER: "1",
      GIT_SSL_CAINFO: certFile,
      CI_SERVER_TLS_CA_FILE: certFile,
    };
    expect(await runJob(lab, variables)).toMatchObject({ code: 0, stderr: "" });
    expect(lab.ownComments).toEqual([expect.stringContaining("second")]);
  });

  test("the script that init writes installs wetdiff, blocks, and leaves the report that the job names", async () => {
    const lab = await openMergeRequest(FAULT);
    await wetdiff(["init", "--offline", "--forge", "gitlab", "--repo-url", `${lab.url}/example/fleet`], {
      cwd: lab.repository,
    });
    const { script, artifacts } = parse(fs.readFileSync(`${lab.repository}/.gitlab/wetdiff.yml`, "utf8")).wetdiff;
    const [{ cwd, env }, release] = [prepareJob(lab), installingRelease()];
    const options = { cwd, env: { ...process.env, ...env, ...release.env } };
    const failure = await new Promise((resolve) =>
      execFile("sh", ["-ec", release.redirect(script.join("\n"))], options, resolve),
    );
    expect(failure).toMatchObject({ code: 1 });
    expect(lab.ownComments).toEqual([expect.stringContaining("wetdiff: blocked")]);
    expect(reportIn(path.join(cwd, artifacts.reports.codequality))).toHaveLength(1);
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
