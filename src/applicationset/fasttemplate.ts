import { RefusedError } from "../support/errors.ts";
import { memoize } from "../support/memo.ts";
import { sharedCache } from "../support/shared-cache.ts";
import { parameterAt, type Parameters } from "./parameters.ts";

// Mirrors Argo CD v3.5.1: applicationset/utils/utils.go.
// Mirrors fasttemplate v1.2.2: template.go.

/** Literal text, or a tag with the parameter that it names. */
interface Part {
  readonly written: string;
  readonly name?: string;
}

const parsed = sharedCache<string, Part[]>();

/** Argo CD's default syntax: `{{name}}` is looked up literally, and stays as written unless that gives a string. */
export function executeFasttemplate(text: string, parameters: Parameters): string {
  let output = "";
  for (const { written, name } of memoize(parsed, text, () => parse(text))) {
    const value = name ? parameterAt(parameters, name) : undefined;
    output += typeof value === "string" ? value : written;
  }
  return output;
}

function parse(text: string): Part[] {
  if (!text.split("\n").some(hasTag)) return [{ written: text }];
  const parts: Part[] = [];
  let position = 0;
  for (let open = text.indexOf("{{"); open >= 0; open = text.indexOf("{{", position)) {
    const close = text.indexOf("}}", open + 2);
    if (close < 0) throw new RefusedError('invalid template: a "{{" is never closed by "}}"');
    parts.push({ written: text.slice(position, open) });
    position = close + 2;
    parts.push({ written: text.slice(open, position), name: text.slice(open + 2, close).trim() });
  }
  return [...parts, { written: text.slice(position) }];
}

function hasTag(line: string): boolean {
  const open = line.indexOf("{{");
  return open >= 0 && line.includes("}}", open + 2);
}
