import type { Fold } from "../../model/application-change.ts";
import type { Plan } from "../../model/plan.ts";
import { uncheckedFiles } from "../../queries/plan.ts";
import { groupBy } from "../../support/memo.ts";
import { counted } from "../../support/wording.ts";
import { applicationsOf, type ChangeTarget } from "../groups/targets.ts";
import { type Block, bullets, details, type Item, itemList, type Line, type Room, section } from "./blocks.ts";
import { splitMessage } from "./findings.ts";
import {
  appsAndEnvironments,
  capitalised,
  clipped,
  FEW,
  joinLines,
  kindAndName,
  nameList,
  overflowing,
  spanningAll,
} from "./phrases.ts";

export interface Links {
  /** Where the full report is. */
  readonly reportUrl?: string | undefined;
  /** The head commit's page. */
  readonly commitUrl?: string | undefined;
}

const FOLD_WORDS: Readonly<Record<Fold["reason"], string>> = {
  "version-label": "version labels",
  checksum: "checksums",
  "hash-suffix": "hash suffixes of names",
  random: "values that are random in every render",
  "crd-body": "CRD schemas, summed up",
  "whole-application": "the bodies of whole Applications",
  "never-applied": "hooks that Argo CD never applies",
  "environment-name": "the environments' own names",
  "ignore-differences": "fields under ignoreDifferences, which a sync still applies unless it respects them",
  config: "what the config ignores",
};

export function foldWords({ reason, rule }: Fold): string {
  return FOLD_WORDS[reason] + (rule === undefined ? "" : ` (rule ${rule})`);
}

/** What the diffs leave out, counted. `told` is a reason that has a section of its own. */
export function foldedSection(targets: readonly ChangeTarget[], room: Room, told?: Fold["reason"]): Block[] {
  const folds = targets.flatMap((target) =>
    target.object.folds.filter(({ reason }) => reason !== told).map((fold) => ({ fold, target })),
  );
  const spansAll = spanningAll(targets);
  const lines = [...groupBy(folds, ({ fold }) => foldWords(fold))]
    .slice(0, room.items + 10)
    .map(([words, own]): Line => {
      const folded = own.map(({ target }) => target);
      const names = new Set(folded.map(({ object }) => kindAndName(object)));
      const objects = names.size > 2 ? [counted(folded.length, "object")] : nameList(names);
      const where = spansAll(folded) ? [] : [" of ", ...appsAndEnvironments(applicationsOf(folded), 2)];
      return [...capitalised([`${words}: `]), ...objects, ...where];
    });
  return section("Folded", bullets(lines));
}

export function notesSection(plan: Plan, room: Room): Block[] {
  const unnamed = plan.unreadFiles.length > FEW ? plan.unreadFiles.slice(FEW - 1) : [];
  return section("Notes", [
    ...bullets(noteLines(plan, room, FEW)),
    ...overflowing(unnamed, {
      inView: 0,
      room,
      draw: (files) => bullets(files.map((code) => [{ code }])),
      sumUp: () => ["files that no Application reads"],
    }),
  ]);
}

/** What was assumed because git and the config do not say, each with the config lines that would state it. */
export function assumptionBlocks(plan: Pick<Plan, "assumptions" | "findings">, room: Room): Block[] {
  // One that the change depends on is a finding already.
  const assumptions = (plan.assumptions ?? []).filter(
    ({ message }) => !plan.findings.some((finding) => finding.new && finding.message.includes(message)),
  );
  const items = assumptions.map(({ message, config }): Item => {
    const { sentence, rest } = splitMessage(`${message}\n${config}`, room);
    return { lines: [[{ prose: sentence }]], verbatim: rest };
  });
  const summary = `${counted(assumptions.length, "assumption")}, and the config that settles ${assumptions.length === 1 ? "it" : "them"}`;
  return details([summary], itemList(items.slice(0, Math.min(room.items, 2 * FEW))));
}

/** Facts about the run that a reviewer should know before trusting it. */
export function noteLines(plan: Plan, room: Room, namedFiles = room.names): Line[] {
  const { changedConfig, unreadFiles } = plan;
  const withheld = plan.applications.filter((app) => app.withheld);
  const unchecked = uncheckedFiles(plan);
  const lines: (Line | false)[] = [
    changedConfig !== undefined && [
      "This change edits wetdiff's config, ",
      { code: changedConfig },
      ". Its rules apply only once it is merged.",
    ],
    unchecked.length > 0 && [
      "Not fully checked: ",
      ...nameList(
        unchecked.map(({ path }) => path),
        namedFiles,
      ),
      ". There is no result for ",
      ...nameList(unchecked.flatMap(({ by = [] }) => by)),
      ".",
    ],
    unreadFiles.length > 0 && ["No Application reads ", ...nameList(unreadFiles, namedFiles), "."],
    ...overrideLines(plan, room),
    withheld.length > 0 && [
      "Only counts are given for ",
      ...appsAndEnvironments(withheld),
      ": a source is private, and this report is public.",
    ],
    ...plan.notes.slice(0, room.items).map((note) => [{ prose: clipped(note, 2 * room.width) }]),
  ];
  return lines.filter((line) => line !== false);
}

/** The Applications that an edit misses, and what overrides it there. */
function overrideLines({ applications }: Plan, room: Room): Line[] {
  const missed = applications.flatMap((app) => (app.overrides ?? []).map((override) => ({ app, ...override })));
  return [...groupBy(missed, ({ file }) => file)].slice(0, Math.min(room.items, FEW)).map(([code, own]): Line => {
    const layers = own.map(({ by }) => by);
    return [
      "The edit to ",
      ...nameList(own.map(({ key }) => key)),
      " in ",
      { code },
      " misses ",
      ...appsAndEnvironments([...new Set(own.map(({ app }) => app))]),
      ", where ",
      ...nameList(layers),
      new Set(layers).size > 1 ? " override it." : " overrides it.",
    ];
  });
}

export function provenanceLines(plan: Plan): Line[] {
  // One binary may stand in for several versions of Argo CD.
  const tools = plan.tools
    .filter(
      ({ name, version }, at, all) => all.findIndex((other) => other.name === name && other.version === version) === at,
    )
    .slice(0, 10)
    .map(({ name, version, expected }): Line => [
      { code: `${name} ${version}` },
      ...(version.replace(/^v/, "") === expected.replace(/^v/, "")
        ? []
        : [" (Argo CD ships ", { code: expected }, ")"]),
    ]);
  const lines: (Line | false)[] = [
    tools.length > 0 && ["Rendered with ", ...joinLines(tools, ", ")],
    plan.unvalidated > 0 && [`${counted(plan.unvalidated, "changed object")} not validated, for lack of a schema`],
  ];
  return lines.filter((line) => line !== false);
}

export function footer(plan: Plan, { reportUrl, commitUrl }: Links): Block {
  const short = (commit: string): string => commit.slice(0, 7);
  const head =
    commitUrl && /^[\da-f]+$/.test(plan.head) ? { link: short(plan.head), url: commitUrl } : { code: short(plan.head) };
  const commits: Line = [
    plan.workingTree ? "The working tree on " : "Commit ",
    head,
    " against ",
    { code: short(plan.base) },
    ", for ",
    { code: plan.targetBranch },
  ];
  const report: Line = reportUrl
    ? [{ link: "Full report", url: reportUrl }]
    : ["Full report: ", { code: "--format html" }];
  return { type: "footer", line: joinLines([report, commits, ...provenanceLines(plan)], " · ") };
}
