import fs from "node:fs";
import type { Verdict } from "../model/finding.ts";
import type { Environment } from "../model/host.ts";
import { messageOf, UsageError } from "../support/errors.ts";

/** The process that a command runs in. */
export interface Terminal {
  readonly env: Environment;
  readonly stdout: NodeJS.WriteStream & { readonly fd: number };
  readonly stderr: NodeJS.WriteStream;
  readonly signal: AbortSignal;
  /** Sets the status that the process will end with. */
  exit(status: number): void;
}

export const EXIT_STATUS: Record<Verdict, number> = { passed: 0, blocked: 1, incomplete: 2 };

export function wantsColour({ env, stdout }: Terminal): boolean {
  if (env.FORCE_COLOR !== undefined) return !["0", "false"].includes(env.FORCE_COLOR);
  return stdout.isTTY && stdout.hasColors(env);
}

/** Prints the report, which goes to stdout alone, and sets the exit status. */
export function printAndSetStatus(terminal: Terminal, report: string, verdict: Verdict = "passed"): void {
  terminal.exit(EXIT_STATUS[verdict]);
  if (!report) return;
  // The newline is printed apart, since appending it would copy a report that may be hundreds of megabytes.
  print(terminal.stdout, report);
  if (!report.endsWith("\n")) print(terminal.stdout, "\n");
}

export function reportWriteError(cause: unknown): UsageError {
  return new UsageError(`The report could not be written: ${messageOf(cause)}`, { cause });
}

/** Node's stream for a file takes a short write for a whole one, so a disk that fills up midway would go unnoticed. */
function print(stdout: Terminal["stdout"], text: string): void {
  if (!fs.fstatSync(stdout.fd).isFile()) return void stdout.write(text);
  try {
    fs.writeFileSync(stdout.fd, text);
  } catch (error) {
    throw reportWriteError(error);
  }
}
