import { isEqual } from "../../support/json.ts";
import { groupBy } from "../../support/memo.ts";
import type { BaseDiscovery } from "../base-discovery.ts";
import { MATCH_WEIGHTS } from "../heuristics.ts";
import type { RenderedCandidate } from "../roots/rendered-candidate.ts";
import { environmentOfRoot } from "./root-environment.ts";

/** A name that was given by a root which the head no longer has. */
interface BaseName {
  readonly instance: string;
  readonly root: RenderedCandidate;
  readonly name: string;
}

/**
 * Maps the head's roots to the base's instances. A root on both sides stays in its instance. A new root replaces one
 * that is gone if it gives the same names.
 */
export function matchToBase(
  roots: readonly RenderedCandidate[],
  base: BaseDiscovery,
): Map<RenderedCandidate, string[]> {
  const atBase = base.instances.flatMap(({ name, roots: own }) => own.map((root) => ({ instance: name, root })));
  const byKey = groupBy(atBase, ({ root }) => root.key);
  const continued = new Map<RenderedCandidate, string[]>();
  for (const root of roots) {
    const instances = byKey.get(root.key)?.map(({ instance }) => instance);
    if (instances) continued.set(root, instances);
  }

  const staying = new Set(roots.map(({ key }) => key));
  const gone = atBase.filter(({ root }) => !staying.has(root.key));
  const baseNames = groupBy(
    gone.flatMap(({ instance, root }) => root.names.map((name): BaseName => ({ instance, root, name }))),
    ({ name }) => name,
  );
  const matches = roots
    .filter((root) => !continued.has(root))
    .flatMap((newRoot) => {
      const shared = newRoot.names.flatMap((name) => baseNames.get(name) ?? []);
      return [...groupBy(shared, ({ instance }) => instance)].map(([instance, wanted]) => ({
        newRoot,
        instance,
        wanted,
        score: similarity(newRoot, wanted),
      }));
    });
  const taken = new Set<BaseName>();
  for (const { newRoot, instance, wanted } of matches.sort((a, b) => b.score - a.score)) {
    if (continued.has(newRoot) || wanted.some((baseName) => taken.has(baseName))) continue;
    continued.set(newRoot, [instance]);
    for (const baseName of wanted) taken.add(baseName);
  }
  return continued;
}

/** The same environment counts most, then the same content, then how many of the names are the same. */
function similarity(newRoot: RenderedCandidate, baseNames: readonly BaseName[]): number {
  const baseRoots = [...new Set(baseNames.map(({ root }) => root))];
  const objectsOf = ({ own }: RenderedCandidate): unknown => own.map(({ object }) => object);
  const environment = environmentOfRoot(newRoot);
  const sameEnvironment =
    environment !== undefined && baseRoots.some((root) => environmentOfRoot(root) === environment);
  const sameContent = baseRoots.some(
    (root) => newRoot.renders.has(root.key) || isEqual(objectsOf(root), objectsOf(newRoot)),
  );
  return (
    (sameEnvironment ? MATCH_WEIGHTS.environment : 0) +
    (sameContent ? MATCH_WEIGHTS.content : 0) +
    baseNames.length / newRoot.names.length
  );
}
