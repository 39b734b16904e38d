import { isEqual } from "../../support/json.ts";
import { groupBy } from "../../support/memo.ts";
import type { BaseDiscovery } from "../base-discovery.ts";
import { environmentOfRoot } from "./root-environment.ts";
import type { RenderedCandidate } from "../roots/rendered-candidate.ts";

interface BaseName {
  readonly instance: string;
  readonly root: RenderedCandidate;
  readonly name: string;
}

/**
 * The base's instance that each of the head's roots continues. A root stays in its instance, and a new one takes the
 * place of a root that is gone, moved or taken over, if it gives the same names.
 */
export function matchToBase(roots: readonly RenderedCandidate[], base: BaseDiscovery): Map<RenderedCandidate, string[]> {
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
  const sameEnvironment = environment !== undefined && baseRoots.some((root) => environmentOfRoot(root) === environment);
  const sameContent = baseRoots.some(
    (root) => newRoot.renders.has(root.key) || isEqual(objectsOf(root), objectsOf(newRoot)),
  );
  return (sameEnvironment ? 4 : 0) + (sameContent ? 2 : 0) + baseNames.length / newRoot.names.length;
}
