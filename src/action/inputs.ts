import path from "node:path";
import * as core from "@actions/core";
import { parseAllowFlag } from "../checks/allowances.ts";
import { parseConcurrency, parseRepoMap, parseShard } from "../commands/option-values.ts";
import type { SecretHandling } from "../model/listing.ts";
import type { DiffOptions } from "../model/options.ts";
import { FAIL_ON } from "../model/rules.ts";
import { UsageError } from "../support/errors.ts";

/** Where results go. Read apart from the rest, so that a mistake in another input can itself be published. */
export interface PublishInputs {
  readonly token: string;
  readonly comment: boolean;
  readonly commentId: string;
  readonly checkRun: boolean;
  readonly uploadReport: boolean;
  /** The folder of plans to publish instead of planning. */
  readonly plans: string | undefined;
}

export interface PlanInputs {
  /** The inputs that mirror the flags of `wetdiff diff`. */
  readonly options: Omit<DiffOptions, "env">;
  /** For other repositories on this server, before the job's own token. */
  readonly gitToken: string | undefined;
  readonly cache: boolean;
  readonly manifests: SecretHandling | undefined;
}

export function readPublishInputs(): PublishInputs {
  // A shard knows only part of the change, so it publishes nothing.
  const isWhole = text("shard") === undefined;
  return {
    token: core.getInput("github-token", { required: true }),
    comment: isWhole && flag("comment"),
    commentId: core.getInput("comment-id"),
    checkRun: isWhole && flag("check-run"),
    uploadReport: isWhole && flag("upload-report"),
    plans: text("plans"),
  };
}

/** Paths are taken from the current folder, which the runner makes the workspace. */
export function readPlanInputs(): PlanInputs {
  const [shard, concurrency] = [text("shard"), text("concurrency")];
  const gitToken = text("git-token");
  if (gitToken !== undefined) core.setSecret(gitToken);
  return {
    options: {
      repo: path.resolve(core.getInput("repo")),
      base: text("base-ref"),
      head: text("head-ref"),
      targetBranch: text("target-branch"),
      configPath: text("config"),
      repoUrls: lines("repo-url"),
      repoMap: lines("repo-map")?.map(parseRepoMap),
      apps: lines("app"),
      environments: lines("env"),
      all: flag("all"),
      allow: lines("allow")?.map(parseAllowFlag),
      failOn: choice("fail-on", FAIL_ON),
      offline: flag("offline"),
      concurrency: concurrency === undefined ? undefined : parseConcurrency(concurrency),
      binaries: { helm: text("helm"), kustomize: text("kustomize"), jsonnet: text("jsonnet") },
      shard: shard === undefined ? undefined : parseShard(shard),
    },
    gitToken,
    cache: flag("cache"),
    manifests: choice("manifests", ["mask", "include", "omit"]),
  };
}

function text(name: string): string | undefined {
  return core.getInput(name) || undefined;
}

function lines(name: string): string[] | undefined {
  const given = core.getMultilineInput(name).filter(Boolean);
  return given.length > 0 ? given : undefined;
}

function flag(name: string): boolean {
  return choice(name, ["true", "false"]) === "true";
}

function choice<const T extends string>(name: string, choices: readonly T[]): T | undefined {
  const given = text(name);
  const chosen = choices.find((candidate) => candidate === given?.toLowerCase());
  if (given === undefined || chosen) return chosen;
  throw new UsageError(`The input ${name} is "${given}". Make it one of: ${choices.join(", ")}.`);
}
