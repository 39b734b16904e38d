import { byContent, type Input, textOf } from "../inputs.ts";
import { VALUE_IN_PREFIX } from "./reach.ts";

// A chart that serves several environments often reads `printf "tags/%s/..." .Values.environment`. With the value filled
// in, one environment's files are no input of the others. Wherever the value is in any doubt, the prefix ends before it.

/** A template that takes `.Values` whole, or names the field, could change it or pass other values under that name. */
const MAY_REBIND = /\.Values\b(?!\.)|["`]Values["`]/;
/** A top-level merge, a second document, or a key for a template to merge over its context. */
const MAY_HIDE = /^<<|\n---|\bValues["']?\s*:/m;

const rebinds = byContent(async (file) => MAY_REBIND.test(await textOf(file)));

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
  if (layers.some((text) => MAY_HIDE.test(text))) return undefined;
  const mentions = new RegExp(String.raw`(?<![\w.])${key}["']?\s*[:=]`, "g");
  const text = layers.findLast((layer) => layer.search(mentions) !== -1) ?? "";
  const word = new RegExp(String.raw`^${key}: +(["']?)([a-z][\w-]*)\1 *(?: #.*)?\r?\n(?!\s*^ )`, "m").exec(
    `${text}\n`,
  )?.[2];
  const isBoolean = /^(y|yes|n|no|on|off|true|false|null)$/i.test(word ?? "");
  return text.match(mentions)?.length === 1 && !isBoolean ? word : undefined;
}
