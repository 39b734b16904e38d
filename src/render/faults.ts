import { asFault, NotEvaluatedError, RefusedError } from "../support/errors.ts";
import { type Input, locationOf } from "./inputs.ts";

const MAX_MESSAGE_LENGTH = 600;

/** An error that Argo CD would report, located in a file. */
export function refusalIn(input: Input, message: string, line?: number): RefusedError {
  return new RefusedError(`${input.path}: ${message}`, locationOf(input, line));
}

/** Runs a parser, and adds the file to its fault. */
export function parsing<T>(input: Input, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    const fault = asFault(error);
    if (fault instanceof RefusedError) throw refusalIn(input, fault.message, fault.line);
    throw new NotEvaluatedError(`${input.path}: ${fault.message}`, fault);
  }
}

export function limitFault(
  message: string,
  remedy = "Split the Application, or exclude it in the config.",
): NotEvaluatedError {
  return new NotEvaluatedError(message, { reason: "limit", remedy });
}

/** For what Argo CD would run, but a pull request must not make us run. */
export function pluginFault(message: string): NotEvaluatedError {
  const remedy = "Declare a plugin for it under `plugins` in the target branch's .wetdiff.yaml.";
  return new NotEvaluatedError(message, { reason: "plugin", remedy });
}

export function isPluginFault(error: unknown): boolean {
  return error instanceof NotEvaluatedError && error.reason === "plugin";
}

/**
 * A program's error as one short line, without the values that Go prints into errors: they may be a Secret's.
 * What differs from run to run goes too: addresses in memory, the times of log lines, and temporary folders' numbers.
 */
export function shorten(text: string): string {
  const line = text
    .slice(0, 20 * MAX_MESSAGE_LENGTH)
    .replace(/(unmarshal !!\w+) `[^`]*`/g, "$1")
    .replace(/(?:\bmap\[[^\]]*[^[\]]\]interface \{\}\{|\bmap\[(?!string\]|interface \{\}\])|\{")[^]*/, "…")
    .replace(/\b0x[\da-f]{9,16}\b/g, "0x…")
    .replace(/^(?:\d{4}\/\d\d\/\d\d [\d:.]{8,} |[IWEF]\d{4} [\d:.]{8,} +\d+ |time=\S+ )/gm, "")
    .replace(/\b((?:kustomize|kust-plugin-config|helm|tmpcharts)(?:-[a-z]+)*-)\d{4,}/g, "$1…")
    .replace(/\s+/g, " ")
    .trim();
  return line.length > MAX_MESSAGE_LENGTH ? `${line.slice(0, MAX_MESSAGE_LENGTH)}…` : line;
}

/** The line on which some text first stands. */
export function lineOf(text: string, part: string): number | undefined {
  const at = text.indexOf(part);
  return at === -1 ? undefined : text.slice(0, at).split("\n").length;
}
