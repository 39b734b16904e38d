import fs from "node:fs";
import path from "node:path";
import { atRef } from "../commands/at-ref.ts";
import { liveFactsOf } from "../commands/live-facts.ts";
import { pluginDeclarations } from "../commands/plugin-declarations.ts";
import { DEFAULT_CONFIG_PATH } from "../config/parse.ts";
import { readInventory } from "../fleet/inventory.ts";
import { readLiveExport } from "../fleet/live-export.ts";
import { printable } from "../report/printable.ts";
import { UsageError } from "../support/errors.ts";
import { readTextFile } from "../system/files.ts";
import type { ForgeName, RefFlags } from "./flags.ts";
import { withOptions } from "./run-options.ts";
import { LIVE_MANIFESTS_PATH, liveManifestsFile, starterConfig } from "./starter-files.ts";
import { starterPipeline } from "./starter-pipeline.ts";
import { printAndSetStatus, type Terminal } from "./terminal.ts";

interface InitFlags extends RefFlags {
  readonly clusters?: string;
  readonly from?: string;
  readonly forge?: ForgeName;
  readonly force?: boolean;
  readonly stdout?: boolean;
}

export async function run(flags: InitFlags, terminal: Terminal): Promise<void> {
  const { ref, clusters, from, force, stdout } = flags;
  const inventory = clusters === undefined ? [] : readInventory(await readTextFile(clusters), clusters);
  const exported = from === undefined ? undefined : readLiveExport(await readTextFile(from), from);
  const { repository, config, configPath, pipeline, live } = await withOptions(flags, terminal, (options) =>
    atRef({ ...options, ref }, { renders: false, mayBeEmpty: exported !== undefined }, async (loaded) => {
      const facts = exported && liveFactsOf(exported, loaded);
      return {
        repository: loaded.fleet.sides.run.repository,
        config: starterConfig(loaded, inventory, facts) + (await pluginDeclarations(loaded.fleet.sides.head.snapshot)),
        configPath: flags.config === undefined ? loaded.fleet.sides.configs.path : DEFAULT_CONFIG_PATH,
        pipeline: starterPipeline(loaded, flags.forge),
        live: facts?.manifests.length ? { [LIVE_MANIFESTS_PATH]: liveManifestsFile(facts) } : undefined,
      };
    }),
  );
  if (stdout && live)
    terminal.stderr.write(`The config names ${LIVE_MANIFESTS_PATH}. Run without --stdout to write it.\n`);
  if (stdout) return printAndSetStatus(terminal, config);
  if (!repository.hasWorkTree)
    throw new UsageError(`${repository.directory} has no working tree to write to. Pass --stdout.`);

  const lines = Object.entries({ ...pipeline.files, [configPath]: config, ...live }).map(([name, text]) => {
    const file = path.join(repository.directory, name);
    if (fs.lstatSync(file, { throwIfNoEntry: false }) && !force)
      return `Kept ${name}, which exists. Pass --force to overwrite it.`;
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.rmSync(file, { force: true });
    fs.writeFileSync(file, text);
    return `Wrote ${name}.`;
  });
  printAndSetStatus(
    terminal,
    printable(
      [
        ...lines,
        ...pipeline.steps,
        exported
          ? `\`wetdiff verify ${from}\` compares the result with the export.`
          : "`wetdiff apps` shows what was found.",
      ].join("\n"),
    ),
  );
}
