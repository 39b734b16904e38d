import type { ApplicationChange } from "../../model/application-change.ts";
import type { Finding } from "../../model/finding.ts";
import { groupBy } from "../../model/memo.ts";
import { type MergedFinding, mergeFindings } from "../findings.ts";
import { type Block, type Item, list, type Room, section } from "./blocks.ts";
import { findingBlocks, splitMessage } from "./findings.ts";
import { counted, named, overflowing } from "./phrases.ts";

export interface Concerns {
  readonly blockers: readonly MergedFinding[];
  readonly unevaluated: readonly MergedFinding[];
  readonly warnings: readonly MergedFinding[];
  /** Notices, and what the base has too. */
  readonly background: readonly MergedFinding[];
}

export function sortFindings(findings: readonly Finding[]): Concerns {
  const sorted = groupBy(mergeFindings(findings), ({ finding }): keyof Concerns => {
    if (finding.blocking) return "blockers";
    if (finding.rule === "not-evaluated") return "unevaluated";
    return finding.new && (finding.severity !== "notice" || finding.allowed !== undefined) ? "warnings" : "background";
  });
  const of = (key: keyof Concerns): MergedFinding[] => sorted.get(key) ?? [];
  return {
    blockers: of("blockers"),
    unevaluated: of("unevaluated"),
    warnings: of("warnings"),
    background: of("background"),
  };
}

/** What has no result: in view where the change touches it, and collapsed where it does not. */
export function unevaluatedSection(
  concerns: Concerns,
  applications: readonly ApplicationChange[],
  room: Room,
): Block[] {
  const idOf = (instance: string | undefined, name: string | undefined): string => `${instance}/${name}`;
  const touched = new Set(applications.filter((app) => app.affected).map((app) => idOf(app.instance, app.name)));
  const isPressing = ({ finding, all }: MergedFinding): boolean =>
    finding.severity !== "notice" || all.some((item) => touched.has(idOf(item.instance, item.application)));
  const explained = new Set(
    Object.values(concerns)
      .flat()
      .flatMap(({ all }: MergedFinding) =>
        all.filter(({ rule }) => rule === "not-evaluated" || rule === "render-failed"),
      )
      .map((finding) => idOf(finding.instance, finding.application)),
  );
  const silent = applications.filter(
    (app) => app.reason !== undefined && (app.status === "changed" || !explained.has(idOf(app.instance, app.name))),
  );
  const pressing = [
    ...findingBlocks(concerns.unevaluated.filter(isPressing), room),
    ...reasonBlocks(
      silent.filter((app) => app.affected),
      room,
    ),
  ];

  // Nobody needs hundreds of these, whatever the room.
  const little = { ...room, items: Math.min(room.items, 10), names: Math.min(room.names, 10) };
  const aside = [
    ...findingBlocks(
      concerns.unevaluated.filter((item) => !isPressing(item)),
      little,
    ),
    ...reasonBlocks(
      silent.filter((app) => !app.affected),
      little,
    ),
  ];
  const count = applications.filter(
    (app) => !app.affected && (app.status === "skipped" || app.status === "failed"),
  ).length;
  const summary = [
    count > 0
      ? `No result for ${counted(count, "Application")} that this change does not touch`
      : "Not evaluated, and not touched by this change",
  ];
  return [
    ...section("Not evaluated", pressing),
    ...(aside.length > 0 ? [{ type: "details", summary, blocks: aside } as const] : []),
  ];
}

export function backgroundBlocks({ background }: Concerns, room: Room): Block[] {
  if (background.length === 0) return [];
  const old = background.filter(({ finding }) => !finding.new).length;
  const parts = [
    old < background.length && counted(background.length - old, "notice"),
    old > 0 && `${counted(old, "finding")} that the base has too`,
  ];
  const blocks = findingBlocks(background, { ...room, items: Math.min(room.items, Math.ceil(room.items / 200) + 2) });
  return [{ type: "details", summary: [parts.filter(Boolean).join(", and ")], blocks }];
}

export function reasonBlocks(apps: readonly ApplicationChange[], room: Room): Block[] {
  const item = ([reason, own]: [string, ApplicationChange[]]): Item => {
    const { sentence, rest } = splitMessage(reason, room);
    return {
      lines: [
        [
          ...named(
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
    draw: (entries) => list(entries.map(item)),
  });
}
