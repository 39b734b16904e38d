import { isRootAffected } from "../affected.ts";
import type { ChangeContext, Observation, Rule } from "../rule.ts";
import { unusedHelmValues } from "../unused/helm.ts";
import { unusedKustomizeEntries } from "../unused/kustomize.ts";
import { chartChanges, type Reader, sourceChanges, unlessFault } from "../unused/reader.ts";

// Helm values and kustomize entries that the change leaves without any effect.

export const rule: Rule = {
  compare: ({ base, head }, context) => (head ? unusedIn(base, head, context) : []),

  async compareInstance(base, head, context) {
    const found = head.roots
      .filter((root) => isRootAffected(root, context.change))
      .map((root) =>
        unusedIn(
          base.roots.find(({ path }) => path === root.path),
          root,
          context,
        ),
      );
    return (await Promise.all(found)).flat();
  },
};

async function unusedIn(base: Reader | undefined, head: Reader, context: ChangeContext): Promise<Observation[]> {
  if (head.preparation.fault || head.preparation.key === base?.preparation.key) return [];
  const found = sourceChanges(base, head).flatMap((sources) => [
    ...chartChanges(sources).map((charts) => unusedHelmValues(charts, context)),
    unusedKustomizeEntries(sources, context),
  ]);
  // A file that cannot be read fails the render too, which reports it.
  return (await Promise.all(found.map(unlessFault))).flatMap((observations) => observations ?? []);
}
