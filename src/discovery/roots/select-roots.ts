import type { LoadOptions } from "../../fleet/load-instance.ts";
import { groupBy } from "../../support/memo.ts";
import {
  distinctPathOf,
  type PassedOver,
  type RootCandidate,
  type SourceKey,
  sourceKeyOf,
  unused,
  type WhyNotARoot,
} from "../candidates/candidate.ts";
import type { FolderHints } from "../candidates/folder-hints.ts";
import { failsWithoutValues, whyNotARoot } from "./judge-alone.ts";
import { whyNotARootAmong } from "./judge-together.ts";
import { partsOfUnevaluated } from "./kustomization-parts.ts";
import { ownersOf, rendererFinder } from "./rendered-by.ts";
import { definitionsUnder, renderCandidates, type RenderedCandidate } from "./rendered-candidate.ts";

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

/** The cheap kinds come first, since whatever their Applications render need not be rendered as a candidate. */
const RENDER_ORDER: readonly RootCandidate["kind"][] = ["file", "kustomization", "helmfile", "chart", "jsonnet"];

/**
 * Renders the candidates, and keeps those that hold something of Argo CD's and that nothing else renders. `baseRoots`
 * stay even if the change breaks or empties them, unless a new root renders them.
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
    const byPath = groupBy(rendered, ({ root }) => root.path);
    tried = [...tried, ...rendered];
    // What lies under a chart that lacks its values lacks them too.
    const parentsWithoutValues = rendererFinder(rendered.filter(failsWithoutValues));
    const whyNot = (candidate: RenderedCandidate): WhyNotARoot | undefined =>
      whyNotARoot(candidate, byPath.get(candidate.root.path) ?? []) ??
      parentsWithoutValues(candidate).map(renderedUnder)[0];
    kept = [...kept, ...passOver(rendered, whyNot, state)];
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

/** The candidates that no other renders. If one is passed over, whatever only it renders is judged again without it. */
function outermost(kept: readonly RenderedCandidate[], state: SelectionState): RenderedCandidate[] {
  const isBaseRoot = ({ key }: RenderedCandidate): boolean => state.baseRoots.has(key);
  const owned = new Map(
    [...ownersOf(kept)].filter(([candidate, owner]) => !isBaseRoot(candidate) || !isBaseRoot(owner)),
  );
  const unowned = kept.filter((candidate) => !owned.has(candidate));
  const roots = new Set(passOver(unowned, whyNotARootAmong(unowned, state.folderHints), state));
  if ([...owned.values()].some((owner) => !owned.has(owner) && !roots.has(owner))) {
    const rest = kept.filter((candidate) => owned.has(candidate) || roots.has(candidate));
    return outermost(rest, state);
  }
  for (const [candidate, owner] of owned)
    state.passedOver.push({ path: distinctPathOf(candidate), ...renderedUnder(owner) });
  return [...roots];
}

/** Returns the items that have no reason against them, and records the others as passed over. */
function passOver<T extends RootCandidate>(
  items: readonly T[],
  whyNot: (item: T) => WhyNotARoot | undefined,
  state: SelectionState,
): T[] {
  return items.filter((item) => {
    const reason = state.baseRoots.has(sourceKeyOf(item)) ? undefined : whyNot(item);
    if (reason)
      state.passedOver.push({ path: distinctPathOf(item), ...(typeof reason === "string" ? { reason } : reason) });
    return !reason;
  });
}

/** Gives a function that tells why a candidate need not be rendered, given those that have been. */
function whyNotWorthRendering(
  earlier: readonly RenderedCandidate[],
): (candidate: RootCandidate) => WhyNotARoot | undefined {
  const renderersOf = rendererFinder(earlier);
  const hasJsonnetParent = earlier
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
