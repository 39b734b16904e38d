import { byContent, type Input, textOf } from "../inputs.ts";
import { printsContext } from "./context.ts";
import { EVERYTHING, reachOf } from "./reach.ts";

/** What some templates can do. Each errs towards yes. */
export interface Traits {
  /** The prefixes of the paths that they can read through `.Files`. */
  readonly reach: readonly string[];
  /** They call `tpl`, so values and files can be templates too. */
  readonly evaluatesText: boolean;
  readonly readsApiVersions: boolean;
  readonly isRandom: boolean;
  readonly readsClock: boolean;
}

const RANDOM =
  /\b(?:rand(?:AlphaNum|Alpha|Ascii|Numeric|Bytes|Int)|uuidv4|shuffle|htpasswd|bcrypt|encryptAES|gen(?:PrivateKey|CA|SelfSignedCert|SignedCert)(?:WithKey)?)\b/;
/** Common words count only in an action that is no comment. */
const IN_ACTION = String.raw`\{\{(?!-?\s*/\*)(?:[^{}]*[\s(|])?`;
const CLOCK = new RegExp(String.raw`${IN_ACTION}(?:now|ago)(?=[\s).|}])`);
/** Go's maps have no order. */
const UNORDERED = new RegExp(String.raw`${IN_ACTION}(?:keys|values)(?=[\s)|}])(?![^{}]{0,1000}sortAlpha)`);
const API_VERSIONS = /APIVersions|Capabilities\b(?!\.(?:KubeVersion|HelmVersion))/;

const traitsOfFile = byContent(async (file) => traitsOfText(await textOf(file)));

export async function traitsOf(files: readonly Input[]): Promise<Traits> {
  return combine(await Promise.all(files.map(traitsOfFile)));
}

export function traitsOfText(text: string): Traits {
  const readsAll = printsContext(text);
  return {
    reach: readsAll ? [EVERYTHING] : reachOf(text),
    evaluatesText: /\btpl\b/.test(text),
    readsApiVersions: readsAll || API_VERSIONS.test(text),
    isRandom: RANDOM.test(text) || UNORDERED.test(text),
    readsClock: CLOCK.test(text),
  };
}

export function combine(all: readonly Traits[]): Traits {
  return {
    reach: [...new Set(all.flatMap((each) => each.reach))].sort(),
    evaluatesText: all.some((each) => each.evaluatesText),
    readsApiVersions: all.some((each) => each.readsApiVersions),
    isRandom: all.some((each) => each.isRandom),
    readsClock: all.some((each) => each.readsClock),
  };
}
