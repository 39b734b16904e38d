import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { outcomes, plan } from "../plan/support.ts";
import { mixedFleet, oneLarge, oneSet } from "./fleets.ts";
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
  expect(stdout).toMatch(/^\| bare loop, one side \| [\d.]+ \| +\| +\| 2 \| +\|$/m);
  expect(stdout).toMatch(/^\| diff, cold \| [\d.]+ \| [\d.]+ \| \d+ \| [1-9]\d* \| 0 \|$/m);
});
