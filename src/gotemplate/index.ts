// Go's text/template with the functions that Argo CD gives an ApplicationSet: sprig 3.3.0 and a few of its own.

import { memoize } from "../support/memo.ts";
import { sharedCache } from "../support/shared-cache.ts";
import type { MissingKey } from "./evaluator.ts";
import { executeParsed } from "./executor.ts";
import { findFunction } from "./functions/index.ts";
import { seededRandom } from "./functions/random.ts";
import { loadRegexEngine } from "./functions/regex.ts";
import { parseTemplate } from "./parser.ts";
import type { Functions } from "./signature.ts";
import type { Template } from "./syntax.ts";
import type { Value } from "./values.ts";

export { TemplateError } from "./errors.ts";
export type { MissingKey } from "./evaluator.ts";
export { quoteString } from "./format/quote.ts";
export { formatValue } from "./format/value.ts";
export { normalize, slugify } from "./functions/argocd.ts";
export { RawJson } from "./raw-json.ts";
export { StringList, StringMap } from "./values.ts";

export interface TemplateOptions {
  readonly missingKey?: MissingKey;
  /** Reads the first document of a text, for `fromYaml` and `fromYamlArray`. What it throws becomes their error. */
  readonly parseYaml?: (text: string) => unknown;
  /** Further functions, which win over those of the same names. */
  readonly functions?: Functions;
}

const parsed = sharedCache<string, Template>();

/**
 * Renders a template, or throws a TemplateError. In `data`, a number is a float64, a bigint an int64, and a plain
 * object a `map[string]any`. Await `loadFunctionsFor` first.
 */
export function executeTemplate(text: string, data: unknown, options: TemplateOptions = {}): string {
  if (!text.includes("{{")) return text;
  const { functions } = options;
  const template = functions
    ? parseTemplate(text, (name) => (Object.hasOwn(functions, name) ? functions[name] : findFunction(name)))
    : memoize(parsed, text, () => parseTemplate(text, findFunction));
  const runtime = { random: seededRandom(), parseYaml: options.parseYaml };
  return executeParsed(template, (data as Value) ?? undefined, {
    missingKey: options.missingKey ?? "default",
    runtime,
  });
}

/** Loads the libraries that the templates in a text need. Most need none. */
export async function loadFunctionsFor(text: string): Promise<void> {
  if (/[rR]egex[FMRS]/.test(text)) await loadRegexEngine();
}
