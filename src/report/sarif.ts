import type { Finding } from "../model/finding.ts";
import { PROJECT_URL } from "../model/project.ts";

const LEVELS = { error: "error", warning: "warning", notice: "note" } as const;

/** The findings as a SARIF 2.1.0 log. */
export function renderSarif({ findings }: { readonly findings: readonly Finding[] }): string {
  const results = findings.map(({ rule, severity, message, file, line }) => ({
    ruleId: rule,
    level: LEVELS[severity],
    message: { text: message },
    locations: [{ physicalLocation: { artifactLocation: { uri: encodeURI(file) }, region: { startLine: line } } }],
  }));
  const runs = [{ tool: { driver: { name: "wetdiff", informationUri: PROJECT_URL } }, results }];
  return `${JSON.stringify({ version: "2.1.0", runs }, undefined, 2)}\n`;
}
