import { fail } from "../errors.ts";
import { spend } from "../limits.ts";
import { fn, type Functions, type Runtime } from "../signature.ts";
import { Int, type TemplateFunction } from "../values.ts";

// Mirrors sprig v3.3.0: strings.go, crypto.go, functions.go.

const DIGITS = "0123456789";
const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const PRINTABLE = String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index));

/** Values of the right shape that are the same on every run, or each pull request would seem to change them. */
export function randomFunctions(): Functions {
  const drawing = (alphabet: string): TemplateFunction =>
    fn(["int"], (count, runtime) =>
      draw(count, alphabet.length, runtime)
        .map((index) => alphabet[index])
        .join(""),
    );
  return {
    randAlpha: drawing(LETTERS),
    randAlphaNum: drawing(LETTERS + DIGITS),
    randNumeric: drawing(DIGITS),
    randAscii: drawing(PRINTABLE),
    randBytes: fn(["int"], (count, runtime) =>
      count < 0 ? fail("len out of range") : randomBytes(count, runtime).toString("base64"),
    ),
    randInt: fn(["int", "int"], (least, bound, runtime) => {
      if (bound <= least) fail("invalid argument to Intn");
      return new Int(least + Math.floor(runtime.random() * (bound - least)));
    }),
    shuffle: fn(["string"], (text, runtime) => {
      spend(text.length * 4);
      const ranked = [...text].map((character) => ({ character, rank: runtime.random() }));
      return ranked
        .sort((a, b) => a.rank - b.rank)
        .map(({ character }) => character)
        .join("");
    }),
    uuidv4: fn([], (runtime) =>
      randomBytes(16, runtime)
        .toString("hex")
        .replace(/(.{8})(.{4}).(.{3}).(.{3})/, "$1-$2-4$3-8$4-"),
    ),
  };
}

/** A linear congruential generator that starts at the same place in every template. */
export function seededRandom(): () => number {
  let state = 0x2545f491;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

export function randomBytes(count: number, runtime: Runtime): Buffer {
  return Buffer.from(draw(count, 256, runtime));
}

function draw(count: number, bound: number, runtime: Runtime): number[] {
  spend(Math.max(count, 0));
  return Array.from({ length: count }, () => Math.floor(runtime.random() * bound));
}
