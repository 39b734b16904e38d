import { sourcesOf } from "../argocd/application.ts";
import { PRODUCTION, stageOf } from "../fleet/environments.ts";
import type { App } from "../model/fleet.ts";
import { NotEvaluatedError, RefusedError } from "../support/errors.ts";
import { isEqual } from "../support/json.ts";
import { placeOf, type Reason, unused } from "./candidate.ts";
import type { Trial } from "./trial.ts";

const BLANK_IN_PATH = /[-_/]\.ya?ml\b|\w\/\//;

/** Why a candidate is no root, by what it gave. `family` are the trials of the same path: a chart's environments. */
export function whyIdle(trial: Trial, family: readonly Trial[]): Reason | undefined {
  if (trial.fault) {
    const [cause] = trial.fault.message.split("\n");
    return mustBeReported(trial, family) ? undefined : `it does not render by itself: ${cause}`;
  }
  if (trial.kind === "file" || trial.kind === "kustomization") return undefined;
  if (trial.own.length === 0) {
    // With no values that make it render any, a chart may be given them from outside git.
    const reason = "it renders no Application";
    return family.some(({ own }) => own.length > 0) ? unused(reason) : reason;
  }
  if (trial.kind === "jsonnet") return undefined;
  if (trial.variant === undefined) {
    if (lacksValues(trial)) return "a chart that needs values which git does not hold";
    return areDefaultsDeployed(family)
      ? undefined
      : unused("the chart's defaults, which each environment's values complete");
  }
  return isEnvironment(trial, family) ? undefined : unused("it changes nothing in what the chart renders");
}

/** A chart or a program may need arguments that only its user knows, so its refusal alone shows no mistake. */
function mustBeReported(trial: Trial, family: readonly Trial[]): boolean {
  const { kind, fault, variant, supportOnly } = trial;
  if (supportOnly) return false;
  if (kind === "file" || kind === "kustomization") return true;
  // A values file that cannot be read does, where those of the chart's other environments can.
  if (fault instanceof RefusedError && fault.file === placeOf(trial))
    return stageOf(variant ?? "") !== undefined && family.some((other) => isEnvironment(other, family));
  return fault instanceof NotEvaluatedError && (variant !== undefined || family.length === 1);
}

/** Blanks in the defaults leave most of its Applications naming files such as `values-.yaml`. */
function lacksValues({ applications }: Trial): boolean {
  const hasBlank = ({ manifest }: App): boolean =>
    sourcesOf(manifest).some(({ source: { path = "", helm } }) =>
      [path, ...(helm?.valueFiles ?? [])].some((each) => BLANK_IN_PATH.test(each)),
    );
  return applications.filter(hasBlank).length * 2 > applications.length;
}

function isEnvironment({ variant, own }: Trial, family: readonly Trial[]): boolean {
  if (variant === undefined || own.length === 0) return false;
  const defaults = family.find((each) => each.variant === undefined)?.own ?? [];
  const isSame = own.length === defaults.length && own.every(({ object }, at) => isEqual(object, defaults[at]?.object));
  return !isSame || stageOf(variant) !== undefined;
}

/** Beside values for development and staging alone, the defaults are most likely production's. */
function areDefaultsDeployed(family: readonly Trial[]): boolean {
  const environments = family.filter((trial) => isEnvironment(trial, family));
  return environments.every(({ variant = "" }) => (stageOf(variant) ?? PRODUCTION) < PRODUCTION);
}
