import { applyGate } from "../checks/gate.ts";
import type { Finding, Verdict } from "../model/finding.ts";
import { maskSecrets } from "../secrets/index.ts";
import { atRef, type RefOptions } from "./at-ref.ts";
import type { DiffOptions } from "../model/options.ts";
import { secretSourcesOfFleet } from "../plan/secret-sources.ts";

/** All the rules that need one side only, on everything. */
export function checkApplications(
  options: RefOptions & Pick<DiffOptions, "allow" | "failOn">,
): Promise<{ schemaVersion: 1; verdict: Verdict; findings: Finding[] }> {
  const { allow = [], failOn = "error" } = options;
  return atRef({ ...options, assumesClusters: true }, { renders: true }, async (view) => {
    const findings = await view.findings();
    const gated = applyGate(findings, { config: view.config, allow, labels: [], failOn, hasDiff: false });
    return maskSecrets({ schemaVersion: 1 as const, ...gated }, secretSourcesOfFleet(view.fleet, view.applications));
  });
}
