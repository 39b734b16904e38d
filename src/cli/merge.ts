import { mergePlans } from "../commands/merge.ts";
import { parsePlan } from "../report/plan-file.ts";
import { readTextFile } from "../system/files.ts";
import type { SharedFlags } from "./flags.ts";
import { printPlan } from "./plan-report.ts";
import type { Terminal } from "./terminal.ts";

export async function run({ format }: SharedFlags, terminal: Terminal, files: string[]): Promise<void> {
  const plans = await Promise.all(files.map(async (file) => parsePlan(await readTextFile(file), file)));
  await printPlan(mergePlans(plans), format, terminal);
}
