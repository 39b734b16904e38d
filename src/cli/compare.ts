import { compareEnvironments } from "../diff/compare.ts";
import { toJsonText } from "../model/json.ts";
import { atRef } from "../plan/at-ref.ts";
import { renderComparisonMarkdown } from "../report/markdown/index.ts";
import { renderComparisonText } from "../report/terminal.ts";
import type { RefFlags } from "./flags.ts";
import { withOptions } from "./run-options.ts";
import { conclude, type Terminal, wantsColour } from "./terminal.ts";

export async function run(flags: RefFlags, terminal: Terminal, [from = "", to = ""]: string[]): Promise<void> {
  const comparison = await withOptions(flags, terminal, (options) =>
    atRef({ ...options, ref: flags.ref }, ({ fleet, applications, config }) =>
      compareEnvironments({ ...fleet, applications }, from, to, { config }),
    ),
  );
  if (flags.format === "json") conclude(terminal, toJsonText(comparison, 2));
  else if (flags.format === "markdown") conclude(terminal, renderComparisonMarkdown(comparison));
  else conclude(terminal, renderComparisonText(comparison, { colour: wantsColour(terminal) }));
}
