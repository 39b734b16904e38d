import type { ApplicationChange, Sync } from "../../model/application-change.ts";
import type { Plan } from "../../model/plan.ts";
import { changesOnMerge, survives } from "../../queries/plan.ts";
import { groupBy } from "../../support/memo.ts";
import { countObjects } from "../groups/counts.ts";
import { isPromoted } from "../verdict.ts";
import type { Block, Line, Room } from "./blocks.ts";
import { FEW, joinLines, nameList, overflowing } from "./phrases.ts";

const HEADER = ["Environment", "Applications", "Objects", "Sync"];
/** Up to this many environments each have a row. Beyond it, those with the same changes share one. */
const OWN_ROWS = 5;
const IN_VIEW = 8;

/** What changes in each environment, in promotion order, and which stay as they are. */
export function environmentTable(plan: Plan, room: Room): Block[] {
  const byEnvironment = groupBy(plan.applications, ({ environment }) => environment);
  const environments = [...new Set([...plan.environments, ...byEnvironment.keys()])].filter((name) =>
    byEnvironment.has(name),
  );
  if (!plan.applications.some((app) => changesOnMerge(app) || isPromoted(app))) return [];

  const entries = environments.map((name) => {
    const apps = byEnvironment.get(name) ?? [];
    const isQuiet = !apps.some(
      (app) => changesOnMerge(app) || isPromoted(app) || (app.affected && app.reason !== undefined),
    );
    return { name, apps, isQuiet, cells: cellsOf(apps, { byName: true }) };
  });
  const rowKey = ({ name, apps, isQuiet }: (typeof entries)[number]): string => {
    if (environments.length <= OWN_ROWS) return name;
    return isQuiet
      ? ""
      : JSON.stringify(
          cellsOf(
            apps.filter((app) => app.affected || changesOnMerge(app) || isPromoted(app)),
            { byName: false },
          ),
        );
  };
  const rows = [...groupBy(entries, rowKey).values()]
    .sort((a, b) => (environments.length > OWN_ROWS ? Number(a[0]?.isQuiet) - Number(b[0]?.isQuiet) : 0))
    .map((alike) => [
      nameList(
        alike.map(({ name }) => name),
        alike[0]?.isQuiet ? FEW : Math.min(room.names, 2 * FEW),
      ),
      ...cellsOf(
        alike.flatMap(({ apps }) => apps),
        { byName: true },
      ),
    ]);
  return overflowing(rows, {
    inView: IN_VIEW,
    room,
    draw: (shown) => [{ type: "table", header: HEADER, rows: shown }],
  });
}

function cellsOf(apps: readonly ApplicationChange[], { byName }: { byName: boolean }): Line[] {
  const statusOf = (app: ApplicationChange): string => {
    if (app.status === "failed") return app.affected ? "failing" : "unknown";
    if (app.status === "skipped") return app.affected ? "not evaluated" : "unknown";
    if (survives(app)) return "left running";
    if (app.status === "added" || app.status === "removed") return app.status;
    return changesOnMerge(app) || isPromoted(app) ? "changed" : "same";
  };
  const statuses = groupBy(apps, statusOf);
  const parts = ["removed", "left running", "failing", "added", "changed", "not evaluated"].flatMap((label): Line[] => {
    const own = statuses.get(label) ?? [];
    const names = new Set(own.map(({ name }) => name));
    if (own.length === 0) return [];
    if (!byName || names.size > 3) return [[`${own.length.toLocaleString("en")} ${label}`]];
    return [[...nameList(names), ` ${label}`]];
  });
  const unknown = statuses.get("unknown")?.length ?? 0;
  const quiet = unknown > 0 ? `no change (${unknown} not evaluated)` : "no change";
  return [parts.length > 0 ? joinLines(parts, "; ") : [quiet], objectCounts(apps), syncWords(apps)];
}

function objectCounts(apps: readonly ApplicationChange[]): Line {
  const { relabelled, ...counts } = countObjects(apps, ({ resources, promotion }) => [
    ...resources,
    ...(promotion?.resources ?? []),
  ]);
  const parts = Object.entries(counts).filter(([, count]) => count > 0);
  if (parts.length === 0 && relabelled > 0) return ["only version labels"];
  const specs = apps.filter(changesOnMerge);
  if (parts.length === 0 && specs.length > 0) return ["none (the spec only)"];
  return [parts.map(([change, count]) => `${count.toLocaleString("en")} ${change}`).join(", ")];
}

function syncWords(apps: readonly ApplicationChange[]): Line {
  const ways = groupBy(
    apps.flatMap(({ sync }) => sync ?? []),
    syncPhrase,
  );
  const branches = apps.filter(isPromoted).map((app) => app.promotion?.branch ?? "");
  const isMixed = ways.size + Math.min(branches.length, 1) > 1;
  const parts = [...ways].map(([phrase, { length }]): Line => [isMixed ? `${phrase} (${length})` : phrase]);
  return joinLines([...parts, branches.length > 0 ? ["when promoted to ", ...nameList(branches)] : []], "; ");
}

export function syncPhrase({ trigger, windows }: Sync): string {
  if (trigger === "promotion") return "waits for a promotion";
  if (trigger === "manual") return "waits for a manual sync";
  if (trigger === "hooks-only") return "waits for the next sync (only hooks change)";
  return windows.length > 0 ? "waits for a sync window" : "syncs on merge";
}
