import { valuesStem } from "../../fleet/environments.ts";
import { groupBy } from "../../support/memo.ts";
import { distinctPathOf } from "../candidates/candidate.ts";
import type { RenderedCandidate } from "../roots/rendered-candidate.ts";
import { environmentOfRoot } from "./root-environment.ts";
import type { RootGroup } from "./root-group.ts";

/** Names each instance for what sets its largest root apart: a values file, an overlay or a folder. */
export function nameInstances(groups: readonly RootGroup[]): string[] {
  const largestRoots = groups.map(({ roots }) => roots.reduce((a, b) => (b.names.length > a.names.length ? b : a)));
  const paths = largestRoots.map(wordsOf);
  const uses = groupBy(
    paths.flatMap((words) => [...new Set(words)]),
    (word) => word,
  );
  const usesOf = (word: string): number => uses.get(word)?.length ?? 0;
  const proposals = largestRoots.map((largest, index) => {
    const words = paths[index] ?? [];
    const unique = words.find((word) => usesOf(word) === 1);
    const distinguishing = words.filter((word) => usesOf(word) < groups.length).join("-");
    const numbered = `${words.at(-1) ?? "root"}-${index + 1}`;
    const isDefaults = largest.kind === "chart" && !largest.variant && unique === undefined;
    const environment = groups[index]?.environments.size === 1 ? environmentOfRoot(largest) : isDefaults && "default";
    return [environment, unique, words.at(-1), words.slice(-2).join("-"), distinguishing, numbered].flatMap(
      (name) => name || [],
    );
  });
  return firstUnique(proposals);
}

/** Takes each instance's first proposed name. Instances whose names clash move on to their next. */
function firstUnique(proposals: readonly (readonly string[])[]): string[] {
  const byFirst = groupBy(proposals, ([first]) => first);
  const clashes = (names: readonly string[]): boolean => names.length > 1 && byFirst.get(names[0])?.length !== 1;
  if (!proposals.some(clashes)) return proposals.map(([first = ""]) => first);
  return firstUnique(proposals.map((names) => (clashes(names) ? names.slice(1) : names)));
}

function wordsOf(candidate: RenderedCandidate): string[] {
  const paths = new Set([candidate.root.path, distinctPathOf(candidate)]);
  return [...new Set([...paths].flatMap((path) => path.split("/").map(valuesStem)))].filter(
    (word) => word && word !== ".",
  );
}
