// Scans a chart's files and values for templates.

import { parseDocument, splitDocuments } from "../../../kubernetes/yaml/index.ts";
import { asFault, unlessFault } from "../../../support/errors.ts";
import type { Json } from "../../../support/json.ts";
import { byContent, textOf } from "../../inputs.ts";
import { combineFeatures, mayVary, type Volatility, volatilityOfText } from "./features.ts";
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
    return stringsInYaml(text).filter(mayHaveEffect).map(scanTemplate);
  } catch (error) {
    asFault(error);
    return [undefined];
  }
});

/** Of a values file's keys and strings. Its comments often name a function, such as `htpasswd`, and do not count. */
export const volatilityOfValues = byContent(async (file): Promise<Volatility> => {
  const text = await textOf(file);
  const asWritten = volatilityOfText(text);
  if (!mayVary(asWritten) || /^--set/m.test(text)) return asWritten;
  return unlessFault(() => combineFeatures(stringsInYaml(text).map(volatilityOfText))) ?? asWritten;
});

function stringsInYaml(text: string): string[] {
  return [...new Set(splitDocuments(text).flatMap((document) => stringsOf(parseDocument(document.text))))];
}

function mayHaveEffect(text: string): boolean {
  return text.replace(UNQUOTED_ACTION, (action, inside: string) => (onlyPrints(inside) ? " " : action)).includes("{{");
}

function stringsOf(value: Json | undefined): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => [key, ...stringsOf(item)]);
}
