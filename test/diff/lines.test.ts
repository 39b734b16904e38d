import { applyPatch } from "diff";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { lineHunks } from "../../src/diff/lines.ts";

const textOf = (lines) => lines.map((line) => `${line}\n`).join("");
const patchOf = (before, after) =>
  lineHunks(before, after, 3)
    .map(({ range, lines }) => `@@ ${range} @@\n${textOf(lines)}`)
    .join("");

test("the hunks, applied as a patch, turn the old text into the new", () => {
  const lines = fc.array(fc.constantFrom("a", "b", "c", "d", "  e: 1", "- f"), { maxLength: 40, size: "max" });
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      expect(applyPatch(textOf(before), patchOf(before, after))).toBe(textOf(after));
    }),
    { seed: 7, numRuns: 300 },
  );
});

test("a long text in reverse is shown as replaced, not searched", () => {
  const before = Array.from({ length: 50_000 }, (_, index) => `line ${index}`);
  const [hunk, ...others] = lineHunks(before, before.toReversed(), 3);
  expect([hunk.range, hunk.lines.length, others]).toEqual(["-1,50000 +1,50000", 100_000, []]);
});

test("thousands of separate edits stay separate", () => {
  const before = Array.from({ length: 50_000 }, (_, index) => `line ${index}`);
  const after = before.map((line, index) => (index % 10 === 0 ? `${line} edited` : line));
  expect(lineHunks(before, after, 3)).toHaveLength(5000);
});

test("a hunk names the keys and the named item around it", () => {
  const text = (limit) => ["server:", "  port: 1", "groups:", "- name: disks", "  rules:", `    limit: ${limit}`];
  expect(lineHunks(text(1), text(2), 0)[0].within).toBe("groups[disks].rules");
});
