import { NotEvaluatedError } from "../../model/errors.ts";
import { toJsonText } from "../../model/json.ts";
import { groupBy } from "../../model/memo.ts";
import { PRODUCTION, stageOf } from "../environments.ts";
import { rootId, valueFilesOf } from "../spec.ts";
import type { WalkOptions } from "../walk.ts";
import type { Candidate, PassedOver } from "./candidate.ts";
import { folderOf } from "./kustomizations.ts";
import { markOf, type Trial, tryCandidate } from "./trial.ts";

/** The cheap kinds first: what their Applications render need not be tried at all. */
const WAVES: readonly Candidate["kind"][] = ["file", "kustomization", "chart", "jsonnet"];
const ASIDE =
  /(^|\/)(docs?|documentation|examples?|samples?|tests?|hack|scripts|_?templates?|_?archived?|deprecated|disabled|old)\//i;

/** Keeps the candidates that give something and that nothing else renders. `wanted` are the base's roots, by id. */
export async function selectRoots(
  candidates: readonly Candidate[],
  options: WalkOptions,
  wanted: ReadonlySet<string>,
): Promise<{ roots: Trial[]; passedOver: PassedOver[] }> {
  const passedOver: PassedOver[] = [];
  const sift = <T extends Candidate>(items: readonly T[], reasonFor: (item: T) => string | undefined): T[] =>
    items.filter((item) => {
      const reason = reasonFor(item);
      if (reason) passedOver.push({ path: valueFilesOf(item.root)[0] ?? item.root.path, reason });
      return !reason;
    });

  let trials: Trial[] = [];
  for (const kind of WAVES) {
    const renderers = renderersByMark(trials);
    const readsJsonnet = kind === "jsonnet" && [...renderers.keys()].some((mark) => mark.endsWith(".jsonnet"));
    const wave = sift(
      candidates.filter((candidate) => candidate.kind === kind),
      (candidate) => {
        const [renderer] = renderers.get(markOf(candidate)) ?? [];
        if (renderer) return `rendered under ${renderer.root.path}`;
        return readsJsonnet ? "a Jsonnet program that no Application renders" : undefined;
      },
    );
    const tried = await Promise.all(wave.map((candidate) => tryCandidate(candidate, options)));
    const byPath = groupBy(tried, ({ root }) => root.path);
    const judged = sift(tried, (trial) =>
      wanted.has(rootId(trial.root)) && trial.walked?.fault
        ? undefined
        : whyIdle(trial, byPath.get(trial.root.path) ?? []),
    );
    trials = [...trials, ...judged];
  }

  const owners = topmost(trials);
  trials = sift(trials, (trial) => (owners.has(trial) ? `rendered under ${owners.get(trial)?.root.path}` : undefined));
  const kept = trials;
  const made = madeObjects(kept);
  const guessed = new Map(kept.flatMap((trial) => trial.mayRender.map((folder) => [folder, trial] as const)));
  const managed = new Set([...renderersByMark(kept).keys()]);
  const assembled = new Set(
    kept
      .filter(({ kind, supportOnly }) => kind === "kustomization" && !supportOnly)
      .flatMap(({ walked }) => walked?.preparation.inputs.map(folderOf) ?? []),
  );
  const hasOthers = kept.some((trial) => !trial.supportOnly && !ASIDE.test(`${trial.root.path}/`));
  const roots = sift(kept, (trial) => {
    const { kind, root, own, applications, unlisted } = trial;
    const folder = folderOf(root.path);
    const guesser = ancestorsOf(root.path)
      .map((path) => guessed.get(path))
      .find((other) => other && other !== trial && !trial.mayRender.length);
    const isParent = applications.some(({ definition }) => definition.parent.type === "application");
    if (guesser) return `in a folder that a set under ${guesser.root.path} names`;
    if (kind === "file" && own.length > 0 && own.every(({ object }) => made.has(fingerprintOf(object))))
      return "a committed copy of rendered output";
    if (unlisted && !isParent && (managed.has(`${folder}/kustomization.yaml`) || assembled.has(folder)))
      return "the kustomization beside it does not list it";
    const isAside = hasOthers && ASIDE.test(`${root.path}/`) && !wanted.has(rootId(root));
    return isAside && !applications.some(({ preparation }) => preparation.inputs.length > 0 && !preparation.fault)
      ? "an example or a test"
      : undefined;
  });
  return { roots, passedOver };
}

