import { posix } from "node:path";
import type { Definition } from "../../model/fleet.ts";
import { stageOf } from "../../support/environment-names.ts";
import { isEqual } from "../../support/json.ts";
import { groupBy } from "../../support/memo.ts";
import { parentOf } from "../../support/paths.ts";
import { folderKey, unused, type WhyNotARoot } from "../candidates/candidate.ts";
import { type FolderHints, pathAndAncestors } from "../candidates/folder-hints.ts";
import { RENDERED_COPY, UNRENDERED_TEMPLATE } from "../candidates/plain-files.ts";
import { FOLDERS_IN_A_SERIES, MAJORITY, PARKED_FOLDER } from "../heuristics.ts";
import { definitionsUnder, isAppOfApps, type RenderedCandidate } from "./rendered-candidate.ts";

type Test = (candidate: RenderedCandidate) => WhyNotARoot | undefined;

/**
 * Gives a function that tells why a candidate that nothing else renders is still no root, judging by the other
 * candidates.
 */
export function whyNotARootAmong(candidates: readonly RenderedCandidate[], folderHints: FolderHints): Test {
  const tests = [templates, unexpandedSets, renderedCopies, unlistedParts, unusedOverlays, parked, examples].map(
    (prepare) => prepare(candidates, folderHints),
  );
  return (candidate) => tests.map((test) => test(candidate)).find(Boolean);
}

/**
 * A file that looks like a template is one, unless it lies beside ordinary Applications. There it is a mistake to
 * report, such as a set's `{{name}}` without quotes.
 */
function templates(candidates: readonly RenderedCandidate[]): Test {
  const plain = candidates.filter(
    ({ kind, own, mayBeTemplate }) => kind === "file" && own.length > 0 && !mayBeTemplate,
  );
  const folders = new Set(plain.map(({ root }) => parentOf(root.path)));
  return ({ mayBeTemplate, root }) =>
    mayBeTemplate && !folders.has(parentOf(root.path)) ? UNRENDERED_TEMPLATE : undefined;
}

/** A folder that an incomplete set names is probably rendered by that set, with values that cannot be guessed. */
function unexpandedSets(candidates: readonly RenderedCandidate[]): Test {
  const setRoots = new Map(
    candidates.flatMap((candidate) => candidate.mayRender.map((folder) => [folder, candidate] as const)),
  );
  return ({ kind, root, mayRender }) => {
    if (mayRender.length > 0) return undefined;
    const named = pathAndAncestors(root.path).find((folder) => setRoots.has(folder));
    const isBesideSetsFolders = kind === "file" && named === parentOf(root.path);
    if (named === undefined || isBesideSetsFolders) return undefined;
    return `in a folder that a set under ${setRoots.get(named)?.root.path} names`;
  };
}

/**
 * A file is a copy of rendered output if a chart or set makes Applications of the same names, and the file has the same
 * specs or Helm's `# Source:` comment. That comment alone may have been kept in a live file.
 */
function renderedCopies(candidates: readonly RenderedCandidate[]): Test {
  const isMade = ({ rendered }: Definition): boolean => rendered?.line === undefined;
  const made = groupBy(candidates.flatMap(definitionsUnder).filter(isMade), ({ name }) => name);
  return ({ kind, own, fromHelm }) => {
    const isCopy = ({ name, object }: Definition): boolean =>
      made.get(name)?.some((original) => fromHelm || isEqual(original.object.spec, object.spec)) ?? false;
    return kind === "file" && own.length > 0 && own.every(isCopy) ? unused(RENDERED_COPY) : undefined;
  };
}

/**
 * A file or base that no kustomization lists is left over. Not so an app-of-apps, which often lies beside what it
 * syncs.
 */
