import type { Token } from "../../gotemplate/lexer.ts";
import { byContent, type Input, inputFrom, type Layout } from "../inputs.ts";

// Rewrites function calls in a chart's templates before Helm gets them.

export interface Template {
  readonly path: string;
  readonly file: Input;
  readonly text: string;
  /** None if it does not parse, which Helm then reports in its own words, or if it is not UTF-8. */
  readonly tokens: readonly Token[];
}

/** Gives a function that finds the templates of a layout whose text matches. */
export function templateFinder(pattern: RegExp): (layout: Layout) => Promise<Template[]> {
  const tokenized = byContent(async (file): Promise<Pick<Template, "text" | "tokens"> | undefined> => {
    const bytes = await file.read();
    const text = bytes.toString();
    if (!pattern.test(text)) return undefined;
    return { text, tokens: bytes.equals(Buffer.from(text)) ? await tokensOf(text) : [] };
  });
  return async (layout) => {
    const found = [...layout]
      .filter(([path]) => isTemplate(path, layout))
      .map(async ([path, file]) => {
        const content = await tokenized(file);
        return content ? [{ path, file, ...content }] : [];
      });
    return (await Promise.all(found)).flat();
  };
}

/** It is the very same layout if no text changes. */
export function withRewritten(
  layout: Layout,
  templates: readonly Template[],
  rewrite: (template: Template) => string,
): Layout {
  const rewritten = templates.flatMap((template): [string, Input][] => {
    const text = rewrite(template);
    return text === template.text ? [] : [[template.path, inputFrom(template.file.path, text)]];
  });
  return rewritten.length === 0 ? layout : new Map([...layout, ...rewritten]);
}

/** A kustomization's own files may stand in a folder of that name too. */
function isTemplate(path: string, layout: Layout): boolean {
  return [...path.matchAll(/(?<=^|\/)templates\//g)].some(({ index }) =>
    layout.has(`${path.slice(0, index)}Chart.yaml`),
  );
}

/** The text with each of these tokens replaced. */
export function edited(text: string, edits: ReadonlyMap<Token, string>): string {
  let result = text;
  for (const [{ start, text: old }, replacement] of [...edits].sort(([a], [b]) => b.start - a.start))
    result = result.slice(0, start) + replacement + result.slice(start + old.length);
  return result;
}

async function tokensOf(text: string): Promise<Token[]> {
  const { tokenize } = await import("../../gotemplate/lexer.ts");
  try {
    return tokenize(text);
  } catch {
    return [];
  }
}
