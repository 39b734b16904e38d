// What an Application's inputs are searched for, to tell without a render what it may hold.

/** Something that Argo CD itself would read. Only such an Application is rendered during the walk. */
export const MAY_CONCERN_ARGO_CD = new RegExp(
  [
    /kind["']?\s*:\s*["']?(?:Application|ApplicationSet|AppProject|ArgoCD)\b/,
    // A template or a program may choose the kind.
    /argoproj\.io\/v1alpha1["']?\s*(?:,|\n\s*(?:kind:\s*["']?)?\{\{)|kind:[^\n]*\}\}["']?\s+apiVersion:\s*["']?argoproj\.io/,
    /argocd\.argoproj\.io\/secret-type["']?(?!["':]*\s*["']?(?:repo-creds|argocd-))/,
    /argocd-(?:cmd-params-)?cm\b/,
  ]
    .map(({ source }) => source)
    .join("|"),
);

export const NAMES_CRD = /kind["']?\s*:\s*["']?CustomResourceDefinition/;
export const NAMES_SECRET = /kind["']?\s*:\s*["']?Secret\b|secretGenerator/;
/** Values that may have a chart make Applications. */
export const NAMES_SOURCE = /^[ -]*repo_?url:/im;
