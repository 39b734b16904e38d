import type { ApplicationChange, Effect } from "../../model/application-change.ts";
import { groupBy } from "../../model/memo.ts";
import { applicationsOf, type Target } from "../groups/targets.ts";
import { type Block, bullets, type Line, type Room } from "./blocks.ts";
import { clipped, counted, named, objectName, overflowing, whereabouts } from "./phrases.ts";

const IN_VIEW = 6;
const ACCESS_IN_VIEW = 2;
const NAMED = 3;

type Where = (apps: readonly ApplicationChange[]) => Line;

export const EFFECT_WORDS: Readonly<Record<Effect["type"], string>> = {
  "zero-replicas": "Replicas go to zero",
  access: "RBAC widens",
  restart: "Pods restart",
  "unexplained-restart": "Pods restart for a checksum, though no ConfigMap or Secret here changes",
  "left-running": "Not pruned automatically",
};

/** What the merge brings about, in words, the gravest first. */
export function consequenceBlocks(
  applications: readonly ApplicationChange[],
  targets: readonly Target[],
  room: Room,
): Block[] {
  const sightings = targets.flatMap((target) =>
    target.branch === undefined ? target.object.effects.map((effect) => ({ effect, target })) : [],
  );
  const byType = groupBy(sightings, ({ effect }) => effect.type);
  // What holds for every Application that changes needs no list: the table has it.
  const changing = applications.filter(({ resources }) => resources.length > 0).length;
  const where: Where = (apps) => (apps.length === changing ? [] : [" (", ...whereabouts(apps, NAMED), ")"]);
  const linesOf = (type: Effect["type"]): Line[] =>
    [...groupBy(byType.get(type) ?? [], ({ effect }) => effect.detail)]
      .sort(([a], [b]) => Number(isSweeping(b)) - Number(isSweeping(a)))
      .map(([detail, own]) =>
        effectLine(
          type,
          own.map(({ target }) => target),
          detail && clipped(detail, room.width),
          where,
        ),
      );
  const routine = [
    ...linesOf("unexplained-restart"),
    ...linesOf("restart"),
    ...hookLines(applications, where),
    ...windowLines(applications, where),
  ];
  const access = linesOf("access");
  const lines = [...linesOf("zero-replicas"), ...access.slice(0, ACCESS_IN_VIEW), ...routine];
  const sumUp = (): Line => ["RBAC widens"];
  return [
    ...overflowing(lines, { inView: IN_VIEW, room, draw: bullets }),
    ...overflowing(access.slice(ACCESS_IN_VIEW), { inView: 0, room, draw: bullets, sumUp }),
  ];
}

function isSweeping(detail = ""): boolean {
  return /\*|cluster-admin|\bsecrets\b/.test(detail);
}

function effectLine(type: Effect["type"], targets: readonly Target[], detail: string | undefined, where: Where): Line {
  const isGrave = type === "access" || type === "zero-replicas";
  return [
    { strong: `${EFFECT_WORDS[type]}:`, ...(isGrave && { tone: "doubtful" }) },
    " ",
    ...named(
      targets.map(({ object }) => objectName(object)),
      NAMED,
    ),
    ...(detail ? [" ", { prose: detail }] : []),
    ...where(applicationsOf(targets)),
  ];
}

function hookLines(applications: readonly ApplicationChange[], where: Where): Line[] {
  const hooks = applications.flatMap((app) => (app.sync?.hooks ?? []).map((hook) => ({ app, hook })));
  // The other hooks are what those need: accounts, roles, config.
  const running = hooks.filter(({ hook }) => /^(?:Job|Pod|Workflow|PipelineRun|TaskRun)$/.test(hook.kind));
  return [...groupBy(running, ({ hook }) => hook.phase)].map(([code, own]) => [
    { strong: own.length > 1 ? "Hooks run:" : "A hook runs:" },
    " ",
    ...named(
      own.map(({ hook }) => objectName(hook)),
      NAMED,
    ),
    " at ",
    { code },
    ...where([...new Set(own.map(({ app }) => app))]),
  ]);
}

function windowLines(applications: readonly ApplicationChange[], where: Where): Line[] {
  const governed = applications.filter(({ sync }) => sync && sync.windows.length > 0);
  return [...groupBy(governed, ({ sync }) => sync?.windows.join("\n")).values()].map((own) => {
    const windows = own[0]?.sync?.windows ?? [];
    return [{ strong: `${counted(windows.length, "sync window")}:` }, " ", ...named(windows), ...where(own)];
  });
}
