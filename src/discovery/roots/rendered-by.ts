import { memoize } from "../../support/memo.ts";
import { ANY_VALUES, folderKey, type RootCandidate, type SourceKey, sourceKeyOf } from "../candidates/candidate.ts";
import type { RenderedCandidate } from "./rendered-candidate.ts";

/** Gives a function that lists the candidates which render a given one. */
export function rendererFinder(
  candidates: readonly RenderedCandidate[],
): (candidate: RootCandidate & Partial<RenderedCandidate>) => RenderedCandidate[] {
  const [rendering, unevaluated] = [
    indexBy(candidates, ({ renders }) => renders),
    indexBy(candidates, ({ wouldRender }) => wouldRender),
  ];
  return (candidate) => {
    const key = sourceKeyOf(candidate);
    // If an Application cannot be evaluated but its file or kustomization renders, that stays a root in its place.
    const replacesApplication = (candidate.kind === "file" || candidate.kind === "kustomization") && !candidate.fault;
    const keys = candidate.kind === "chart" ? [key, folderKey(candidate.root.path, ANY_VALUES)] : [key];
    // An Application that reads a helmfile is taken to render it for every environment.
    if (candidate.kind === "helmfile") keys.push(candidate.root.path);
    const found = (replacesApplication ? [rendering] : [rendering, unevaluated]).flatMap((index) =>
      keys.flatMap((each) => index.get(each) ?? []),
    );
    return found.filter(
      (other) => other.key !== key && !(other.kind === "helmfile" && other.root.path === candidate.root.path),
    );
  };
}

/** Maps each candidate that another renders to that other. Of two that render each other, the larger stays a root. */
export function ownersOf(candidates: readonly RenderedCandidate[]): Map<RenderedCandidate, RenderedCandidate> {
  const renderersOf = rendererFinder(candidates);
  const renderers = new Map(candidates.map((candidate) => [candidate, new Set(renderersOf(candidate))]));
  const owners = new Map<RenderedCandidate, RenderedCandidate>();
  const staying = new Set<RenderedCandidate>();
  for (const candidate of candidates.toSorted((a, b) => b.applications.length - a.applications.length)) {
    const owner = [...(renderers.get(candidate) ?? [])].find(
      (other) => staying.has(other) || !renderers.get(other)?.has(candidate),
    );
    if (owner) owners.set(candidate, owners.get(owner) ?? owner);
    else staying.add(candidate);
  }
  return owners;
}

function indexBy(
  candidates: readonly RenderedCandidate[],
  keysOf: (candidate: RenderedCandidate) => Iterable<SourceKey>,
): Map<SourceKey, RenderedCandidate[]> {
  const index = new Map<SourceKey, RenderedCandidate[]>();
  for (const candidate of candidates)
    for (const key of keysOf(candidate)) memoize(index, key, () => []).push(candidate);
  return index;
}
