import { expect, test, vi } from "vitest";
import { loadChart } from "../../src/render/helm/chart.ts";
import { byContent, inputAt, textOf } from "../../src/render/inputs.ts";
import { type Run, withRun } from "../../src/sides/run.ts";
import { memoize } from "../../src/support/memo.ts";
import { sharedCache } from "../../src/support/shared-cache.ts";
import { jqPaths } from "../../src/argocd/jq.ts";
import { chart, packed } from "../render/support.ts";
import { createRepository } from "../support/repository.ts";

vi.mock(import("../../src/support/limits.ts"), async (original) => ({
  ...(await original()),
  MAX_SUBCHART_BYTES: 3 * 2 ** 20,
}));

const inRun = <T>(repo: string, command: (run: Run) => Promise<T>, signal?: AbortSignal) =>
  withRun({ repo, offline: true, env: process.env, signal }, command);

const headOf = async ({ repository }: Run) => ({
  snapshot: await repository.snapshot("HEAD"),
  revision: "HEAD",
  credentialed: false,
});

test("runs in turn each compute from a file once", async () => {
  const repo = createRepository({ a: "same", b: "same" });
  const compute = vi.fn(textOf);
  const computed = byContent(compute);
  for (const calls of [1, 2]) {
    await inRun(repo, async (run) => {
      const head = await headOf(run);
      expect([await computed(inputAt(head, "a")), await computed(inputAt(head, "b"))]).toEqual(["same", "same"]);
    });
    expect(compute).toHaveBeenCalledTimes(calls);
  }
});

test("a run that is aborted while it reads a file does not fail another that reads the same file", async () => {
  const repo = createRepository({ a: "text" });
  const controller = new AbortController();
  const text = await inRun(repo, async (kept) => {
    const input = inputAt(await headOf(kept), "a");
    let reading: Promise<string> | undefined;
    const aborted = inRun(
      repo,
      async (run) => {
        const first = textOf(inputAt(await headOf(run), "a"));
        reading = textOf(input);
        controller.abort(new Error("cancelled"));
        return first;
      },
      controller.signal,
    );
    await expect(aborted).rejects.toThrow("cancelled");
    return reading;
  });
  expect(text).toBe("text");
});

test("each run has the whole limit on unpacked subcharts", async () => {
  for (const name of ["a", "b", "c"]) {
    const archive = packed({ ...chart(name, "{}"), [`${name}/filler`]: "x".repeat(2 ** 20) }, name);
    const repo = createRepository({
      ...chart("app", "{}"),
      "app/charts/sub.tgz": { base64: archive.toString("base64") },
    });
    const loaded = await inRun(repo, async (run) => loadChart(await headOf(run), "app"));
    expect(loaded.subcharts.map((sub) => sub.chart.name)).toEqual([name]);
  }
});

test("a jq expression that ran out of time in one run is tried again in another", async () => {
  const expression = "until(.ends; .) | .a";
  const first = {};
  expect(await jqPaths({ a: 1 }, expression, first)).toEqual([]);
  expect(await jqPaths({ a: 1, ends: true }, expression, first)).toEqual([]);
  expect(await jqPaths({ a: 1, ends: true }, expression, {})).toEqual([["a"]]);
});

test("shared caches are emptied when the last run ends, even by failing", async () => {
  const repo = createRepository({ a: "" });
  const cache = sharedCache<string, number>();
  const outer = inRun(repo, async () => {
    await inRun(repo, async () => memoize(cache, "key", () => 1));
    throw new Error(`${cache.size} kept`);
  });
  await expect(outer).rejects.toThrow("1 kept");
  expect(cache.size).toBe(0);
});
