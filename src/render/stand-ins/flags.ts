import { checkKnown } from "./state.ts";
import { unsupported } from "./unsupported.ts";

export interface Flags {
  readonly positional: readonly string[];
  has(name: string): boolean;
  all(name: string): string[];
  last(name: string): string | undefined;
}

/**
 * Reads a command line. Each entry of `known` lists one flag's spellings, as in `--values -f`, and ends with `=` if the
 * flag takes a value. Any other flag is refused, since the Application may have supplied it.
 */
export function parseFlags(program: string, args: readonly string[], known: readonly string[]): Flags {
  checkKnown(args);
  const positional: string[] = [];
  const found: { name: string; value: string }[] = [];
  const rest = args.toReversed();
  for (let arg = rest.pop(); arg !== undefined; arg = rest.pop()) {
    const [, flag, value] = /^(--?[\w-]+)(?:=(.*))?$/s.exec(arg) ?? [];
    if (flag === undefined) {
      positional.push(arg);
      continue;
    }
    const spellings = known.map((entry) => entry.split(" ")).find((entry) => entry.includes(flag));
    if (!spellings) throw unsupported(`${program} ${flag}`);
    const takesValue = spellings.includes("=");
    if (takesValue || value !== "false")
      found.push({ name: spellings[0] ?? "", value: value ?? (takesValue ? rest.pop() : "") ?? "" });
  }
  const all = (name: string): string[] => found.filter((each) => each.name === name).map(({ value }) => value);
  return { positional, all, has: (name) => all(name).length > 0, last: (name) => all(name).at(-1) };
}
