import type { ApplicationChange, ObjectChange } from "../../model/application-change.ts";
import { groupBy } from "../../support/memo.ts";
import { counted } from "../../support/wording.ts";
import { applicationsOf, type Target } from "../groups/targets.ts";
import type { Block, Line, Room } from "./blocks.ts";

/** So many names read at a glance. */
export const FEW = 4;

export function joined(lines: readonly Line[], separator: string): Line {
  return lines.filter(({ length }) => length > 0).flatMap((line, index) => (index > 0 ? [separator, ...line] : line));
}

/** `a, b and c`, or `a, b and 7 more`. */
export function enumerated(lines: readonly Line[], most: number): Line {
  const kept = lines.length > most ? [...lines.slice(0, most - 1), [`${lines.length - most + 1} more`]] : lines;
  return joined([joined(kept.slice(0, -1), ", "), kept.at(-1) ?? []], " and ");
}

export function named(names: Iterable<string>, most = FEW): Line {
  return enumerated(
    [...new Set(names)].map((code) => [{ code }]),
    Math.max(most, 2),
  );
}

export function objectName({ kind, name }: Pick<ObjectChange, "kind" | "name">): string {
  return `${kind}/${name}`;
}

type Placed = Pick<ApplicationChange, "name" | "environment">;

/** Who and where, in a few words. */
export function whereabouts(apps: readonly Placed[], most = FEW): Line {
  const names = new Set(apps.map(({ name }) => name));
  const environments = new Set(apps.map(({ environment }) => environment));
  const who = names.size > most ? [counted(apps.length, "Application")] : named(names, most);
  return [
    ...who,
    " in ",
    ...(environments.size > most + 2 ? [counted(environments.size, "environment")] : named(environments, most + 2)),
  ];
}

/** `whereabouts`, told apart by the branch that a change waits for. */
export function audience(targets: readonly Target[], most = FEW): Line {
  const parts = [...groupBy(targets, ({ branch }) => branch)]
    .slice(0, most)
    .map(([code, own]): Line => [
      ...whereabouts(applicationsOf(own), most),
      ...(code === undefined ? [] : [" when promoted to ", { code }]),
    ]);
  return joined(parts, "; ");
}

/** Every name once, with the environments that have it. Undefined where `whereabouts` says as much. */
export function roster(apps: readonly Placed[], room: Room): Line | undefined {
  const byName = groupBy(apps, ({ name }) => name);
  const environmentsOf = (name: string): string[] => [
    ...new Set(byName.get(name)?.map(({ environment }) => environment)),
  ];
  const sets = [...groupBy(byName.keys(), (name) => environmentsOf(name).join("\n")).values()];
  if (byName.size <= FEW && new Set(apps.map(({ environment }) => environment)).size <= FEW + 2) return undefined;
  const each = Math.max(FEW, Math.floor(room.names / sets.length));
  const parts = sets.map((names) => [
    ...named(names, each),
    " in ",
    ...named(environmentsOf(names[0] as string), each),
  ]);
  return joined([...parts.slice(0, room.names), parts.length > room.names ? ["and more"] : []], "; ");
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
