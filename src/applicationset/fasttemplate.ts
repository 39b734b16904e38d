import { RefusedError } from "../model/errors.ts";
import { entryOf, type Parameters } from "./parameters.ts";

/** Argo CD's default syntax: `{{name}}` is looked up literally, and stays as written unless that gives a string. */
export function executeFasttemplate(text: string, parameters: Parameters): string {
  if (!text.split("\n").some(hasTag)) return text;
  let output = "";
  let position = 0;
  for (let open = text.indexOf("{{"); open >= 0; open = text.indexOf("{{", position)) {
    const close = text.indexOf("}}", open + 2);
    if (close < 0) throw new RefusedError('invalid template: a "{{" is never closed by "}}"');
    const name = text.slice(open + 2, close).trim();
    const value = name ? entryOf(parameters, name) : undefined;
    output += typeof value === "string" ? text.slice(position, open) + value : text.slice(position, close + 2);
    position = close + 2;
  }
  return output + text.slice(position);
}

function hasTag(line: string): boolean {
  const open = line.indexOf("{{");
  return open >= 0 && line.includes("}}", open + 2);
}
