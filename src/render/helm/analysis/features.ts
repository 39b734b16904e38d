import { actionsIn } from "../../../gotemplate/scanner.ts";
import { byContent, type Input, textOf } from "../../inputs.ts";

/** What, besides files and values, a chart's output may depend on. When in doubt, each is true. */
export interface TemplateFeatures {
  readonly readsApiVersions: boolean;
  /** Set when it asks about these API versions only. */
  readonly apiNames?: readonly string[] | undefined;
  readonly isRandom: boolean;
  /** A template calls `keys` or `values` without sorting, and Go lists a map in random order. */
  readonly isUnordered: boolean;
  readonly readsClock: boolean;
  /** One of the last three comes from a value or a file that `tpl` may run, and not only from templates/. */
  readonly variesInTpl: boolean;
}

const RANDOM =
  /\b(?:rand(?:AlphaNum|Alpha|Ascii|Numeric|Bytes|Int)|uuidv4|shuffle|htpasswd|bcrypt|encryptAES|gen(?:PrivateKey|CA|SelfSignedCert|SignedCert)(?:WithKey)?)\b/;
/** `now` and `keys` are also ordinary words, so they count only inside an action that is not a comment. */
const IN_ACTION = String.raw`\{\{(?!-?\s*/\*)(?:[^{}]*[\s(|])?`;
const CLOCK = new RegExp(String.raw`${IN_ACTION}(?:now|ago)(?=[\s).|}])`);
/** Go's maps have no order. */
const UNORDERED = new RegExp(String.raw`${IN_ACTION}(?:keys|values)(?=[\s)|}])(?![^{}]{0,1000}sortAlpha)`);

/** The name of any of these functions. With a colon after it, `values` is a key of the YAML. */
export const VARYING_FUNCTION = new RegExp(String.raw`${RANDOM.source}|(?<![\w.$])(?:now|ago|keys|values)\b(?!:)`);

/** Whether the same inputs can give another output. */
export type Volatility = Pick<TemplateFeatures, "isRandom" | "isUnordered" | "readsClock">;

const volatilityOfFile = byContent(async (file) => volatilityOfText(await textOf(file)));

export async function volatilityOf(files: readonly Input[]): Promise<Volatility> {
  return combineFeatures(await Promise.all(files.map(volatilityOfFile)));
}

/** For a file that `tpl` may run. Outside its actions, as in a README or a CRD, `bcrypt` is only a word. */
export const volatilityOfActions = byContent(async (file) => {
  const text = await textOf(file);
  const actions = [...actionsIn(text)].map(({ code }) => code);
  return volatilityOfText(actions.includes(undefined) ? text : actions.map((code) => `{{ ${code} }}`).join(""));
});

export function mayVary({ isRandom, isUnordered, readsClock }: Volatility): boolean {
  return isRandom || isUnordered || readsClock;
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
    variesInTpl: all.some((each) => each.variesInTpl),
  };
}
