import type { ApplicationChange } from "../../model/application-change.ts";
import type { ComparedApplication, Comparison } from "../../model/comparison.ts";
import { groupBy } from "../../support/memo.ts";
import { counted } from "../../support/wording.ts";
import { groupChanges } from "../groups/index.ts";
import { targetsOf } from "../groups/targets.ts";
import { bullets, type Line, type Room, section } from "./blocks.ts";
import { changesSection, editCount } from "./changes.ts";
import { reasonBlocks } from "./finding-sections.ts";
import { foldedSection } from "./notes.ts";
import { kindAndName, nameList, overflowing } from "./phrases.ts";
import type { ReportLayout } from "./plan.ts";
import { versionTable } from "./versions.ts";

const IN_VIEW = 10;

/** The report of `compare`. It reads as the change that would turn the first environment into the second. */
export function comparisonLayout(comparison: Comparison): ReportLayout {
  const { from, to } = comparison;
  const applications = comparison.applications.map((app): ApplicationChange => ({
    instance: "",
    namespace: "",
    name: app.to ?? app.from ?? "",
    environment: to,
    status: "changed",
    reason: app.reason,
    resources: [...app.resources],
  }));
  const targets = targetsOf(applications);
  const groups = groupChanges(targets);
  const moved = targets.map((target) => ({
    ...target,
    object: { ...target.object, versions: target.object.versions.filter((move) => move.from) },
  }));
  return {
    edits: editCount(groups),
    above: (room) => [
      { type: "title", line: [{ code: from }, " (-) against ", { code: to }, " (+)"] },
      { type: "paragraph", line: [tallyOf(comparison.applications)] },
      ...section(
        "Not evaluated",
        reasonBlocks(
          applications.filter(({ reason }) => reason !== undefined),
          room,
        ),
      ),
      ...section("In one only", overflowing(loneLines(comparison, room), { inView: IN_VIEW, room, draw: bullets })),
      ...versionTable(moved, room),
    ],
    diffs: (room, kept) => changesSection(groups, room, kept),
    below: (room) => foldedSection(targets, room),
  };
}

function tallyOf(applications: readonly ComparedApplication[]): string {
  const words = {
    different: "different",
    same: "the same",
    "only-from": "in one only",
    "only-to": "in one only",
    failed: "not evaluated",
    skipped: "not evaluated",
  };
  const parts = [...groupBy(applications, ({ status }) => words[status])].map(
    ([word, { length }]) => `${length} ${word}`,
  );
  return `${counted(applications.length, "Application")}: ${parts.join(", ")}.`;
}

function loneLines({ from, to, applications }: Comparison, room: Room): Line[] {
  const only = (code: string, names: readonly string[], suffix: Line = []): Line[] =>
    names.length > 0 ? [["Only in ", { code }, ": ", ...nameList(names, room.names), ...suffix]] : [];
  return [
    ...only(
      from,
      applications.flatMap((app) => (app.to === undefined ? (app.from ?? []) : [])),
    ),
    ...only(
      to,
      applications.flatMap((app) => (app.from === undefined ? (app.to ?? []) : [])),
    ),
    ...applications.flatMap((app) =>
      only(from, app.resources.filter(({ change }) => change === "removed").map(kindAndName), [
        " of ",
        { code: app.from ?? "" },
      ]),
    ),
  ];
}
