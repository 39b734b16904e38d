import { parseAllowFlag } from "../checks/allowances.ts";
import { replayHistory } from "../commands/replay.ts";
import { replayLines } from "../report/replay.ts";
import { UsageError } from "../support/errors.ts";
import type { GateFlags, RefFlags } from "./flags.ts";
import { formatted } from "./plain-result.ts";
import { withOptions } from "./run-options.ts";
import { printAndSetStatus, type Terminal } from "./terminal.ts";

export async function run(
  flags: RefFlags & GateFlags & { readonly commits: string },
  terminal: Terminal,
): Promise<void> {
  const { ref, failOn, format } = flags;
  if (!/^[1-9]\d*$/.test(flags.commits))
    throw new UsageError(`--commits "${flags.commits}" is not a whole number from 1 up.`);
  const given = { ref, failOn, commits: Number(flags.commits), allow: flags.allow?.map(parseAllowFlag) };
  const replay = await withOptions(flags, terminal, (options) => replayHistory({ ...options, ...given }));
  printAndSetStatus(terminal, formatted(replay, format, replayLines));
}
