import type { ChildProcess } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import { temporaryFolder } from "../support/files.ts";
import { commit } from "../support/repository.ts";
import { pullRequest } from "./support/events.ts";
import { EDIT, FAULT, openPullRequest } from "./support/fleet.ts";
import { type Fault, type Hub, listen } from "./support/hub.ts";
import { runAction } from "./support/runner.ts";

const CREATE = /POST .*comments/;
const UNFINISHED = [expect.stringContaining("could not finish")];

function withOldPass(hub: Hub) {
  hub.comments.push({ id: 1, body: "<!-- wetdiff id= started=1 -->\nPassed", user: { login: hub.login } });
  return hub;
}

/** A pull request that needs kustomize, and a kustomize that notes its process id and never ends. */
async function openStuckPullRequest() {
  const hub = withOldPass(await openPullRequest({ "production/kustomization.yaml": "resources: [map.yaml]\n" }));
  const [kustomize, note] = ["kustomize", "pid"].map((name) => path.join(temporaryFolder(), name));
  const script = `#!/bin/sh\n[ "$1" = version ] && exec echo v5.8.1\necho $$ > ${note}.new; mv ${note}.new ${note}\nexec sleep 100\n`;
  fs.writeFileSync(kustomize, script, { mode: 0o755 });
  const started = () => vi.waitFor(() => Number(fs.readFileSync(note, "utf8")), { timeout: 100_000 });
  return { hub, inputs: { kustomize }, started };
}

describe.concurrent("when GitHub fails", () => {
  test.each<[string, Fault]>([
    ["a 502 for a comment that it stored", { on: CREATE, times: 1, stored: true }],
    ["a lost connection after storing it", { on: CREATE, times: 1, stored: true, hangUp: true }],
    ["a 503 for one that it did not store", { on: CREATE, times: 1, status: 503 }],
    ["a 500 on listing", { on: /GET .*comments/, times: 2, status: 500 }],
    ["a secondary rate limit", { on: CREATE, times: 1, status: 403, headers: { "retry-after": "0" } }],
    [
      "a primary rate limit",
      { on: CREATE, times: 1, status: 429, headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1" } },
    ],
  ])("%s leaves exactly one comment", async (_, fault) => {
    const hub = await openPullRequest(EDIT);
    hub.faults.push(fault);
    const run = await runAction(hub, pullRequest(hub));
    expect(fault.times).toBe(0);
    expect(hub.ownComments).toHaveLength(1);
    expect(run.commands.filter(({ name }) => name === "warning")).toEqual([]);
  });

  test.each<[string, Partial<Fault>, string]>([
    ["an outage", { status: 502, body: { message: "Down\n::notice::obeyed" } }, "could not be reached"],
    ["a rate limit of an hour", { status: 403, headers: { "retry-after": "3600" } }, "rate limit"],
  ])("%s is said plainly, and the verdict stands", async (_, fault, cause) => {
    const hub = await openPullRequest(FAULT);
    hub.faults.push({ on: /comments|check-runs/, ...fault });
    const run = await runAction(hub, pullRequest(hub));
    expect([run.code, run.outputs.verdict]).toEqual([1, "blocked"]);
    for (const text of [run.log, run.summary]) expect(text).toMatch(new RegExp(`comment was not published.*${cause}`));
    expect(run.commands.map(({ name }) => name)).not.toContain("notice");
  });

  test("a failed upload leaves a link to the run", async () => {
    const hub = await openPullRequest(EDIT);
    hub.faults.push({ on: /CreateArtifact/, status: 409 });
    const run = await runAction(hub, pullRequest(hub), { cloud: true });
    expect(run.code).toBe(0);
    expect(run.log).toContain("HTML report was not uploaded");
    expect(hub.ownComments[0]).toContain("/actions/runs/1)");
  });

  test("the API is reached through the runner's proxy", async () => {
    const hub = await openPullRequest(EDIT);
    const tunnels: string[] = [];
    const proxy = http.createServer().on("connect", (request, client) => {
      tunnels.push(request.url!);
      const server = net.connect(Number(new URL(hub.url).port), "127.0.0.1");
      client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
      for (const socket of [client, server]) socket.on("error", () => {});
      client.pipe(server).pipe(client);
    });
    // The toolkit takes no proxy to 127.0.0.1, so the hub goes by another name.
    const env = { GITHUB_API_URL: `${hub.namedUrl}/api/v3`, http_proxy: await listen(proxy), no_proxy: "127.0.0.1" };
    await runAction(hub, pullRequest(hub), { env });
    expect(tunnels[0]).toMatch(/^github\.localhost/);
    expect(hub.ownComments).toHaveLength(1);
  });
});

describe.concurrent("a run that does not finish leaves no old verdict standing", () => {
  test("a mistaken input", async () => {
    const hub = withOldPass(await openPullRequest(EDIT));
    const run = await runAction(hub, pullRequest(hub), { inputs: { "fail-on": "errors" } });
    expect([run.code, run.outputs.verdict]).toEqual([1, "incomplete"]);
    expect(hub.ownComments).toEqual([
      expect.stringMatching(/could not finish[^]*fail-on.*error, warning, diff, never/),
    ]);
    expect(hub.checkRuns).toMatchObject([{ conclusion: "failure" }]);
    expect(run.log).not.toMatch(/\n\s+at /);
  });

  test("a base that cannot be fetched", async () => {
    const hub = withOldPass(await openPullRequest(EDIT));
    commit(hub.repository, {});
    hub.faults.push({ on: /info\/refs/, status: 403 });
    expect((await runAction(hub, pullRequest(hub))).code).toBe(1);
    expect(hub.ownComments).toEqual(UNFINISHED);
  });

  test("a disk that takes neither the reports nor the outputs", async () => {
    const hub = withOldPass(await openPullRequest(EDIT));
    const nowhere = path.join(temporaryFolder(), "missing");
    const env = { RUNNER_TEMP: nowhere, GITHUB_OUTPUT: nowhere, GITHUB_STEP_SUMMARY: nowhere };
    const run = await runAction(hub, pullRequest(hub), { env });
    expect(run.code).toBe(1);
    expect(run.log).toContain("job summary was not written");
    expect(hub.ownComments).toEqual(UNFINISHED);
  });

  test("SIGTERM, which also leaves no child and no temporary folder", async () => {
    const { hub, inputs, started } = await openStuckPullRequest();
    const onStart = (step: ChildProcess) => void started().then(() => step.kill("SIGTERM"));
    const run = await runAction(hub, pullRequest(hub), { inputs, onStart });
    const renderer = await started();
    expect([run.code, run.outputs.verdict, run.leftovers]).toEqual([1, "incomplete", []]);
    expect(hub.ownComments).toEqual([expect.stringContaining("cancelled")]);
    expect(run.post).toEqual({ code: 0, log: "" });
    await vi.waitFor(() => expect(() => process.kill(renderer, 0)).toThrow(), { timeout: 10_000 });
  });

  test("SIGKILL, by the post step", async () => {
    const { hub, inputs, started } = await openStuckPullRequest();
    const onStart = (step: ChildProcess) => void started().then(() => step.kill("SIGKILL"));
    await runAction(hub, pullRequest(hub), { inputs, onStart });
    process.kill(await started());
    expect(hub.ownComments).toEqual(UNFINISHED);
  });
});
