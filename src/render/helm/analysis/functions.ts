import {
  ANY_KEY,
  asData,
  BUILT,
  CONTEXT,
  DICT,
  fieldOf,
  holds,
  isBuilt,
  isTracked,
  keyOf,
  keysOf,
  LITERAL,
  nestedAt,
  type PossibleValues,
  union,
  VALUES,
} from "./possible-values.ts";
import { printfResult, printResult } from "./texts.ts";

/** What templates do to the maps that they share. */
export interface Mutations {
  /** A top-level value may be another than the chart was given. */
  changesValues: boolean;
  /** Built text may be stored among what was given. */
  storesBuiltText: boolean;
}

type Behaviour = (args: readonly PossibleValues[], mutations: Mutations) => PossibleValues;

/** All that Helm puts in the context, but for the values. */
const CONTEXT_KEYS = ["Files", "Capabilities", "Subcharts", "Chart", "Release", "Template"];

const GROUPS: readonly (readonly [names: string, behaviour: Behaviour])[] = [
  // These tell nothing of what their arguments hold.
  ["not empty hasKey len kindIs kindOf typeIs typeOf true false nil", () => [LITERAL]],
  ["default coalesce and or", (args) => union(...args)],
  ["ternary", (args) => union(...args.slice(0, 2))],
  ["required", (args) => consuming(args.slice(0, 1), args[1] ?? [])],
  ["deepCopy mustDeepCopy", ([value = []]) => value],
  ["omit pick", ([map = []]) => union(map.includes(VALUES) ? asData(map) : map, [LITERAL])],
  ["dict", dict],
  ["list tuple", (args) => union([LITERAL], ...args.map((item, index) => nestedAt(String(index), item)))],
  ["index get", ([map = [], ...keys]) => keys.map(keyOf).reduce(fieldOf, map)],
  [
    "dig",
    (args) =>
      union(
        args.at(-2) ?? [],
        args
          .slice(0, -2)
          .map(keyOf)
          .reduce(fieldOf, args.at(-1) ?? []),
      ),
  ],
  ["first mustFirst", ([list = []]) => fieldOf(list, "0")],
  ["last mustLast", ([list = []]) => fieldOf(list, ANY_KEY)],
  ["print", (args) => consuming(args, printResult(args))],
  ["printf", (args) => consuming(args, printfResult(args))],
  // These neither join texts nor cut them, so they make no action that was not there.
  ["toYaml toJson mustToJson toPrettyJson toString quote squote indent nindent trim", (args) => asData(union(...args))],
  ["append mustAppend prepend concat uniq compact rest sortAlpha keys values pluck", rearranged],
  ["eq ne lt le gt ge int has contains hasPrefix hasSuffix semverCompare", (args) => consuming(args, [LITERAL])],
  ["set unset", set],
  ["merge mustMerge mergeOverwrite mustMergeOverwrite", merge],
];
const BEHAVIOURS = new Map(
  GROUPS.flatMap(([names, behaviour]) => names.split(" ").map((name) => [name, behaviour] as const)),
);

/** The result of one of Helm's functions. Any that is not listed may do anything with the context. */
export function resultOf(name: string, args: readonly PossibleValues[], mutations: Mutations): PossibleValues {
  const behaviour = BEHAVIOURS.get(name);
  if (behaviour) return behaviour(args, mutations);
  rearranged(args, mutations);
  return [BUILT];
}

/** The result of a function that looks all through these arguments. */
function consuming(args: readonly PossibleValues[], result: PossibleValues): PossibleValues {
  asData(union(...args));
  return result;
}

function dict(args: readonly PossibleValues[]): PossibleValues {
  const entries = args.map((possible, index) =>
    index % 2 === 0 ? nestedAt(keyOf(possible), asData(possible)) : nestedAt(keyOf(args[index - 1] ?? []), possible),
  );
  return union([DICT], ...entries);
}

/** The result may hold `.Values` itself, where a change to it would pass unseen. */
function rearranged(args: readonly PossibleValues[], mutations: Mutations): PossibleValues {
  mutations.changesValues ||= holds(union(...args), VALUES);
  return asData(union(...args));
}

function set([map = [], ...entry]: readonly PossibleValues[], mutations: Mutations): PossibleValues {
  const stored = rearranged(entry, mutations);
  mutations.storesBuiltText ||= isBuilt(stored);
  mutations.changesValues ||= map.includes(VALUES) || map.includes(CONTEXT);
  return union(map, stored);
}

/** A merge is deep, so it also writes to the maps inside its arguments, wherever two of them have a key in common. */
function merge(maps: readonly PossibleValues[], mutations: Mutations): PossibleValues {
  const [target = [], ...sources] = maps;
  const data = sources.map((map, index) => {
    const isSafe = index === sources.length - 1 && maps.slice(0, -1).every((other) => hasNoneOf(other, CONTEXT_KEYS));
    return asData(isSafe ? map.filter((fact) => fact !== CONTEXT) : map);
  });
  const hasContext = maps.some((map) => map.includes(CONTEXT));
  mutations.storesBuiltText ||= isBuilt(union(...data));
  mutations.changesValues ||=
    target.includes(VALUES) ||
    maps.flat().some((fact) => keysOf(fact).length > 0 && isTracked(fact)) ||
    (hasContext && maps.some((map) => !isOnlyContext(map) && !hasNoneOf(map, ["Values"])));
  return isOnlyContext(target) ? target : union(...maps);
}

/** Whether it is certainly a dict with none of these keys. */
function hasNoneOf(map: PossibleValues, keys: readonly string[]): boolean {
  return map.every((fact) => fact === DICT || ![ANY_KEY, ...keys].includes(keysOf(fact)[0] ?? ANY_KEY));
}

function isOnlyContext(possible: PossibleValues): boolean {
  return possible.length === 1 && possible[0] === CONTEXT;
}
