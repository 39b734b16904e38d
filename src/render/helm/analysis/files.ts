import { parseDocument, splitDocuments } from "../../../kubernetes/yaml/index.ts";
import { asFault } from "../../../support/errors.ts";
import type { Json } from "../../../support/json.ts";
import { byContent, textOf } from "../../inputs.ts";
import { onlyPrints, type ScannedTemplate, scanTemplate } from "./template.ts";

/** With no quotes in it, it is the same in a YAML file as in the value that the file gives. */
const UNQUOTED_ACTION = /\{\{([^{}"]*)\}\}/g;
/** How YAML can spell braces that are not seen: an escape, an escaped line break, or a tag such as `!!binary`. */
const HIDES_BRACES = /\\[xuU\r\n\x85\u2028\u2029]|![!<\w]/;

/** Helm takes a template's bytes as they are, whatever mark it starts with. */
export const scanTemplateFile = byContent(async (file) => scanTemplate((await file.read()).toString()));

/** The keys and strings of a values file that are templates, unless they only print values. Flags count as such a file. */
export const scanValuesFile = byContent(async (file): Promise<(ScannedTemplate | undefined)[]> => {
  const text = await textOf(file);
  // Helm cuts flags apart by rules of its own, and drops their backslashes.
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
