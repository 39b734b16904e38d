import type { ApplicationChange, Effect, Fate, Sync } from "../../model/application-change.ts";
import { isDestroyed } from "../../queries/plan.ts";
import { groupBy } from "../../support/memo.ts";
import { counted } from "../../support/wording.ts";
import { applicationsOf, type ChangeTarget } from "../groups/targets.ts";
import { type Block, bullets, type Line, plainText, type Room } from "./blocks.ts";
import {
  appsAndEnvironments,
  appsByBranch,
  clipped,
  joinLines,
  kindAndName,
  nameList,
  overflowing,
} from "./phrases.ts";

const IN_VIEW = 6;
const ACCESS_IN_VIEW = 2;
const NAMED = 3;

type Where = (apps: readonly ApplicationChange[]) => Line;

export const EFFECT_WORDS: Readonly<Record<Effect["type"], string>> = {
  "zero-replicas": "Replicas go to zero",
  access: "RBAC widens",
  restart: "Pods restart",
  "unexplained-restart": "Pods restart for a checksum, though no ConfigMap or Secret here changes",
  "no-restart": "No pod restarts",
  job: "A Job runs",
  "left-running": "Not pruned automatically",
};

const FATE_WORDS: Readonly<Record<Fate["type"], string>> = {
  applied: "be applied",
  replaced: "be replaced in place",
  recreated: "be deleted and recreated",
  pruned: "be pruned",
  deleted: "be deleted",
  moved: "stay",
  orphaned: "stay for now",
  "left-behind": "stay",
};

/** Such as "may be pruned". */
export function fateWords({ type, certain }: Fate): string {
  return `${certain ? "will" : "may"} ${FATE_WORDS[type]}`;
}

/** One effect, and every object that has it. */
interface Consequence {
  readonly effect: Effect;
  /** The objects, and what they do. */
  readonly what: Line;
  readonly where: Line;
}

/** One Application's sync, on merge or once promoted to a branch. */
interface Syncing {
  readonly app: ApplicationChange;
  readonly sync: Sync;
  readonly branch?: string;
}

/** What the merge or a later promotion brings about, in words, the most serious first. */
export function consequenceBlocks(
  applications: readonly ApplicationChange[],
  targets: readonly ChangeTarget[],
  room: Room,
): Block[] {
  // If an effect applies to every changed Application, they are not named again: the table lists them.
  const changing = applications.filter(({ resources }) => resources.length > 0).length;
  const where: Where = (apps) => (apps.length === changing ? [] : [" (", ...appsAndEnvironments(apps, NAMED), ")"]);
  const byType = groupBy(consequencesOf(targets, where, room), ({ effect }) => effect.type);
  const linesOf = (type: Effect["type"]): Line[] => (byType.get(type) ?? []).map(labelled);
  const access = byType.get("access") ?? [];
  const inView = access.length > ACCESS_IN_VIEW + 1 ? ACCESS_IN_VIEW : access.length;
  const lines = [
    ...recreationLines(targets, where),
    ...linesOf("zero-replicas"),
    ...access.slice(0, inView).map(labelled),
    ...linesOf("no-restart"),
    ...linesOf("unexplained-restart"),
    ...linesOf("restart"),
    ...linesOf("job"),
    ...[...syncsByBranch(applications)].flatMap(([code, syncs]) => {
      const later: Where = (apps) => [
        " (",
        ...appsAndEnvironments(apps, NAMED),
        " when promoted to ",
        { code: code ?? "" },
        ")",
      ];
      return [hookLines, windowLines].flatMap((linesFor) => linesFor(syncs, code === undefined ? where : later));
    }),
  ];
  return [
    ...overflowing(lines, { inView: IN_VIEW, room, draw: bullets }),
    ...overflowing(access.slice(inView), { inView: 0, room, draw: byApplications, sumUp: () => [EFFECT_WORDS.access] }),
  ];
}

/** The objects that stay in git but that the sync deletes. Hooks are left out, since that is normal for them. */
function recreationLines(targets: readonly ChangeTarget[], where: Where): Line[] {
  const lost = targets.flatMap((target) => {
    const { fate, change, kind, name } = target.object;
    const isHook = target.app.sync?.hooks.some((hook) => hook.kind === kind && hook.name === name);
    const isLost = fate && isDestroyed(fate) && change === "changed" && target.branch === undefined;
    return isLost && !isHook ? [{ target, words: `${fateWords(fate)}, because ${fate.reason}` }] : [];
  });
  return [...groupBy(lost, ({ words }) => words)].map(([words, own]) => [
    ...nameList(
      own.map(({ target }) => kindAndName(target.object)),
      NAMED,
    ),
    ` ${words}`,
    ...where(applicationsOf(own.map(({ target }) => target))),
  ]);
}

