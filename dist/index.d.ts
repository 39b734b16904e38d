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

export interface Plan {
  schemaVersion: 1;
  verdict: "passed" | "blocked" | "incomplete";
  failOn: "error" | "warning" | "diff" | "never";
  targetBranch: string;
  base: string;
  head: string;
  workingTree: boolean;
  environments: Array<string>;
  applications: Array<{
    instance: string;
    namespace: string;
    name: string;
    environment: string;
    cluster?: string;
    status: "added" | "removed" | "changed" | "unchanged" | "failed" | "skipped";
    reason?: string;
    fate?: {
      type: "applied" | "replaced" | "recreated" | "pruned" | "deleted" | "moved" | "orphaned" | "left-behind";
      certain: boolean;
      reason: string;
    };
    affected?: boolean;
    resources: Array<{
      group: string;
      kind: string;
      namespace: string;
      name: string;
      previousName?: string;
      file?: string;
      causes?: Array<string>;
      change: "added" | "removed" | "changed";
      fullDiff?: string;
      fate?: {
        type: "applied" | "replaced" | "recreated" | "pruned" | "deleted" | "moved" | "orphaned" | "left-behind";
        certain: boolean;
        reason: string;
      };
      hunks: Array<{
        place: string;
        lines: Array<string>;
      }>;
      folds: Array<{
        reason: "version-label" | "checksum" | "hash-suffix" | "random" | "crd-body" | "whole-application" | "never-applied" | "environment-name" | "ignore-differences" | "config";
        rule?: number;
      }>;
      effects: Array<{
        type: "access" | "zero-replicas" | "restart" | "unexplained-restart" | "no-restart" | "job" | "left-running";
        detail?: string;
      }>;
      versions: Array<{
        type: "image" | "chart" | "app" | "revision";
        name: string;
        from: string;
        to: string;
        previous?: {
          environment: string;
          version: string;
        };
      }>;
      tightened?: Array<{
        field: string;
        type: "dropped" | "required" | "restricted" | "default";
      }>;
      diff: string;
    }>;
    withheld?: {
      added: number;
      removed: number;
      changed: number;
      leftRunning?: number;
    };
    specDiff?: string;
    specChange?: {
      group: string;
      kind: string;
      namespace: string;
      name: string;
      previousName?: string;
      file?: string;
      causes?: Array<string>;
      change: "added" | "removed" | "changed";
      fullDiff?: string;
      fate?: {
        type: "applied" | "replaced" | "recreated" | "pruned" | "deleted" | "moved" | "orphaned" | "left-behind";
        certain: boolean;
        reason: string;
      };
      hunks: Array<{
        place: string;
        lines: Array<string>;
      }>;
      folds: Array<{
        reason: "version-label" | "checksum" | "hash-suffix" | "random" | "crd-body" | "whole-application" | "never-applied" | "environment-name" | "ignore-differences" | "config";
        rule?: number;
      }>;
      effects: Array<{
        type: "access" | "zero-replicas" | "restart" | "unexplained-restart" | "no-restart" | "job" | "left-running";
        detail?: string;
      }>;
      versions: Array<{
        type: "image" | "chart" | "app" | "revision";
        name: string;
        from: string;
        to: string;
        previous?: {
          environment: string;
          version: string;
        };
      }>;
      tightened?: Array<{
        field: string;
        type: "dropped" | "required" | "restricted" | "default";
      }>;
    };
    causes?: Array<string>;
    charts?: Array<{
      name: string;
      from: string;
      to: string;
      notes: Array<{
        version: string;
        text: string;
      }>;
      deprecated?: boolean;
      isDependency?: boolean;
    }>;
    requests?: Array<{
      resource: "cpu" | "memory" | "storage";
      before: number;
      after: number;
    }>;
    overrides?: Array<{
      file: string;
      key: string;
      by: string;
    }>;
    sameAs?: {
      name: string;
      environment?: string;
      except: Array<{
        kind: string;
        name: string;
        change: "added" | "removed" | "changed";
        fields: Array<string>;
      }>;
    };
    sync?: {
      trigger: "automatic" | "manual" | "hooks-only" | "promotion";
      windows: Array<string>;
      hooks: Array<{
        phase: string;
        kind: string;
        name: string;
      }>;
    };
    promotion?: {
      branch: string;
      resources: Array<{
        group: string;
        kind: string;
        namespace: string;
        name: string;
        previousName?: string;
        file?: string;
        causes?: Array<string>;
        change: "added" | "removed" | "changed";
        fullDiff?: string;
        fate?: {
          type: "applied" | "replaced" | "recreated" | "pruned" | "deleted" | "moved" | "orphaned" | "left-behind";
          certain: boolean;
          reason: string;
        };
        hunks: Array<{
          place: string;
          lines: Array<string>;
        }>;
        folds: Array<{
          reason: "version-label" | "checksum" | "hash-suffix" | "random" | "crd-body" | "whole-application" | "never-applied" | "environment-name" | "ignore-differences" | "config";
          rule?: number;
        }>;
        effects: Array<{
          type: "access" | "zero-replicas" | "restart" | "unexplained-restart" | "no-restart" | "job" | "left-running";
          detail?: string;
        }>;
        versions: Array<{
          type: "image" | "chart" | "app" | "revision";
          name: string;
          from: string;
          to: string;
          previous?: {
            environment: string;
            version: string;
          };
        }>;
        tightened?: Array<{
          field: string;
          type: "dropped" | "required" | "restricted" | "default";
        }>;
        diff: string;
      }>;
      sync?: {
        trigger: "automatic" | "manual" | "hooks-only" | "promotion";
        windows: Array<string>;
        hooks: Array<{
          phase: string;
          kind: string;
          name: string;
        }>;
      };
    };
  }>;
  findings: Array<{
    rule: "application-deleted" | "destructive-prune" | "duplicate-application" | "render-failed" | "applicationset-failed" | "not-evaluated" | "immutable-field" | "shared-resource" | "duplicate-resource" | "invalid-object" | "api-not-served" | "project-missing" | "project-source" | "project-destination" | "project-resource" | "object-too-large" | "broken-reference" | "unresolved-placeholder" | "nondeterministic" | "tracking-label" | "replicas-with-autoscaler" | "ignored-change" | "unused-value" | "unlisted-file" | "duplicate-key" | "embedded-syntax" | "hook-order" | "missing-namespace" | "never-in-sync" | "generate-paths" | "suspect-value" | "exposure-widens" | "privilege-widens" | "validator" | "config";
    severity: "error" | "warning" | "notice";
    message: string;
    new: boolean;
    blocking: boolean;
    allowed?: string;
    allowLine?: string;
    promotion?: string;
    hidesChildren?: {
      severity: "error" | "warning" | "notice";
      folders: Array<string>;
    };
    instance?: string;
    application?: string;
    set?: string;
    deletedWith?: Array<string>;
    environment?: string;
    object?: {
      group: string;
      kind: string;
      namespace: string;
      name: string;
      field: Array<string | number>;
    };
    file: string;
    line: number;
    url?: string;
    fix?: {
      column: number;
      from: string;
      to: string;
    };
  }>;
  fullDiffs?: Record<string, string>;
  files?: Array<{
    path: string;
    state: "read" | "unknown" | "unread";
    by?: Array<string>;
  }>;
  assumptions?: Array<{
    fact: "clusters" | "settings" | "api-versions" | "repository" | "stand-in";
    message: string;
    config: string;
  }>;
  unreadFiles: Array<string>;
  changedConfig?: string;
  unvalidated: number;
  notes: Array<string>;
  tools: Array<{
    name: string;
    version: string;
    expected: string;
  }>;
  shard?: {
    index: number;
    count: number;
    run: string;
  };
}
