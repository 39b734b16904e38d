import type { Finding } from "../../model/finding.ts";
import { groupBy } from "../../support/memo.ts";
import { type MergedFinding, ruleUrl, wordingOf } from "../findings.ts";
import { type Block, type Item, itemList, type Line, type Room } from "./blocks.ts";
import { clipped, enumerated, FEW, joinLines, nameList, namesInBraces, overflowing } from "./phrases.ts";

const IN_VIEW_PER_RULE = 3;
const TONES = { error: "bad", warning: "doubtful", notice: "quiet" } as const;
/** A message is a few sentences, so it gets this many lines' worth of characters. */
const MESSAGE_WIDTHS = 4;

/** Lists findings by rule. Each rule has its own size limit, so that hundreds of one kind do not hide the others. */
export function findingBlocks(findings: readonly MergedFinding[], room: Room): Block[] {
  // A line that accepts several faults is printed with the first.
  const firsts = groupBy(findings, ({ allowLines }) => allowLines.join("\n"));
  const withOwnLines = (entry: MergedFinding): MergedFinding =>
    firsts.get(entry.allowLines.join("\n"))?.[0] === entry ? entry : { ...entry, allowLines: [] };
  return [...groupBy(findings.map(withOwnLines), ({ finding }) => finding.rule)].flatMap(([rule, own]) =>
    overflowing(withSiblings(own), {
      inView: IN_VIEW_PER_RULE,
      room,
      draw: (entries) => itemList(entries.map((entry) => findingItem(entry, room))),
      sumUp: (rest) => {
        const applications = rest.flatMap((entry) => entry.applications);
        return joinLines(
          [[{ code: rule }], nameList(applications, rest.length > room.items ? room.names : FEW)],
          " in ",
        );
      },
    }),
  );
}

/** A fault, and the names in which its siblings differ from it. */
interface Entry extends MergedFinding {
  readonly siblings?: readonly string[];
}

/** Many faults that one line causes in the same Applications, in the same words, are told by the first. */
function withSiblings(findings: readonly MergedFinding[]): Entry[] {
  const keyOf = ({ finding: { file, line, message, severity, allowed }, applications }: MergedFinding): string =>
    JSON.stringify([file, line, severity, allowed, applications, wordingOf(message)]);
  return [...groupBy(findings, keyOf).values()].flatMap((own): Entry[] => {
    const [first, ...others] = own as [MergedFinding, ...MergedFinding[]];
    const words = new Set(first.finding.message.split(/\s+/));
    const siblings = others.map(({ finding }) => finding.message.split(/\s+/).filter((word) => !words.has(word)));
    if (own.length <= IN_VIEW_PER_RULE || siblings.some(({ length }) => length !== 1)) return own;
    return [{ ...first, allowLines: own.flatMap(({ allowLines }) => allowLines), siblings: siblings.flat() }];
  });
}

function findingItem({ finding, all, applications, allowLines, siblings = [] }: Entry, room: Room): Item {
  const environments = nameList(all.flatMap(({ environment }) => environment ?? []));
  const names = namesInBraces(applications) ?? nameList(applications, Math.min(room.names, 2 * FEW));
  const where = joinLines([names, environments], " in ");
  const place = nameList(
    all.flatMap(({ file, line }) => (file ? `${file}:${line}` : [])),
    2,
  );
  const title = [
    { mark: finding.allowed === undefined ? TONES[finding.severity] : "good" },
    " ",
    { link: finding.rule, url: ruleUrl(finding.rule) },
  ] as const;
  const elsewhere: Line = finding.url === undefined ? [] : [{ link: "its source", url: finding.url }];
  const likewise = all.some(({ message }) => message !== finding.message) ? " The others differ only in names." : "";
  const { sentence, rest } = splitMessage(finding.message, room);
  const lines: Line[] = [
    joinLines([title, where, place, elsewhere, statusOf(finding, room)], " · "),
    [{ prose: sentence }, likewise],
    ...(siblings.length > 0
      ? [
          [
            "Likewise for ",
            ...enumerated(
              siblings.map((prose) => [{ prose }]),
              room.names,
            ),
            ".",
          ],
        ]
      : []),
  ];
  if (!finding.blocking || allowLines.length === 0) return { lines, verbatim: rest };

  const invitation = "If this is intended, add to the pull request's description:";
  const allowed = allowLines.slice(0, room.names);
  if (rest === undefined && allowed.length > 1)
    return { lines: [...lines, [invitation]], verbatim: allowed.map((line) => clipped(line, room.width)).join("\n") };
  return { lines: [...lines, [`${invitation} `, ...nameList(allowLines, room.names)]], verbatim: rest };
}

/** Its first line is prose. Further lines are a renderer's output, or config to paste. */
export function splitMessage(message: string, room: Room): { sentence: string; rest: string | undefined } {
  const [first = "", ...others] = message.trim().split(/\r?\n/);
  const rest = clipped(others.slice(0, room.lines).join("\n").replace(/^\n+/, ""), MESSAGE_WIDTHS * room.width);
  return { sentence: clipped(first, MESSAGE_WIDTHS * room.width), rest: rest || undefined };
}

function statusOf({ allowed, promotion, new: isNew }: Finding, room: Room): Line {
  if (allowed !== undefined) return ["accepted: ", { prose: clipped(allowed, room.width) }];
  if (promotion !== undefined) return ["when promoted to ", { code: promotion }];
  return isNew ? [] : ["not new"];
}
