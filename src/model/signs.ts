import type { Preparation } from "./rendering.ts";

// What an Application's inputs are searched for, to tell without a render what it may hold.

/** Between a key and its value YAML allows an anchor, a tag, a comment or a block's header. */
const BEFORE_VALUE = String.raw`(?:(?:[&!]\S{0,100}|[|>][-+\d]{0,2})\s+|#.{0,200}\n\s*){0,4}["']?`;

/** Something that Argo CD itself would read. Only such an Application is rendered during the walk. */
export const MAY_CONCERN_ARGO_CD = anyOf(
  namingKind("Application|ApplicationSet|AppProject|ArgoCD"),
  // A template or a program may choose the kind.
  /argoproj\.io\/v1alpha1["']?\s*(?:,|\n\s*(?:kind:\s*["']?)?\{\{)|kind:[^\n]*\}\}["']?\s+apiVersion:\s*["']?argoproj\.io/,
  /argocd\.argoproj\.io\/secret-type["']?(?!["':]*\s*["']?(?:repo-creds|argocd-))/,
  /argocd-(?:cmd-params-)?cm\b/,
);

export const NAMES_CRD = namingKind("CustomResourceDefinition");
export const NAMES_SECRET = anyOf(namingKind("Secret"), /secretGenerator/);
/** Values that may have a chart make Applications. */
export const NAMES_SOURCE = /^[ -]*repo_?url:/im;

/** Those that can be rendered, and whose inputs match any of the patterns. */
export async function mentioning<T extends { readonly preparation: Preparation }>(
  owners: readonly T[],
  ...patterns: readonly RegExp[]
): Promise<T[]> {
  const isMatch = async ({ preparation }: T): Promise<boolean> =>
    !preparation.fault && (await Promise.all(patterns.map((pattern) => preparation.mentions(pattern)))).includes(true);
  const matches = await Promise.all(owners.map(isMatch));
  return owners.filter((_, index) => matches[index]);
}

/** Finds one of these kinds as the value of `kind`, or of an anchor that `kind` could refer to. */
export function namingKind(kinds: string): RegExp {
  return new RegExp(String.raw`(?:kind["']?\s*:\s*${BEFORE_VALUE}|&[\w-]{1,100} +["']?)(?:${kinds})\b`);
}

export function anyOf(...patterns: readonly RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"));
}
