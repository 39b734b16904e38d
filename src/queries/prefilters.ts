import type { Preparation } from "../model/rendering.ts";

// Prefilters: what an Application's inputs are searched for, to tell without a render what it may hold. A template or a
// program can build an object in any way, but it has to spell the API group somewhere, so they look for that.

/** Between a key and its value YAML allows an anchor, a tag, a comment or a block's header. */
const BEFORE_VALUE = String.raw`(?:(?:[&!]\S{0,100}|[|>][-+\d]{0,2})\s+|#.{0,200}\n\s*){0,4}["']?`;

/** The kinds of Argo Rollouts, Workflows and Events, which share Argo CD's API group, and those that are no Application. */
const OTHER_ARGO_KIND = String.raw`kind["']?: *["']?(?:Rollout|Experiment|\w*(?:Analysis|Workflow)\w*|Sensor|Event(?:Source|Bus)|AppProject|ArgoCD)\b`;

/** Argo CD's API group, wherever it may become an object's `apiVersion`. */
const ARGO_GROUP = new RegExp(
  [
    // Not in an annotation's key, an image or a link.
    String.raw`(?<![\w./@-])argoproj(?:\.io(?![\w.]|/(?!v1|["'{%$]))|(?=\.?["']))`,
    // Not in an RBAC rule.
    String.raw`(?<!apiGroups["']?:[^:]{0,200}argoproj\.io(?!/))`,
    // Not right before or after one of the other kinds.
    String.raw`(?!(?:/v1alpha1)?["']?,?\s+(?:version: *v1alpha1\s+)?["']?${OTHER_ARGO_KIND})`,
    String.raw`(?<!${OTHER_ARGO_KIND}["']?,?\s+["']?(?:apiVersion|group)["']?: *["']?argoproj\.io)`,
  ].join(""),
);

/** By kind, by API group, or through the chart that templates Applications. */
export const MAY_MAKE_APPLICATIONS = anyOf(
  namingKind("Application|ApplicationSet"),
  ARGO_GROUP,
  /name: *["']?argocd-apps\b/,
);

/** Something that Argo CD itself would read. The walk renders such an Application. */
export const MAY_CONCERN_ARGO_CD = anyOf(
  MAY_MAKE_APPLICATIONS,
  namingKind("AppProject|ArgoCD"),
  // Fields that every Application and project needs, however its type is put together.
  /\b(?:repoURL|sourceRepos)\b/,
  /argocd\.argoproj\.io\/secret-type["']?(?!["':]*\s*["']?(?:repo-creds|argocd-))/,
  /argocd-(?:cmd-params-)?cm\b/,
);

/** Of a parent's output, only such documents are parsed. */
export const CONCERNS_ARGO_CD = /argoproj\.io\/(?:v1|secret-type)|argocd-(?:cmd-params-)?cm\b|\/argocd:v/;

export const NAMES_CRD = anyOf(
  namingKind("CustomResourceDefinition"),
  /apiextensions\.k8s\.io\/v1|["']CustomResourceDefinition["']/,
);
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

/** Finds one of these kinds as the value of `kind`, in YAML or in a template's `dict`, or of an anchor that `kind` could refer to. */
export function namingKind(kinds: string): RegExp {
  return new RegExp(String.raw`(?:kind["']?\s*:\s*${BEFORE_VALUE}|"kind"\s+"|&[\w-]{1,100} +["']?)(?:${kinds})\b`);
}

export function anyOf(...patterns: readonly RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"));
}
