import { expect, test } from "vitest";
import { dumpYaml, parseYaml } from "../../../src/kubernetes/yaml/index.ts";

test("a string of several megabytes is written, and reads back the same", () => {
  const value = { data: { file: `${"x".repeat(3 * 2 ** 20)}\n"$&\x85`, other: "short" } };
  expect(parseYaml(dumpYaml(value))).toEqual(value);
});
