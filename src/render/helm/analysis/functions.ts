// What each of Helm's template functions may return, and which shared maps it may change.

import {
  ANY_KEY,
  AS_WRITTEN,
  asData,
  BUILT,
  CONTEXT,
  DICT,
  fieldOf,
  holds,
  isBuilt,
  isContextOrValues,
  keyOf,
  keysOf,
  nestedAt,
  type PossibleValues,
  union,
  VALUES,
} from "./possible-values.ts";
import { printfResult, printResult } from "./texts.ts";

/** What templates do to the maps that they share. */
export interface Mutations {
  /** A top-level key of `.Values` may have been changed. */
  changesValues: boolean;
  /** Computed text may have been stored in a map, from where `tpl` could run it. */
  storesBuiltText: boolean;
}

type Behaviour = (args: readonly PossibleValues[], mutations: Mutations) => PossibleValues;

/** The keys of Helm's top-level context, except `Values`. */
const CONTEXT_KEYS = ["Files", "Capabilities", "Subcharts", "Chart", "Release", "Template"];

const GROUPS: readonly (readonly [names: string, behaviour: Behaviour])[] = [
  // Their results contain nothing of their arguments.
  ["not empty hasKey len kindIs kindOf typeIs typeOf true false nil", () => [AS_WRITTEN]],
  ["default coalesce and or", (args) => union(...args)],
  ["ternary", (args) => union(...args.slice(0, 2))],
  ["required", (args) => consuming(args.slice(0, 1), args[1] ?? [])],
  ["deepCopy mustDeepCopy", ([value = []]) => value],
  ["omit pick", ([map = []]) => union(map.includes(VALUES) ? asData(map) : map, [AS_WRITTEN])],
  ["dict", dict],
  ["list tuple", (args) => union([AS_WRITTEN], ...args.map((item, index) => nestedAt(String(index), item)))],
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
  // These neither join nor cut strings, so they cannot create a new `{{ }}` action.
  ["toYaml toJson mustToJson toPrettyJson toString quote squote indent nindent trim", (args) => asData(union(...args))],
  ["append mustAppend prepend concat uniq compact rest sortAlpha keys values pluck", rearranged],
  ["eq ne lt le gt ge int has contains hasPrefix hasSuffix semverCompare", (args) => consuming(args, [AS_WRITTEN])],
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

/** For a function that inspects its arguments in depth. The analysis gives up if one of them contains the context. */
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

/**
 * For a function that returns its arguments in another structure. Changes to a `.Values` in there cannot be followed.
 */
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
    maps.flat().some((fact) => keysOf(fact).length > 0 && isContextOrValues(fact)) ||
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
