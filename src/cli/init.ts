import fs from "node:fs";
import path from "node:path";
import { atRef } from "../commands/at-ref.ts";
import { DEFAULT_CONFIG_PATH } from "../config/parse.ts";
import { readInventory } from "../fleet/inventory.ts";
import { printable } from "../report/printable.ts";
import { UsageError } from "../support/errors.ts";
import { readTextFile } from "../system/files.ts";
import type { RefFlags } from "./flags.ts";
import { withOptions } from "./run-options.ts";
import { starterConfig } from "./starter-files.ts";
import { starterWorkflow } from "./starter-workflow.ts";
import { printAndSetStatus, type Terminal } from "./terminal.ts";

interface InitFlags extends RefFlags {
  readonly clusters?: string;
  readonly force?: boolean;
  readonly stdout?: boolean;
}

const WORKFLOW_PATH = ".github/workflows/wetdiff.yaml";

export async function run(flags: InitFlags, terminal: Terminal): Promise<void> {
  const { ref, clusters, force, stdout } = flags;
  const inventory = clusters === undefined ? [] : readInventory(await readTextFile(clusters), clusters);
  const { repository, config, configPath, workflow } = await withOptions(flags, terminal, (options) =>
    atRef({ ...options, ref }, { renders: false }, async (loaded) => ({
      repository: loaded.fleet.sides.run.repository,
      config: starterConfig(loaded, inventory),
      configPath: flags.config === undefined ? loaded.fleet.sides.configs.path : DEFAULT_CONFIG_PATH,
      workflow: starterWorkflow(loaded),
    })),
  );
  if (stdout) return printAndSetStatus(terminal, config);
  if (!repository.hasWorkTree)
    throw new UsageError(`${repository.directory} has no working tree to write to. Pass --stdout.`);

  const lines = Object.entries({ [WORKFLOW_PATH]: workflow, [configPath]: config }).map(([name, text]) => {
    const file = path.join(repository.directory, name);
    if (fs.lstatSync(file, { throwIfNoEntry: false }) && !force)
      return `Kept ${name}, which exists. Pass --force to overwrite it.`;
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.rmSync(file, { force: true });
    fs.writeFileSync(file, text);
    return `Wrote ${name}.`;
  });
  printAndSetStatus(terminal, printable([...lines, "`wetdiff apps` shows what was found."].join("\n")));
}
