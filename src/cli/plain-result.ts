import { plainReport } from "../report/plain.ts";
import { toJsonText } from "../support/json.ts";
import type { Format } from "./flags.ts";

/** A result as JSON, or as the lines that `linesOf` makes of it. */
export function formatted<T>(result: T, format: Format, linesOf: (result: T) => string[]): string {
  return format === "json" ? toJsonText(result, 2) : plainReport(linesOf(result), { markdown: format === "markdown" });
}
