import type { Finding } from "../model/finding.ts";
import { toJsonText } from "../support/json.ts";
import { hashOf } from "../system/hash.ts";
import { annotationsOf } from "./annotations.ts";

const SEVERITIES = { error: "critical", warning: "minor", notice: "info" } as const;

/** GitLab's Code Quality report of what the change breaks. GitLab shows one entry for each fingerprint. */
export function renderCodeQuality(findings: readonly Finding[]): string {
  const entries = annotationsOf(findings).map(({ rule, severity, message, file, line }) => ({
    description: message,
    check_name: rule,
    fingerprint: hashOf([rule, severity, file, line]),
    severity: SEVERITIES[severity],
    location: { path: file, lines: { begin: line } },
  }));
  return toJsonText(entries, 2);
}
