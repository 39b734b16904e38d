// What each template function does with the Helm values that it is given. One that is not named here reads them whole.

import { ANY_KEY } from "../../../model/helm-values.ts";
import type { Holder, ValueFlow } from "./value-flow.ts";

/** An argument or a result. */
export interface Traced {
  readonly holders: readonly Holder[];
  /** Set for a literal. */
  readonly literal?: string;
  /** The known pieces of a string that `print` or `printf` built. */
  readonly pieces?: readonly string[];
}

export interface CallSite {
  readonly flow: ValueFlow;
  /** The map or list that this call makes. */
  made(): Holder;
  readonly include: (name: Traced, dot: readonly Holder[]) => void;
  readonly tpl: (dot: readonly Holder[]) => void;
}

export const NO_VALUE: Traced = { holders: [] };

const ONLY_TESTS = new Set("not empty eq ne lt le gt ge kindIs kindOf typeIs typeOf typeIsLike all any".split(" "));
const RETURNS_AN_ARGUMENT = new Set(
  "and or default coalesce ternary required deepCopy mustDeepCopy unset concat compact".split(" "),
);

export function traceCall(name: string, args: readonly Traced[], site: CallSite): Traced {
  const { flow } = site;
  const [first = NO_VALUE, second = NO_VALUE, third = NO_VALUE] = args;
  const all = args.flatMap(({ holders }) => holders);
  const keyOf = ({ literal }: Traced): string => literal ?? ANY_KEY;
  const descend = (from: Traced, keys: readonly Traced[]): readonly Holder[] =>
    keys.reduce((holders, key) => flow.field(holders, keyOf(key)), from.holders);
  if (ONLY_TESTS.has(name)) return NO_VALUE;
  if (RETURNS_AN_ARGUMENT.has(name)) return { holders: all };

  switch (name) {
    case "index":
    case "get":
    case "hasKey":
      return { holders: descend(first, args.slice(1)).filter(() => name !== "hasKey") };
    case "dig":
      return { holders: [...descend(args.at(-1) ?? NO_VALUE, args.slice(0, -2)), ...(args.at(-2)?.holders ?? [])] };
    case "first":
      return { holders: flow.field(all, "0") };
    case "keys":
    case "len":
      flow.field(all, ANY_KEY);
      return NO_VALUE;
    case "list":
    case "tuple":
      for (const [index, { holders }] of args.entries()) flow.store(site.made(), String(index), holders);
      return { holders: [site.made()] };
    case "dict":
      for (const [index, { holders }] of args.entries()) {
        if (index % 2 === 1) flow.store(site.made(), keyOf(args[index - 1] ?? NO_VALUE), holders);
      }
      return { holders: [site.made()] };
    case "set":
      for (const target of [site.made(), ...first.holders]) flow.store(target, keyOf(second), third.holders);
      return { holders: [site.made(), ...first.holders] };
    case "omit":
      flow.omit(
        site.made(),
        first.holders,
        args.slice(1).flatMap(({ literal }) => literal ?? []),
      );
      return { holders: [site.made()] };
    case "merge":
    case "mustMerge":
    case "mergeOverwrite":
    case "mustMergeOverwrite":
      for (const target of first.holders) flow.merge(target, all);
      return { holders: all };
    case "include":
      site.include(first, second.holders);
      return NO_VALUE;
    case "tpl":
      flow.readWhole(first.holders);
      site.tpl(second.holders);
      return NO_VALUE;
    case "print":
    case "printf":
      flow.readWhole(all);
      return { holders: [], pieces: args.flatMap(({ literal }) => literal?.split(/%\w/) ?? []).filter(Boolean) };
    default:
      flow.readWhole(all);
      return NO_VALUE;
  }
}
