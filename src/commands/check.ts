import { applyGate } from "../checks/gate.ts";
import type { Finding, Verdict } from "../model/finding.ts";
import type { DiffOptions } from "../model/options.ts";
import { secretSourcesAtRef } from "../plan/secret-sources.ts";
import { maskSecrets } from "../secrets/index.ts";
import { atRef, type RefOptions } from "./at-ref.ts";

/** All the rules that need one side only, on everything. */
export function checkApplications(
  options: RefOptions & Pick<DiffOptions, "allow" | "failOn">,
): Promise<{ schemaVersion: 1; verdict: Verdict; findings: Finding[] }> {
  const { allow = [], failOn = "error" } = options;
  return atRef({ ...options, assumesClusters: true }, { renders: true }, async (loaded) => {
    const findings = await loaded.check(loaded.applications);
    const gated = applyGate(findings, { config: loaded.config, allow, labels: [], failOn, hasDiff: false });
    return maskSecrets(
      { schemaVersion: 1 as const, ...gated },
      secretSourcesAtRef(loaded.instances, loaded.applications),
    );
  });
}
