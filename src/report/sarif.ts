import type { Finding } from "../model/finding.ts";
import { PROJECT_URL } from "../support/project.ts";
import { mergeFindings, ruleUrl } from "./findings.ts";

const SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json";
const LEVELS = { error: "error", warning: "warning", notice: "note" } as const;

/** The findings as a SARIF 2.1.0 log, with one result for a fault that many Applications share. */
export function renderSarif({ findings }: { readonly findings: readonly Finding[] }): string {
  const ruleNames = [...new Set(findings.map(({ rule }) => rule))].sort();
  const rules = ruleNames.map((id) => ({ id, helpUri: ruleUrl(id), help: { text: `See ${ruleUrl(id)}` } }));
  const results = mergeFindings(findings).map(({ finding, applications }) => ({
    ruleId: finding.rule,
    ruleIndex: ruleNames.indexOf(finding.rule),
    level: LEVELS[finding.severity],
    message: {
      text: plain(applications.length > 0 ? `${finding.message}\nIn ${applications.join(", ")}.` : finding.message),
    },
    locations: [{ physicalLocation: locationOf(finding) }],
    baselineState: finding.new ? "new" : "unchanged",
    suppressions: finding.allowed === undefined ? [] : [{ kind: "external", justification: finding.allowed }],
    properties: { applications, blocking: finding.blocking, promotion: finding.promotion },
  }));
  const runs = [{ tool: { driver: { name: "wetdiff", informationUri: PROJECT_URL, rules } }, results }];
  return `${JSON.stringify({ $schema: SCHEMA, version: "2.1.0", runs }, undefined, 2)}\n`;
}

function locationOf({ file, line }: Finding): object {
  const uri = file.split("/").map(encodeURIComponent).join("/") || ".";
  return { artifactLocation: { uri, uriBaseId: "%SRCROOT%" }, region: { startLine: Math.max(line, 1) } };
}

/** In SARIF's plain text, `[text](target)` is a link and `{0}` a placeholder. */
function plain(text: string): string {
  return text.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&");
}
