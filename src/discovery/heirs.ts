import { isEqual } from "../support/json.ts";
import { groupBy } from "../support/memo.ts";
import type { Precedent } from "./precedent.ts";
import { tagOf } from "./tags.ts";
import type { Trial } from "./trial.ts";

interface Legacy {
  readonly instance: string;
  readonly root: Trial;
  readonly name: string;
}

/**
 * The base's instance that each of the head's roots continues. A root stays in its instance, and a new one takes the
 * place of a root that is gone, moved or taken over, if it gives the same names.
 */
export function continuations(roots: readonly Trial[], base: Precedent): Map<Trial, string[]> {
  const held = base.instances.flatMap(({ name, roots: own }) => own.map((root) => ({ instance: name, root })));
  const byMark = groupBy(held, ({ root }) => root.mark);
  const continued = new Map<Trial, string[]>();
  for (const root of roots) {
    const instances = byMark.get(root.mark)?.map(({ instance }) => instance);
    if (instances) continued.set(root, instances);
  }

  const staying = new Set(roots.map(({ mark }) => mark));
  const gone = held.filter(({ root }) => !staying.has(root.mark));
  const legacies = groupBy(
    gone.flatMap(({ instance, root }) => root.names.map((name): Legacy => ({ instance, root, name }))),
    ({ name }) => name,
  );
  const bids = roots
    .filter((root) => !continued.has(root))
    .flatMap((heir) => {
      const shared = heir.names.flatMap((name) => legacies.get(name) ?? []);
      return [...groupBy(shared, ({ instance }) => instance)].map(([instance, wanted]) => ({
        heir,
        instance,
        wanted,
        score: likeness(heir, wanted),
      }));
    });
  const taken = new Set<Legacy>();
  for (const { heir, instance, wanted } of bids.sort((a, b) => b.score - a.score)) {
    if (continued.has(heir) || wanted.some((legacy) => taken.has(legacy))) continue;
    continued.set(heir, [instance]);
    for (const legacy of wanted) taken.add(legacy);
  }
  return continued;
}

/** The same environment counts most, then the same content, then how many of the names are the same. */
function likeness(heir: Trial, legacies: readonly Legacy[]): number {
  const forebears = [...new Set(legacies.map(({ root }) => root))];
  const objectsOf = ({ own }: Trial): unknown => own.map(({ object }) => object);
  const tag = tagOf(heir);
  const sameTag = tag !== undefined && forebears.some((root) => tagOf(root) === tag);
  const sameContent = forebears.some(
    (root) => heir.renders.has(root.mark) || isEqual(objectsOf(root), objectsOf(heir)),
  );
  return (sameTag ? 4 : 0) + (sameContent ? 2 : 0) + legacies.length / heir.names.length;
}
