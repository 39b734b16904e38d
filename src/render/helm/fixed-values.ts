import { byContent, type Input, textOf } from "../inputs.ts";
import { VALUE_IN_PREFIX } from "./reach.ts";

// A chart that serves several environments often reads `printf "tags/%s/..." .Values.environment`. With the value filled
// in, one environment's files are no input of the others. Wherever the value is in any doubt, the prefix ends before it.

/** What lets a template change the values, or pass others under their name. */
const REBINDING = [
  // `.Values` whole, unless it is only copied or printed; or the map beneath it.
  /\.Values\b(?!\.)(?<!\b(?:omit|pick|hasKey|toYaml|toJson) \$?\.Values)|\.Values\.AsMap\b/,
  // The field's name, as a string or in YAML.
  /["`]Values["`]|\bValues\\?["']?:/,
  // A new `$`, or a merge over the context of anything but keys that are spelt out.
  /\$\s*:?=|[mM]erge\w*\s+[.$](?![\w.]|\s*\(\s*dict(?:\s+"\w+"\s+[^\s()]+)*\s*\)\s*\))/,
];
/** What sets a top-level value without spelling its key, or gives a template a context to run with. */
const HIDING = [
  // A merge, a second document, or a key that is an alias, is tagged, stands on its own line or holds an escape.
  /^(?:<<|\.\.\.|[*!?]|"[^"\n]*\\)|\n---/m,
  /^--set[^\n]*(?:\\|Values)/m,
  /\bValues["']?\s*:/,
];

const rebinds = byContent(async (file) => matchesAny(REBINDING, await textOf(file)));

export interface Given {
  readonly templates: readonly Input[];
  /** The chart's own values.yaml, then all that it is given, in rising precedence. Flags count as text. */
  readonly layers: readonly Input[];
}

/** The prefixes with the top-level values that they name filled in. */
export async function withValues(reach: readonly string[], given: () => Given): Promise<readonly string[]> {
  if (!reach.some((prefix) => VALUE_IN_PREFIX.test(prefix))) return reach;
  const { templates, layers: files } = given();
  if ((await Promise.all(templates.map(rebinds))).includes(true)) return reach;
  const layers = await Promise.all(files.map(textOf));
  return reach.map((prefix) => {
    const [, start, key = "", rest] = VALUE_IN_PREFIX.exec(prefix) ?? [];
    if (start === undefined) return prefix;
    const value = plainValue(key, layers);
    return value === undefined ? prefix : start + value + rest;
  });
}

/** From the last layer that names the key at all, if it does so once, at the top level, with a plain word. */
function plainValue(key: string, layers: readonly string[]): string | undefined {
  if (layers.some((text) => matchesAny(HIDING, text))) return undefined;
  const mentions = new RegExp(String.raw`(?<![\w.])${key}["']?\s*[:=]`, "g");
  const text = layers.findLast((layer) => layer.search(mentions) !== -1) ?? "";
  const word = new RegExp(String.raw`^${key}: +(["']?)([a-z][\w-]*)\1 *(?: #.*)?\r?\n(?!\s*^ )`, "m").exec(
    `${text}\n`,
  )?.[2];
  const isBoolean = /^(y|yes|n|no|on|off|true|false|null)$/i.test(word ?? "");
  return text.match(mentions)?.length === 1 && !isBoolean ? word : undefined;
}

function matchesAny(patterns: readonly RegExp[], text: string): boolean {
  return patterns.some((pattern) => pattern.test(text));
}
