import fc from "fast-check";
import { expect, test } from "vitest";
import { tokenize } from "../../src/gotemplate/lexer.ts";
import { actionsIn } from "../../src/gotemplate/scanner.ts";

test("finds the actions that the lexer finds", () => {
  const part = fc.constantFrom(
    "a: b\n",
    "}}",
    '"',
    "{{ .a }}",
    "{{- if .b -}}",
    "{{end}}",
    '{{ "}}" }}',
    "{{ `{{ a\n}}` }}",
    "{{ '}' }}",
    '{{ "\\"}}" | f }}',
    "{{/* {{ if . }} */}}",
    "{{- /* it's */ -}}",
    "{{ f\n  (g 1).h }}",
    "{{-1}}",
  );
  fc.assert(
    fc.property(fc.array(part), (parts) => {
      const text = parts.join("");
      const closes = tokenize(text).filter(({ type }) => type === "close");
      const actions = [...actionsIn(text)];
      expect(actions).toHaveLength(closes.length);
      for (const [index, { start, text: close }] of closes.entries())
        expect(text.slice(actions[index]?.offset, start + close.length).replace(/^\{\{(- )?/, "")).toBe(
          `${actions[index]?.code}}}`,
        );
    }),
    { seed: 1 },
  );
});

test("carries on after an action that is never closed", () => {
  expect([...actionsIn('{{ "a\n{{ .b }}')]).toEqual([
    { code: undefined, offset: 0 },
    { code: " .b ", offset: 6 },
  ]);
});
