import type { Hunk } from "../../model/application-change.ts";
import { type ChangeTarget, isApplication, isApplicationSet } from "./targets.ts";

/** Takes out of each ApplicationSet's diff what its Applications' own diffs show. Other targets are returned as they are. */
export function withoutRepeatsInSets(targets: readonly ChangeTarget[]): ChangeTarget[] {
  const specs = targets.filter(({ object }) => isApplication(object) && object.change === "changed");
  const told = new Set(specs.flatMap(({ object }) => object.hunks.flatMap(changedValues)));
  const moves = new Set(specs.flatMap(({ object }) => object.versions.map(({ from, to }) => `${from} ${to}`)));
  const isTold = (hunk: Hunk): boolean =>
    /^spec\.(?:template|generators)/.test(hunk.place) && changedValues(hunk).every((value) => told.has(value));
  return targets.map((target) => {
    const { object } = target;
    if (!isApplicationSet(object) || object.change !== "changed") return target;
    const hunks = object.hunks.filter((hunk) => !isTold(hunk));
    const versions = object.versions.filter(({ from, to }) => !moves.has(`${from} ${to}`));
    return { ...target, object: { ...object, hunks, versions } };
  });
}

/** Each changed line's sign and value. The key is left out, since a generator's parameter fills a field of another name. */
function changedValues({ lines }: Hunk): string[] {
  return lines.filter((line) => !line.startsWith(" ")).map((line) => line.replace(/^(.)[ -]*(?:[\w./-]+: )?/, "$1"));
}
