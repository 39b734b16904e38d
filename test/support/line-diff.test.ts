import fc from "fast-check";
import { expect, test } from "vitest";
import { lineChanges, positionsAfter } from "../../src/support/line-diff.ts";

const lines = fc.array(fc.constantFrom("a", "b", "c", "d"), { maxLength: 12 });

test("the changes turn one text into the other, and kept lines are found again", () => {
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const changes = lineChanges(before, after, 100) ?? [];
      const patched = [...before];
      for (const { afterStart, removed, added } of changes)
        patched.splice(afterStart, removed, ...after.slice(afterStart, afterStart + added));
      expect(patched).toEqual(after);
      for (const [index, position] of positionsAfter(changes, before.length, () => undefined).entries())
        if (position !== undefined) expect(after[position]).toBe(before[index]);
    }),
    { seed: 1 },
  );
});

test("gives up past the limit", () => {
  expect(lineChanges(["a", "b"], ["c", "d"], 3)).toBeUndefined();
});
