import { byContent, type Input, textOf } from "../../inputs.ts";

/** What, besides files and values, a chart's output may depend on. When in doubt, each is true. */
export interface TemplateFeatures {
  readonly readsApiVersions: boolean;
  readonly isRandom: boolean;
  /** A template calls `keys` or `values` without sorting, and Go lists a map in random order. */
  readonly isUnordered: boolean;
  readonly readsClock: boolean;
}

const RANDOM =
  /\b(?:rand(?:AlphaNum|Alpha|Ascii|Numeric|Bytes|Int)|uuidv4|shuffle|htpasswd|bcrypt|encryptAES|gen(?:PrivateKey|CA|SelfSignedCert|SignedCert)(?:WithKey)?)\b/;
/** `now` and `keys` are also ordinary words, so they count only inside an action that is not a comment. */
const IN_ACTION = String.raw`\{\{(?!-?\s*/\*)(?:[^{}]*[\s(|])?`;
const CLOCK = new RegExp(String.raw`${IN_ACTION}(?:now|ago)(?=[\s).|}])`);
/** Go's maps have no order. */
const UNORDERED = new RegExp(String.raw`${IN_ACTION}(?:keys|values)(?=[\s)|}])(?![^{}]{0,1000}sortAlpha)`);

/** Whether the same inputs can give another output. */
export type Volatility = Pick<TemplateFeatures, "isRandom" | "isUnordered" | "readsClock">;

const volatilityOfFile = byContent(async (file) => volatilityOfText(await textOf(file)));

export async function volatilityOf(files: readonly Input[]): Promise<Volatility> {
  return combineFeatures(await Promise.all(files.map(volatilityOfFile)));
}

export function volatilityOfText(text: string): Volatility {
  return { isRandom: RANDOM.test(text), isUnordered: UNORDERED.test(text), readsClock: CLOCK.test(text) };
}

export function combineFeatures(all: readonly Partial<TemplateFeatures>[]): TemplateFeatures {
  return {
    readsApiVersions: all.some((each) => each.readsApiVersions),
    isRandom: all.some((each) => each.isRandom),
    isUnordered: all.some((each) => each.isUnordered),
    readsClock: all.some((each) => each.readsClock),
  };
}
