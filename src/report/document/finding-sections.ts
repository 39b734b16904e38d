import type { ApplicationChange } from "../../model/application-change.ts";
import type { Finding } from "../../model/finding.ts";
import { groupBy } from "../../support/memo.ts";
import { counted } from "../../support/wording.ts";
import { distinctFaults, type MergedFinding } from "../findings.ts";
import { type Block, type Item, itemList, type Room, section } from "./blocks.ts";
import { findingBlocks, splitMessage } from "./findings.ts";
import { nameList, overflowing } from "./phrases.ts";

const BACKGROUND_PER_RULE = 3;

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

/** What was not evaluated: in full where the change touches it, and in brief where it does not. */
export function unevaluatedSection(
  sections: FindingsBySection,
  applications: readonly ApplicationChange[],
  room: Room,
): Block[] {
  const idOf = (instance: string | undefined, name: string | undefined): string => `${instance}/${name}`;
  const affected = applications.filter((app) => app.affected && app.status !== "changed");
  const touched = new Set(affected.map((app) => idOf(app.instance, app.name)));
  const isTouched = ({ finding, all }: MergedFinding): boolean =>
    finding.new || all.some((item) => touched.has(idOf(item.instance, item.application)));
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
  const touchedFindings = unevaluated.filter(isTouched);
  const told = namedBy([...blockers, ...touchedFindings], "not-evaluated");
  return [
    ...section("Not evaluated", [...findingBlocks(touchedFindings, room), ...reasonBlocks(unexplained, room)]),
    ...untouchedBlocks(
      unevaluated.filter((item) => !isTouched(item)),
      applications.filter((app) => !told.has(idOf(app.instance, app.name))),
      room,
    ),
  ];
}

/** A fleet can have hundreds of these, on every pull request, so they get their names and one example. */
function untouchedBlocks(
  findings: readonly MergedFinding[],
  applications: readonly ApplicationChange[],
  room: Room,
): Block[] {
  const apps = applications.filter((app) => !app.affected && app.reason !== undefined);
  const names = [...apps.map(({ name }) => name), ...findings.flatMap((merged) => merged.applications)];
  const [example] = findings;
  if (names.length === 0 && !example) return [];
  const blocks: Block[] = [
    {
      type: "paragraph",
      line: names.length > 0 ? [...nameList(names, Math.min(room.names, 10)), ". For example:"] : ["For example:"],
    },
    ...(example ? findingBlocks([example], room) : reasonBlocks(apps.slice(0, 1), room)),
  ];
  return [{ type: "details", summary: ["Not evaluated, and not touched by this change"], blocks }];
}

export function backgroundBlocks({ background }: FindingsBySection, room: Room): Block[] {
  if (background.length === 0) return [];
  const old = background.filter(({ finding }) => !finding.new).length;
  const parts = [
    old < background.length && counted(background.length - old, "notice"),
    old > 0 && `${counted(old, "finding")} that the base has too`,
  ];
  // These appear on every pull request that touches their Applications, so only a few are shown.
  const blocks = findingBlocks(background, { ...room, items: Math.min(room.items, BACKGROUND_PER_RULE) });
  return [{ type: "details", summary: [parts.filter(Boolean).join(", and ")], blocks }];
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
