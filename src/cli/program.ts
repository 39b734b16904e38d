import { Command, Option } from "commander";
import { version } from "../../package.json";
import { SECRET_HANDLINGS } from "../model/listing.ts";
import { tuneEngine } from "../system/engine.ts";
import { addGateFlags, addRefFlag, addSharedFlags, FORGES, type Format } from "./flags.ts";
import type { Terminal } from "./terminal.ts";

const PLAN_FORMATS: Format[] = ["text", "markdown", "json", "html", "sarif"];
const LIST_FORMATS: Format[] = ["text", "markdown", "json"];

/** The commands and their flags. Each command's code is loaded when it runs, so that `--help` costs nothing. */
export function buildProgram(terminal: Terminal): Command {
  const program = new Command("wetdiff")
    .description("The plan step for Argo CD: what a change does to each environment, and whether it will sync.")
    .version(version)
    .addHelpText("after", "\nExit status: 0 passed, 1 blocked, 2 could not do the job.")
    .exitOverride();
  const command = (
    name: string,
    description: string,
    load: () => Promise<{ run(flags: never, terminal: Terminal, operands: string[]): Promise<void> }>,
  ): Command => {
    const added = program.command(name).description(description);
    return added.action(async () => {
      const loaded = await load();
      tuneEngine();
      return loaded.run(added.opts<never>(), terminal, added.args);
    });
  };

  const diff = command("diff", "show what a change does to each environment, and check it", () => import("./diff.ts"))
    .option("--base <ref>", "the commit before the change (default: the merge base with the target branch)")
    .option("--head <ref>", "the commit after it (default: the working tree)")
    .option("--all", "render every Application on both sides, and take no shortcut")
    .option("--shard <i/n>", "do one part of the work, for `wetdiff merge`");
  addSharedFlags(addGateFlags(diff), PLAN_FORMATS);

  addSharedFlags(
    addRefFlag(command("apps", "list the Applications, with where each came from", () => import("./apps.ts"))),
    LIST_FORMATS,
  );

  const render = addRefFlag(
    command("render", "print the manifests that Argo CD would apply", () => import("./render.ts")),
  )
    .option("--out <dir>", "write a tree of files: environment, Application, object")
    .option("--check", "with --out: write nothing, and fail if the tree is out of date")
    .addOption(
      new Option("--secrets <how>", "what to do with Secrets' values (default on stdout: mask)").choices(
        SECRET_HANDLINGS,
      ),
    );
  addSharedFlags(render, LIST_FORMATS);

  const check = command("check", "run the rules that need one side only, on everything", () => import("./check.ts"));
  addSharedFlags(addGateFlags(addRefFlag(check)), [...LIST_FORMATS, "sarif"]);

  addSharedFlags(
    addRefFlag(command("compare <from> <to>", "show how two environments differ", () => import("./compare.ts"))),
    LIST_FORMATS,
  );

  const merge = command(
    "merge <files...>",
    "join the JSON plans of `diff --shard` into one report",
    () => import("./merge.ts"),
  );
  addSharedFlags(merge, PLAN_FORMATS);

  const ci = command("ci", "check a merge request in GitLab, Gitea or Forgejo's CI", () => import("./ci.ts"))
    .option("--no-comment", "write nothing to the merge request")
    .option("--comment-id <name>", "tells this job's comment from those of other jobs");
  addSharedFlags(addGateFlags(ci), PLAN_FORMATS);

  const init = command(
    "init",
    "write the workflow, and a config holding what discovery found",
    () => import("./init.ts"),
  )
    .option("--clusters <file>", "the output of `argocd cluster list -o json` or `kubectl get secret -o yaml`")
    .option("--from <file>", "an export of a running Argo CD, for the clusters, settings and roots that git lacks")
    .addOption(new Option("--forge <name>", "whose pipeline to write (default: the remote's)").choices(FORGES))
    .option("--force", "overwrite files that exist")
    .option("--stdout", "print the config, and write nothing");
  addSharedFlags(addRefFlag(init), ["text"]);

  const verify = command(
    "verify <file>",
    "compare the Applications with an export of a running Argo CD",
    () => import("./verify.ts"),
  );
  addSharedFlags(addRefFlag(verify), LIST_FORMATS);

  const replay = command("replay", "give the verdict on each of the last commits", () => import("./replay.ts"))
    .option("--commits <n>", "how many first-parent commits", "20")
    .option("--ref <ref>", "the newest of them (default: HEAD)");
  addSharedFlags(addGateFlags(replay), LIST_FORMATS);

  const explain = command(
    "explain [app] [kind/name] [field]",
    "show where a rendered field's value comes from",
    () => import("./explain.ts"),
  ).option("--file <path>", "instead, show which Applications read this file");
  addSharedFlags(addRefFlag(explain), LIST_FORMATS);
  return program;
}
