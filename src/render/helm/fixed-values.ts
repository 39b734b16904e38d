import { type Input, textOf } from "../inputs.ts";
import { VALUE_IN_PREFIX } from "./analysis/texts.ts";

// A chart that serves several environments often reads `printf "tags/%s/..." .Values.environment`. With the value filled
// in, one environment's files are no input of the others. Wherever the value is in any doubt, the prefix ends before it.

/** YAML and flags that can set a top-level value without its key appearing literally. */
const INDIRECT_KEY = [
  // A merge, a second document, or a key that is an alias, is tagged, stands on its own line or holds an escape.
  /^(?:<<|\.\.\.|[*!?]|"[^"\n]*\\)|\n---/m,
  /^--set[^\n]*\\/m,
];

/**
 * The prefixes with the top-level values that they name filled in. `files` are the chart's own values.yaml, then all that
 * it is given, in rising precedence. Flags count as text.
 */
export async function withValues(prefixes: readonly string[], files: () => Input[]): Promise<readonly string[]> {
  if (!prefixes.some((prefix) => VALUE_IN_PREFIX.test(prefix))) return prefixes;
  const layers = await Promise.all(files().map(textOf));
  return prefixes.map((prefix) => {
    const [, start, key = "", rest] = VALUE_IN_PREFIX.exec(prefix) ?? [];
    if (start === undefined) return prefix;
    const value = plainValue(key, layers);
    return value === undefined ? prefix : start + value + rest;
  });
}

/** From the last layer that names the key at all, if it does so once, at the top level, with a plain word. */
function plainValue(key: string, layers: readonly string[]): string | undefined {
  if (layers.some((text) => INDIRECT_KEY.some((pattern) => pattern.test(text)))) return undefined;
  const mentions = new RegExp(String.raw`(?<![\w.])${key}["']?\s*[:=]`, "g");
  const text = layers.findLast((layer) => layer.search(mentions) !== -1) ?? "";
  const word = new RegExp(String.raw`^${key}: +(["']?)([a-z][\w-]*)\1 *(?: #.*)?\r?\n(?!\s*^ )`, "m").exec(
    `${text}\n`,
  )?.[2];
  const isBoolean = /^(y|yes|n|no|on|off|true|false|null)$/i.test(word ?? "");
  return text.match(mentions)?.length === 1 && !isBoolean ? word : undefined;
}
