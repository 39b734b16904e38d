import { verifyAgainst } from "../commands/verify.ts";
import { readLiveExport } from "../fleet/live-export.ts";
import { verificationLines } from "../report/verification.ts";
import { readTextFile } from "../system/files.ts";
import type { RefFlags } from "./flags.ts";
import { formatted } from "./plain-result.ts";
import { withOptions } from "./run-options.ts";
import { printAndSetStatus, type Terminal } from "./terminal.ts";

export async function run(flags: RefFlags, terminal: Terminal, [file = ""]: string[]): Promise<void> {
  const live = readLiveExport(await readTextFile(file), file);
  const result = await withOptions(flags, terminal, (options) => verifyAgainst(live, { ...options, ref: flags.ref }));
  const differs = result.applications.some(({ status }) => status !== "matches" && status !== "skipped");
  printAndSetStatus(terminal, formatted(result, flags.format, verificationLines), differs ? "blocked" : "passed");
}
