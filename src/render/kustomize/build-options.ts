import { isAtLeast } from "../../argocd/version.ts";
import { needing, NotEvaluatedError, RefusedError } from "../../support/errors.ts";
import type { Source } from "../contract.ts";

export interface BuildOptions {
  /** Those that kustomize is given. */
  readonly flags: readonly string[];
  readonly enablesHelm: boolean;
  /** Set when the pull request lifts the load restrictor. It stays in force until that is on the target branch. */
  readonly untrustedOption?: string;
}

export const ENABLE_HELM = "--enable-helm";
export const NO_LOAD_RESTRICTIONS = "--load-restrictor LoadRestrictionsNone";

const TAKES_VALUE =
  /^(?:-[oe]|--(?:load[-_]restrictor|reorder|helm-(?:command|kube-version|api-versions)|output|env|mount|network-name))$/;
const HARMLESS =
  /^--(?:enable-helm|enable-managedby-label|helm-debug|stack-trace|reorder|helm-kube-version|helm-api-versions)(?:=|$)|^--load[-_]restrictor=LoadRestrictionsRootOnly$/;
/** Never passed on, even from the target branch, since the pull request would choose the program. */
const FOR_PLUGINS =
  /^(?:-e|--(?:enable[-_]alpha[-_]plugins|enable-exec|enable-star|network|network-name|mount|env|as-current-user))(?:=|$)/;
/** It names a program in Argo CD's image, for which our Helm stands in. */
const HELM_COMMAND = /^--helm-command(?:=|$)/;
const LOAD_RESTRICTOR = /^--load[-_]restrictor=/;
const WRITES_FILES = /^(?:-o|--output)/;

export async function resolveBuildOptions(source: Source): Promise<BuildOptions> {
  const all = splitOptions(configuredOptions(source));
  const wanted = all.filter((option) => !FOR_PLUGINS.test(option) && !HELM_COMMAND.test(option));
  const needingTrust = wanted.filter((option) => !HARMLESS.test(option));
  const trusted = needingTrust.length > 0 ? splitOptions((await source.request.trustedBuildOptions()).join(" ")) : [];
  const rejected = needingTrust.filter((option) => WRITES_FILES.test(option) || !trusted.includes(option));
  // Only the load restrictor can safely be ignored: a build that succeeds with it gives the same output without it.
  const unknown = rejected.find((option) => !LOAD_RESTRICTOR.test(option));
  if (unknown) throw untrustedOptionFault(unknown);
  return {
    flags: wanted.filter((option) => !rejected.includes(option)),
    enablesHelm: all.some((option) => /^--enable-helm(?:=(?:true|True|TRUE|t|T|1))?$/.test(option)),
    untrustedOption: rejected[0],
  };
}

/** Whether these options count the same in a pull request as on the target branch. */
export function areHarmless(options: readonly string[]): boolean {
  return splitOptions(options.join(" ")).every((option) => HARMLESS.test(option));
}

export function untrustedOptionFault(option: string): NotEvaluatedError {
  return new NotEvaluatedError(`kustomize.buildOptions has ${option.split("=")[0]}, which wetdiff does not obey here`, {
    reason: "plugin",
    remedy:
      "An option that could read or write other files counts only once it is on the target branch. Merge it first.",
  });
}

/** The key of argocd-cm that holds a source's build options. */
export function buildOptionsKey({ spec, request: { settings } }: Source): string {
  const version = spec.kustomize?.version;
  return version && !isAtLeast(settings.version, "3.2")
    ? `kustomize.buildOptions.${version}`
    : "kustomize.buildOptions";
}

function configuredOptions(source: Source): string {
  const { values } = source.request.settings;
  const version = source.spec.kustomize?.version;
  if (version && (values[`kustomize.path.${version}`] ?? values[`kustomize.version.${version}`]) === undefined) {
    // Our own kustomize stands in for every version, so any path will do.
    const need = { key: `kustomize.path.${version}`, value: "kustomize" };
    source.reads.neededSettings.push(need);
    throw needing(need, new RefusedError(`kustomize version ${version} is not registered`));
  }
  return values[buildOptionsKey(source)] ?? "";
}

/** One word for each option, with its value after an equals sign. */
function splitOptions(text: string): string[] {
  const words = text.split(/\s+/).filter(Boolean).reverse();
  const options: string[] = [];
  for (let word = words.pop(); word !== undefined; word = words.pop()) {
    options.push(TAKES_VALUE.test(word) ? `${word}=${words.pop() ?? ""}` : word);
  }
  return options;
}
