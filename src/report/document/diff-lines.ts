import { counted, listed } from "../../support/wording.ts";
import type { SharedEdit } from "../groups/index.ts";
import type { ChangeTarget } from "../groups/targets.ts";
import type { Room } from "./blocks.ts";
import { clipped, kindAndName } from "./phrases.ts";

const NAMES_IN_HEADING = 2;
/** A comment shows about so many characters of a line before it scrolls. */
const HEADING_WIDTH = 96;
/** Characters kept on each side of the difference in a line too long to show. */
const LEAD = 30;

/** One edit as the lines of a diff, each hunk under a heading that names the object and the place. */
export function diffLines({ targets, hunks }: SharedEdit, room: Room): string[] {
  const lines: string[] = [];
  const objects = objectsLabel(targets);
  let [total, lastPlace] = [0, undefined as string | undefined];
  for (const { hunk } of hunks) {
    total += hunk.lines.length;
    if (lines.length >= room.lines) continue;
    const hasContext = hunk.lines.some((line) => line.startsWith(" "));
    const subject = lastPlace === undefined || hunk.place === "" ? objects : "";
    if (hunk.place !== lastPlace || hasContext) lines.push(...headings(subject, hunk.place, room));
    lastPlace = hunk.place;
    const shown = shortened(hunk.lines, Math.max(2, room.lines - lines.length));
    for (const line of clippedLines(shown, room.width)) lines.push(line);
    total -= shown.length;
  }
  return total > 0 ? [...lines, `# ${counted(total, "more line")} in the full report`] : lines;
}

function headings(subject: string, place: string, room: Room): string[] {
  // An RBAC rule is named by all its resources.
  const parts = [subject, place.replace(/(\[[^\]]{40})[^\]]{20,}\]/g, "$1…]")].filter(Boolean);
  const texts = parts.join("").length > HEADING_WIDTH ? parts : [parts.join(" › ")];
  return texts.map((text) => `@@ ${clipped(text, room.width)} @@`);
}

function objectsLabel(targets: readonly ChangeTarget[]): string {
  const names = [...new Set(targets.map(({ object }) => kindAndName(object)))];
  return `${targets[0]?.object.change === "added" ? "new " : ""}${listed(names, NAMES_IN_HEADING)}`;
}

/** Cuts a hunk to `most` lines, keeping some added lines as well as removed ones. */
function shortened(lines: readonly string[], most: number): readonly string[] {
  if (lines.length <= most) return lines;
  const added = lines.filter((line) => line.startsWith("+")).length;
  let removals = Math.max(most - added, Math.floor(most / 2));
  return lines.filter((line) => !line.startsWith("-") || removals-- > 0).slice(0, most);
}

/** Where a long line replaces another, what is kept of each is the stretch in which they differ. */
function clippedLines(lines: readonly string[], width: number): string[] {
  return lines.map((line, index) => {
    if (line.length <= width) return line;
    const [offset, sign] = line.startsWith("-") ? [1, "+"] : [-1, "-"];
    const other = line.startsWith(" ") ? undefined : lines[index + offset];
    return clipped(other?.startsWith(sign) ? aroundDifference(line, other) : line, width);
  });
}

function aroundDifference(line: string, other: string): string {
  const shorter = Math.min(line.length, other.length);
  let [head, tail] = [1, 0];
  while (head < shorter && line[head] === other[head]) head++;
  while (head + tail < shorter && line.at(-1 - tail) === other.at(-1 - tail)) tail++;
  const kept = clipped(line, line.length - tail + LEAD);
  return head > 3 * LEAD ? `${clipped(kept, LEAD)}${kept.slice(head - LEAD)}` : kept;
}
