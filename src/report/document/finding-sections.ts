import type { ApplicationChange } from "../../model/application-change.ts";
import type { Finding } from "../../model/finding.ts";
import { groupBy } from "../../support/memo.ts";
import { counted } from "../../support/wording.ts";
import { distinctFaults, type MergedFinding } from "../findings.ts";
import { type Block, details, type Item, itemList, type Line, type Room, section } from "./blocks.ts";
import { findingBlocks, splitMessage } from "./findings.ts";
import { joinLines, nameList, overflowing } from "./phrases.ts";

const NOTICES_PER_RULE = 3;

export interface FindingsBySection {
  readonly blockers: readonly MergedFinding[];
  readonly unevaluated: readonly MergedFinding[];
  readonly warnings: readonly MergedFinding[];
  /** Notices, and what the base has too. */
  readonly background: readonly MergedFinding[];
}

export function sortFindings(findings: readonly Finding[]): FindingsBySection {
  const sorted = groupBy(distinctFaults(findings), ({ finding }): keyof FindingsBySection => {
    if (finding.blocking) return "blockers";
    if (finding.rule === "not-evaluated") return "unevaluated";
    return finding.new && (finding.severity !== "notice" || finding.allowed !== undefined) ? "warnings" : "background";
  });
  const of = (key: keyof FindingsBySection): MergedFinding[] => sorted.get(key) ?? [];
  return {
    blockers: of("blockers"),
    unevaluated: of("unevaluated"),
    warnings: of("warnings"),
    background: of("background"),
  };
}

/** What the change touches, but was not evaluated. */
export function unevaluatedSection(
  sections: FindingsBySection,
  applications: readonly ApplicationChange[],
  room: Room,
): Block[] {
  const affected = applications.filter(isAffectedWithoutDiff);
  const namedBy = (merged: readonly MergedFinding[], ...rules: Finding["rule"][]): Set<string> =>
    new Set(
      merged
        .flatMap(({ all }) => all)
        .filter(({ rule }) => rules.includes(rule))
        .map((finding) => idOf(finding.instance, finding.application)),
    );
  const { blockers, unevaluated, warnings } = sections;
  const explained = namedBy([...blockers, ...unevaluated, ...warnings], "not-evaluated", "render-failed");
  const unexplained = affected.filter(
    (app) => app.reason !== undefined && !explained.has(idOf(app.instance, app.name)),
  );
  return section("Not evaluated", [
    ...findingBlocks(unevaluated.filter(touchedBy(applications)), room),
    ...reasonBlocks(unexplained, room),
  ]);
}

/** New notices, collapsed, and one line for all that the change does not touch. That would stand in every comment. */
export function backgroundBlocks(
  { background, unevaluated, blockers }: FindingsBySection,
  applications: readonly ApplicationChange[],
  room: Room,
): Block[] {
  const notices = background.filter(({ finding }) => finding.new);
  const old = background.filter(({ finding }) => !finding.new);
  const isTouched = touchedBy(applications);
  const subjectsOf = (merged: readonly MergedFinding[]): [string, string][] =>
    merged
      .flatMap(({ all }) => all)
      .map(({ instance, application, file }) => [idOf(instance, application ?? file), application ?? file]);
  const told = new Map(subjectsOf([...blockers, ...unevaluated.filter(isTouched)]));
  const skipped = applications.filter((app) => !app.affected && app.reason !== undefined);
  const unknown = new Map([
    ...skipped.map(({ instance, name }): [string, string] => [idOf(instance, name), name]),
    ...subjectsOf(unevaluated.filter((item) => !isTouched(item))),
  ]);
  const names = [...unknown].filter(([id]) => !told.has(id)).map(([, name]) => name);
  const parts: Line[] = [
    old.length > 0
      ? [
          `${counted(old.length, "finding")} that the base has too (`,
          ...nameList(old.map(({ finding }) => finding.rule)),
          ")",
        ]
      : [],
    names.length > 0 ? [`${names.length.toLocaleString("en")} not evaluated (`, ...nameList(names), ")"] : [],
  ];
  const line = joinLines(parts, "; ");
  const noticeBlocks = findingBlocks(notices, { ...room, items: Math.min(room.items, NOTICES_PER_RULE) });
  return [
    ...details([counted(notices.length, "notice")], noticeBlocks),
    ...(line.length > 0
      ? [{ type: "footer", line: ["Not from this change: ", ...line, ". The full report has them."] } as const]
      : []),
  ];
}

function touchedBy(applications: readonly ApplicationChange[]): (merged: MergedFinding) => boolean {
  const touched = new Set(applications.filter(isAffectedWithoutDiff).map((app) => idOf(app.instance, app.name)));
  return ({ finding, all }) => finding.new || all.some((item) => touched.has(idOf(item.instance, item.application)));
}

function isAffectedWithoutDiff({ affected = false, status }: ApplicationChange): boolean {
  return affected && status !== "changed";
}

function idOf(instance: string | undefined, name: string | undefined): string {
  return `${instance}/${name}`;
}

export function reasonBlocks(apps: readonly ApplicationChange[], room: Room): Block[] {
  const item = ([reason, own]: [string, ApplicationChange[]]): Item => {
    const { sentence, rest } = splitMessage(reason, room);
    return {
      lines: [
        [
          ...nameList(
            own.map(({ name }) => name),
            room.names,
          ),
          ": ",
          { prose: sentence },
        ],
      ],
      verbatim: rest,
    };
  };
  return overflowing([...groupBy(apps, ({ reason = "" }) => reason)], {
    inView: 3,
    room,
    draw: (entries) => itemList(entries.map(item)),
  });
}
