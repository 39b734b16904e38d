import type { ApplicationChange } from "../../model/application-change.ts";
import type { Finding } from "../../model/finding.ts";
import { groupBy, memoize } from "../../support/memo.ts";
import { nearestTo, type OutlineNode } from "../../trace/outline/node.ts";
import { outlineYaml } from "../../trace/outline/yaml.ts";
import { sortFindings } from "../document/finding-sections.ts";
import { type MergedFinding, ruleUrl } from "../findings.ts";
import { parseDiff } from "./browser/diff-rows.ts";
import { objectId } from "./page-changes.ts";
import type { Page, PageFinding, PageTarget } from "./page.ts";

const SECTIONS = ["blockers", "warnings", "unevaluated", "background"] as const;

/** The comment's faults, in its order, each with links to the objects and lines that it is about. */
export function pageFindings(
  findings: readonly Finding[],
  applications: readonly ApplicationChange[],
  { changes, diffs }: Pick<Page, "changes" | "diffs">,
): PageFinding[] {
  const indices = new Map(applications.map(({ instance, name }, index) => [`${instance}/${name}`, index]));
  const changesById = new Map(changes.map((change) => [`${change.application} ${change.id}`, change]));
  const outlines = new Map<number, OutlineNode | undefined>();

  function targetOf({ instance, application: name, object, promotion }: Finding): PageTarget | undefined {
    const application = indices.get(`${instance}/${name}`);
    if (application === undefined) return undefined;
    const change = object && changesById.get(`${application} ${objectId(object, promotion)}`);
    if (!change) return { application };
    const diff = change.fullDiff ?? change.diff;
    const outline = memoize(outlines, diff, () => outlineAtHead(diffs[diff] ?? ""));
    const node = outline && nearestTo(outline, object.field);
    return { application, object: change.id, ...(node !== outline && { line: node?.line }) };
  }

  function pageFinding({ finding, all, allowLines }: MergedFinding, section: PageFinding["section"]): PageFinding {
    const targets = all.flatMap((each) => targetOf(each) ?? []);
    const others = all.filter((each) => !indices.has(`${each.instance}/${each.application}`));
    return {
      rule: finding.rule,
      ruleUrl: ruleUrl(finding.rule),
      severity: finding.severity,
      messages: [...new Set(all.map(({ message }) => message))],
      places: [...new Set(all.flatMap(({ file, line }) => (file ? `${file}:${line}` : [])))],
      status: statusOf(finding),
      section,
      isAccepted: finding.allowed !== undefined,
      targets: [...groupBy(targets, ({ application, object }) => `${application} ${object}`).values()].flatMap((same) =>
        same.slice(0, 1),
      ),
      otherOwners: [...new Set(others.flatMap(({ application }) => application ?? []))],
      allowLines,
    };
  }

  const sections = sortFindings(findings);
  return SECTIONS.flatMap((section) => sections[section].map((merged) => pageFinding(merged, section)));
}

/** The object at head, from a diff that has all its lines. */
function outlineAtHead(diff: string): OutlineNode | undefined {
  const lines = parseDiff(diff).flatMap((block) => (block.type === "hunk" ? [] : block.after));
  return outlineYaml(lines.map(({ text }) => `${text}\n`).join(""))[0];
}

function statusOf(finding: Finding): string {
  if (finding.allowed !== undefined) return `accepted: ${finding.allowed}`;
  if (finding.promotion !== undefined) return `when promoted to ${finding.promotion}`;
  if (!finding.new) return "there before this change";
  return finding.blocking ? "blocks the merge" : "";
}
