import { applyGate } from "../checks/gate.ts";
import { collectSecrets } from "../diff/secrets.ts";
import type { Finding, Verdict } from "../model/finding.ts";
import { atRef, type RefOptions } from "./at-ref.ts";
import type { DiffOptions } from "./options.ts";

/** All the rules that need one side only, on everything. */
export function checkFleet(
  options: RefOptions & Pick<DiffOptions, "allow" | "failOn">,
): Promise<{ schemaVersion: 1; verdict: Verdict; findings: Finding[] }> {
  const { allow = [], failOn = "error" } = options;
  return atRef({ ...options, assumesClusters: true }, { renders: true }, async (view) => {
    const findings = await view.findings();
    const gated = applyGate(findings, { config: view.config, allow, labels: [], failOn, hasDiff: false });
    return (await collectSecrets(view.applications)).scrub({ schemaVersion: 1, ...gated });
  });
}
