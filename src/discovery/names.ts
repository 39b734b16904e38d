import { valuesStem } from "../fleet/environments.ts";
import { groupBy } from "../support/memo.ts";
import { placeOf } from "./candidate.ts";
import type { Group } from "./membership.ts";
import { tagOf } from "./tags.ts";
import type { Trial } from "./trial.ts";

/** Names each of several instances for what tells its largest root from the others': a values file, an overlay, a folder. */
export function nameInstances(groups: readonly Group[]): string[] {
  const leaders = groups.map(({ roots }) => roots.reduce((a, b) => (b.names.length > a.names.length ? b : a)));
  const paths = leaders.map(wordsOf);
  const uses = groupBy(
    paths.flatMap((words) => [...new Set(words)]),
    (word) => word,
  );
  const usesOf = (word: string): number => uses.get(word)?.length ?? 0;
  const proposals = leaders.map((leader, index) => {
    const words = paths[index] ?? [];
    const unique = words.find((word) => usesOf(word) === 1);
    const telling = words.filter((word) => usesOf(word) < groups.length).join("-");
    const numbered = `${words.at(-1) ?? "root"}-${index + 1}`;
    const isDefaults = leader.kind === "chart" && !leader.variant && unique === undefined;
    const tag = groups[index]?.tags.size === 1 ? tagOf(leader) : isDefaults && "default";
    return [tag, unique, words.at(-1), words.slice(-2).join("-"), telling, numbered].flatMap((name) => name || []);
  });
  return settle(proposals);
}

/** Those whose first proposals clash each move on to their next. */
function settle(proposals: readonly (readonly string[])[]): string[] {
  const byFirst = groupBy(proposals, ([first]) => first);
  const mustYield = (names: readonly string[]): boolean => names.length > 1 && byFirst.get(names[0])?.length !== 1;
  if (!proposals.some(mustYield)) return proposals.map(([first = ""]) => first);
  return settle(proposals.map((names) => (mustYield(names) ? names.slice(1) : names)));
}

function wordsOf(trial: Trial): string[] {
  const paths = new Set([trial.root.path, placeOf(trial)]);
  return [...new Set([...paths].flatMap((path) => path.split("/").map(valuesStem)))].filter(
    (word) => word && word !== ".",
  );
}
