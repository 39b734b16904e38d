import * as fc from "fast-check";
import { expect, test } from "vitest";
import { dumpYaml, parseYaml, yamlLines } from "../../../src/kubernetes/yaml/index.ts";

test("a string of several megabytes is written, and reads back the same", () => {
  const value = { data: { file: `${"x".repeat(3 * 2 ** 20)}\n"$&\x85`, other: "short" } };
  expect(parseYaml(dumpYaml(value))).toEqual(value);
});

test("a value printed entry by entry has the lines of one printed whole", () => {
  const parts = ["a", "1", " ", "\n", "\n", "- ", "---", "...", ": ", "#", "? ", "null", "\t", "é", "k".repeat(1100)];
  const text = fc.array(fc.constantFrom(...parts), { maxLength: 4 }).map((chosen) => chosen.join(""));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      text,
      fc.constantFrom(null, true, 0, -0, 1, 1.5, 2n ** 60n),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(text, fc.option(tie("value"), { nil: undefined }), { maxKeys: 3, noNullPrototype: true }),
    ),
  }));
  fc.assert(
    fc.property(value, (each) => `${yamlLines(each as never).join("\n")}\n` === dumpYaml(each)),
    { seed: 1, numRuns: 2000 },
  );
});
