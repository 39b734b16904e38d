import { hex } from "../bytes.ts";
import { fail } from "../errors.ts";
import { joinWithin, spend } from "../limits.ts";
import { Int, isNil, sortedEntries, Struct, type Value } from "../values.ts";
import { formatFloat } from "./float.ts";

// Mirrors Go 1.26: src/encoding/json/encode.go.

export interface JsonStyle {
  /** One entry to a line. */
  readonly pretty?: boolean;
  /** Leaves `<`, `>` and `&` unescaped. */
  readonly raw?: boolean;
}

/** Go's `json.Marshal`, which sorts keys. */
export function formatJson(value: Value, style: JsonStyle = {}, indent = "\n"): string {
  if (value === undefined || value === null || isNil(value)) return "null";
  if (typeof value === "string") return formatText(value, style);
  if (typeof value === "number") return formatJsonNumber(value);
  if (typeof value !== "object") return String(value);
  if (value instanceof Int) return String(value.value);
  if (value instanceof Struct) return formatJson(value.toData(), style, indent);

  const [inner, outer, colon] = style.pretty ? [`${indent}  `, indent, ": "] : ["", "", ":"];
  const items = Array.isArray(value)
    ? value.map((item) => formatJson(item, style, inner))
    : sortedEntries(value).map(([key, item]) => formatText(key, style) + colon + formatJson(item, style, inner));
  const body = items.length ? inner + joinWithin(items, `,${inner}`) + outer : "";
  return Array.isArray(value) ? `[${body}]` : `{${body}}`;
}

export function formatJsonNumber(value: number): string {
  if (!Number.isFinite(value)) fail(`json: unsupported value: ${formatFloat(value, "g")}`);
  return Object.is(value, -0) ? "-0" : String(value);
}

function formatText(text: string, { raw }: JsonStyle): string {
  spend(text.length / 16);
  const escape = (character: string): string => `\\u${hex(character.charCodeAt(0), 4)}`;
  const parts = text.split(/\p{Cs}/u).map((part) => JSON.stringify(part).slice(1, -1));
  return `"${parts.join("\\ufffd").replace(raw ? /[\u2028\u2029]/g : /[<>&\u2028\u2029]/g, escape)}"`;
}
