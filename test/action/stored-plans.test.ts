import fs from "node:fs";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { type Files, temporaryFolder, writeFiles } from "../support/files.ts";
import { commit } from "../support/repository.ts";
import { pullRequest, workflowRun } from "./support/events.ts";
import { configMap, EDIT, FAULT, openPullRequest } from "./support/fleet.ts";
import type { Hub } from "./support/hub.ts";
import { runAction } from "./support/runner.ts";

const planOf = ({ outputs }) => fs.readFileSync(outputs["json-report"], "utf8");
const publishing = (files: Files) => ({
  checkout: false as const,
  inputs: { plans: writeFiles(temporaryFolder(), files) },
});

/** Runs a fork's pull request with its read-only token, and gives the plan that it would upload. */
async function runFork(hub: Hub) {
  const granted = hub.permissions;
  hub.pullRequest.head.repo.full_name = "guest/fleet";
  hub.permissions = new Set();
  const plan = planOf(await runAction(hub, pullRequest(hub)));
  hub.permissions = granted;
  return plan;
}

describe.concurrent("shards", () => {
  test("publish nothing; the last job publishes once, and fails if one is missing or foreign", async () => {
    const hub = await openPullRequest({ ...FAULT, "staging/map.yaml": configMap("map", "second") });
    const trigger = pullRequest(hub);
    const [one, two] = await Promise.all(
      ["1/2", "2/2"].map(async (shard) => planOf(await runAction(hub, trigger, { inputs: { shard } }))),
    );
    expect([hub.comments, hub.checkRuns]).toEqual([[], []]);

    const whole = await runAction(hub, trigger, publishing({ "a/wetdiff.json": one, "b/wetdiff.json": two }));
    expect(whole.outputs).toMatchObject({ verdict: "blocked", "changed-environments": '["staging","production"]' });
    expect(hub.ownComments).toEqual([expect.stringContaining("second")]);
    expect(hub.checkRuns).toMatchObject([{ annotations: [{ path: "production/map.yaml", start_line: 6 }] }]);

    const foreign = JSON.stringify({ ...JSON.parse(two), head: "1".repeat(40) });
    for (const files of [{ "a.json": one }, { "a.json": one, "b.json": foreign }] as Files[]) {
      const run = await runAction(hub, trigger, publishing(files));
      expect([run.code, run.outputs.verdict]).toEqual([1, "incomplete"]);
      expect(hub.ownComments).toEqual([expect.stringContaining("could not finish")]);
    }
  });
});

describe.concurrent("a fork's plan", () => {
  test("is downloaded, and posted on the pull request that the event names, with no check run, until that moves on", async () => {
    const hub = await openPullRequest(EDIT);
    const plan = await runFork(hub);
    const ended = workflowRun(hub);
    // The runner is that of Enterprise Server, where no version of actions/download-artifact can read another run.
    hub.blobs.set("wetdiff-plan", Buffer.from(zipSync({ "../wetdiff.json": Buffer.from(plan) })));
    expect((await runAction(hub, ended, { checkout: false })).code).toBe(0);
    const posted = hub.ownComments;
    expect(posted).toEqual([expect.stringMatching(/second[^]*actions\/runs\/99/)]);
    expect(posted[0]).toContain("own run made this plan");
    expect(hub.checkRuns).toEqual([]);

    hub.pullRequest.head.sha = commit(hub.repository, FAULT);
    expect((await runAction(hub, ended, publishing({}))).code).toBe(0);
    expect(hub.ownComments).toEqual(posted);
  });

  test.each(["cancelled", "action_required"])("gets no new comment from a run that ended as %s", async (conclusion) => {
    const hub = await openPullRequest(EDIT);
    pullRequest(hub);
    expect((await runAction(hub, workflowRun(hub, conclusion), { checkout: false })).code).toBe(0);
    expect(hub.comments).toEqual([]);
  });

  test("is only data: its strings stay text, and what is no plan of this commit is refused", async () => {
    const hub = await openPullRequest(FAULT);
    const plan = JSON.parse(await runFork(hub));
    const attack = "<img src=x> @everyone [a](//evil.example)\n::notice::obeyed";
    const keep = /^(head|verdict|failOn|rule|severity|status|change|trigger|type|reason|state|fact)$/;
    const hostile = JSON.stringify({ ...plan, notes: [""] }, (key, value) =>
      typeof value === "string" && !keep.test(key) ? attack : value,
    );
    const run = await runAction(hub, workflowRun(hub), publishing({ "wetdiff.json": hostile }));
    const outsideCode = hub.ownComments[0].replace(/(`+)[^]*?\1|<code>.*?<\/code>/g, "");
    expect(hub.ownComments[0]).toContain("everyone");
    expect(outsideCode).not.toMatch(/(?<!\\)<img|@everyone|(?<!\\)\[a\]\(/);
    expect(run.commands.map(({ name }) => name)).not.toContain("notice");

    const outside = writeFiles(temporaryFolder(), { "plan.json": JSON.stringify(plan) });
    for (const content of [
      attack,
      JSON.stringify({ ...plan, head: "1".repeat(40) }),
      { link: `${outside}/plan.json` },
    ]) {
      hub.comments = [];
      await runAction(hub, workflowRun(hub), publishing({ "wetdiff.json": content }));
      expect(hub.ownComments).toEqual([expect.stringContaining("could not finish")]);
    }
  });
});
