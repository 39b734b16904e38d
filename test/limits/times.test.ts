import fs from "node:fs";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import * as limits from "../../src/support/limits.ts";
import { EDIT, PLAIN } from "../cli/support.ts";
import { plan } from "../plan/support.ts";
import { serve } from "../remote/support/http.ts";
import { createRunner } from "../remote/support/runner.ts";
import { expand } from "../support/argocd.ts";
import { temporaryFolder } from "../support/files.ts";
import { createPullRequest } from "../support/repository.ts";
import { application, rootConfig, stream } from "../support/review.ts";
import { pastLimit, times } from "./support.ts";

// Only the clock is false. It is set for the whole file, since undici keeps one timer for all its requests.
beforeAll(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] }));
afterAll(() => void vi.useRealTimers());

/** What `work` ends with when this much time passes each time that `isWaiting`. */
async function after<T>(milliseconds: number, isWaiting: () => unknown, work: Promise<T>) {
  const timer = setInterval(() => isWaiting() && vi.advanceTimersByTime(milliseconds), 10);
  return work.finally(() => clearInterval(timer));
}

test("a silent server is given up on after four tries", async () => {
  const { url, asked } = await serve(() => {});
  let tries = 0;
  const isAsked = () => asked().length > 0 && ++tries;
  const download = after(limits.MAX_SILENCE_MS + 2000, isAsked, createRunner().run().download(url));
  await expect(download).rejects.toEqual(pastLimit("30 s", "network"));
  expect(tries).toBe(4);
});

test("a download that trickles is ended", async () => {
  let trickle: (() => boolean) | undefined;
  const { url, requests } = await serve((_, response) => (trickle = () => response.write("#")));
  const download = after(5000, () => trickle?.(), createRunner().run().download(url));
  await expect(download).rejects.toEqual(pastLimit("300 s", "network"));
  expect(requests).toHaveLength(1);
});

test("slow pages of tags share the time of one download", async () => {
  const { address, requests } = await serve((_, response) => {
    vi.advanceTimersByTime(20_000);
    response.writeHead(200, { link: '<?last=1.0.0>; rel="next"' }).end('{"tags":["1.0.0"]}');
  });
  const chart = createRunner().run().chart({ repoURL: address, chart: "web", version: "^1", plainHttp: true });
  await expect(chart).rejects.toEqual(pastLimit("300 s", "network"));
  expect(requests).toHaveLength(16);
});

test("a git command is ended", async () => {
  const { url, asked } = await serve(() => {});
  const fetching = after(limits.GIT_TIMEOUT_MS, () => asked().length, createRunner().run().git(`${url}/a.git`, "main"));
  await expect(fetching).rejects.toEqual(pastLimit("600 s"));
});

const asPlugin = (command: string[]) => [
  { plugins: [{ metadata: { name: "own" }, spec: { generate: { command } } }] },
  { "argocd/new.yaml": stream(application("new", { path: "apps/web-staging", source: { plugin: { name: "own" } } })) },
];
const asValidator = (command: string[]) => [{ validators: [{ name: "own", command }] }, EDIT];

test.for([
  ["a renderer that never ends", asPlugin, "touch $0; sleep 999", limits.MAX_RENDER_MS, "limit of 120 seconds"],
  ["a validator that never ends", asValidator, "touch $0; sleep 999", limits.MAX_VALIDATOR_MS, "more than 120 s"],
  ["a validator that prints without end", asValidator, "cat /dev/zero", 0, "more than 64 MiB"],
] as const)("%s is stopped, and the run does not pass", async ([, declare, script, milliseconds, limit]) => {
  const started = `${temporaryFolder()}/started`;
  const [config, head] = declare(["sh", "-c", script, started]);
  const repo = createPullRequest({ ...PLAIN, ".wetdiff.yaml": rootConfig(config) }, head as typeof EDIT);
  const hasStarted = () => fs.existsSync(started) && (fs.rmSync(started), true);
  expect(await after(milliseconds, hasStarted, plan(repo))).toMatchObject({
    verdict: "incomplete",
    findings: [{ rule: "not-evaluated", message: expect.stringContaining(limit) }],
  });
});

test("a set's templates share one limit on their time", async ({ onTestFinished }) => {
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 1000));
  onTestFinished(() => clock.mockRestore());
  const generators = [{ list: { elements: times(100, (index) => ({ name: `app-${index}` })) } }];
  const { fault } = await expand("{{ .name }}", { goTemplate: true, generators });
  expect(fault).toMatchObject({ reason: "limit", message: expect.stringContaining("over 30000 ms") });
});
