import { describe, expect, test } from "vitest";
import { commit, git } from "../support/repository.ts";
import { mergeGroup, pullRequest, push } from "./support/events.ts";
import { commitToMain, configMap, EDIT, FAULT, openPullRequest } from "./support/fleet.ts";
import { TOKEN } from "./support/hub.ts";
import { runAction } from "./support/runner.ts";

const THEIRS = { "staging/map.yaml": configMap("map", "theirs") };
const DELETION = { "argocd/staging.yaml": null };
const ALLOW = "Retires staging.\r\n\r\nwetdiff-allow: application-deleted staging\r\n";

describe.concurrent("finding the change from a depth-1 checkout", () => {
  test("a pull request shows its own change, though main has moved past the event's base", async () => {
    const hub = await openPullRequest(EDIT);
    commitToMain(hub, THEIRS);
    const run = await runAction(hub, pullRequest(hub, { staleBase: "main^" }));
    expect(run.code).toBe(0);
    expect(run.outputs).toMatchObject({
      verdict: "passed",
      "has-diff": "true",
      "changed-environments": '["production"]',
    });
    for (const text of [hub.ownComments[0], run.summary, run.log]) expect(text).toContain("second");
    expect(run.log.replace(/::add-mask::.*/g, "") + run.summary).not.toContain(TOKEN);
    expect(git(run.workspace, "status", "--porcelain")).toBe("");
    expect(git(run.workspace, "for-each-ref", "--format=%(refname)")).toBe("refs/remotes/pull/1/merge");
    expect(run.leftovers).toEqual([]);
  });

  test("so does one whose workflow checks out the head, and one that runs offline", async () => {
    const hub = await openPullRequest(EDIT);
    commitToMain(hub, THEIRS);
    const trigger = pullRequest(hub);
    const run = await runAction(hub, trigger, { checkout: hub.pullRequest.head.sha, inputs: { offline: "true" } });
    expect(run.outputs["changed-environments"]).toBe('["production"]');
  });

  test("without a test merge, the head is compared with where it left its target", async () => {
    const hub = await openPullRequest(EDIT);
    commitToMain(hub, THEIRS);
    const sha = git(hub.repository, "rev-parse", "main");
    const run = await runAction(hub, { ...pullRequest(hub), name: "pull_request_target", ref: "refs/heads/main", sha });
    expect(run.outputs["changed-environments"]).toBe('["production"]');
  });

  test("a push reports all its commits, and does not block", async () => {
    const hub = await openPullRequest(FAULT);
    commit(hub.repository, THEIRS);
    const run = await runAction(hub, push(hub));
    expect(run.code).toBe(0);
    expect(run.outputs["changed-environments"]).toBe('["staging","production"]');
    expect(hub.checkRuns).toMatchObject([{ conclusion: "success", annotations: [{ path: "production/map.yaml" }] }]);
    expect(hub.comments).toEqual([]);
  });

  test.each([
    ["a new branch", { before: "0".repeat(40) }],
    ["a force push whose earlier commit is gone", { before: "1".repeat(40), forced: true }],
  ])("%s is compared with its parent", async (_, fields) => {
    const hub = await openPullRequest(THEIRS);
    commit(hub.repository, EDIT);
    expect((await runAction(hub, push(hub, fields))).outputs["changed-environments"]).toBe('["production"]');
  });

  test("with no checkout, the step says so", async () => {
    const hub = await openPullRequest(EDIT);
    const run = await runAction(hub, pullRequest(hub), { checkout: false });
    expect([run.code, run.outputs.verdict]).toEqual([1, "incomplete"]);
    expect(hub.ownComments[0]).toMatch(/git repository/);
  });
});

describe.concurrent("accepting a finding", () => {
  test("a merge queue blocks a deletion until the description accepts it, and gets no comment", async () => {
    const hub = await openPullRequest(DELETION);
    expect((await runAction(hub, mergeGroup(hub))).code).toBe(1);
    hub.pullRequest.body = ALLOW;
    expect((await runAction(hub, mergeGroup(hub))).code).toBe(0);
    expect(hub.comments).toEqual([]);
  });

  test("the description and the labels are those of now, not those of the replayed event", async () => {
    const config = "labels: [{ name: retire, effect: accepts }]\n";
    const hub = await openPullRequest(DELETION, () => ({ ".wetdiff.yaml": config }));
    const trigger = pullRequest(hub, { body: ALLOW });
    expect((await runAction(hub, trigger)).outputs.verdict).toBe("blocked");
    hub.pullRequest.labels = [{ name: "retire" }];
    expect((await runAction(hub, trigger)).outputs.verdict).toBe("passed");
  });

  test.each([
    ["1", "passed"],
    ["2", "blocked"],
  ])("when the API refuses, the event's description on attempt %s gives %s", async (attempt, verdict) => {
    const hub = await openPullRequest(DELETION);
    hub.faults.push({ on: /GET .*pulls\/7/, status: 403 });
    const run = await runAction(hub, pullRequest(hub, { body: ALLOW }), { env: { GITHUB_RUN_ATTEMPT: attempt } });
    expect(run.outputs.verdict).toBe(verdict);
  });
});
