import fs from "node:fs";
import path from "node:path";
import { DEFAULT_CONFIG_PATH } from "../config/parse.ts";
import { readInventory } from "../fleet/inventory.ts";
import { atRef } from "../commands/at-ref.ts";
import { printable } from "../report/printable.ts";
import { UsageError } from "../support/errors.ts";
import { readTextFile } from "../system/files.ts";
import type { RefFlags } from "./flags.ts";
import { starterConfig, starterWorkflow } from "./starter-files.ts";
import { withOptions } from "./run-options.ts";
import { conclude, type Terminal } from "./terminal.ts";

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
    atRef({ ...options, ref }, { renders: false }, async (view) => ({
      repository: view.session.repository,
      config: starterConfig(view, inventory),
      configPath: flags.config === undefined ? view.evaluation.ends.configs.path : DEFAULT_CONFIG_PATH,
      workflow: starterWorkflow(view),
    })),
  );
  if (stdout) return conclude(terminal, config);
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
  conclude(terminal, printable([...lines, "`wetdiff apps` shows what was found."].join("\n")));
}
