import { runChecks } from "../checks/run.ts";
import { compareEnvironments } from "../diff/compare.ts";
import type { Comparison } from "../model/comparison.ts";
import type { Finding } from "../model/finding.ts";
import type { App } from "../model/fleet.ts";
import { maskSecrets } from "../secrets/index.ts";
import { atRef, type RefOptions } from "./at-ref.ts";
import { EVALUATION_RULES } from "./render.ts";
import { secretSourcesOfFleet } from "../plan/secret-sources.ts";

/** How two environments differ at one ref, with what could not be evaluated in them. */
export function compareAtRef(
  options: RefOptions & { readonly from: string; readonly to: string },
): Promise<Comparison & { readonly findings: readonly Finding[] }> {
  const { from, to } = options;
  return atRef(options, { renders: false }, async ({ fleet, applications, config, session: { host }, evaluation }) => {
    const comparison = await compareEnvironments({ ...fleet, applications }, from, to, { config });
    const compared = new Set(applications.filter(({ environment }) => environment === from || environment === to));
    const selected = (app: App): boolean => compared.has(app);
    const scope = { fleet, change: undefined, instanceWide: true, only: EVALUATION_RULES };
    const { findings } = await runChecks({ ...scope, selected, config, host });
    return maskSecrets(
      { ...comparison, findings: [...evaluation.findings, ...findings] },
      secretSourcesOfFleet(fleet, [...compared]),
    );
  });
}
