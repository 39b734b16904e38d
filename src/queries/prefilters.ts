import type { Preparation, TextTest } from "../model/rendering.ts";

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
    // Not in an RBAC rule, or an example in a CRD's description.
    String.raw`(?<!apiGroups?["']?:[^:]{0,200}argoproj\.io(?!/))`,
    String.raw`(?<!\(e\.g\.[^\n)]{0,200})`,
    // Not right before or after one of the other kinds.
    String.raw`(?!(?:/v1alpha1)?["']?,?\s+(?:version: *v1alpha1\s+)?["']?${OTHER_ARGO_KIND})`,
    String.raw`(?<!${OTHER_ARGO_KIND}["']?,?\s+["']?(?:apiVersion|group)["']?: *["']?argoproj\.io)`,
  ].join(""),
);

const PROJECT_OR_OPERATOR_KIND = namingKind("AppProject|ArgoCD");
const SETTINGS_CONFIG_MAP = /argocd-(?:cmd-params-)?cm\b/;
const API_VERSION_OR_SECRET_LABEL = /argoproj\.io\/(?:v1|secret-type)/;

/** Text that may render an Application or a set: it names the kind, the API group, or the argocd-apps chart. */
export const MAY_MAKE_APPLICATIONS = anyOf(
  namingKind("Application|ApplicationSet"),
  ARGO_GROUP,
  /name: *["']?argocd-apps\b/,
);

/**
 * Text that may render anything that Argo CD itself reads. Such an Application is rendered while its instance is
 * loaded.
 */
export const MAY_CONCERN_ARGO_CD = anyOf(
  MAY_MAKE_APPLICATIONS,
  PROJECT_OR_OPERATOR_KIND,
  // Fields that every Application and project needs, however its type is put together.
  /\b(?:repoURL|sourceRepos)\b/,
  /argocd\.argoproj\.io\/secret-type["']?(?!["':]*\s*["']?(?:repo-creds|argocd-))/,
  SETTINGS_CONFIG_MAP,
);

/** A rendered document that Argo CD itself may read. Of a parent's output, only these are parsed while loading. */
export const CONCERNS_ARGO_CD = anyOf(API_VERSION_OR_SECRET_LABEL, SETTINGS_CONFIG_MAP, /\/argocd:v/);

/** A file that may define a project, a cluster, a repository or Argo CD's settings. Discovery looks at these. */
export const NAMES_CONTROL_PLANE_OBJECT = anyOf(
  PROJECT_OR_OPERATOR_KIND,
  /argocd\.argoproj\.io\/secret-type/,
  new RegExp(`name["']?: *["']?${SETTINGS_CONFIG_MAP.source}`),
);

/** An edit to such a file may add or remove a root, so the head must be searched too. */
export const MAY_CHANGE_ROOTS = anyOf(MAY_MAKE_APPLICATIONS, API_VERSION_OR_SECRET_LABEL, /argocd-(?:cmd-params-)?cm/);

/** A file that holds Argo CD's settings, or names its official manifests, its chart or its operator's resource. */
export const MAY_INSTALL_ARGO_CD = anyOf(
  SETTINGS_CONFIG_MAP,
  /argoproj\/argo-cd\b|kind: *ArgoCD\b|name["']?: *["']?argo-cd\b/,
);

/** A top-level `apiVersion` of Argo's, for a file that does not parse. */
export const STATES_ARGO_API_VERSION = /^\s{0,2}["']?apiVersion["']?: *["']?argoproj\.io/m;

export const NAMES_CRD = anyOf(
  namingKind("CustomResourceDefinition"),
  /apiextensions\.k8s\.io\/v1|["']CustomResourceDefinition["']/,
);
export const NAMES_SECRET = anyOf(namingKind("Secret"), /secretGenerator/);
/** Values that may have a chart make Applications. */
export const NAMES_SOURCE = /^[ -]*repo_?url:/im;

/** The Applications that can be rendered, and whose inputs pass the test. */
export async function mentioning<T extends { readonly preparation: Preparation }>(
  owners: readonly T[],
  test: TextTest,
): Promise<T[]> {
  const usable = owners.filter(({ preparation }) => !preparation.fault);
  const matches = await Promise.all(usable.map(({ preparation }) => preparation.mentions(test)));
  return usable.filter((_, index) => matches[index]);
}

/** Finds one of these kinds as the value of `kind`, in YAML or in a template's `dict`, or of an anchor that `kind` could refer to. */
export function namingKind(kinds: string): RegExp {
  return new RegExp(String.raw`(?:kind["']?\s*:\s*${BEFORE_VALUE}|"kind"\s+"|&[\w-]{1,100} +["']?)(?:${kinds})\b`);
}

export function anyOf(...patterns: readonly RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"));
}
