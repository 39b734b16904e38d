import type { Functions } from "../signature.ts";
import type { TemplateFunction } from "../values.ts";
import { argocdFunctions } from "./argocd.ts";
import { builtInFunctions } from "./built-ins.ts";
import { caseFunctions } from "./case.ts";
import { certificateFunctions } from "./certificates.ts";
import { comparisonFunctions } from "./comparison.ts";
import { cryptoFunctions } from "./crypto.ts";
import { dateFunctions } from "./dates.ts";
import { dictFunctions } from "./dicts.ts";
import { encodingFunctions } from "./encoding.ts";
import { listFunctions } from "./lists.ts";
import { logicFunctions } from "./logic.ts";
import { mathFunctions } from "./math.ts";
import { pathFunctions } from "./paths.ts";
import { randomFunctions } from "./random.ts";
import { regexFunctions } from "./regex.ts";
import { stringFunctions } from "./strings.ts";
import { urlFunctions } from "./urls.ts";
import { versionFunctions } from "./versions.ts";

// Mirrors Argo CD v3.5.1: applicationset/utils/utils.go.
// Mirrors sprig v3.3.0: functions.go.

/** Each group is built when a name is first looked up in it, so the most used come first. */
const GROUPS: readonly (() => Functions)[] = [
  builtInFunctions,
  comparisonFunctions,
  logicFunctions,
  stringFunctions,
  argocdFunctions,
  dictFunctions,
  listFunctions,
  caseFunctions,
  encodingFunctions,
  pathFunctions,
  mathFunctions,
  regexFunctions,
  versionFunctions,
  urlFunctions,
  cryptoFunctions,
  dateFunctions,
  randomFunctions,
  certificateFunctions,
];
const built: Functions[] = [];

/** Argo CD withholds sprig's `env`, `expandenv` and `getHostByName`, so they are unknown here too. */
export function findFunction(name: string): TemplateFunction | undefined {
  for (const [index, build] of GROUPS.entries()) {
    const functions = (built[index] ??= build());
    if (Object.hasOwn(functions, name)) return functions[name];
  }
  return undefined;
}
