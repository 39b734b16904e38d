import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { commit, git } from "../support/repository.ts";
import { mergeGroup, pullRequest } from "./support/events.ts";
import { commitToMain, configMap, EDIT, FAULT, openPullRequest } from "./support/fleet.ts";
import type { Hub } from "./support/hub.ts";
import { runAction } from "./support/runner.ts";

const STAGING = { "staging/map.yaml": configMap("map", "second") };

const mergeOf = ({ repository }: Hub, base: string, head: string) => {
  const tree = git(repository, "merge-tree", "--write-tree", base, head);
  return git(repository, "commit-tree", "-m", "Merge", "-p", base, "-p", head, tree);
};

describe.concurrent("a pull request whose base branch was changed", () => {
  test("is merged with the new one, though GitHub keeps the test merge with one that had the fault", async () => {
    const hub = await openPullRequest(FAULT);
    git(hub.repository, "branch", "earlier");
    commit(hub.repository, { "README.md": "Notes\n" });
    commitToMain(hub, STAGING);
    const run = await runAction(hub, { ...pullRequest(hub), sha: mergeOf(hub, "earlier", "change") });
    expect(run.outputs).toMatchObject({ verdict: "blocked", "changed-environments": '["production"]' });
    expect(hub.checkRuns).toMatchObject([{ head_sha: hub.pullRequest.head.sha, annotations: [{ start_line: 6 }] }]);
  });

  test("does not pass by a re-run from before the change", async () => {
    const hub = await openPullRequest(EDIT);
    const trigger = pullRequest(hub);
    Object.assign(hub.pullRequest, { base: { ref: "release" } });
    const { code, summary } = await runAction(hub, trigger, { env: { GITHUB_RUN_ATTEMPT: "2" } });
    expect([code, summary]).toEqual([1, expect.stringContaining("base branch is now release")]);
  });

  test("is compared with where it left the new one, if the two conflict", async () => {
    const hub = await openPullRequest(FAULT);
    git(hub.repository, "branch", "earlier");
    commit(hub.repository, { "README.md": "Ours\n" });
    const trigger = { ...pullRequest(hub), sha: mergeOf(hub, "earlier", "change") };
    commitToMain(hub, { "README.md": "Theirs\n" });
    expect((await runAction(hub, trigger)).outputs.verdict).toBe("blocked");
  });
});

test.concurrent("a test merge is kept when its target branch has only moved on", async () => {
  const hub = await openPullRequest(EDIT);
  commitToMain(hub, STAGING);
  const trigger = pullRequest(hub, { staleBase: "main^" });
  const base = git(hub.repository, "rev-parse", "main");
  commitToMain(hub, { "README.md": "Notes\n" });
  const { outputs } = await runAction(hub, trigger);
  expect(JSON.parse(fs.readFileSync(outputs["json-report"], "utf8"))).toMatchObject({ base });
});

test.concurrent("a queued entry fails while one ahead of it does, and that one's description counts", async () => {
  const hub = await openPullRequest({ "argocd/staging.yaml": null });
  const ahead = mergeGroup(hub);
  git(hub.repository, "update-ref", ahead.ref, ahead.sha);
  git(hub.repository, "checkout", "--quiet", "-b", "next", "main");
  commit(hub.repository, EDIT);
  const [sha, ref] = [mergeOf(hub, ahead.sha, "next"), `refs/heads/gh-readonly-queue/main/pr-8-${ahead.sha}`];
  git(hub.repository, "update-ref", ref, sha);
  const group = { base_ref: "refs/heads/main", base_sha: ahead.sha, head_ref: ref, head_sha: sha };
  const trigger = { ...ahead, ref, sha, payload: { ...ahead.payload, merge_group: group } };

  const blocked = await runAction(hub, trigger);
  expect([blocked.code, blocked.outputs.verdict]).toEqual([1, "blocked"]);
  expect(blocked.summary).toContain("whole merge group");
  hub.pullRequest.body = "wetdiff-allow: application-deleted staging";
  const { outputs } = await runAction(hub, trigger);
  expect(outputs).toMatchObject({ verdict: "passed", "changed-environments": '["production"]' });
});
