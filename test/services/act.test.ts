// The manual's workflow, as it is printed, under nektos/act in its host mode. No container runs and nothing is
// downloaded: act stands in for actions/checkout by copying the clone.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ACTION_REFERENCE } from "../../src/support/project.ts";
import { mergeGroup, pullRequest, push, type Trigger } from "../action/support/events.ts";
import { EDIT, FAULT, openPullRequest } from "../action/support/fleet.ts";
import { type Hub, TOKEN } from "../action/support/hub.ts";
import { checkOut } from "../action/support/runner.ts";
import { DIST } from "../support/cli.ts";
import { temporaryFolder } from "../support/files.ts";
import { commit } from "../support/repository.ts";

function runWorkflow(hub: Hub, trigger: Trigger) {
  const [home, clone, action] = [temporaryFolder(), temporaryFolder(), temporaryFolder()];
  checkOut(hub, clone, trigger.sha);
  fs.copyFileSync("action.yml", `${action}/action.yml`);
  fs.cpSync(DIST, `${action}/dist`, { recursive: true });
  fs.writeFileSync(`${action}/package.json`, '{ "type": "module" }');
  fs.writeFileSync(`${home}/event.json`, JSON.stringify(trigger.payload));
  const github = {
    GITHUB_SERVER_URL: hub.url,
    GITHUB_API_URL: `${hub.url}/api/v3`,
    GITHUB_GRAPHQL_URL: `${hub.url}/api/graphql`,
    GITHUB_REPOSITORY: "example/fleet",
    GITHUB_REF: trigger.ref,
    SHA_REF: trigger.sha,
  };
  const args = [
    trigger.name,
    `--workflows=${path.resolve("examples/workflows/wetdiff.yaml")}`,
    `--eventpath=${home}/event.json`,
    `--local-repository=${ACTION_REFERENCE}=${action}`,
    `--secret=GITHUB_TOKEN=${TOKEN}`,
    ...Object.entries(github).map(([name, value]) => `--env=${name}=${value}`),
    "--platform=ubuntu-latest=-self-hosted",
    "--container-daemon-socket=-",
    "--action-offline-mode",
    "--no-cache-server",
  ];
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    ACT_DISABLE_VERSION_CHECK: "1",
    DOCKER_HOST: `unix://${home}/no-docker.sock`,
  };
  return new Promise<{ failed: boolean; log: string }>((resolve, reject) => {
    execFile("act", args, { cwd: clone, env }, (error, stdout, stderr) => {
      if (error?.code === "ENOENT") reject(new Error("act is not on PATH. `npm run test:services` installs it."));
      resolve({ failed: error !== null, log: stdout + stderr });
    });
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
