import { posix } from "node:path";
import { stageOf } from "../fleet/environments.ts";
import type { Definition } from "../model/fleet.ts";
import { isEqual } from "../support/json.ts";
import { groupBy } from "../support/memo.ts";
import { parentOf } from "../support/paths.ts";
import { folderMark, type Reason, unused } from "./candidate.ts";
import { RENDERED_COPY, TEMPLATE } from "./files.ts";
import { pathAndAncestors, type Places } from "./places.ts";
import { definitionsUnder, isAppOfApps, type Trial } from "./trial.ts";

type Test = (trial: Trial) => Reason | undefined;

/** So many folders side by side, each with Applications, are a series. */
const SERIES = 3;

/** Gives a function that tells why a trial which nothing renders is still no root, judging by the others. */
export function strayTest(trials: readonly Trial[], places: Places): Test {
  const tests = [templates, unexpandedSets, renderedCopies, unlistedParts, spareOverlays, examples].map((prepare) =>
    prepare(trials, places),
  );
  return (trial) => tests.map((test) => test(trial)).find(Boolean);
}

/** Among files that are applied as they stand, it is a mistake, such as a set's `{{name}}` without quotes. */
function templates(trials: readonly Trial[]): Test {
  const plain = trials.filter(({ kind, own, mayBeTemplate }) => kind === "file" && own.length > 0 && !mayBeTemplate);
  const folders = new Set(plain.map(({ root }) => parentOf(root.path)));
  return ({ mayBeTemplate, root }) => (mayBeTemplate && !folders.has(parentOf(root.path)) ? TEMPLATE : undefined);
}

/** A set that lacks its clusters would give a chart values that we cannot guess. */
function unexpandedSets(trials: readonly Trial[]): Test {
  const namers = new Map(trials.flatMap((trial) => trial.mayRender.map((folder) => [folder, trial] as const)));
  return ({ kind, root, mayRender }) => {
    if (mayRender.length > 0) return undefined;
    const named = pathAndAncestors(root.path).find((folder) => namers.has(folder));
    const isBesideSetsFolders = kind === "file" && named === parentOf(root.path);
    if (named === undefined || isBesideSetsFolders) return undefined;
    return `in a folder that a set under ${namers.get(named)?.root.path} names`;
  };
}

/** A `# Source:` comment may have been kept in a live file, so it marks a copy only of what is rendered under that name. */
function renderedCopies(trials: readonly Trial[]): Test {
  const isMade = ({ rendered }: Definition): boolean => rendered?.line === undefined;
  const made = groupBy(trials.flatMap(definitionsUnder).filter(isMade), ({ name }) => name);
  return ({ kind, own, fromHelm }) => {
    const isCopy = ({ name, object }: Definition): boolean =>
      made.get(name)?.some((original) => fromHelm || isEqual(original.object.spec, object.spec)) ?? false;
    return kind === "file" && own.length > 0 && own.every(isCopy) ? unused(RENDERED_COPY) : undefined;
  };
}

/** An app-of-apps is spared: it often lies beside the kustomization that it syncs. */
function unlistedParts(trials: readonly Trial[]): Test {
  const assemblers = trials.filter(({ kind, supportOnly }) => kind === "kustomization" && !supportOnly);
  const inUse = new Set([
    ...assemblers.flatMap(({ inputs }) => inputs.map((input) => folderMark(parentOf(input)))),
    ...trials.flatMap(({ renders }) => [...renders]),
  ]);
  return (trial) => {
    if (!(trial.unlisted || trial.commentedOut) || isAppOfApps(trial)) return undefined;
    if (trial.commentedOut) return unused("commented out in a kustomization");
    if (trial.kind === "file") {
      return inUse.has(folderMark(parentOf(trial.root.path)))
        ? "the kustomization beside it does not list it"
        : undefined;
    }
    return trial.own.length <= 1 ? "a base that no kustomization lists" : undefined;
  };
}

/** Applications pick their settings from among these overlays, so one that none picks is not in use. */
function spareOverlays(trials: readonly Trial[]): Test {
  const marks = trials.flatMap(({ renders, claims }) => [...renders, ...claims]);
  const offered = new Set(marks.filter((mark) => mark.endsWith("/")).map((mark) => posix.dirname(mark)));
  return ({ kind, supportOnly, root }) => {
    const folder = parentOf(root.path);
    const isSpare =
      kind === "kustomization" && supportOnly && posix.basename(folder) === "overlays" && offered.has(folder);
    return isSpare ? unused("an overlay that no Application uses") : undefined;
  };
}

/** One that deploys this repository's own files is spared, as a bootstrap may lie in `scripts`. */
function examples(trials: readonly Trial[], { isAmongExamples }: Places): Test {
  const real = trials.filter(
    ({ supportOnly, mayBeTemplate, root }) => !supportOnly && !mayBeTemplate && !isAmongExamples(root.path),
  );
  const realNames = new Set(real.flatMap(({ names }) => names));
  const realFolders = new Set(
    real.flatMap(({ kind, root }) => pathAndAncestors(kind === "file" ? parentOf(root.path) : root.path)),
  );
  const siblings = groupBy(realFolders, parentOf);
  return (trial) => {
    const folder = pathAndAncestors(trial.root.path).find(isAmongExamples);
    if (folder === undefined || real.length === 0) return undefined;
    if (isOneOfASeries(folder, siblings.get(parentOf(folder)) ?? [])) return undefined;
    const isEcho = trial.names.every((name) => realNames.has(name));
    return isEcho || !deploysFromHere(trial) ? "an example or a test" : undefined;
  };
}

/** A `test` beside `prod` is an environment, and a `docs` among many Applications' folders is one more. */
function isOneOfASeries(folder: string, siblings: readonly string[]): boolean {
  const isStage = (path: string): boolean => stageOf(posix.basename(path)) !== undefined;
  return isStage(folder) ? siblings.some(isStage) : folder.includes("/") && siblings.length >= SERIES;
}

function deploysFromHere({ applications }: Trial): boolean {
  return applications.some(
    ({ preparation: { sources, fault } }) => !fault && sources.some(({ fetched }) => fetched?.local),
  );
}
