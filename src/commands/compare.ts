import { compareEnvironments } from "../diff/compare.ts";
import type { Comparison } from "../model/comparison.ts";
import type { Finding } from "../model/finding.ts";
import { secretSourcesAtRef } from "../plan/secret-sources.ts";
import { maskSecrets } from "../secrets/index.ts";
import { atRef, type RefOptions } from "./at-ref.ts";
import { EVALUATION_RULES } from "./render.ts";

/** How two environments differ at one ref, with what could not be evaluated in them. */
export function compareAtRef(
  options: RefOptions & { readonly from: string; readonly to: string },
): Promise<Comparison & { readonly findings: readonly Finding[] }> {
  const { from, to } = options;
  return atRef(options, { renders: false }, async (loaded) => {
    const { applications, instances, config } = loaded;
    const comparison = await compareEnvironments(applications, from, to, { config });
    const compared = applications.filter(({ environment }) => environment === from || environment === to);
    const findings = await loaded.check(compared, EVALUATION_RULES);
    return maskSecrets({ ...comparison, findings }, secretSourcesAtRef(instances, compared));
  });
}
