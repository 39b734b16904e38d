import type { Environment, Observer } from "./host.ts";
import type { Allowance, FailOn } from "./rules.ts";
import type { ToolName } from "./sources.ts";

/** What every command is told, by the CLI's flags or the Action's inputs. */
export interface RunOptions {
  /** Any folder of the repository. */
  readonly repo: string;
  /** The URLs by which Applications name this repository. Default: its remotes. */
  readonly repoUrls?: readonly string[];
  /** The branch that the change merges into. Default: the default branch. */
  readonly targetBranch?: string;
  /** What `targetRevision: HEAD` means. Default: `origin/HEAD`, else main, else master. */
  readonly defaultBranch?: string;
  /** A trusted file on this machine, used for both sides. */
  readonly configFile?: string;
  /** A path in the repository, read per side. Default: `.wetdiff.yaml`. */
  readonly configPath?: string;
  /** Globs of the Applications to report on. Default: all. */
  readonly apps?: readonly string[];
  readonly environments?: readonly string[];
  readonly offline?: boolean;
  /** Local clones that stand in for other repositories. */
  readonly repoMap?: readonly { readonly url: string; readonly directory: string }[];
  /** Undefined for no cache. */
  readonly cacheDir?: string;
  /** Default: the cores that the process may use. */
  readonly concurrency?: number;
  readonly binaries?: Partial<Record<ToolName, string>>;
  /** A token for git, sent only to URLs under `serverUrl`. */
  readonly gitToken?: { readonly serverUrl: string; readonly token: string; readonly username?: string };
  /** The report will be public, so what took a credential to fetch is shown as counts only. */
  readonly publicReport?: boolean;
  /** Evaluates ApplicationSets for the clusters that git lacks, too. Commands that list or write manifests do not. */
  readonly assumesClusters?: boolean;
  readonly env: Environment;
  readonly observer?: Observer;
  readonly signal?: AbortSignal;
}

export interface DiffOptions extends RunOptions {
  /** Default: the merge base of the head and the target branch. A full commit id is fetched if absent. */
  readonly base?: string;
  /** Default: the working tree. */
  readonly head?: string;
  /** Render every Application on both sides, even where the inputs are equal. */
  readonly all?: boolean;
  readonly allow?: readonly Allowance[];
  /** The pull request's labels. */
  readonly labels?: readonly string[];
  readonly failOn?: FailOn;
  /** Counted from 1. */
  readonly shard?: { readonly index: number; readonly count: number };
}
