import type { Plan } from "../model/plan.ts";
import { toJsonText } from "../support/json.ts";
import type { Format } from "./flags.ts";
import { printAndSetStatus, type Terminal, wantsColour } from "./terminal.ts";

/** Prints a plan, loading only the code of the format that is asked for. */
export async function printPlan(plan: Plan, format: Format, terminal: Terminal): Promise<void> {
  const reports: Record<Format, () => Promise<string> | string> = {
    json: () => toJsonText(plan, 2),
    text: async () => (await import("../report/terminal.ts")).renderText(plan, { colour: wantsColour(terminal) }),
    markdown: async () => (await import("../report/markdown/index.ts")).renderMarkdown(plan),
    html: async () => (await import("../report/html/index.ts")).renderHtml(plan),
    sarif: async () => (await import("../report/sarif.ts")).renderSarif(plan),
  };
  printAndSetStatus(terminal, await reports[format](), plan.verdict);
}
