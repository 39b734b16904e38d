import { inBraces } from "../../checks/allowances.ts";
import type { ApplicationChange, ObjectChange } from "../../model/application-change.ts";
import { groupBy } from "../../support/memo.ts";
import { counted } from "../../support/wording.ts";
import { applicationsOf, type ChangeTarget, isApplicationSet } from "../groups/targets.ts";
import type { Block, Line, Room } from "./blocks.ts";

/** How many names a sentence lists before it counts the rest. */
export const FEW = 4;
/** A shared start of names that is worth writing only once. */
const LONG_PREFIX = 8;

export function joinLines(lines: readonly Line[], separator: string): Line {
  return lines.filter(({ length }) => length > 0).flatMap((line, index) => (index > 0 ? [separator, ...line] : line));
}

/** `a, b and c`, or `a, b and 7 more`. */
export function enumerated(lines: readonly Line[], most: number): Line {
  const kept = lines.length > most ? [...lines.slice(0, most - 1), [`${lines.length - most + 1} more`]] : lines;
  return joinLines([joinLines(kept.slice(0, -1), ", "), kept.at(-1) ?? []], " and ");
}

export function nameList(names: Iterable<string>, most = FEW): Line {
  return enumerated(
    [...new Set(names)].map((code) => [{ code }]),
    Math.max(most, 2),
  );
}

/** Several names with the same long start, as `cert-manager-{dev,prod-eu,…}`. Undefined for any others. */
export function namesInBraces(names: readonly string[]): Line | undefined {
  const code = names.length > FEW && names.length <= 2 * FEW ? inBraces(names) : "";
  return code.indexOf("{") >= LONG_PREFIX ? [{ code }] : undefined;
}

export function kindAndName({ kind, name }: Pick<ObjectChange, "kind" | "name">): string {
  return `${kind}/${name}`;
}

type Placed = Pick<ApplicationChange, "name" | "environment">;

/** Such as "`web` and `api` in `staging`", or "12 Applications in 8 environments". */
export function appsAndEnvironments(apps: readonly Placed[], most = FEW): Line {
  const names = new Set(apps.map(({ name }) => name));
  const environments = new Set(apps.map(({ environment }) => environment));
  const who = names.size > most ? [counted(apps.length, "Application")] : nameList(names, most);
  return [
    ...who,
    " in ",
    ...(environments.size > most + 2 ? [counted(environments.size, "environment")] : nameList(environments, most + 2)),
  ];
}

/** `appsAndEnvironments` for each promotion branch, such as "`web` in `production` when promoted to `release`". */
export function appsByBranch(targets: readonly ChangeTarget[], most = FEW): Line {
  const parts = [...groupBy(targets, ({ branch }) => branch)]
    .slice(0, most)
    .map(([code, own]): Line => [
      ...appsAndEnvironments(applicationsOf(own), most),
      ...(code === undefined ? [] : [" when promoted to ", { code }]),
    ]);
  return joinLines(parts, "; ");
}

/** Gives a test of whether some targets span all of many Applications, on merge. The verdict has then said where. */
export function spanningAll(all: readonly ChangeTarget[]): (some: readonly ChangeTarget[]) => boolean {
  const countOf = (targets: readonly ChangeTarget[]): number =>
    applicationsOf(targets.filter(({ object }) => !isApplicationSet(object))).length;
  const count = all.some(({ branch }) => branch !== undefined) ? 0 : countOf(all);
  return (some) => count > FEW && countOf(some) === count;
}

/** Every name once, with the environments that have it. Undefined where `appsAndEnvironments` says as much. */
export function applicationList(apps: readonly Placed[], room: Room): Line | undefined {
  const byName = groupBy(apps, ({ name }) => name);
  const environmentsOf = (name: string): string[] => [
    ...new Set(byName.get(name)?.map(({ environment }) => environment)),
  ];
  const sets = [...groupBy(byName.keys(), (name) => environmentsOf(name).join("\n")).values()];
  if (byName.size <= FEW && new Set(apps.map(({ environment }) => environment)).size <= FEW + 2) return undefined;
  const each = Math.max(FEW, Math.floor(room.names / sets.length));
  const parts = sets.map((names) => [
    ...nameList(names, each),
    " in ",
    ...nameList(environmentsOf(names[0] as string), each),
  ]);
  return joinLines([...parts.slice(0, room.names), parts.length > room.names ? ["and more"] : []], "; ");
}

/** The first entries in view, as many more as fit collapsed, and the rest counted. */
export function overflowing<T>(
  entries: readonly T[],
  options: {
    inView: number;
    room: Room;
    draw: (entries: readonly T[]) => Block[];
    sumUp?: (rest: readonly T[]) => Line;
  },
): Block[] {
  const { room, draw, sumUp } = options;
  if (entries.length === 0) return [];
  const inView = Math.min(options.inView, room.items);
  if (entries.length <= inView + 1) return draw(entries);
  const [collapsed, left] = [entries.slice(inView, room.items), entries.slice(room.items)];
  const more = (rest: readonly T[]): Line => [
    `${rest.length.toLocaleString("en")} more`,
    ...(sumUp ? [": ", ...sumUp(rest)] : []),
  ];
  return [
    ...draw(entries.slice(0, inView)),
    ...(collapsed.length > 0 ? [{ type: "details", summary: more(collapsed), blocks: draw(collapsed) } as const] : []),
    ...(left.length > 0
      ? [{ type: "paragraph", line: ["Only in the full report, ", ...more(left), "."] } as const]
      : []),
  ];
}

export function clipped(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, width).replace(/[\uD800-\uDBFF]$/, "")}…` : text;
}

export function capitalised([first = "", ...rest]: Line): Line {
  return [typeof first === "string" ? first.charAt(0).toUpperCase() + first.slice(1) : first, ...rest];
}
