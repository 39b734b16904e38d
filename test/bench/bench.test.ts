import { execFile } from "node:child_process";
import fs from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { outcomes, plan } from "../plan/support.ts";
import { bumpOf, generatedReleases } from "./bump.ts";
import { mixedFleet, oneLarge, oneSet } from "./fleets.ts";
import { historyOf } from "./history.ts";
import { runLoop } from "./loop.ts";
import { stageClone, stageGenerated } from "./subjects.ts";

test("a seed gives one fleet", () => {
  expect(mixedFleet(100, 1)).toEqual(mixedFleet(100, 1));
  expect(mixedFleet(100, 1)).not.toEqual(mixedFleet(100, 2));
});

test.each([
  ["a fleet", mixedFleet(9, 1), 9],
  ["a set", oneSet(2), 2],
  ["a large Application", oneLarge(0.1), 1],
])("the pull request of %s changes one Application, in a copy too", async (_, generated, size) => {
  const { repo } = stageClone(stageGenerated(generated).repo, { head: "change" });
  const result = await plan(repo, { all: true });
  expect(Object.values(outcomes(result)).sort()).toEqual(["changed", ...Array(size - 1).fill("unchanged")]);
  expect(result.findings).toEqual([]);
});

test("the benchmark prints a row for the loop and for each chosen run", async () => {
  const flags = ["--fleet", "2", "--rounds", "1", "--only", "diff, cold"];
  const { stdout } = await promisify(execFile)("npm", ["run", "--silent", "bench", "--", ...flags]);
  expect(stdout).toContain("Applications: 2.\n");
  expect(stdout).toMatch(/^\| bare loop \| [\d.]+ \| +\| +\| 2 \| +\|$/m);
  expect(stdout).toMatch(/^\| diff, cold \| [\d.]+ \| [\d.]+ \| \d+ \| [1-9]\d* \| 0 \|$/m);
});

test("a history's commits are timed in the clone itself, and a warm run starts fewer processes", async () => {
  const { repo } = stageGenerated(oneSet(1));
  const { scenarios } = await historyOf(repo, { head: "HEAD", commits: 5, branch: "main", online: false });
  const [warm, cold] = [await scenarios[0].run(), await scenarios[2].run()];
  expect([warm.status, cold.status, warm.processes < cold.processes]).toEqual([0, 0, true]);
});

test("a bump changes the chart on all five clusters, and its loop renders both releases on each", async () => {
  const { loop, scenarios } = await bumpOf(generatedReleases(0));
  expect(await runLoop(loop())).toMatchObject({ processes: 10, failed: 0 });
  expect(fs.readFileSync((await scenarios[0].run()).output, "utf8")).toContain("5 Applications");
});
