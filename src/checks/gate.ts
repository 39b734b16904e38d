import type { GateLabel, Level } from "../config/gate.ts";
import type { Config } from "../config/schema.ts";
import type { Finding, Verdict } from "../model/finding.ts";
import type { Allowance, FailOn } from "../model/rules.ts";
import { allowLineFor, allowsFinding } from "./allowances.ts";
import { compareFindings } from "./order.ts";
import { isInScope } from "./scope.ts";

// The gate: decides which findings block the merge, and so the verdict of the run.

export interface GateOptions {
  /** The trusted config: the base's. */
  readonly config: Config;
  readonly allow: readonly Allowance[];
  /** The pull request's labels. */
  readonly labels: readonly string[];
  readonly failOn: FailOn;
  readonly hasDiff: boolean;
}

/** Gives each finding its configured severity, marks it accepted or blocking, and drops those of rules that are off. */
export function applyGate(
  findings: readonly Finding[],
  options: GateOptions,
): { findings: Finding[]; verdict: Verdict } {
  const gated = findings.flatMap((finding) => {
    const severity = configuredSeverity(finding, options.config);
    return severity === "off" ? [] : [acceptOrBlock({ ...finding, severity }, options)];
  });
  return { findings: gated.sort(compareFindings), verdict: verdictOf(gated, options) };
}

/** The verdict of findings that have been through the gate. */
export function verdictOf(
  findings: readonly Finding[],
  { failOn, hasDiff }: { failOn: FailOn; hasDiff: boolean },
): Verdict {
  const blocking = findings.filter((finding) => finding.blocking);
  if (blocking.some(isNotEvaluatedError)) return "incomplete";
  return blocking.length > 0 || (failOn === "diff" && hasDiff) ? "blocked" : "passed";
}

/** The severity that the config's `rules` give a finding, else its own. */
function configuredSeverity(finding: Finding, { rules }: Config): Level {
  if (finding.rule === "config") return finding.severity;
  const setting = rules?.[finding.rule];
  const level = Array.isArray(setting) ? setting.find((scope) => isInScope(scope, finding))?.severity : setting;
  // A notice is only information, so it stays one when the config raises its rule's severity.
  return finding.severity === "notice" && level !== "off" ? "notice" : (level ?? finding.severity);
}

/**
 * Only a new finding can block, and none from a promotion preview. A `wetdiff-allow:` line or a label accepts it,
 * unless the config also requires a label that the pull request lacks. A fault in the config cannot be accepted.
 */
function acceptOrBlock({ allowLine, ...rest }: Finding, options: GateOptions): Finding {
  const finding = { ...rest, blocking: false };
  if (!finding.new || finding.promotion !== undefined) return finding;
  const blocking = failsRun(finding, options.failOn);
  if (finding.rule === "config") return { ...finding, blocking };

  const labels = (options.config.labels ?? []).filter(
    (label) => (label.rules?.some((rule) => rule === finding.rule) ?? true) && isInScope(label, finding),
  );
  // GitHub's labels are not case-sensitive.
  const isSet = ({ name }: GateLabel): boolean =>
    options.labels.some((label) => label.toLowerCase() === name.toLowerCase());
  const missing = labels.find((label) => label.effect === "required" && !isSet(label));
  const accepting = labels.find((label) => label.effect === "accepts" && isSet(label));
  const line = options.allow.find((allowance) => allowsFinding(allowance, finding));
  if (line && !missing) return { ...finding, allowed: `wetdiff-allow: ${line.rule} ${line.glob}` };
  if (accepting && !missing && blocking) return { ...finding, allowed: `label ${accepting.name}` };
  if (!blocking) return finding;
  return {
    ...finding,
    blocking,
    message: missing ? `${finding.message} Accepting this also takes the label "${missing.name}".` : finding.message,
    allowLine: allowLine ?? allowLineFor(finding, { qualified: false }),
  };
}

/** `--fail-on` applies to faults in the change. An Application that could not be evaluated always fails the run. */
function failsRun(finding: Finding, failOn: FailOn): boolean {
  if (isNotEvaluatedError(finding)) return true;
  if (failOn === "never") return false;
  return finding.severity === "error" || (finding.severity === "warning" && failOn === "warning");
}

function isNotEvaluatedError({ rule, severity }: Finding): boolean {
  return rule === "not-evaluated" && severity === "error";
}
