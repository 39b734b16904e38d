import * as fc from "fast-check";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { executeTemplate, loadFunctionsFor, StringMap, TemplateError } from "../../src/gotemplate/index.ts";

function errorOf(template, options = {}) {
  try {
    executeTemplate(template, {}, options);
  } catch (error) {
    if (error instanceof TemplateError) return error;
    throw error;
  }
  throw new Error(`${template} did not fail`);
}

describe("errors", () => {
  test("an unknown function is named, with its line, even in a branch that does not run", () => {
    expect(errorOf('a\n{{ if false }}{{ include "x" . }}{{ end }}')).toMatchObject({
      kind: "parse",
      line: 2,
      message: expect.stringContaining('function "include" not defined'),
    });
  });

  test("a missing key is told apart from other failures, and shows its action", () => {
    expect(errorOf("\n\n{{ upper .region }}", { missingKey: "error" })).toMatchObject({
      kind: "missing-key",
      line: 3,
      message: expect.stringContaining('<upper .region>: map has no entry for key "region"'),
    });
  });

  test("the names on JavaScript's prototypes are ordinary keys", () => {
    expect(errorOf("{{ constructor }}").kind).toBe("parse");
    const template = '{{ .constructor }} {{ $d := set dict "__proto__" (dict "x" 1) }}{{ $d.x }} {{ toJson $d }}';
    expect(executeTemplate(template, {})).toBe('<no value> <no value> {"__proto__":{"x":1}}');
  });

  test("a map of strings gives an empty string for a missing key, and is no dict", () => {
    const data = { labels: new StringMap([["env", "prod"]]) };
    expect(executeTemplate('{{ .labels.env }}[{{ index .labels "tier" }}]', data)).toBe("prod[]");
    expect(() => executeTemplate('{{ hasKey .labels "env" }}', data)).toThrow("wrong type for value");
  });
});

describe("limits", () => {
  beforeAll(() => loadFunctionsFor("regexMatch"));

  test.for([
    ["a long loop", "{{ range 999999999999 }}{{ end }}", "steps"],
    ["a huge list", "{{ until 999999999999 }}", "steps"],
    ["endless recursion", '{{ define "t" }}{{ template "t" }}{{ end }}{{ template "t" }}', "depth"],
    ["deep parentheses", `{{ ${"(".repeat(50_000)}1${")".repeat(50_000)} }}`, "depth"],
    ["a huge string", '{{ repeat 999999999999 "x" }}', "output"],
    ["a string that doubles", '{{ $s := "x" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}', "limit of"],
    ["a list that doubles", "{{ $l := list 1 }}{{ range 99 }}{{ $l = concat $l $l }}{{ end }}", "steps"],
    ["a list that holds itself twice", "{{ $l := 1 }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ $l }}", "limit of"],
    ["much output", '{{ range 99 }}{{ repeat 999999 "x" }}{{ end }}', "output"],
    ["a map that holds itself", '{{ $d := dict }}{{ set $d "d" $d | toJson }}', "too deep"],
    ["a huge pattern", '{{ regexMatch (repeat 999999 "(a|b)") "" }}', "steps"],
    ["a text of very many words", '{{ snakecase (repeat 7000000 "a-") }}', "steps"],
    [
      "a search that fails late at each place",
      '{{ $a := repeat 999999 "a" }}{{ contains (print $a "b" $a) (repeat 9 $a) }}',
      "steps",
    ],
  ])("%s is refused", ([, template, reason]) => {
    expect(errorOf(template)).toMatchObject({ kind: "limit", message: expect.stringContaining(reason) });
  });

  test("few steps that take long are refused", () => {
    let now = 0;
    const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 1000));
    onTestFinished(() => clock.mockRestore());
    expect(errorOf("{{ range 99 }}{{ end }}")).toMatchObject({
      kind: "limit",
      message: expect.stringContaining(" ms "),
    });
  });

  test.for([
    ['printf (repeat 500000 "%[") | empty', "false"],
    ['semverCompare (print (repeat 999999 " ") "1") "1.0.0"', "true"],
    ['trimAll (print (repeat 999999 "ü") "é") (repeat 999999 "é")', ""],
  ])("%s takes one pass", ([action, output]) => {
    expect(executeTemplate(`{{ ${action} }}`, {})).toBe(output);
  });
});

describe("random and clock functions", () => {
  test.for([
    ["randAlphaNum 12", /^[A-Za-z\d]{12}$/],
    ["randNumeric 5", /^\d{5}$/],
    ["randAscii 9", /^[ -~]{9}$/],
    ["randBytes 6", /^[\w+/]{8}$/],
    ["randInt 10 20", /^1\d$/],
    ['shuffle "abcdef"', /^[a-f]{6}$/],
    ["uuidv4", /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/],
    ['now | date "2006-01-02T15:04:05.000"', /^20\d\d-\d\d-\d\dT/],
    ["ago 0", /^\d+h\d+m\d+s$/],
    ['htpasswd "ada" "secret"', /^ada:\$2a\$10\$[./A-Za-z\d]{53}$/],
    ['encryptAES "key" "text"', /^[\w+/]{43}=$/],
    ['genPrivateKey "ecdsa"', /^-----BEGIN EC PRIVATE KEY-----\n/],
    ['(genCA "ca" 1 | genSignedCert "web" (list "10.0.0.1") nil 1).Cert', /^-----BEGIN CERTIFICATE-----\n/],
  ])("%s has Argo CD's shape, and is the same each time", ([action, shape]) => {
    const output = executeTemplate(`{{ ${action} }}`, { side: "base" });
    expect(output).toMatch(shape);
    expect(executeTemplate(`{{ ${action}}}`, { side: "head" })).toBe(output);
  });

  test("two draws in one template differ", () => {
    expect(executeTemplate("{{ eq uuidv4 uuidv4 }}", {})).toBe("false");
  });
});

describe("any text", () => {
  const pieces =
    "{{|}}|{{- | -}}| | |\n|.a|.|$x|:=|,|(|)|if|else|end|range|with|break|define|\"|`|'|\\|1|-|e|/*|*/|len|nil";
  const soup = fc.string({ unit: fc.constantFrom(...pieces.split("|"), "|") });

  test("renders, or fails with a TemplateError at one of its lines", () => {
    const property = fc.property(soup, soup, (first, second) => {
      const template = `{{${first}}}${second}`;
      try {
        expect(executeTemplate(template, { a: [1] })).toBeTypeOf("string");
      } catch (error) {
        expect(error).toBeInstanceOf(TemplateError);
        expect(error.line).toBeLessThanOrEqual(template.split("\n").length);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });

  test("survives quoting and each encoding", () => {
    const property = fc.property(fc.string({ unit: "binary" }), (text) => {
      const template = "{{ .text | b64enc | b64dec | b32enc | b32dec | toJson | fromJson | quote }}";
      expect(executeTemplate(`{{ ${executeTemplate(template, { text })} }}`, {})).toBe(text);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
