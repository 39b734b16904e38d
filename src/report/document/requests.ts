import type { ApplicationChange, RequestChange } from "../../model/application-change.ts";
import { groupBy } from "../../support/memo.ts";
import { type Block, bullets, type Line, type Room } from "./blocks.ts";
import { nameList, overflowing } from "./phrases.ts";

const IN_VIEW = 4;
const UNITS = ["", "Ki", "Mi", "Gi", "Ti", "Pi"];

/** For each environment, the totals that its changed Applications request, before and after. */
export function requestBlocks(applications: readonly ApplicationChange[], room: Room): Block[] {
  const totals = [...groupBy(applications, ({ environment }) => environment)].flatMap(([environment, apps]) => {
    const words = totalsInWords(apps.flatMap(({ requests = [] }) => requests));
    return words ? [{ environment, words }] : [];
  });
  const lines = [...groupBy(totals, ({ words }) => words)].map(([words, own]): Line => [
    { strong: "Requests" },
    own.length > 1 ? " in each of " : " in ",
    ...nameList(own.map(({ environment }) => environment)),
    `: ${words}`,
  ]);
  return overflowing(lines, { inView: IN_VIEW, room, draw: bullets, sumUp: () => ["requests"] });
}

function totalsInWords(changes: readonly RequestChange[]): string {
  const parts = (["cpu", "memory", "storage"] as const).flatMap((resource) => {
    const own = changes.filter((change) => change.resource === resource);
    const sum = (side: "before" | "after"): number => own.reduce((total, change) => total + change[side], 0);
    const format = resource === "cpu" ? cores : bytes;
    const growth = sum("after") - sum("before");
    const size = format(Math.abs(growth));
    if (size === "0") return [];
    return `${resource === "cpu" ? "CPU" : resource} ${format(sum("before"))} → ${format(sum("after"))} (${growth > 0 ? "+" : "-"}${size})`;
  });
  return parts.join(", ");
}

function cores(amount: number): string {
  const millis = Math.round(amount * 1000);
  return millis > 0 && millis < 1000 ? `${millis}m` : String(millis / 1000);
}

function bytes(amount: number): string {
  const power = Math.max(
    0,
    UNITS.findLastIndex((_, index) => amount >= 1024 ** index),
  );
  return `${Number((amount / 1024 ** power).toFixed(2))}${UNITS[power]}`;
}
