// Most charts ask the cluster about a few API versions, by name. Helm then needs only those, and a chart that brings its
// own CRDs is not rendered a second time just because the cluster now serves them.

import { byContent, type Input, textOf } from "../../inputs.ts";
import { scanValuesFile } from "./files.ts";
import type { ScannedTemplate } from "./template.ts";

/** Any use of `.Capabilities` but for a version. Group 1 is the name, where it is `.APIVersions.Has "NAME"`. */
const USE =
  /\.Capabilities\b(?!\.(?:Kube|Helm)Version\b)(?:\.APIVersions\.Has\s+["`]([\w./-]+)["`])?|["`]Capabilities\\?["`]/g;

const usesIn = byContent(async (file) => {
  const text = await textOf(file);
  return text.includes("Capabilities") ? [...text.matchAll(USE)].map(([, name]) => name) : [];
});

/**
 * The API versions that these files ask for, sorted. Undefined if one computes a name or reads the whole list.
 * `evaluated` are the values that `tpl` may run.
 */
export async function apiNamesIn(files: readonly Input[], evaluated: readonly Input[]): Promise<string[] | undefined> {
  const names = (await Promise.all([...files, ...evaluated].map(usesIn))).flat();
  if (!names.every((name) => name !== undefined)) return undefined;
  const texts = (await Promise.all(evaluated.map(scanValuesFile))).flat();
  return texts.some(mayPrintContext) ? undefined : [...new Set(names)].sort();
}

/** As `{{ toJson . }}` does. The context holds the whole list. */
function mayPrintContext(text: ScannedTemplate | undefined): boolean {
  const actions = text && [text.body, ...text.definitions.map(([, body]) => body)].flat();
  const passesOn = (tokens: readonly string[], at: number): boolean =>
    ["include", "tpl"].includes(tokens[at - 2] ?? "");
  return (
    actions?.some(
      ({ keyword, tokens }) =>
        keyword !== "template" && tokens.some((token, at) => /^[.$]$/.test(token) && !passesOn(tokens, at)),
    ) ?? true
  );
}
