#!/usr/bin/env node
import { constants } from "node:os";
import { CommanderError } from "commander";
import { printable } from "../report/printable.ts";
import { messageOf, UsageError } from "../support/errors.ts";
import { PROJECT_URL } from "../support/project.ts";
import { buildProgram } from "./program.ts";
import { reportWriteError } from "./terminal.ts";

const COULD_NOT_DO_THE_JOB = 2;
const cancellation = new AbortController();

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.once(signal, () => {
    // Aborting kills the run's children and removes its temporary folder before it returns.
    cancellation.abort();
    process.exit(128 + constants.signals[signal]);
  });
}
// A closed pipe, as with `| head`, leaves the exit status alone. Any other failure to write, such as a full disk, is an error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") fail(reportWriteError(error));
});
process.stderr.on("error", () => {});
process.on("uncaughtException", (error) => {
  cancellation.abort();
  fail(error);
  process.exit();
});

// The status is a failure until a command sets it, so that a run which stops early never passes.
process.exitCode = COULD_NOT_DO_THE_JOB;
const { env, stdout, stderr } = process;
const exit = (status: number): void => void (process.exitCode = status);
await buildProgram({ env, stdout, stderr, signal: cancellation.signal, exit }).parseAsync().catch(fail);

function fail(error: unknown): void {
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : COULD_NOT_DO_THE_JOB;
  if (error instanceof CommanderError) return;
  const isExpected = error instanceof UsageError || (error instanceof Error && "syscall" in error);
  const advice = isExpected
    ? ""
    : `\nThis is a fault in wetdiff. Please report it at ${PROJECT_URL}/issues, with what WETDIFF_DEBUG=1 prints.`;
  const text = process.env.WETDIFF_DEBUG && error instanceof Error ? (error.stack ?? error.message) : messageOf(error);
  process.stderr.write(`wetdiff: ${printable(text)}${advice}\n`);
}
