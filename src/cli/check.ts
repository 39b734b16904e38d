import { parseAllowFlag } from "../checks/allowances.ts";
import { checkApplications } from "../commands/check.ts";
import { renderFindingsMarkdown } from "../report/markdown/index.ts";
import { renderSarif } from "../report/sarif.ts";
import { renderFindingsText } from "../report/terminal.ts";
import { toJsonText } from "../support/json.ts";
import type { GateFlags, RefFlags } from "./flags.ts";
import { withOptions } from "./run-options.ts";
import { printAndSetStatus, type Terminal, wantsColour } from "./terminal.ts";

export async function run(flags: RefFlags & GateFlags, terminal: Terminal): Promise<void> {
  const { ref, failOn, format } = flags;
  const allow = flags.allow?.map(parseAllowFlag);
  const result = await withOptions(flags, terminal, (options) => checkApplications({ ...options, ref, failOn, allow }));
  const report = (): string => {
    if (format === "json") return toJsonText(result, 2);
    if (format === "sarif") return renderSarif(result);
    return format === "markdown"
      ? renderFindingsMarkdown(result)
      : renderFindingsText(result, { colour: wantsColour(terminal) });
  };
  printAndSetStatus(terminal, report(), result.verdict);
}
