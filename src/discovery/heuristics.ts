// Every word list and threshold by which discovery guesses, each with its reason. Listing `instances` in the config
// replaces the guesses about roots. The words that name environments are in support/environment-names.ts, and the
// patterns for Argo CD's own objects in queries/prefilters.ts.

/**
 * A chart lacks values, a folder holds bases, or a new folder repeats an instance, if more than this share of its
 * members show it. A few odd ones must not decide.
 */
export const MAJORITY = 0.5;

// --- Which files are searched

/** Manifests, Jsonnet and templates. Helm renders any file under `templates`, whatever its extension. */
export const SEARCHED_FILE =
  /\.(ya?ml|json|jsonnet|libsonnet|tpl|tmpl|gotmpl)$|(^|\/)Kustomization$|(^|\/)(templates|files)\/(.*\/)?[^./]*(\.(txt|template))?$/;

/** This repository is mapped for its schemas. It is large, and holds no Application. */
export const SCHEMA_CATALOG = /\/crds-catalog$/;

// --- What a folder's name suggests

/**
 * Tests and vendored code hold Applications that nobody deploys. `test` is not listed, as it often names an
 * environment.
 */
export const TEST_DATA_FOLDER =
  /^(tests|test-?data|fixtures?|e2e|golden|__\w+__|node_modules|vendor|\.github|\.gitlab)$/i;

/**
 * These usually hold examples, but a real bootstrap may lie in `scripts`, so their content is rendered before it is
 * judged.
 */
export const EXAMPLE_FOLDER = /^(docs?|documentation|examples?|samples?|test|hack|scripts|_?templates?)$/i;

/** Teams switch an Application off by moving its file to such a folder. */
export const RETIRED_FOLDER = /^[._]?(archived?|attic|deprecated|disabled|graveyard|old|retired|unused)$/i;

/** Such a folder may as well hold a backup tool, so it is parked only if there is an app-of-apps that leaves it out. */
export const PARKED_FOLDER =
  /^[._]?(backups?|bak|parked|parking|inactive|paused|suspended|removed|obsolete|trash|decommissioned|not[-_]?in[-_]?use)$|[-_.](bak|disabled|old)$/i;

/** A folder right under one of these is an environment whatever its name, so the lists above do not apply. */
export const HOLDS_ENVIRONMENTS = /\b(overlays|clusters|envs?|environments|values)$/i;

/** A service may be called `archive` or `docs`, but none has a name like this. */
export const NEVER_A_SERVICE = /^[._]|^node_modules$/;

/**
 * A folder with a listed name is a service if this many siblings have the same layout. One may be chance, as with
 * `apps/app.yaml` and `tests/app.yaml`.
 */
export const ENOUGH_SIBLINGS = 2;

/** Beside this many folders that hold Applications, a `docs` or `examples` is one more service. */
export const FOLDERS_IN_A_SERIES = 3;

// --- Templates for other tools

/** A file that does not parse is a template if a line starts like a Go, Jinja, Terraform or ytt directive. */
export const TEMPLATE_DIRECTIVE = /^[ \t]*(\{\{|\{%|%\{|#@)/m;

/** A placeholder as a value is weaker evidence: an ApplicationSet's template and inline Helm values have these too. */
export const TEMPLATE_VALUE = /: +(\{\{|\$\{)/;

/** With such a path, that weaker evidence is enough. */
export const NAMED_A_TEMPLATE = /(^|[-_./])(templates?|tmpl|tpl|j2|jinja2?)[-_./]/i;

/** In a name, a `repoURL` or a cluster's server, this shows that a script fills the file in before it is applied. */
export const PLACEHOLDER = /\{\{|\$\{|^\$[A-Z_]+$|<[\w -]+>|__[A-Z_]+__/;

/** Matches each whole placeholder of those kinds, so that a template's paths can be turned into globs. */
export const WHOLE_PLACEHOLDER = /\{\{.*?\}\}|\$\{.*?\}|<[\w -]+>|__[A-Z_]+__|\$[A-Z_]{2,}/g;

// --- Kustomizations

/** A kustomization in here is meant to be included, so one that nothing includes is probably left over. */
export const UNDER_BASES = /(^|\/)bases?\//;

/** An overlay may build on a sibling that is deployed too. A sibling with such a name is only a base. */
export const SHARED_KUSTOMIZATION = /(^|[-_])(base|bases|common|shared|components?|default|templates?)$/;

// --- A chart's values files

/** Values files in these folders need not have `values` in their names. */
export const HOLDS_VALUES_FILES = /(^|\/)([\w-]*values|envs?|environments?|clusters?|overlays?|stages?|config)\//;

/** Helm's and kustomize's own files, hidden files, and the values in `ci`, which are for chart-testing. */
export const NOT_VALUES = /(^|\/)(Chart|requirements|kustomization|\.[^/]*)\.ya?ml$|(^|\/)(templates|ci|crds)\//;

/** Values files with these endings are for documentation, linting or secrets, and not for an environment. */
export const NO_ENVIRONMENT = /(^|[-_.])(schema|example|sample|template|lint|ci|secrets?|sops|enc)$/;

/** Values files with these names apply to every environment, under its own file. */
export const SHARED_VALUES = /^(common|global|shared|all)$/;

/** These are shared too, unless they set every key that all the environments set. */
export const SHARED_OR_ENVIRONMENT = /^(base|defaults?)$/;

/** A file in a chart's folder is taken for its values if the chart reads this share of the file's top-level keys. */
export const ENOUGH_KEYS_INSIDE = 0.5;

/** A file elsewhere needs a larger share, since it may be another chart's. */
export const ENOUGH_KEYS_OUTSIDE = 0.75;

/** A top-level value such as `argoNamespace` names the namespace of the control plane. */
export const NAMESPACE_VALUE = /^argo(?:cd)?_?namespace: *["']?([a-z\d][a-z\d-]*)["']? *(?:#|\r?$)/im;

/** A path such as `values-.yaml` or `envs//app` shows that a chart was rendered without a value that it needs. */
export const BLANK_IN_PATH = /[-_/]\.ya?ml\b|\w\/\//;

// --- Which instance a root belongs to

/** The folder right under one of these names a cluster or an environment, whatever it is called. */
export const UNDER_CLUSTERS = /(?:^|\/)(?:clusters|overlays|instances)\/([^/]+)\//;

/** These words of a file's name say what it holds, so they are no part of its environment's name. */
export const CONTENT_WORD = /^(apps?|applications?|appsets?|applicationsets?|bootstrap|root)$/;

/** Two namespaces with such names are two installations of Argo CD. Any other may be a tenant's, under the same one. */
export const CONTROL_PLANE_NAMESPACE = /argo|gitops/;

/** For matching a new root to one that is gone. The share of equal names adds at most 1, so it only breaks ties. */
export const MATCH_WEIGHTS = { environment: 4, content: 2 };

/**
 * A new folder must repeat this many of an instance's names to be a new instance. One is a copy that was not renamed.
 */
export const ENOUGH_REPEATED_NAMES = 2;

// --- This repository's URL

/** If this many of the paths named under a URL exist here, that is no coincidence, whatever the URL is called. */
export const ENOUGH_FOLDERS = 3;

/** Many unrelated repositories have these names, so sharing one does not show a mirror. */
export const COMMON_REPOSITORY_NAME = /^(?:helm|(?:helm-)?charts?|manifests|examples)$/;

/** The share of a URL's paths that must exist here. It is below 1 because some may be stale, or on another branch. */
export const ENOUGH_PATHS = 0.5;
