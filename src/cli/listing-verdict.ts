import type { Finding, Verdict } from "../model/finding.ts";

/** `apps` and `render` have no gate: they fail when their output lacks something that it should hold. */
export function listingVerdict(findings: readonly Finding[]): Verdict {
  const errors = findings.filter(({ severity }) => severity === "error");
  if (errors.some(({ rule }) => rule === "not-evaluated")) return "incomplete";
  return errors.length > 0 ? "blocked" : "passed";
}
