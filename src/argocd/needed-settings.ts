import { dumpYaml } from "../kubernetes/yaml/index.ts";
import type { NeededSetting } from "../support/errors.ts";
import { groupBy } from "../support/memo.ts";

// Mirrors Argo CD v3.5.1: util/settings/settings.go.

export const VALUES_FILE_SCHEMES = "helm.valuesFileSchemes";
/** Argo CD's default for `helm.valuesFileSchemes`. */
export const DEFAULT_SCHEMES = "https, http";

/** The keys of argocd-cm that meet these needs, each on top of what `given` holds for it. */
export function settingsMeeting(
  needs: readonly NeededSetting[],
  given: Readonly<Record<string, string>> = {},
): Record<string, string> {
  const entries = [...groupBy(needs, ({ key }) => key)].map(([key, own]): [string, string] => {
    const values = [...new Set(own.map(({ value }) => value))].sort();
    if (key === VALUES_FILE_SCHEMES) return [key, [given[key] ?? DEFAULT_SCHEMES, ...values].join(", ")];
    return [key, [given[key] ?? "", ...values].join(" ").trim()];
  });
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The lines of `.wetdiff.yaml` that give those keys. */
export function configMeeting(needs: readonly NeededSetting[], given?: Readonly<Record<string, string>>): string {
  return dumpYaml({ settings: settingsMeeting(needs, given) });
}
