// The public API: see docs/api.md. Its types are declared in scripts/build/api.d.ts, and a test keeps the two equal.
import { parseConcurrency, parseShard } from "./commands/option-values.ts";
import type { Environment } from "./model/host.ts";
import type { DiffOptions } from "./model/options.ts";
import type { Plan } from "./model/plan.ts";
import { planChange as planWithAllOptions } from "./plan/plan-change.ts";

export type { ApplicationChange, ResourceChange } from "./model/application-change.ts";
export type { Finding, Verdict } from "./model/finding.ts";
export type { Plan } from "./model/plan.ts";
export { renderHtml } from "./report/html/index.ts";
export { renderMarkdown } from "./report/markdown/index.ts";
export { parsePlan } from "./report/plan-file.ts";
export { renderSarif } from "./report/sarif.ts";
export { renderText } from "./report/terminal.ts";
export { UsageError } from "./support/errors.ts";

export interface PlanOptions extends Omit<DiffOptions, "env" | "observer" | "assumesClusters"> {
  /** Default: `process.env`. */
  readonly env?: Environment;
}

export async function planChange(options: PlanOptions): Promise<Plan> {
  // oxlint-disable-next-line node/no-process-env -- This file is an entry point.
  const { env = process.env, concurrency, shard } = options;
  return planWithAllOptions({
    ...options,
    env,
    // Numbers get the checks that their flags get.
    concurrency: concurrency === undefined ? undefined : parseConcurrency(String(concurrency)),
    shard: shard && parseShard(`${shard.index}/${shard.count}`),
  });
}
