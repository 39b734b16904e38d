// Mirrors Argo CD v3.5.1: cmpserver/plugin/plugin.go.

import path from "node:path";
import type { ToolName } from "../../model/sources.ts";
import { asFault } from "../../support/errors.ts";
import { hashOf } from "../../system/hash.ts";
import { searchPathOf } from "../../system/programs.ts";
import type { Source } from "../contract.ts";
import { digestsOf } from "../input-groups.ts";
import { HOME_FOLDER, type ProgramResult } from "../run/program.ts";
import type { Task } from "../run/runner.ts";
import { taskOf } from "../task.ts";
import { pluginEnvironment } from "./environment.ts";
import { inputsBelow, pathsStated } from "./stated-reads.ts";

export interface PluginCommand {
  readonly command?: readonly string[];
  readonly args?: readonly string[];
}

const REVISION = "ARGOCD_APP_REVISION";
const RENDERERS: readonly ToolName[] = ["helm", "kustomize", "jsonnet"];

/**
 * Runs commands in turn, in the source's folder of a fresh copy of its repository. The outcome is the last one's.
 * If the plugin states what it `reads`, the copy holds nothing else, so that a read which it left out fails.
 */
export function commandTask(source: Source, commands: readonly PluginCommand[], reads?: readonly string[]): Task {
  const { fetched, directory, services } = source;
  const { workspace } = services;
  const variables = pluginEnvironment(source);
  const lines = commands.map(({ command = [], args = [] }) => [...command, ...args]);
  const paths = reads ? pathsStated(source, reads) : [""];
  const files = reads ? digestsOf([inputsBelow(source, paths)]) : fetched.snapshot.entry("")?.id;
  // The commit's id differs on the two sides of every change.
  const ignoresRevision = reads && !lines.flat().some((word) => word.includes(REVISION));
  const counted = Object.entries(variables).filter(([name]) => !(ignoresRevision && name.startsWith(REVISION)));
  return {
    ...taskOf(source, "plugin"),
    // A plugin can read anything, the network and the clock included.
    visibility: undefined,
    key: hashOf(["plugin", lines, counted, directory, files]),
    cost: 500,
    async perform(execute) {
      const folders = await rendererFolders(source, lines.flat().join(" "));
      const home = workspace.folder(HOME_FOLDER);
      const PATH = [...folders, searchPathOf(services.host.env)].join(path.delimiter);
      // Unlike our own renderers, a plugin may fetch what it needs.
      const { LANG } = services.host.env;
      const all = { ...variables, PATH, LANG, HOME: home, USERPROFILE: home, GIT_ALLOW_PROTOCOL: "https:ssh" };
      const name = workspace.freshName();
      try {
        await fetched.snapshot.checkout(
          paths.filter((each) => fetched.snapshot.entry(each)),
          workspace.folder(name),
        );
        const cwd = path.join(workspace.folder(name), directory);
        let outcome: ProgramResult = { ok: true, text: "" };
        for (const [program = "", ...args] of lines) {
          if (outcome.ok) outcome = await execute({ program, args, cwd, variables: all });
        }
        return outcome;
      } finally {
        workspace.remove(name);
      }
    },
  };
}

/** A command that names a renderer gets the one that we would use, even if we had to download it. */
async function rendererFolders({ services, request }: Source, text: string): Promise<string[]> {
  const named = RENDERERS.filter((name) => text.includes(name));
  const found = await Promise.all(
    named.map((name) => services.binaries.find(name, request.settings.version).catch(asFault)),
  );
  return found.flatMap((binary) => (binary instanceof Error ? [] : [path.dirname(binary.path)]));
}
