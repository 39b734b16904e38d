import { structuredPatch } from "diff";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compareWords, parseDiff } from "../../../src/report/html/browser/diff-rows.ts";

const lines = fc.array(fc.constantFrom("a", "b", "", "-- c", "++ d", "@@ -1 +1 @@", " e"), {
  minLength: 1,
  maxLength: 30,
});

test("every line of a diff gets the number that it has on its side", () => {
  const property = fc.property(lines, lines, (before, after) => {
    const { hunks } = structuredPatch("", "", `${before.join("\n")}\n`, `${after.join("\n")}\n`, "", "", {
      context: 1,
    });
    const diff = hunks.flatMap((hunk) => [
      `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
      ...hunk.lines,
    ]);
    const blocks = parseDiff(diff.join("\n")).filter((block) => block.type !== "hunk");
    for (const [side, texts, size] of [
      ["before", before, "oldLines"],
      ["after", after, "newLines"],
    ] as const) {
      const shown = blocks.flatMap((block) => block[side]);
      expect(shown).toHaveLength(hunks.reduce((sum, hunk) => sum + hunk[size], 0));
      for (const { number, text } of shown) expect(text).toBe(texts[number - 1]);
    }
  });
  fc.assert(property, { seed: 1 });
});

test("marking words loses no character", () => {
  const text = fc.string({ unit: "grapheme", maxLength: 20 }).map((rest) => `key: ${rest}`);
  const property = fc.property(text, text, (before, after) => {
    const words = compareWords(before, after)!;
    expect([words.before, words.after].map((side) => side.map((word) => word.text).join(""))).toEqual([before, after]);
  });
  fc.assert(property, { seed: 1 });
});
