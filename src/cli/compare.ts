import { compareAtRef } from "../commands/compare.ts";
import { renderFindingLines } from "../report/manifests.ts";
import { renderComparisonMarkdown } from "../report/markdown/index.ts";
import { renderComparisonText } from "../report/terminal.ts";
import { toJsonText } from "../support/json.ts";
import type { RefFlags } from "./flags.ts";
import { listingVerdict } from "./listing-verdict.ts";
import { withOptions } from "./run-options.ts";
import { printAndSetStatus, type Terminal, wantsColour } from "./terminal.ts";

export async function run(flags: RefFlags, terminal: Terminal, [from = "", to = ""]: string[]): Promise<void> {
  const { ref, format } = flags;
  const comparison = await withOptions(flags, terminal, (options) => compareAtRef({ ...options, ref, from, to }));
  const verdict = listingVerdict(comparison.findings);
  if (format === "json") return printAndSetStatus(terminal, toJsonText(comparison, 2), verdict);
  terminal.stderr.write(renderFindingLines(comparison));
  const colour = wantsColour(terminal);
  const report =
    format === "markdown" ? renderComparisonMarkdown(comparison) : renderComparisonText(comparison, { colour });
  printAndSetStatus(terminal, report, verdict);
}