/** Why a candidate that was tried is no root by itself. */
function whyIdle(trial: Trial, ofSameChart: readonly Trial[]): string | undefined {
  const { kind, walked, own, variant, supportOnly } = trial;
  if (walked?.fault) {
    const isOptional = kind === "chart" || kind === "jsonnet" || supportOnly;
    const isOurs = walked.fault instanceof NotEvaluatedError && (variant !== undefined || ofSameChart.length === 1);
    return isOptional && !isOurs ? `it does not render by itself: ${walked.fault.message.split("\n")[0]}` : undefined;
  }
  if (own.length === 0) return supportOnly || kind !== "chart" ? undefined : "it renders no Application";
  if (kind !== "chart") return undefined;
  const output = (each: Trial): string => each.own.map(({ object }) => fingerprintOf(object)).join();
  const defaults = ofSameChart.find((each) => each.variant === undefined);
  const variants = ofSameChart.filter((each) => each.variant !== undefined && each.own.length > 0);
  const distinct = variants.filter(
    (each) => !defaults || output(each) !== output(defaults) || stageOf(each.variant ?? "") !== undefined,
  );
  if (variant !== undefined)
    return distinct.includes(trial) ? undefined : "it changes nothing in what the chart renders";
  // Beside a lone values-dev.yaml, the defaults are most likely production's.
  const isProduction = distinct.length === 1 && (stageOf(distinct[0]?.variant ?? "") ?? PRODUCTION) < PRODUCTION;
  return distinct.length === 0 || isProduction
    ? undefined
    : "the chart's defaults, which each environment's values complete";
}

/** For each candidate that another renders, the one that stays. Of those that render each other, the first does. */
function topmost(trials: readonly Trial[]): Map<Trial, Trial> {
  const renderers = renderersByMark(trials);
  const renderersOf = (trial: Trial): Trial[] =>
    (renderers.get(markOf(trial)) ?? []).filter((other) => other !== trial);
  const owners = new Map<Trial, Trial>();
  const stays = new Set<Trial>();
  for (const trial of trials.toSorted((a, b) => b.applications.length - a.applications.length)) {
    const owner = renderersOf(trial).find((other) => stays.has(other) || !trial.renders.has(markOf(other)));
    if (owner) owners.set(trial, owners.get(owner) ?? owner);
    else stays.add(trial);
  }
  return owners;
}

function renderersByMark(trials: readonly Trial[]): Map<string, Trial[]> {
  const marks = groupBy(
    trials.flatMap((trial) => [...trial.renders].map((mark) => ({ mark, trial }))),
    ({ mark }) => mark,
  );
  return new Map([...marks].map(([mark, entries]) => [mark, entries.map(({ trial }) => trial)]));
}

/** The Applications and sets that a renderer or a set makes. */
function madeObjects(trials: readonly Trial[]): Set<string> {
  const definitions = trials.flatMap(({ kind, applications, sets }) =>
    [...applications, ...sets]
      .map(({ definition }) => definition)
      .filter(({ parent }) => kind !== "file" || parent.type !== "root"),
  );
  return new Set(
    definitions.filter(({ rendered }) => rendered?.line === undefined).map(({ object }) => fingerprintOf(object)),
  );
}

function fingerprintOf({ kind, metadata, spec }: Record<string, unknown>): string {
  const name = (metadata as { name?: unknown } | undefined)?.name;
  return toJsonText([kind, name, spec]).split(/[,{}]/).sort().join();
}

function ancestorsOf(path: string): string[] {
  return path.split("/").map((_, index, names) => names.slice(0, index + 1).join("/"));
}