function unlistedParts(candidates: readonly RenderedCandidate[]): Test {
  const assemblers = candidates.filter(({ kind, controlPlaneOnly }) => kind === "kustomization" && !controlPlaneOnly);
  const inUse = new Set([
    ...assemblers.flatMap(({ inputs }) => inputs.map((input) => folderKey(parentOf(input)))),
    ...candidates.flatMap(({ renders }) => [...renders]),
  ]);
  return (candidate) => {
    if (!(candidate.unlisted || candidate.commentedOut) || isAppOfApps(candidate)) return undefined;
    if (candidate.commentedOut) return unused("commented out in a kustomization");
    if (candidate.kind === "file") {
      return inUse.has(folderKey(parentOf(candidate.root.path)))
        ? "the kustomization beside it does not list it"
        : undefined;
    }
    return candidate.own.length <= 1 ? "a base that no kustomization lists" : undefined;
  };
}

/** An overlay of projects or settings is unused if Applications render its siblings and none renders it. */
function unusedOverlays(candidates: readonly RenderedCandidate[]): Test {
  const keys = candidates.flatMap(({ renders, wouldRender }) => [...renders, ...wouldRender]);
  const offered = new Set(keys.filter((key) => key.endsWith("/")).map((key) => posix.dirname(key)));
  return ({ kind, controlPlaneOnly, root }) => {
    const folder = parentOf(root.path);
    const isUnused =
      kind === "kustomization" && controlPlaneOnly && posix.basename(folder) === "overlays" && offered.has(folder);
    return isUnused ? unused("an overlay that no Application uses") : undefined;
  };
}

/** Where most Applications hang under an app-of-apps, those in a folder such as `backup` are switched off. */
function parked(candidates: readonly RenderedCandidate[]): Test {
  const isParked = ({ kind, root }: RenderedCandidate): boolean =>
    (kind === "file" ? parentOf(root.path) : root.path).split("/").some((name) => PARKED_FOLDER.test(name));
  const others = candidates.filter((each) => !isParked(each) && each.own.length > 0);
  const count = (roots: readonly RenderedCandidate[]): number => roots.flatMap(definitionsUnder).length;
  const hasAppOfApps = count(others.filter(isAppOfApps)) > count(others) * MAJORITY;
  return (candidate) =>
    hasAppOfApps && isParked(candidate) ? unused("parked in a folder that no root applies") : undefined;
}

/**
 * Passes over examples, except one with new names that deploys this repository's files: a bootstrap may lie in
 * `scripts`.
 */
function examples(candidates: readonly RenderedCandidate[], { isAmongExamples }: FolderHints): Test {
  const real = candidates.filter(
    ({ controlPlaneOnly, mayBeTemplate, root }) => !controlPlaneOnly && !mayBeTemplate && !isAmongExamples(root.path),
  );
  const realNames = new Set(real.flatMap(({ names }) => names));
  const realFolders = new Set(
    real.flatMap(({ kind, root }) => pathAndAncestors(kind === "file" ? parentOf(root.path) : root.path)),
  );
  const siblings = groupBy(realFolders, parentOf);
  return (candidate) => {
    const folder = pathAndAncestors(candidate.root.path).find(isAmongExamples);
    if (folder === undefined || real.length === 0) return undefined;
    if (isOneOfASeries(folder, siblings.get(parentOf(folder)) ?? [])) return undefined;
    const repeatsNames = candidate.names.every((name) => realNames.has(name));
    return repeatsNames || !deploysFromHere(candidate) ? "an example or a test" : undefined;
  };
}

/** A `test` beside `prod` is an environment, and a `docs` among many Applications' folders is one more. */
function isOneOfASeries(folder: string, siblings: readonly string[]): boolean {
  const isStage = (path: string): boolean => stageOf(posix.basename(path)) !== undefined;
  return isStage(folder) ? siblings.some(isStage) : folder.includes("/") && siblings.length >= FOLDERS_IN_A_SERIES;
}

function deploysFromHere({ applications }: RenderedCandidate): boolean {
  return applications.some(
    ({ preparation: { sources, fault } }) => !fault && sources.some(({ fetched }) => fetched?.local),
  );
}
