import type { Instance } from "../model/fleet.ts";
import type { NeededSetting } from "../support/errors.ts";

// Some of Argo CD's settings lift a sandbox, such as kustomize's `--enable-helm`. A pull request must not be able to turn
// one on for its own run, so the head may use only those that the base has.

/** The settings that the base has, and that the head may therefore use. */
export interface TrustedSettings {
  readonly buildOptions: readonly string[];
  /** Those that were inferred because the base needs them to render. */
  readonly assumed: readonly NeededSetting[];
}

/** `own` for a side whose settings are trusted as they are. Otherwise a function that gives the base's. */
export type Trust = "own" | (() => Promise<TrustedSettings>);

export function trustedSettingsOf({ settings, inferred }: Instance): TrustedSettings {
  return { buildOptions: buildOptionsInSettings(settings.values), assumed: inferred?.settings ?? [] };
}

/** Every kustomize build option that these keys of argocd-cm give, those for one version of kustomize included. */
export function buildOptionsInSettings(values: Readonly<Record<string, unknown>>): string[] {
  return Object.entries(values)
    .filter(([key]) => key.startsWith("kustomize.buildOptions"))
    .flatMap(([, value]) => String(value).split(/\s+/))
    .filter(Boolean);
}
