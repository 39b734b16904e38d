import { isRepeat, type Problem, showValue } from "../../kubernetes/server/problem.ts";
import type { JsonObject } from "../../support/json.ts";
import { groupBy } from "../../support/memo.ts";
import { counted, listed } from "../../support/wording.ts";
import { stablePath } from "./wording.ts";

const NAMED = 3;

/** An object with its problems. */
export interface Faulty {
  readonly object: JsonObject;
  readonly problems: readonly Problem[];
}

/**
 * A block that is pasted twice is one fault, however many items it has. Those that the other side repeats too are kept
 * apart, so that an old fault neither hides a new one nor turns new.
 */
export function withRepeatsJoined({ object, problems }: Faulty, other: Faulty | undefined): Problem[] {
  const shared = new Set(other?.problems.filter(isRepeat).map(({ path }) => stablePath(other.object, path)));
  const lists = groupBy(problems, (problem) => {
    if (!isRepeat(problem)) return problem;
    const { path, requirement } = problem;
    const list = path.slice(
      0,
      path.findLastIndex((step) => typeof step === "number"),
    );
    return JSON.stringify([list, requirement, shared.has(stablePath(object, path))]);
  });
  return [...lists.values()].map((alike) => joined(alike, object));
}

function joined(alike: readonly Problem[], object: JsonObject): Problem {
  // Pick the first by name, so that both sides agree on it whatever the order of their lists.
  const placed = alike.map((problem) => ({ problem, place: stablePath(object, problem.path) }));
  const first = placed.reduce((least, each) => (each.place < least.place ? each : least)).problem;
  const rest = alike.filter((problem) => problem !== first);
  if (rest.length === 0) return first;
  const names = rest.flatMap(({ path }) => showValue(object, path) ?? []);
  const others = names.length === rest.length ? listed([...new Set(names)], NAMED) : counted(rest.length, "more item");
  return { ...first, requirement: `${first.requirement}. The same goes for ${others}` };
}
