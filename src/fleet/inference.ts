import { configMeeting, settingsMeeting } from "../argocd/needed-settings.ts";
import type { Assumption } from "../model/assumption.ts";
import type { Inferred, Instance } from "../model/fleet.ts";
import type { Side } from "../sides/side.ts";
import type { NeededSetting } from "../support/errors.ts";
import { isEqual } from "../support/json.ts";
import { listed } from "../support/wording.ts";
import type { ControlPlaneState } from "./control-plane.ts";
import type { ServedApis } from "./served-apis.ts";
import type { InstanceSpec } from "./spec.ts";
import type { Trust } from "./trust.ts";

// The base is live. So where git and the config are silent, Argo CD has the settings that the base needs to render.

const NOTHING_INFERRED: Inferred = { settings: [], apiUses: {} };

export interface InferenceOptions {
  readonly trust: Trust;
  /**
   * The same instance on the other side, whose inferred settings and API versions are used here. The head infers none
   * itself.
   */
  readonly inferredBy?: Promise<Instance>;
}

/** The result of one pass of loading. */
interface LoadedSoFar {
  readonly instance: Instance;
  readonly infers: boolean;
  readonly apis: ServedApis;
}

/** A config that lists the instance and names its version describes it whole: what it leaves out has Argo CD's default. */
export function isDescribedWhole(spec: InstanceSpec, { config }: Side): boolean {
  return config.instances !== undefined && spec.argocdVersion !== undefined;
}

/** Adds to the state found in git the settings and API versions that this pass and the earlier ones inferred. */
export async function withInferred(
  found: ControlPlaneState,
  draft: LoadedSoFar,
  options: InferenceOptions,
): Promise<ControlPlaneState> {
  const [settings, { parentApis, apiUses }] = await Promise.all([
    settingsToAssume(found, draft, options),
    draft.apis.ofParents(),
  ]);
  return { ...withAssumed(found, { settings, apiUses }), parentApis };
}

/** Adds the inferred settings whose keys neither git nor the config gives. */
export function withAssumed(controlPlane: ControlPlaneState, inferred: Inferred = NOTHING_INFERRED): ControlPlaneState {
  const { values } = controlPlane.settings;
  const settings = inferred.settings.filter(({ key }) => values[key] === undefined);
  return {
    ...controlPlane,
    settings: { ...controlPlane.settings, values: { ...values, ...settingsMeeting(settings) } },
    inferred: { ...inferred, settings },
    parentApis: {},
  };
}

export function settingsAssumptions({ inferred: { settings } = NOTHING_INFERRED }: ControlPlaneState): Assumption[] {
  if (settings.length === 0) return [];
  const needs = listed(settings.map(({ key, value }) => `${value} in ${key}`));
  const message = `The base renders only with ${needs}. Neither git nor the config gives that setting, so Argo CD is assumed to have it.`;
  return [{ fact: "settings", message, config: configMeeting(settings) }];
}

async function settingsToAssume(
  found: ControlPlaneState,
  { instance, infers }: LoadedSoFar,
  { trust, inferredBy }: InferenceOptions,
): Promise<readonly NeededSetting[]> {
  if (inferredBy) return (await inferredBy).inferred?.settings ?? [];
  // What an earlier pass assumed stays: it may be what lets argocd-cm itself render.
  const earlier = instance.inferred?.settings ?? [];
  if (!infers || found.hasWholeSettings) return earlier;
  const unmet = [...instance.roots, ...instance.applications]
    .flatMap(({ preparation }) => preparation.neededSettings ?? [])
    .filter(({ key }) => found.settings.values[key] === undefined);
  const trusted = trust === "own" || unmet.length === 0 ? unmet : (await trust()).assumed;
  const granted = unmet.filter((need) => trusted.some((each) => isEqual(each, need)));
  const distinct = new Map([...earlier, ...granted].map((need) => [`${need.key} ${need.value}`, need]));
  return [...distinct].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, need]) => need);
}
