// The manual's workflow, as it is printed, under nektos/act.
import fs from "node:fs";
import { expect, test } from "vitest";
import { ACTION_REFERENCE } from "../../src/support/project.ts";
import { mergeGroup, pullRequest, push, type Trigger } from "../action/support/events.ts";
import { EDIT, FAULT, openPullRequest } from "../action/support/fleet.ts";
import { type Hub, TOKEN } from "../action/support/hub.ts";
import { release } from "../support/release.ts";
import { commit } from "../support/repository.ts";
import { runAct } from "./act.ts";

function runWorkflow(hub: Hub, trigger: Trigger) {
  return runAct(hub, trigger, {
    workflow: fs.readFileSync("examples/workflows/wetdiff.yaml", "utf8"),
    token: TOKEN,
    env: {
      GITHUB_SERVER_URL: hub.url,
      GITHUB_API_URL: `${hub.url}/api/v3`,
      GITHUB_GRAPHQL_URL: `${hub.url}/api/graphql`,
    },
    flags: [`--local-repository=${ACTION_REFERENCE}=${release()}`],
  });
}

test("the documented workflow blocks a pull request, and passes its fix through the queue and the push", async () => {
  const hub = await openPullRequest(FAULT);
  const blocked = await runWorkflow(hub, pullRequest(hub));
  expect(hub.ownComments, blocked.log).toEqual([expect.stringContaining("invalid-object")]);
  expect(blocked.failed).toBe(true);

  commit(hub.repository, EDIT);
  for (const event of [pullRequest, mergeGroup, push]) {
    const { failed, log } = await runWorkflow(hub, event(hub));
    expect(failed, log).toBe(false);
  }
  expect(hub.ownComments).toEqual([expect.stringContaining("second")]);
  expect(hub.checkRuns.map(({ conclusion }) => conclusion)).toEqual(["failure", "success", "success", "success"]);
});
