import type { VersionMove } from "../../model/application-change.ts";
import { groupBy } from "../../support/memo.ts";
import { counted } from "../../support/wording.ts";
import { applicationsOf, type ChangeTarget } from "../groups/targets.ts";
import type { Block, Line, Room } from "./blocks.ts";
import { appsByBranch, FEW, nameList, overflowing, spanningAll } from "./phrases.ts";

const HEADER = ["Version of", "From", "To", "Where"];
const IN_VIEW = 6;
const TYPES = ["chart", "revision", "image", "app"];
const NOUNS = { chart: "chart ", revision: "source ", image: "", app: "version label " };

interface VersionUse {
  readonly move: VersionMove;
  readonly target: ChangeTarget;
}

/** Images and charts, old to new, each move once. Major ones come first, and images that are merely new last. */
export function versionTable(targets: readonly ChangeTarget[], room: Room): Block[] {
  const uses = [...groupBy(targets, ({ app }) => app).values()].flatMap(distinctMoves);
  const rank = ({ move }: VersionUse): number =>
    (isMajor(move) || isDowngrade(move) ? 0 : move.from ? 10 : 20) + TYPES.indexOf(move.type);
  const moves = groupBy(uses, ({ move }) =>
    JSON.stringify([move.type, move.from, move.to, move.from ? "" : move.name]),
  );
  const rows = [...moves.values()].sort((a, b) => rank(a[0] as VersionUse) - rank(b[0] as VersionUse));
  const environments = environmentCount(targets);
  const spansAll = spanningAll(targets);
  const columns = rows.every((own) => spansAll(own.map(({ target }) => target))) ? -1 : undefined;
  return overflowing(rows, {
    inView: IN_VIEW,
    room,
    draw: (shown) => [
      {
        type: "table",
        header: HEADER.slice(0, columns),
        rows: shown.map((own) => rowOf(own, environments).slice(0, columns)),
      },
    ],
  });
}

export function isMajor({ name, from, to }: VersionMove): boolean {
  // An image that moves to another registry is still the same program.
  const old = /^(?:.*\/)?([^/:@]+):(.*)/.exec(from);
  const isSameProgram = old && old[1] === name.split("/").at(-1);
  // Four digits are a year, and a lone number is a build's, unless it is as bare and small as in `postgres:16`.
  const majorOf = (version: string): string | undefined =>
    (/^\D{0,12}?(\d{1,3})\.\d/.exec(version) ?? /^(\d{1,2})(?:$|-[a-z])/.exec(version))?.[1];
  const [was, is] = [majorOf(isSameProgram ? (old[2] ?? "") : from), majorOf(to)];
  return was !== undefined && is !== undefined && was !== is;
}

/** Only versions of one form are compared: `1.2.3` with `1.10.0`, but neither with a build's number or a digest. */
export function isDowngrade({ from, to }: VersionMove): boolean {
  const [was, is] = [from, to].map((version) =>
    /^([a-z-]*)(\d+(?:\.\d+)+|(?<=v)\d+|\d{1,2}(?=$|-[a-z]))(?![\da-z])(.*)/i.exec(version),
  );
  if (!was || !is || was[1]?.replace(/v$/, "") !== is[1]?.replace(/v$/, "")) return false;
  const [old = [], current = []] = [was, is].map((match) => match[2]?.split(".").map(Number));
  const step = old.map((number, index) => (current[index] ?? number) - number).find((difference) => difference !== 0);
  const isPrerelease = (suffix = ""): boolean => /^-(?:alpha|beta|rc|pre)/i.test(suffix);
  return step === undefined ? isPrerelease(is[3]) && !isPrerelease(was[3]) : step < 0;
}

/** A version label says nothing where an image or a chart already shows the same move. */
function distinctMoves(targets: readonly ChangeTarget[]): VersionUse[] {
  const first = targets[0] as ChangeTarget;
  const charts = (first.app.charts ?? []).filter(({ from, to }) => from !== to);
  const all = [
    ...targets.flatMap((target) => target.object.versions.map((move) => ({ move, target }))),
    ...charts.map(({ name, from, to }): VersionUse => ({ move: { type: "chart", name, from, to }, target: first })),
  ];
  const told = [...new Set(all.filter(({ move }) => move.type !== "app").map(({ move }) => move.to))].join(" ");
  return all.filter(({ move }) => move.type !== "app" || !told.includes(move.to.replace(/^v/, "")));
}

function rowOf(uses: readonly VersionUse[], environments: number): Line[] {
  const { move } = uses[0] as VersionUse;
  const names = uses.map((use) => lastPart(use.move.name)).filter(Boolean);
  const targets = uses.map(({ target }) => target);
  const mark = isDowngrade(move) ? "downgrade" : isMajor(move) && "major";
  return [
    [NOUNS[move.type], ...nameList(names, 3)],
    move.from ? [{ code: abridged(move.from) }] : ["new"],
    [
      { code: abridged(isRenamed(move) ? `${move.name}${move.to.startsWith("@") ? "" : ":"}${move.to}` : move.to) },
      ...(mark ? [" ", { strong: mark, tone: "doubtful" } as const] : []),
      ...previousNote(uses),
    ],
    whereOf(targets, environments),
  ];
}

/** Many Applications in every environment that changes are only counted. */
function whereOf(targets: readonly ChangeTarget[], environments: number): Line {
  const apps = applicationsOf(targets);
  const isEverywhere =
    environmentCount(targets) === environments && targets.every(({ branch }) => branch === undefined);
  return isEverywhere && apps.length > FEW ? [counted(apps.length, "Application")] : appsByBranch(targets, 3);
}

function environmentCount(targets: readonly ChangeTarget[]): number {
  return new Set(targets.map(({ app }) => app.environment)).size;
}

/** For an image that gets another name, `from` is the whole old reference. */
function isRenamed({ type, from }: VersionMove): boolean {
  return type === "image" && /^[^@]*[/:]/.test(from);
}

/** What the environment before runs, unless this same move reaches it. */
function previousNote(uses: readonly VersionUse[]): Line {
  const moving = new Set(uses.map(({ target }) => target.app.environment));
  const earlier = uses.flatMap(({ move }) => move.previous ?? []).filter(({ environment }) => !moving.has(environment));
  const previous = earlier.find(({ version }) => version !== uses[0]?.move.to) ?? earlier[0];
  if (!previous) return [];
  const { environment, version } = previous;
  const { move } = uses[0] as VersionUse;
  // An earlier environment that is already further on is the usual order. Its version would only distract.
  const isAhead = isDowngrade({ ...move, from: version }) && !isDowngrade(move);
  const runs = version === move.to ? "it" : isAhead ? "a later one" : { code: abridged(version) };
  return [" (", { code: environment }, " runs ", runs, ")"];
}

/** The registry and the full digests are in the diff. */
function lastPart(name: string): string {
  return name.length > 32 ? name.slice(name.lastIndexOf("/") + 1) : name;
}

function abridged(version: string): string {
  return version.replace(/(?:sha256:)?([\da-f]{10})[\da-f]{22,}/g, "$1…");
}
