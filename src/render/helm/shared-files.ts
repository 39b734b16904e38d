import type { Token } from "../../gotemplate/lexer.ts";
import type { Layout } from "../inputs.ts";
import { edited, templateFinder, withRewritten } from "./template-edits.ts";

// Charts often write `merge (deepCopy .) ...`. That copies the chart's files too, a byte at a time, which takes Helm a
// second for each few hundred kB. No template can change a file's bytes, so the copy gets a list of its own that shares them.

const templatesThatCopy = templateFinder(/\(\s*deepCopy\s+[.$]\s*\)/);
const COPY_TEMPLATE = "wetdiff.deepCopy";
const REWRITTEN_CALL = /\(set \(\$wetdiff := dict\) "value" ([.$]) \| include [^)]*\)/g;
/** A template can return only text, so this one leaves its result in the dictionary that it is given. */
const COPY_DEFINITION = [
  `define "${COPY_TEMPLATE}"`,
  `$files := ""`,
  `if regexMatch "^(map.string.interface ..|[a-z]+.Values)$" (typeOf .value)`,
  `$files = get .value "Files"`,
  `end`,
  `if typeIs "engine.files" $files`,
  `$_ := unset .value "Files"`,
  `$_ := set . "copy" (deepCopy .value)`,
  `$_ := list (set .value "Files" $files) (set .copy "Files" ($files.Glob "**"))`,
  `else`,
  `$_ := set . "copy" (deepCopy .value)`,
  `end`,
  `end`,
]
  .map((action) => `{{ ${action} }}`)
  .join("");

/** The layout with each `(deepCopy .)` rewritten to give the same value without copying the files. */
export async function withFilesShared(layout: Layout): Promise<Layout> {
  return withRewritten(layout, await templatesThatCopy(layout), ({ text, tokens }) => {
    const edits = new Map<Token, string>();
    tokens.forEach((token, index) => {
      const [before, argument, after] = [tokens[index - 1], tokens[index + 1], tokens[index + 2]];
      const isCall = token.type === "word" && token.text === "deepCopy" && before?.text === "(" && after?.text === ")";
      if (!isCall || !argument || ![".", "$"].includes(argument.text)) return;
      edits.set(token, 'set ($wetdiff := dict) "value"');
      edits.set(after, ` | include "${COPY_TEMPLATE}" | default $wetdiff.copy)`);
    });
    return edits.size === 0 ? text : edited(text, edits) + COPY_DEFINITION;
  });
}

/** Helm's error, quoting the templates as they are written. */
export function withOwnCallsRestored(error: string): string {
  return error.replace(REWRITTEN_CALL, "(deepCopy $1)");
}
