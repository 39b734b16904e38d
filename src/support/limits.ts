// Bounds on what a pull request can make us do, set well above real fleets. docs/limits.md is generated from this file.

/** Levels of Applications under a root. */
export const MAX_APP_OF_APPS_DEPTH = 20;

/** Characters in one YAML or JSON document, with its aliases expanded. */
export const MAX_DOCUMENT_SIZE = 64 * 2 ** 20;

/** Levels of nesting in one YAML or JSON document, with its aliases expanded. */
export const MAX_DOCUMENT_DEPTH = 400;

/** Bytes in one download: a chart, a repository's index or tags, an OCI layer, a git commit or a renderer. */
export const MAX_DOWNLOAD_BYTES = 256 * 2 ** 20;

/** Bytes in one chart or OCI artifact, unpacked. */
export const MAX_UNPACKED_BYTES = 512 * 2 ** 20;

/** Files and folders in one chart or OCI artifact. */
export const MAX_ARCHIVE_ENTRIES = 100_000;

/** Bytes of all that one run fetches or takes from the cache, archives counted both packed and unpacked. */
export const MAX_FETCHED_BYTES = 4 * 2 ** 30;

/** Bytes of all the `.tgz` subcharts that one run unpacks. */
export const MAX_SUBCHART_BYTES = 2 * 2 ** 30;

/** Milliseconds for one download, its redirects and retries included. */
export const MAX_FETCH_MS = 300_000;

/** Milliseconds that an HTTP server may stay silent, on each of four tries. */
export const MAX_SILENCE_MS = 30_000;

/** Redirects that one download follows. */
export const MAX_REDIRECTS = 10;

/** Pages of one OCI repository's tags. */
export const MAX_TAG_PAGES = 1000;

/** Manifests in an OCI index that holds a chart. */
export const MAX_INDEX_MANIFESTS = 200;

/** Git submodules under one commit, nested ones included. */
export const MAX_SUBMODULES = 500;

/** Files and folders in all the submodules under one commit. */
export const MAX_SUBMODULE_FILES = 1_000_000;

/** Bytes of downloads in the cache. Past it, the least recently used go. */
export const MAX_DOWNLOAD_CACHE_BYTES = 2 ** 30;

/** Levels of braces in one glob. */
export const MAX_GLOB_DEPTH = 100;

/** Milliseconds for one jq expression on one object. Past it, the expression is skipped, as in Argo CD. */
export const MAX_JQ_MS = 1000;

/** Applications from one ApplicationSet. */
export const MAX_APPLICATIONS_PER_SET = 50_000;

/** Milliseconds that the Action waits for GitHub's rate limit to lift, each time. */
export const MAX_RATE_LIMIT_WAIT_MS = 120_000;

/** Bytes in one stored plan that the Action reads. */
export const MAX_PLAN_BYTES = 256 * 2 ** 20;

/** Parameter sets that all the generators of one ApplicationSet produce, those that selectors then drop included. */
export const MAX_PARAMETER_SETS = 2_000_000;

/** Characters that all the templates of one ApplicationSet print. */
export const MAX_SET_OUTPUT = 256 * 2 ** 20;

/** Milliseconds that all the templates of one ApplicationSet run. */
export const MAX_SET_TEMPLATE_MS = 30_000;

/** Milliseconds for one regular expression of a project's `sourceNamespaces`. */
export const MAX_NAMESPACE_REGEXP_MS = 1000;

/** Moved or repeated lines that one line diff aligns. Past it, the differing stretch is shown as replaced whole. */
export const MAX_LINE_EDITS = 1500;

/** Permissions of one Role that are compared. A larger Role that changes is taken to widen access. */
export const MAX_ROLE_GRANTS = 100_000;

/** Edited lines in one file that are told from the rest when a finding is placed. Past it, every line counts as edited. */
export const MAX_LOCATED_EDITS = 2000;

/** Changed fields of one object that are followed back to their edits when a finding is placed. The rest are not. */
export const MAX_TRACED_FIELDS = 8;

/** Milliseconds for one run of a validator. */
export const MAX_VALIDATOR_MS = 120_000;

/** Bytes that one run of a validator prints. */
export const MAX_VALIDATOR_OUTPUT = 64 * 2 ** 20;

/** Bytes of one file read from git. */
export const MAX_BLOB_BYTES = 256 * 1024 * 1024;

/** Milliseconds for one git command, a fetch included. */
export const GIT_TIMEOUT_MS = 10 * 60 * 1000;

/** Bytes of memory that git holds while it fetches from another repository. Not on Windows. */
export const MAX_FETCH_MEMORY = 2 ** 30;

/** Bytes that one git command prints, such as the list of a commit's files or of a server's refs. */
export const MAX_GIT_OUTPUT = 128 * 2 ** 20;

/** Milliseconds to check one CRD, or one object by its CRD. Past it, a warning says that the rest is unchecked. */
export const MAX_SCHEMA_MS = 3000;

/** Milliseconds for one run of a renderer or plugin. Argo CD allows 90 seconds. */
export const MAX_RENDER_MS = 120_000;

/** Bytes that one run of a renderer or plugin prints. */
export const MAX_RENDER_BYTES = 256 * 2 ** 20;

/** Bytes of memory that one run of a renderer or plugin holds, with the programs that it starts. Not on Windows. */
export const MAX_RENDER_MEMORY = 2 * 2 ** 30;

/** Files that one source reads, counting each again for every symlink that leads to it. */
export const MAX_SOURCE_FILES = 100_000;

/** Levels of subcharts under one chart. */
export const MAX_SUBCHART_DEPTH = 20;

/** Remote documents that one chart's values schema refers to. */
export const MAX_SCHEMA_DOCUMENTS = 200;

/** Bytes of render results in the cache. Past it, the least recently used go. */
export const MAX_RENDER_CACHE_BYTES = 256 * 2 ** 20;

/** Applications in one instance. */
export const MAX_APPLICATIONS = 100_000;

/** Loads of one instance, each with the settings and clusters that the one before it found. */
export const MAX_LOAD_PASSES = 5;

/** YAML aliases in the config. */
export const MAX_CONFIG_ALIASES = 1000;

/** Values in the config, with its aliases expanded. */
export const MAX_CONFIG_VALUES = 1_000_000;
