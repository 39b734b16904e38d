import { groupBy } from "../../model/memo.ts";
import { DEFAULT_NAMESPACE } from "../spec.ts";
import { tagOf } from "./group.ts";
import { commonest, type Trial } from "./trial.ts";

/** Names each instance for what tells its largest root from the others': a values file, an overlay, a folder. */
export function nameInstances(groups: readonly (readonly Trial[])[]): string[] {
  const leaders = groups.map((roots) =>
    roots.reduce((a, b) => (b.applications.length + b.sets.length > a.applications.length + a.sets.length ? b : a)),
  );
  if (groups.length === 1) return [commonest(leaders.map(({ namespace }) => namespace)) ?? DEFAULT_NAMESPACE];
  const paths = leaders.map(wordsOf);
  const proposals = leaders.map((leader, index) => {
    const own = paths[index] ?? [];
    const tag = tagOf(leader);
    const others = paths.filter((_, other) => other !== index);
    const ownWords = own.filter((word) => others.every((path) => !path.includes(word)));
    const notCommon = own.filter((word) => others.some((path) => !path.includes(word)));
    return [tag, ownWords[0], notCommon.join("-"), own.join("-"), `${own.join("-")}-${index + 1}`].filter(
      (name): name is string => Boolean(name),
    );
  });
  for (;;) {
    const clashes = [...groupBy(proposals, (names) => names[0]).values()].filter(({ length }) => length > 1).flat();
    if (!clashes.some((names) => names.length > 1)) return proposals.map(([name = DEFAULT_NAMESPACE]) => name);
    for (const names of clashes) if (names.length > 1) names.shift();
  }
}

function wordsOf({ root, kind, variant }: Trial): string[] {
  const words = root.path
    .replace(/\.(ya?ml|json|jsonnet)$/, "")
    .split("/")
    .filter((word) => word !== ".");
  return kind === "chart" && variant ? [...words, variant] : words;
}