function consequencesOf(targets: readonly ChangeTarget[], where: Where, room: Room): Consequence[] {
  const uses = targets.flatMap((target) =>
    (isCopy(target) ? [] : target.object.effects).map((effect) => ({ effect, target })),
  );
  return [...groupBy(uses, ({ effect }) => `${effect.type} ${effect.detail}`).values()]
    .map((alike): Consequence => {
      const { effect } = alike[0] as { effect: Effect };
      const own = alike.map(({ target }) => target);
      const objects = own.map(({ object }) => kindAndName(object));
      const isOnMerge = own.every(({ branch }) => branch === undefined);
      return {
        effect,
        what: joinLines(
          [nameList(objects, NAMED), effect.detail ? [{ prose: clipped(effect.detail, room.width) }] : []],
          " ",
        ),
        where: isOnMerge ? where(applicationsOf(own)) : [" (", ...appsByBranch(own, NAMED), ")"],
      };
    })
    .sort((a, b) => Number(isBroadAccess(b.effect)) - Number(isBroadAccess(a.effect)));
}

/** An object of a new Application, where an existing Application has the same. */
function isCopy({ app: { sameAs }, object }: ChangeTarget): boolean {
  return sameAs !== undefined && !sameAs.except.some(({ kind, name }) => kind === object.kind && name === object.name);
}

function isBroadAccess({ detail = "" }: Effect): boolean {
  return /\*|cluster-admin|\bsecrets\b/.test(detail);
}

function labelled({ effect: { type }, what, where }: Consequence): Line {
  const isSerious = type === "access" || type === "zero-replicas";
  return [{ strong: `${EFFECT_WORDS[type]}:`, ...(isSerious && { tone: "doubtful" }) }, " ", ...what, ...where];
}

/** Groups RBAC changes by their Applications, since one new Application can bring dozens. */
function byApplications(consequences: readonly Consequence[]): Block[] {
  return [...groupBy(consequences, ({ where }) => plainText(where)).values()].flatMap((own): Block[] => [
    { type: "paragraph", line: [{ strong: EFFECT_WORDS.access }, ...(own[0]?.where ?? [])] },
    ...bullets(own.map(({ what }) => what)),
  ]);
}

/** The syncs by promotion branch. Those that follow the merge itself have no branch, and come first. */
function syncsByBranch(applications: readonly ApplicationChange[]): Map<string | undefined, Syncing[]> {
  const now = applications.flatMap((app): Syncing[] => (app.sync ? [{ app, sync: app.sync }] : []));
  const later = applications.flatMap((app): Syncing[] => {
    const { sync, branch } = app.promotion ?? {};
    return sync ? [{ app, sync, branch }] : [];
  });
  return groupBy([...now, ...later], ({ branch }) => branch);
}

function hookLines(syncs: readonly Syncing[], where: Where): Line[] {
  const hooks = syncs.flatMap(({ app, sync }) => sync.hooks.map((hook) => ({ app, hook })));
  // The other hooks are what those need: accounts, roles, config.
  const running = hooks.filter(({ hook }) => /^(?:Job|Pod|Workflow|PipelineRun|TaskRun)$/.test(hook.kind));
  const phases = [...groupBy(running, ({ hook }) => hook.phase)].map(([code, own]) => ({
    code,
    names: new Set(own.map(({ hook }) => kindAndName(hook))),
    place: where([...new Set(own.map(({ app }) => app))]),
  }));
  return [...groupBy(phases, ({ place }) => plainText(place)).values()].map((own) => [
    { strong: new Set(own.flatMap(({ names }) => [...names])).size > 1 ? "Hooks run:" : "A hook runs:" },
    " ",
    ...joinLines(
      own.map(({ code, names }) => [...nameList(names, NAMED), " at ", { code }]),
      "; ",
    ),
    ...(own[0]?.place ?? []),
  ]);
}

function windowLines(syncs: readonly Syncing[], where: Where): Line[] {
  const governed = syncs.filter(({ sync }) => sync.windows.length > 0);
  return [...groupBy(governed, ({ sync }) => sync.windows.join("\n")).values()].map((own) => {
    const windows = own[0]?.sync.windows ?? [];
    return [
      { strong: `${counted(windows.length, "sync window")}:` },
      " ",
      ...nameList(windows),
      ...where(own.map(({ app }) => app)),
    ];
  });
}
