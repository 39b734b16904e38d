import { parseAllowFlag } from "../checks/allowances.ts";
import { parseShard } from "../commands/option-values.ts";
import { planChange } from "../plan/plan-change.ts";
import type { GateFlags, SharedFlags } from "./flags.ts";
import { printPlan } from "./plan-report.ts";
import { withOptions } from "./run-options.ts";
import type { Terminal } from "./terminal.ts";

interface DiffFlags extends SharedFlags, GateFlags {
  readonly base?: string;
  readonly head?: string;
  readonly all?: boolean;
  readonly shard?: string;
}

export async function run(flags: DiffFlags, terminal: Terminal): Promise<void> {
  const { base, head, all, failOn } = flags;
  const allow = flags.allow?.map(parseAllowFlag);
  const shard = flags.shard === undefined ? undefined : parseShard(flags.shard);
  const plan = await withOptions(flags, terminal, (options) =>
    planChange({ ...options, base, head, all, failOn, allow, shard }),
  );
  await printPlan(plan, flags.format, terminal);
}
