import type { LoadOptions } from "../../fleet/load-instance.ts";
import { groupBy } from "../../support/memo.ts";
import { type RootCandidate, type SourceKey, sourceKeyOf, type PassedOver, distinctPathOf, type WhyNotARoot, unused } from "../candidates/candidate.ts";
import { whyNotARoot } from "./judge-alone.ts";
import { ownersOf, rendererFinder } from "./rendered-by.ts";
import type { FolderHints } from "../candidates/folder-hints.ts";
import { partsOfUnevaluated } from "./kustomization-parts.ts";
import { whyNotARootAmong } from "./judge-together.ts";
import { definitionsUnder, type RenderedCandidate, renderCandidates } from "./rendered-candidate.ts";

export interface RootSelection {
  readonly roots: readonly RenderedCandidate[];
  readonly passedOver: readonly PassedOver[];
  /** Every candidate that was rendered, kept or not. */
  readonly tried: readonly RenderedCandidate[];
}

interface SelectionState {
  readonly baseRoots: ReadonlySet<SourceKey>;
  readonly folderHints: FolderHints;
  readonly passedOver: PassedOver[];
}

/** The cheap kinds first: what their Applications render need not be tried at all. */
const RENDER_ORDER: readonly RootCandidate["kind"][] = ["file", "kustomization", "chart", "jsonnet"];

/**
 * Keeps the candidates that give something and that nothing else renders. The `established` ones are the base's roots.
 * They stay however the change breaks or empties them, unless a new root takes them over.
 */
export async function selectRoots(
  candidates: readonly RootCandidate[],
  options: LoadOptions,
  { baseRoots, folderHints }: Pick<SelectionState, "baseRoots" | "folderHints">,
): Promise<RootSelection> {
  const state: SelectionState = { baseRoots, folderHints, passedOver: [] };
  let tried: RenderedCandidate[] = [];
  let kept: RenderedCandidate[] = [];
  const renderAll = async (batch: readonly RootCandidate[]): Promise<void> => {
    const rendered = await renderCandidates(batch, options);
    const families = groupBy(rendered, ({ root }) => root.path);
    tried = [...tried, ...rendered];
    kept = [...kept, ...passOver(rendered, (candidate) => whyNotARoot(candidate, families.get(candidate.root.path) ?? []), state)];
  };

  const current = passOver(
    candidates,
    ({ root }) => (folderHints.isRetired(root.path) ? "archived or disabled" : undefined),
    state,
  );
  for (const kind of RENDER_ORDER) {
    const batch = current.filter((candidate) => candidate.kind === kind);
    if (batch.length > 0) await renderAll(passOver(batch, whyNotWorthRendering(kept), state));
  }
  const nextParts = (): RootCandidate[] => partsOfUnevaluated(kept, { tried, baseRoots });
  for (let parts = nextParts(); parts.length > 0; parts = nextParts()) await renderAll(parts);
  return { roots: outermost(kept, state), passedOver: state.passedOver, tried };
}

/** Those that no other renders, less the strays. What only a stray renders is considered again without it. */
function outermost(kept: readonly RenderedCandidate[], state: SelectionState): RenderedCandidate[] {
  const isBaseRoot = ({ key }: RenderedCandidate): boolean => state.baseRoots.has(key);
  const owned = new Map([...ownersOf(kept)].filter(([candidate, owner]) => !isBaseRoot(candidate) || !isBaseRoot(owner)));
  const unowned = kept.filter((candidate) => !owned.has(candidate));
  const roots = new Set(passOver(unowned, whyNotARootAmong(unowned, state.folderHints), state));
  if ([...owned.values()].some((owner) => !owned.has(owner) && !roots.has(owner))) {
    const rest = kept.filter((candidate) => owned.has(candidate) || roots.has(candidate));
    return outermost(rest, state);
  }
  for (const [candidate, owner] of owned) state.passedOver.push({ path: distinctPathOf(candidate), ...renderedUnder(owner) });
  return [...roots];
}

/** Drops the items that have a reason against them, and notes it. */
function passOver<T extends RootCandidate>(items: readonly T[], whyNot: (item: T) => WhyNotARoot | undefined, state: SelectionState): T[] {
  return items.filter((item) => {
    const reason = state.baseRoots.has(sourceKeyOf(item)) ? undefined : whyNot(item);
    if (reason) state.passedOver.push({ path: distinctPathOf(item), ...(typeof reason === "string" ? { reason } : reason) });
    return !reason;
  });
}

/** Gives a function that tells why a candidate is not worth rendering, after these trials. */
function whyNotWorthRendering(rendered: readonly RenderedCandidate[]): (candidate: RootCandidate) => WhyNotARoot | undefined {
  const renderersOf = rendererFinder(rendered);
  const hasJsonnetParent = rendered
    .flatMap(definitionsUnder)
    .some(({ rendered }) => rendered?.file?.endsWith(".jsonnet"));
  return (candidate) => {
    const [renderer] = renderersOf(candidate);
    if (renderer) return renderedUnder(renderer);
    const isUnused = candidate.kind === "jsonnet" && hasJsonnetParent;
    return isUnused ? unused("a Jsonnet program that no Application renders") : undefined;
  };
}

function renderedUnder({ root }: RenderedCandidate): ReturnType<typeof unused> {
  return unused(`rendered under ${root.path}`);
}
