import type { Hunk } from "../../model/application-change.ts";
import { groupBy } from "../../support/memo.ts";
import { OWN_NAME, sharedNames, splitAtNames } from "./own-names.ts";
import type { ChangeTarget } from "./targets.ts";

/** One edit, and every object that has it. */
export interface SharedHunk {
  readonly hunk: Hunk;
  readonly targets: readonly ChangeTarget[];
  /** Equal for edits of one field, whatever its values. */
  readonly subject: string;
  /** What each `OWN_NAME` in the hunk is for one of the targets. */
  readonly examples: readonly string[];
}

const CONTAINER = /^(containers|initContainers)\[([^\]]*)\]/;
const CONTAINERS_NAMED = 3;

interface Occurrence {
  readonly target: ChangeTarget;
  readonly hunk: Hunk;
}

/** Equal hunks, with their text split at the names that all their objects share. */
interface Variant {
  readonly occurrences: readonly Occurrence[];
  readonly parts: readonly string[];
}

/**
 * Joins the edits that have the same place and changed lines, and then those that differ only in their targets' own
 * names. In that order, a value that merely happens to spell one target's name does not set that target apart.
 */
export function shareHunks(targets: readonly ChangeTarget[]): SharedHunk[] {
  const occurrences = targets.flatMap((target) => target.object.hunks.map((hunk) => ({ target, hunk })));
  // A new object's lines leave out its kind.
  const headOf = ({ target: { object } }: Occurrence): string => `${object.change === "added" ? object.kind : ""}\n`;
  const variants = [...groupBy(occurrences, (item) => headOf(item) + signatureOf(item.hunk)).values()].map((same) => ({
    occurrences: same,
    parts: splitAtNames(signatureOf((same[0] as Occurrence).hunk), sharedNames(same.map(({ target }) => target))),
  }));
  const patternOf = (variant: Variant): string =>
    headOf(variant.occurrences[0] as Occurrence) + variant.parts.filter((_, index) => index % 2 === 0).join("\0");
  return [...groupBy(variants, patternOf).values()].map(joinVariants);
}

function signatureOf({ place, lines }: Hunk): string {
  return [place.replace(CONTAINER, "$1[]").replace(/\[\d+\]/g, "[]"), ...lines.filter(isChanged)]
    .map((line) => line.replaceAll("\n", " "))
    .join("\n");
}

function isChanged(line: string): boolean {
  return !line.startsWith(" ");
}

function joinVariants(variants: Variant[]): SharedHunk {
  const first = variants[0] as Variant;
  const { hunk } = first.occurrences[0] as Occurrence;
  const occurrences = variants.flatMap((variant) => variant.occurrences);
  const varies = first.parts.map((part, index) => variants.some(({ parts }) => parts[index] !== part));
  const [place = "", ...changed] = first.parts
    .map((part, index) => (varies[index] ? OWN_NAME : part))
    .join("")
    .split("\n");
  // Lines around the change are shown only if they are true of every target.
  const context = (item: Hunk): string => item.lines.map((line) => (isChanged(line) ? "" : line)).join("\n");
  const ownContext = context(hunk);
  const isContextShared = occurrences.every((item) => context(item.hunk) === ownContext);
  const pending = changed.values();
  const lines = isContextShared
    ? hunk.lines.map((line) => (isChanged(line) ? (pending.next().value ?? line) : line))
    : changed;
  return {
    hunk: {
      place: occurrences.every((item) => item.hunk.place === hunk.place)
        ? hunk.place
        : withContainers(place, occurrences),
      lines,
    },
    targets: [...new Set(occurrences.map((item) => item.target))],
    subject: `${place} ${/^.[ -]*([^:]*):/.exec(changed[0] ?? "")?.[1] ?? ""}`,
    examples: first.parts.filter((_, index) => varies[index]),
  };
}

/** Names the containers that share an edit. */
function withContainers(place: string, occurrences: readonly Occurrence[]): string {
  const names = [...new Set(occurrences.flatMap(({ hunk }) => CONTAINER.exec(hunk.place)?.[2] ?? []))];
  const label = [...names.slice(0, CONTAINERS_NAMED), ...(names.length > CONTAINERS_NAMED ? ["…"] : [])].join(", ");
  return place.replace(CONTAINER, (_, list: string) => `${list}[${label}]`);
}
