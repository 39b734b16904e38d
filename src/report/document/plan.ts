import type { Plan } from "../../model/plan.ts";
import { type ChangeGroup, groupChanges } from "../groups/index.ts";
import { withoutRepeatsInSets } from "../groups/repeats.ts";
import { type ChangeTarget, targetsOf } from "../groups/targets.ts";
import { summaryOf, verdictTitle } from "../verdict.ts";
import { type Block, type Room, section } from "./blocks.ts";
import { changesSection, editCount } from "./changes.ts";
import { chartNoteBlocks } from "./charts.ts";
import { consequenceBlocks } from "./consequences.ts";
import { crdSection, withoutLongCrdDiffs } from "./crds.ts";
import { environmentTable } from "./environments.ts";
import { backgroundBlocks, sortFindings, unevaluatedSection } from "./finding-sections.ts";
import { findingBlocks } from "./findings.ts";
import { additionsSection, newObjectBlocks, removalsSection } from "./inventory.ts";
import { assumptionBlocks, foldedSection, footer, type Links, notesSection } from "./notes.ts";
import { capitalised } from "./phrases.ts";
import { requestBlocks } from "./requests.ts";
import { versionTable } from "./versions.ts";

/** A report that can be drawn at any size. */
export interface ReportLayout {
  /** How many edits its diffs show. A report that is too long drops whole edits. */
  readonly edits: number;
  /** Everything above the diffs, the diffs with at most `kept` edits, and everything below them. */
  above(room: Room): Block[];
  diffs(room: Room, kept?: number): Block[];
  below(room: Room): Block[];
}

export interface PlanLayout extends ReportLayout {
  readonly targets: readonly ChangeTarget[];
  readonly groups: readonly ChangeGroup[];
  /** The environments, the versions, and what the sync brings about. */
  overview(room: Room): Block[];
}

/** The report on a pull request, in the order in which a reviewer needs it. */
export function planLayout(plan: Plan, links: Links = {}, underVerdict: readonly Block[] = []): PlanLayout {
  const position = new Map(plan.environments.map((environment, index) => [environment, index]));
  const applications = plan.applications.toSorted(
    (a, b) => (position.get(a.environment) ?? 0) - (position.get(b.environment) ?? 0),
  );
  const targets = withoutRepeatsInSets(targetsOf(applications));
  const groups = groupChanges(withoutLongCrdDiffs(targets));
  const sections = sortFindings(plan.findings);
  const opening: Block[] = [
    verdictTitle(plan),
    { type: "paragraph", line: capitalised(summaryOf(plan)) },
    ...underVerdict,
  ];
  const overview = (room: Room): Block[] => [
    ...environmentTable(plan, room),
    ...versionTable(targets, room),
    ...chartNoteBlocks(applications, room),
    ...consequenceBlocks(applications, targets, room),
    ...newObjectBlocks(targets, room),
    ...requestBlocks(applications, room),
  ];
  return {
    targets,
    groups,
    overview,
    edits: editCount(groups),
    above(room) {
      const alerts = [
        ...section("Blockers", findingBlocks(sections.blockers, room)),
        ...removalsSection(applications, targets, room),
        ...section("Warnings", findingBlocks(sections.warnings, room)),
        ...unevaluatedSection(sections, applications, room),
        ...notesSection(plan, room),
      ];
      // Straight under the verdict, the tables need no heading.
      const isParted = alerts.some(({ type }) => type === "heading");
      return [
        ...opening,
        ...alerts,
        ...(isParted ? section("Overview", overview(room)) : overview(room)),
        ...additionsSection(applications, room),
      ];
    },
    diffs: (room, kept) => changesSection(groups, room, kept),
    below: (room) => [
      ...crdSection(targets, plan.findings, room),
      ...foldedSection(targets, room, "crd-body"),
      ...assumptionBlocks(plan, room),
      ...backgroundBlocks(sections, applications, room),
      footer(plan, links),
    ],
  };
}
