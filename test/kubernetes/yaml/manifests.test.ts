import { expect, test } from "vitest";
import { parseManifests, readManifests, splitDocuments } from "../../../src/kubernetes/yaml/index.ts";

const kindsAndLines = (text: string) =>
  parseManifests(text).map(({ object, line }) => `${object.kind as string}@${line}`);

test("separators may carry comments, and documents without a value are dropped", () => {
  const text = "# head\n---\n---\nkind: A\n--- # note\nkind: B\n---  \n# nothing\n---\nnull\n---#tight\nkind: C\n---";
  expect(kindsAndLines(text)).toEqual(["A@4", "B@6", "C@12"]);
});

test("a file with a BOM, CRLF and no last newline gives the documents of a clean one", () => {
  expect(splitDocuments("\uFEFF---\r\na: |\r\n  b\r\n---\r\nc: |\r\n  d")).toEqual([
    { text: "a: |\n  b\n", line: 2 },
    { text: "c: |\n  d\n", line: 5 },
  ]);
});

test("what follows ... is lost until the next separator", () => {
  expect(kindsAndLines("kind: A\n...\nkind: Lost\n---\nkind: B\n")).toEqual(["A@1", "B@5"]);
});

test.each([
  ["kind: A\n--- kind: B\n", "invalid Yaml document separator", 2],
  ["kind: A\n----\n", "invalid Yaml document separator", 2],
  ["---#tight\nkind: A\n", "invalid YAML", 2],
  ["%YAML 1.1\n---\nkind: A\n", "invalid YAML", 1],
  ["kind: A\nx: &x 1\n---\nkind: B\nx: *x\n", "invalid YAML at line 5", 5],
  ["kind: A\n---\nname: b\n", "Object 'Kind' is missing", 3],
  ["- kind: A\n", "is not an object", 1],
  ['{"kind": "A"}\n{"kind": "B"}\n---\nkind: C\n', "invalid JSON", 2],
])("%j is refused at its line in the file", (text, message, line) => {
  expect(() => parseManifests(text)).toThrow(
    expect.objectContaining({ line, message: expect.stringContaining(message) }),
  );
});

test("a stream that starts with a brace is JSON, or else YAML from the first or second object on", () => {
  expect(parseManifests('{"kind": "A\\/\\ud83d\\ude00"}')[0].object.kind).toBe("A/😀");
  expect(kindsAndLines('\n{"kind": "A", "x": "}"}{"kind": "B"}\n\n{"kind": "C"}\n')).toEqual(["A@2", "B@2", "C@4"]);
  expect(kindsAndLines('{"kind": "A"}\n---\nkind: B\n')).toEqual(["A@1", "B@3"]);
  expect(kindsAndLines("{kind: A}\n---\n{kind: B}\n")).toEqual(["A@1", "B@3"]);
});

test("the objects before an error can be had", () => {
  const manifests = readManifests("kind: A\n---\n[broken\n");
  expect(manifests.next().value).toMatchObject({ object: { kind: "A" } });
  expect(() => manifests.next()).toThrow("invalid YAML at line 3");
});
