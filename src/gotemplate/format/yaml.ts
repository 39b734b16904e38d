import { joinWithin } from "../limits.ts";
import { fitsInt64 } from "../numbers.ts";
import { Int, isMap, isNil, sortedEntries, Struct, type Value } from "../values.ts";
import { formatFloat } from "./float.ts";
import { formatJsonNumber } from "./json.ts";
import { formatYamlString, isSimpleKey, type YamlPosition } from "./yaml-string.ts";

// Mirrors sigs.k8s.io/yaml v1.6.0: yaml.go.
// Mirrors go-yaml v2.4.3: encode.go, emitterc.go, sorter.go.

/** What sigs.k8s.io/yaml writes, less the final line break: keys in natural order, and lists not indented. */
export function formatYaml(value: Value): string {
  const text = formatNode(value, { column: 0, indent: 0 });
  return text.endsWith("\n") ? text.slice(0, -1) : text;
}

/** Only a block of text can end in a line break of its own. */
function formatNode(value: Value, place: YamlPosition): string {
  if (value instanceof Struct) return formatNode(value.toData(), place);
  if (typeof value === "string") return formatYamlString(value, { ...place, indent: place.indent || 2 });
  if (isNil(value)) return "null";
  const { indent } = place;
  if (Array.isArray(value)) {
    const inner = { column: indent + 2, indent: indent + 2 };
    return (
      joinLines(
        value.map((item) => `- ${formatNode(item, inner)}`),
        indent,
      ) || "[]"
    );
  }
  if (isMap(value)) {
    const entries = sortedEntries(value).sort(([a], [b]) => compareNaturally(a, b));
    return (
      joinLines(
        entries.map(([key, item]) => formatEntry(key, item, indent)),
        indent,
      ) || "{}"
    );
  }
  if (typeof value === "number") return formatNumber(value);
  return String(value instanceof Int ? value.value : value);
}

function formatEntry(key: string, value: Value, indent: number): string {
  const inner = { column: indent + 2, indent: indent + 2 };
  if (!isSimpleKey(key)) return joinLines([`? ${formatNode(key, inner)}`, `: ${formatNode(value, inner)}`], indent);
  const label = `${formatYamlString(key, undefined)}:`;
  const data = value instanceof Struct ? value.toData() : value;
  const isList = Array.isArray(data);
  if (isList ? data.length === 0 : !isMap(data) || sortedEntries(data).length === 0) {
    return `${label} ${formatNode(data, { ...inner, column: indent + [...label].length + 1 })}`;
  }
  const column = isList ? indent : indent + 2;
  return `${label}\n${" ".repeat(column)}${formatNode(data, { column, indent: column })}`;
}

function joinLines(lines: readonly string[], indent: number): string {
  const ended = lines.map((line, index) => (index === lines.length - 1 || line.endsWith("\n") ? line : `${line}\n`));
  return joinWithin(ended, " ".repeat(indent));
}

// The value passes through JSON, so a whole number comes back as an integer if 64 bits hold it.
function formatNumber(value: number): string {
  const text = formatJsonNumber(value);
  if (!/^-?\d+$/.test(text)) return formatFloat(value, "g");
  const integer = BigInt(text);
  return fitsInt64(integer) || BigInt.asUintN(64, integer) === integer ? String(integer) : formatFloat(value, "g");
}

/** Where two keys first differ, letters come last, and runs of digits count by value. */
function compareNaturally(a: string, b: string): number {
  const [left, right] = [[...a], [...b]];
  const at = left.findIndex((character, index) => character !== right[index]);
  const [x, y] = [left[at], right[at]];
  if (x === undefined || y === undefined) return left.length - right.length;
  const byCode = (x.codePointAt(0) ?? 0) - (y.codePointAt(0) ?? 0);
  const [xIsLetter, yIsLetter] = [/\p{L}/u.test(x), /\p{L}/u.test(y)];
  if (xIsLetter || yIsLetter) return Number(xIsLetter) - Number(yIsLetter) || byCode;

  const start = left.slice(0, at).findLastIndex((character) => !/\d/.test(character)) + 1;
  const [m = "", n = ""] = [left, right].map((key) => /^\d*/.exec(key.slice(start).join(""))?.[0]);
  return Number(BigInt(m) - BigInt(n)) || m.length - n.length || byCode;
}
