import { type Command, Option } from "commander";
import { FAIL_ON, type FailOn } from "../model/rules.ts";

export type Format = "text" | "markdown" | "json" | "html" | "sarif";

export const FORGES = ["github", "gitlab", "gitea", "forgejo"] as const;
export type ForgeName = (typeof FORGES)[number];

/** As commander gives them. */
export interface SharedFlags {
  readonly repo: string;
  readonly repoUrl?: string[];
  readonly targetBranch?: string;
  readonly config?: string;
  readonly format: Format;
  readonly app?: string[];
  readonly env?: string[];
  readonly offline?: boolean;
  readonly repoMap?: string[];
  readonly cacheDir?: string;
  readonly cache: boolean;
  readonly concurrency?: string;
  readonly helm?: string;
  readonly kustomize?: string;
  readonly jsonnet?: string;
  readonly timings?: boolean;
}

export interface RefFlags extends SharedFlags {
  readonly ref?: string;
}

export interface GateFlags {
  readonly allow?: string[];
  readonly failOn: FailOn;
}

export function addSharedFlags(command: Command, formats: readonly Format[]): Command {
  return command
    .addOption(new Option("--format <format>", "the report's format").choices(formats).default("text"))
    .option("--repo <dir>", "a folder of the repository", ".")
    .option("--repo-url <url>", "a URL by which Applications name this repository (default: its remotes)", repeated)
    .option("--target-branch <name>", "the branch that the change merges into (default: origin/HEAD, main, master)")
    .option("--config <file>", "a trusted config, used for both sides (default: each side's .wetdiff.yaml)")
    .option("--app <glob>", "only these Applications, by name or instance/name", repeated)
    .option("--env <name>", "only this environment", repeated)
    .option("--offline", "use no network, and skip what needs it")
    .option("--repo-map <url=dir>", "read another repository from a local clone", repeated)
    .option("--cache-dir <dir>", "where renders and downloads are kept (default: the user's cache folder)")
    .option("--no-cache", "keep nothing, and use nothing that was kept")
    .option("--concurrency <n>", "renderers to run at once (default: the cores)")
    .option("--helm <path>", "the helm binary to use")
    .option("--kustomize <path>", "the kustomize binary to use")
    .option("--jsonnet <path>", "the go-jsonnet binary to use")
    .option("--timings", "show on stderr where the time went, and why each Application was rendered");
}

export function addRefFlag(command: Command): Command {
  return command.option("--ref <ref>", "the commit to read (default: the working tree)");
}

export function addGateFlags(command: Command): Command {
  return command
    .option("--allow <rule[:app-glob]>", "accept a finding", repeated)
    .addOption(new Option("--fail-on <level>", "what makes the exit status 1").choices(FAIL_ON).default("error"));
}

function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
