import { parseDocument, splitDocuments } from "../../../kubernetes/yaml/index.ts";
import { asFault } from "../../../support/errors.ts";
import type { Json } from "../../../support/json.ts";
import { byContent, textOf } from "../../inputs.ts";
import { isPlain, type Outline, outlineOf } from "./outline.ts";

/** With no quotes in it, it is the same in a YAML file as in the value that the file gives. */
const UNQUOTED_ACTION = /\{\{([^{}"]*)\}\}/g;
/** How YAML can spell braces that are not seen: an escape, an escaped line break, or a tag such as `!!binary`. */
const HIDES_BRACES = /\\[xuU\r\n\x85\u2028\u2029]|![!<\w]/;

/** Helm takes a template's bytes as they are, whatever mark it starts with. */
export const outlineOfFile = byContent(async (file) => outlineOf((await file.read()).toString()));

/** The keys and strings of a values file that are templates, unless they only print values. Flags count as such a file. */
export const outlinesInValues = byContent(async (file): Promise<(Outline | undefined)[]> => {
  const text = await textOf(file);
  // Helm cuts flags apart by rules of its own, and drops their backslashes.
  if (/^--set/m.test(text) && mayAct(text.replaceAll("\\", ""))) return [undefined];
  if (!mayAct(text) && !HIDES_BRACES.test(text)) return [];
  try {
    const strings = splitDocuments(text).flatMap((document) => stringsOf(parseDocument(document.text)));
    return [...new Set(strings)].filter(mayAct).map(outlineOf);
  } catch (error) {
    asFault(error);
    return [undefined];
  }
});

function mayAct(text: string): boolean {
  return text.replace(UNQUOTED_ACTION, (action, inside: string) => (isPlain(inside) ? " " : action)).includes("{{");
}

function stringsOf(value: Json | undefined): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => [key, ...stringsOf(item)]);
}
