// The expected value is that of the same text read in one piece, as it is under any other kind.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { dumpYaml, parseYaml, yamlLines } from "../../../src/kubernetes/yaml/index.ts";

const PADDING = `padding: ${"x".repeat(33_000)}\n`;
const BLOCK = "    a: 1\n    b: 2\n    c: 3\n    d: 4\n";

function read(kind: string, body: string) {
  try {
    const { kind: _, ...rest } = parseYaml(`kind: ${kind}\n${PADDING}spec:\n${body}`) as Record<string, never>;
    return rest;
  } catch (error) {
    return error.message;
  }
}

const asCrd = (body: string) => read("CustomResourceDefinition", body);

test("equal blocks of two CRDs are the very same value", () => {
  const [one, other] = ["1", "2"].map((own) => asCrd(`  own: ${own}\n  shared:\n${BLOCK}`));
  expect(one.spec.shared).toEqual({ a: 1, b: 2, c: 3, d: 4 });
  expect(one.spec.shared).toBe(other.spec.shared);
});

test.each([
  ["in a block scalar", ` text: |\n  key:\n${BLOCK}`],
  ["in quotes", ` text: "\n  key:\n${BLOCK} "\n`],
  ["in a flow map", ` flow: {\n  key:\n${BLOCK} }\n`],
  ["that a later key replaces", `  key:\n${BLOCK}  key: 1\n`],
  ["that goes on after a comment", `  key:\n${BLOCK}# note\n    e: 5\n`],
  ["whose text goes on after a line of spaces", `  key:\n${BLOCK}    e: |+\n      text\n \n\n  next: 1\n`],
  ["whose quotes end outside it", `  key:\n${BLOCK}    e: "text\n  more"\n`],
  ["of comments above a list", `  key:\n${"    # note\n".repeat(4)}  - item\n`],
  ["that redefines an anchor", `  first: &x 1\n  key:\n${BLOCK}    e: &x 2\n  last: *x\n`],
  ["that is invalid", `  key:\n${BLOCK}      e: 5\n`],
  ["under a key that is no string", `  y:\n${BLOCK}  010:\n${BLOCK}  __proto__:\n${BLOCK}`],
])("a block %s is read as in one piece", (_, body) => {
  expect(asCrd(body)).toEqual(read("Other", body));
});

test("any lines are read as in one piece, and printed as in one piece", () => {
  const plain = fc.constantFrom("key:", "other:", "a: 1", "b: text", "- item", "- key:", "c: |", "d: |+", "# note", "");
  const odd = fc.constantFrom(
    "text",
    'e: "',
    '"',
    "f: {",
    "}",
    "g: [a:]",
    "h: &x",
    "i: *x",
    "<<:",
    "? k",
    ": v",
    "!!str",
  );
  const line = fc.tuple(fc.nat(9), fc.oneof({ arbitrary: plain, weight: 12 }, { arbitrary: odd, weight: 1 }));
  let valid = 0;
  const property = fc.property(fc.array(line, { minLength: 5, maxLength: 16 }), (lines) => {
    let depth = 2;
    const body = lines.map(([move, text]) => {
      if (move === 0) depth = Math.max(2, depth - 2);
      const written = `${" ".repeat(text === "" ? move : depth)}${text}\n`;
      if (/^\S*:$|\|/.test(text)) depth += 2;
      return written;
    });
    const text = `  first:\n  ${body.join("  ")}`;
    const value = asCrd(text);
    expect(value).toEqual(read("Other", text));
    if (typeof value === "string") return;
    valid++;
    for (const placed of [value.spec, { list: [value.spec] }, value.spec])
      expect(`${yamlLines(placed).join("\n")}\n`).toBe(dumpYaml(placed));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
  expect(valid).toBeGreaterThan(50);
});
