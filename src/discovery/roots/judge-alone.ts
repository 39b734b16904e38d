import { sourcesOf } from "../../argocd/application.ts";
import type { App } from "../../model/fleet.ts";
import { PRODUCTION, stageOf } from "../../support/environment-names.ts";
import { NotEvaluatedError, RefusedError } from "../../support/errors.ts";
import { isEqual } from "../../support/json.ts";
import { distinctPathOf, unused, type WhyNotARoot } from "../candidates/candidate.ts";
import { BLANK_IN_PATH, MAJORITY } from "../heuristics.ts";
import type { RenderedCandidate } from "./rendered-candidate.ts";

/**
 * Why a candidate is no root, judging by its own output. `samePath` is the same chart with each of its values files.
 */
export function whyNotARoot(
  candidate: RenderedCandidate,
  samePath: readonly RenderedCandidate[],
): WhyNotARoot | undefined {
  if (candidate.fault) {
    const [cause] = candidate.fault.message.split("\n");
    return mustBeReported(candidate, samePath) ? undefined : `it does not render by itself: ${cause}`;
  }
  if (candidate.kind === "file" || candidate.kind === "kustomization") return undefined;
  if (candidate.own.length === 0) {
    // With no values that make it render any, a chart may be given them from outside git.
    const reason = "it renders no Application";
    return samePath.some(({ own }) => own.length > 0) ? unused(reason) : reason;
  }
  if (candidate.kind === "jsonnet" || candidate.kind === "helmfile") return undefined;
  if (candidate.variant === undefined) {
    if (lacksValues(candidate) || failsWithoutValues(candidate))
      return "a chart that needs values which git does not hold";
    return areDefaultsDeployed(samePath)
      ? undefined
      : unused("the chart's defaults, which each environment's values complete");
  }
  return isEnvironment(candidate, samePath) ? undefined : unused("it changes nothing in what the chart renders");
}

/**
 * Whether a candidate that fails to render stays a root, so that the failure is reported. A chart or a Jsonnet program
 * may only lack arguments that git does not hold, so its failure alone shows no mistake.
 */
function mustBeReported(candidate: RenderedCandidate, samePath: readonly RenderedCandidate[]): boolean {
  const { kind, fault, variant, controlPlaneOnly } = candidate;
  if (controlPlaneOnly) return false;
  if (kind === "file" || kind === "kustomization") return true;
  // A broken values file is a mistake if the chart's other environments render.
  if (fault instanceof RefusedError && fault.file === distinctPathOf(candidate))
    return stageOf(variant ?? "") !== undefined && samePath.some((other) => isEnvironment(other, samePath));
  return fault instanceof NotEvaluatedError && (variant !== undefined || samePath.length === 1);
}

/** Whether most of a chart's Applications name paths with a part missing, such as `values-.yaml`. */
function lacksValues({ applications }: RenderedCandidate): boolean {
  const hasBlank = ({ manifest }: App): boolean =>
    sourcesOf(manifest).some(({ source: { path = "", helm } }) =>
      [path, ...(helm?.valueFiles ?? [])].some((each) => BLANK_IN_PATH.test(each)),
    );
  return applications.filter(hasBlank).length > applications.length * MAJORITY;
}

/** Whether a chart gets all its values from outside git, and Applications under it do not render without them. */
export function failsWithoutValues({ hasNoValues, applications }: RenderedCandidate): boolean {
  return hasNoValues === true && applications.some(({ preparation }) => preparation.fault instanceof RefusedError);
}

function isEnvironment({ variant, own }: RenderedCandidate, samePath: readonly RenderedCandidate[]): boolean {
  if (variant === undefined || own.length === 0) return false;
  const defaults = samePath.find((each) => each.variant === undefined)?.own ?? [];
  const isSame = own.length === defaults.length && own.every(({ object }, at) => isEqual(object, defaults[at]?.object));
  return !isSame || stageOf(variant) !== undefined;
}

/** Beside values for development and staging alone, the defaults are most likely production's. */
function areDefaultsDeployed(samePath: readonly RenderedCandidate[]): boolean {
  const environments = samePath.filter((candidate) => isEnvironment(candidate, samePath));
  return environments.every(({ variant = "" }) => (stageOf(variant) ?? PRODUCTION) < PRODUCTION);
}
