// The types of wetdiff's API. The build appends `Plan`, which it derives from the plan's JSON Schema.

export type Verdict = Plan["verdict"];
export type Finding = Plan["findings"][number];
export type ApplicationChange = Plan["applications"][number];
export type ResourceChange = ApplicationChange["resources"][number];

export interface PlanOptions {
  /** Any folder of the repository. */
  readonly repo: string;
  /** Default: the merge base of the head and the target branch. */
  readonly base?: string;
  /** Default: the working tree. */
  readonly head?: string;
  /** The branch that the change merges into. Default: the default branch. */
  readonly targetBranch?: string;
  /** What `targetRevision: HEAD` means. Default: `origin/HEAD`, else main, else master. */
  readonly defaultBranch?: string;
  /** The URLs by which Applications name this repository. Default: its remotes. */
  readonly repoUrls?: readonly string[];
  /** A trusted file on this machine, used for both sides. */
  readonly configFile?: string;
  /** A path in the repository, read for each side. Default: `.wetdiff.yaml`. */
  readonly configPath?: string;
  /** Globs of the Applications to report on. Default: all. */
  readonly apps?: readonly string[];
  /** The environments to report on. Default: all. */
  readonly environments?: readonly string[];
  /** Render every Application on both sides, even where the inputs are equal. */
  readonly all?: boolean;
  /** Findings to accept. The glob matches an Application's name, or `instance/name`. */
  readonly allow?: readonly { readonly rule: Finding["rule"]; readonly glob: string }[];
  /** The pull request's labels. */
  readonly labels?: readonly string[];
  readonly failOn?: Plan["failOn"];
  /** Counted from 1. */
  readonly shard?: { readonly index: number; readonly count: number };
  /** Skip what needs the network. */
  readonly offline?: boolean;
  /** Local clones that stand in for other repositories. */
  readonly repoMap?: readonly { readonly url: string; readonly directory: string }[];
  /** Default: no cache. */
  readonly cacheDir?: string;
  /** How many renderers may run at once. Default: the cores that the process may use. */
  readonly concurrency?: number;
  /** The paths of the renderers to use. */
  readonly binaries?: { helm?: string; kustomize?: string; jsonnet?: string };
  /** A token for git, sent only to URLs under `serverUrl`. */
  readonly gitToken?: { readonly serverUrl: string; readonly token: string; readonly username?: string };
  /** The report will be public, so what took a credential to fetch is shown as counts only. */
  readonly publicReport?: boolean;
  /** Default: `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Aborting it ends the run's processes, and rejects the promise. */
  readonly signal?: AbortSignal;
}

/** What a change does to each Application, and whether it may merge. */
export function planChange(options: PlanOptions): Promise<Plan>;

/** Reads a plan that was stored as JSON. Errors name `fileName`. */
export function parsePlan(text: string, fileName: string): Plan;

/** The pull request's comment, in at most `budget` bytes: 65,000 by default. */
export function renderMarkdown(
  plan: Plan,
  options?: { readonly budget?: number; readonly reportUrl?: string; readonly commitUrl?: string },
): string;
export function renderText(plan: Plan, options?: { readonly colour?: boolean }): string;
export function renderHtml(plan: Plan): string;
export function renderSarif(plan: { readonly findings: readonly Finding[] }): string;

/** The run cannot do its job, as with an unknown ref or a broken config. The message names the cause and the remedy. */
export class UsageError extends Error {}
