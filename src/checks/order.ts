import type { Finding } from "../model/finding.ts";
import { RULE_NAMES, SEVERITIES } from "../model/rules.ts";

const TIE_BREAKERS = ["instance", "application", "environment", "promotion", "file", "line", "message"] as const;

/** Orders findings: blocking, new and severe ones first, and then by their fields, so that every run agrees. */
export function compareFindings(a: Finding, b: Finding): number {
  const byWeight =
    Number(b.blocking) - Number(a.blocking) ||
    Number(b.new) - Number(a.new) ||
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    RULE_NAMES.indexOf(a.rule) - RULE_NAMES.indexOf(b.rule);
  if (byWeight !== 0) return byWeight;
  const key = TIE_BREAKERS.find((name) => (a[name] ?? "") !== (b[name] ?? ""));
  if (!key) return 0;
  return (a[key] ?? "") < (b[key] ?? "") ? -1 : 1;
}
