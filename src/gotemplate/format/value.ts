import { joinWithin } from "../limits.ts";
import { Int, isNil, sortedEntries, Struct, typeOf, type Value } from "../values.ts";
import { type Directive, formatFloat64, formatInteger, formatString, pad } from "./scalars.ts";

// Mirrors Go 1.26: src/fmt/print.go.

const PLAIN: Directive = { verb: "v", flags: "" };

/** Go's `%v`: a million is `1e+06`, null is `<nil>`, and a map is `map[a:1 b:2]`. */
export function formatValue(value: unknown): string {
  return typeof value === "string" ? value : formatArgument(value as Value, PLAIN);
}

/** One argument of `printf`. A verb that does not suit it gives `%!verb(type=value)`. */
export function formatArgument(value: Value, directive: Directive): string {
  const { verb } = directive;
  if (verb === "T") return formatString(typeOf(value), { ...directive, verb: "s" }) ?? "";
  if (value === undefined || value === null) return verb === "v" ? pad("<nil>", directive) : `%!${verb}(<nil>)`;
  const formatted = formatSuitable(value, directive);
  if (formatted !== undefined) return formatted;
  const plain = value instanceof Int ? value.value : value;
  return `%!${verb}(${typeOf(value)}=${formatArgument(plain, { ...directive, verb: "v" })})`;
}

function formatSuitable(value: NonNullable<Value>, directive: Directive): string | undefined {
  if (typeof value === "string") return formatString(value, directive);
  if (typeof value === "number") return formatFloat64(value, directive);
  if (typeof value === "bigint") return formatInteger(value, directive);
  if (typeof value === "boolean") return "vt".includes(directive.verb) ? pad(String(value), directive) : undefined;
  if (value instanceof Struct) return formatString(value.toString(), directive);
  if (value instanceof Int) {
    return (value.named && formatString(value.named.text, directive)) ?? formatInteger(value.value, directive);
  }

  const formatItem = (item: Value): string => {
    if (item !== null && item !== undefined) return formatArgument(item, directive);
    return directive.asSource ? "interface {}(nil)" : "<nil>";
  };
  const items = Array.isArray(value)
    ? value.map(formatItem)
    : sortedEntries(value).map(([key, item]) => `${formatItem(key)}:${formatItem(item)}`);
  if (directive.asSource) return typeOf(value) + (isNil(value) ? "(nil)" : `{${joinWithin(items, ", ")}}`);
  return `${Array.isArray(value) ? "" : "map"}[${joinWithin(items, " ")}]`;
}
