// Scans a chart's files and values for templates.

import { parseDocument, splitDocuments } from "../../../kubernetes/yaml/index.ts";
import { asFault } from "../../../support/errors.ts";
import type { Json } from "../../../support/json.ts";
import { byContent, textOf } from "../../inputs.ts";
import { onlyPrints, type ScannedTemplate, scanTemplate } from "./template.ts";

/**
 * An action without quotes reads the same in the raw YAML as in the parsed value, so it can be judged without parsing.
 */
const UNQUOTED_ACTION = /\{\{([^{}"]*)\}\}/g;
/**
 * YAML syntax that can hide braces from a text search: an escape, an escaped line break, or a tag such as `!!binary`.
 */
const HIDES_BRACES = /\\[xuU\r\n\x85\u2028\u2029]|![!<\w]/;

/** A byte order mark is not decoded, because Helm does not decode one in a template. */
export const scanTemplateFile = byContent(async (file) => scanTemplate((await file.read()).toString()));

/**
 * The templates among a values file's keys and strings, except those that only print. `--set` flags count as a file.
 */
export const scanValuesFile = byContent(async (file): Promise<(ScannedTemplate | undefined)[]> => {
  const text = await textOf(file);
  // Helm splits `--set` flags by its own rules and drops backslashes, so an action in one counts as unknown.
  if (/^--set/m.test(text) && mayHaveEffect(text.replaceAll("\\", ""))) return [undefined];
  if (!mayHaveEffect(text) && !HIDES_BRACES.test(text)) return [];
  try {
    const strings = splitDocuments(text).flatMap((document) => stringsOf(parseDocument(document.text)));
    return [...new Set(strings)].filter(mayHaveEffect).map(scanTemplate);
  } catch (error) {
    asFault(error);
    return [undefined];
  }
});

function mayHaveEffect(text: string): boolean {
  return text.replace(UNQUOTED_ACTION, (action, inside: string) => (onlyPrints(inside) ? " " : action)).includes("{{");
}

function stringsOf(value: Json | undefined): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => [key, ...stringsOf(item)]);
}
