import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { dumpYaml, parseDocument, parseJson, parseYaml } from "../../../src/kubernetes/yaml/index.ts";
import { RefusedError } from "../../../src/support/errors.ts";
import { isEqual, toJsonText } from "../../../src/support/json.ts";
import { MAX_DOCUMENT_DEPTH } from "../../../src/support/limits.ts";
import recorded from "./fixtures/dialect.json";

const SYNTAX = [
  " ",
  "  ",
  "\n",
  "\t",
  ":",
  ": ",
  "-",
  "- ",
  "#",
  '"',
  "'",
  "[",
  "]",
  "{",
  "}",
  ",",
  "?",
  "&",
  "*",
  "!",
  "!!",
  "!<",
  "|",
  ">",
  "\\",
  "%",
  "%TAG ",
  "<<",
  "---",
  "...",
  "\r",
];
const textOf = (parts: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...parts), { maxLength }).map((each) => each.join(""));

describe.each(Object.entries(recorded.groups))("%s", (_, cases) => {
  test.each(Object.entries(cases))("%j reads as it does in Kubernetes", (text, json) => {
    if (json === null) expect(() => parseYaml(text)).toThrow(RefusedError);
    else expect(toJsonText(sorted(parseYaml(text)))).toBe(toJsonText(sorted(parseJson(json))));
  });
});

test("integers are exact to 64 bits, in YAML and in JSON", () => {
  const text = '{"a": 9007199254740993, "b": 9223372036854775808, "c": "9007199254740993", "d": 0.12345678901234567}';
  const value = { a: 9007199254740993n, b: 2 ** 63, c: "9007199254740993", d: 0.12345678901234566 };
  expect(parseYaml(text)).toEqual(value);
  expect(parseJson(text)).toEqual(value);
});

test("equal text gives the very same value, however long it is", () => {
  for (const text of ["a: b\n", `a: ${"b".repeat(20_000)}\n`]) {
    expect(parseDocument(text)).toBe(parseDocument([...text].join("")));
    expect(parseDocument(text.replace("b\n", "c\n"))).not.toEqual(parseDocument(text));
  }
});

describe("limits", () => {
  const chain = (levels: number, repeat: (alias: string) => string, first = "x") =>
    Array.from({ length: levels }, (_, i) => `a${i}: &a${i} [${i ? repeat(`*a${i - 1}`) : first}]\n`).join("");

  test("aliases cannot multiply nodes", () => {
    expect(() => parseYaml(chain(12, (alias) => `${alias},`.repeat(9)))).toThrow("excessive aliasing");
  });

  test("aliases cannot multiply a long string", () => {
    expect(() => parseYaml(chain(2, (alias) => `${alias},`.repeat(70), "x".repeat(2 ** 20)))).toThrow(
      "limit of 64 MiB",
    );
  });

  test("nesting is bounded, also through aliases and in JSON", () => {
    const nested = (levels: number, inner = "") => "[".repeat(levels) + inner + "]".repeat(levels);
    const message = `limit of ${MAX_DOCUMENT_DEPTH} levels`;
    expect(parseYaml(nested(200))).toHaveLength(1);
    expect(() => parseYaml(nested(100_000))).toThrow(message);
    expect(() => parseJson(nested(100_000))).toThrow(message);
    expect(() => parseYaml(chain(4, (alias) => nested(150, alias)))).toThrow(message);
  });

  test("mending loose indentation cannot multiply the text", () => {
    expect(() => parseYaml(`${" ".repeat(100_000)}a: "${"b\n".repeat(100_000)}"\n`)).toThrow("limit of 64 MiB");
  });
});

test("any text gives a value, or a refusal that has a line and quotes nothing", () => {
  const property = fc.property(textOf([...SYNTAX, "hunter2", "hunter2", "k: "], 14), (text) => {
    for (const parse of [parseYaml, parseJson]) {
      try {
        parse(text);
      } catch (error) {
        if (/a tag with a comma or a bracket, as at line \d+\.$/.test(error.message)) continue;
        expect(error).toBeInstanceOf(RefusedError);
        expect(error.line).toBeGreaterThan(0);
        expect(error.line).toBeLessThanOrEqual(text.split(/[\r\n]/).length);
        expect(`${error.message} ${error.cause}`).not.toContain("hunter2");
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 4000 });
});

describe("dumpYaml", () => {
  test("sorts keys, and quotes only what could be misread", () => {
    const value = { z: ["on", "0O17", "1_0e3", "500m", 2n ** 62n], b: "one\ntwo\n", absent: undefined, "<<": {} };
    expect(dumpYaml(value)).toBe(
      '"<<": {}\nb: |\n  one\n  two\nz:\n- "on"\n- "0O17"\n- "1_0e3"\n- 500m\n- 4611686018427387904\n',
    );
  });

  test("gives what reads back as the same value", () => {
    const text = textOf(
      [...SYNTAX, "a", "0", "1", "e", ".", "_", "on", "~", "\u2028", "\x85", "\0", "😀", "__proto__"],
      4,
    );
    const number = fc.oneof(
      fc.integer(),
      fc.double({ min: -1e9, max: 1e9, noNaN: true }),
      fc.bigInt(2n ** 53n, 2n ** 62n),
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        text,
        number,
        fc.constantFrom(null, true),
        fc.array(tie("value"), { maxLength: 3 }),
        fc.dictionary(text, tie("value"), { maxKeys: 3 }),
      ),
    }));
    fc.assert(
      fc.property(value, (inner) => isEqual(parseYaml(dumpYaml({ inner })), { inner })),
      { seed: 2, numRuns: 1500 },
    );
  });
});

function sorted(value) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(sorted);
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, sorted(value[key])]));
}
