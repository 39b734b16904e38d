import { joinWithin, spend } from "../limits.ts";
import { integerOf, typeOf, type Value } from "../values.ts";
import { formatArgument, formatValue } from "./value.ts";

// Mirrors Go 1.26: src/fmt/print.go.

/** Bounded, or each `[` that is never closed would be followed to the end of the text. */
const INDEX = String.raw`(\[[^\]]{0,200}\])?`;
const SIZE = String.raw`${INDEX}(\*|\d+)?`;
const DIRECTIVE = new RegExp(String.raw`%([-+# 0]*)${SIZE}(?:(\.)(?!$)${SIZE})?(?:(?<!\])${INDEX})?([^])?`, "gu");
const MAX_WIDTH = 1e6;

/** Go's `fmt.Sprint`, which puts a space between two arguments unless either is a string. */
export function print(args: readonly Value[]): string {
  const isSpaced = (index: number): boolean =>
    index > 0 && typeof args[index] !== "string" && typeof args[index - 1] !== "string";
  return joinWithin(
    args.map((arg, index) => (isSpaced(index) ? " " : "") + formatValue(arg)),
    "",
  );
}

/** Go's `fmt.Sprintf`. It never fails: a mistake is written into the output, as `%!d(MISSING)`. */
export function printf(format: string, args: readonly Value[]): string {
  let next = 0;
  let isReordered = false;
  let hasBadIndex = false;
  let complaints = "";

  function seek(index: string | undefined): void {
    if (!index) return;
    isReordered = true;
    const position = /^\[\d+\]$/.test(index) ? Number(index.slice(1, -1)) : 0;
    if (position >= 1 && position <= args.length) next = position - 1;
    else hasBadIndex = true;
  }

  function readSize(index: string | undefined, size: string | undefined, complaint: string): number | undefined {
    seek(index);
    if (size === undefined) return undefined;
    if (size !== "*") {
      hasBadIndex ||= index !== undefined;
      return Math.min(Number(size), 10 * MAX_WIDTH);
    }
    const given = Number(next < args.length ? integerOf(args[next++]) : undefined);
    if (Math.abs(given) <= MAX_WIDTH && (given >= 0 || complaint === "BADWIDTH")) return given;
    complaints += `%!(${complaint})`;
    return undefined;
  }

  function expand(_: string, ...groups: (string | undefined)[]): string {
    const [flags = "", widthIndex, widthText, dot, precisionIndex, precisionText, index, verb] = groups;
    hasBadIndex = false;
    complaints = "";
    const width = readSize(widthIndex, widthText, "BADWIDTH") ?? 0;
    const precision = dot ? readSize(precisionIndex, precisionText, "BADPREC") : undefined;
    seek(index);
    if (verb === undefined) return `${complaints}%!(NOVERB)`;
    if (verb === "%") return `${complaints}%`;
    if (hasBadIndex) return `${complaints}%!${verb}(BADINDEX)`;
    if (next >= args.length) return `${complaints}%!${verb}(MISSING)`;
    const formatted = formatArgument(args[next++], {
      verb,
      flags: (verb === "v" ? flags.replace(/[+#]/g, "") : flags) + (width < 0 ? "-" : ""),
      asSource: verb === "v" && flags.includes("#"),
      width: Math.abs(width),
      precision: dot && precisionText === undefined ? 0 : precision,
    });
    spend(formatted.length / 16);
    return complaints + formatted;
  }

  const text = format.replace(DIRECTIVE, expand);
  if (isReordered || next >= args.length) return text;
  const extra = args.slice(next).map((arg) => (arg === null ? "<nil>" : `${typeOf(arg)}=${formatValue(arg)}`));
  return `${text}%!(EXTRA ${joinWithin(extra, ", ")})`;
}
