// Gitea's own runner is in neither conda-forge nor Debian. This takes its place: it registers with Gitea, takes each job
// with its event, variables and token, and runs it under act, which that runner is built on.
import { vi } from "vitest";
import { parse, stringify } from "yaml";
import type { Hub } from "../action/support/hub.ts";
import { installingRelease } from "../support/release.ts";
import { runAct } from "./act.ts";
import type { startGitea } from "./gitea-server.ts";

/** Gives a function that waits for the repository's next job, and runs it. */
export async function registerRunner({ url, api }: Awaited<ReturnType<typeof startGitea>>, hub: Hub) {
  async function call(method: string, body: object, login = {}) {
    const request = {
      method: "POST",
      headers: { "content-type": "application/json", ...login },
      body: JSON.stringify(body),
    };
    const response = await fetch(`${url}/api/actions/runner.v1.RunnerService/${method}`, request);
    if (!response.ok) throw new Error(`${method}: ${await response.text()}`);
    return JSON.parse(await response.text());
  }
  const { token } = await api("POST", "/repos/example/fleet/actions/runners/registration-token");
  const { runner } = await call("Register", { name: "act", token, labels: ["ubuntu-latest"] });
  const login = { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token };

  return async () => {
    const nextTask = async () => (await call("FetchTask", {}, login)).task;
    const { id, workflowPayload, context, secrets } = await vi.waitUntil(nextTask, { timeout: 60_000, interval: 250 });
    const release = installingRelease();
    const workflow = parse(release.redirect(atob(workflowPayload)));
    // There is no Docker here.
    delete workflow.jobs.wetdiff.container;
    const variables = ["server_url", "api_url", "run_id", "run_number"].map((name) => [
      `GITHUB_${name.toUpperCase()}`,
      context[name],
    ]);
    const trigger = { name: context.event_name, ref: context.ref, sha: context.sha, payload: context.event };
    const env = { ...release.env, ...Object.fromEntries(variables) };
    const run = await runAct(hub, trigger, { workflow: stringify(workflow), token: secrets.GITHUB_TOKEN, env });
    await call("UpdateTask", { state: { id, result: run.failed ? "RESULT_FAILURE" : "RESULT_SUCCESS" } }, login);
    return run;
  };
}
