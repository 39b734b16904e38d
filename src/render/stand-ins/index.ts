// Renders a source whose plugin is not declared, if all that the plugin does is something that wetdiff can do itself.

import type { Plugin } from "../../config/plugins.ts";
import { toJsonText } from "../../support/json.ts";
import { childOf } from "../../support/paths.ts";
import type { RenderUnit, Source } from "../contract.ts";
import { pluginFault } from "../faults.ts";
import { helmfilesIn } from "../helmfile/files.ts";
import { expandGlob } from "../paths.ts";
import { pluginAccepts, pluginName } from "../plugin/discovery.ts";
import { unitsOf } from "./output.ts";
import { PROGRAMS } from "./programs.ts";
import { runArguments } from "./shell/run.ts";
import { checkKnown, openShell } from "./state.ts";
import { unsupported } from "./unsupported.ts";
import { wellKnownCommand } from "./well-known.ts";

export interface StandIn {
  readonly units: RenderUnit[];
  readonly tool: "helm" | "kustomize" | "stand-in";
}

/** Undefined if neither the base nor the plugin's name tells what the plugin does. */
export async function prepareStandIn(source: Source): Promise<StandIn | undefined> {
  const plugin = source.file ? undefined : await definitionFor(source);
  const hasHelmfile = helmfilesIn(source.fetched, source.directory).length > 0;
  const name = plugin ? pluginName(plugin) : (source.spec.plugin?.name ?? (hasHelmfile ? "helmfile" : ""));
  const defined = plugin && commandsOf(plugin);
  const usual = !defined || isScriptInImage(defined) ? wellKnownCommand(name, source) : undefined;
  const commands = usual ? [usual] : defined;
  if (!commands) return undefined;
  if (!source.request.root) {
    const basis = usual ? "its usual command" : "its definition in the base";
    source.reads.standIns.add(`The plugin ${name} was not run. wetdiff's own renderers followed ${basis}.`);
  }
  const shell = openShell(source, toJsonText(commands));
  let result;
  // Only the files that `init` writes reach `generate`.
  for (const command of commands)
    result = await runArguments(command, { ...shell, variables: new Map(shell.variables) });
  if (!result?.ok) throw unsupported("a command that fails for this source");
  const { output } = result;
  checkKnown(output.flatMap((part) => ("text" in part ? part.text : [])));
  const [only] = output.length === 1 ? output : [];
  return { units: unitsOf(output), tool: (only && "unit" in only && only.tool) || "stand-in" };
}

/** Whether the commands start no program but those that have a stand-in, as far as their text shows. */
export function mayNeedNoDeclaration(plugin: Plugin): boolean {
  const lines = commandsOf(plugin).map((command) =>
    command[0]?.endsWith("sh") ? (command.at(-1) ?? "") : (command[0] ?? ""),
  );
  const programs = lines
    .flatMap((line) => line.split(/[\n;|]|&&|\$\(/))
    .flatMap((part) => /^\s*(?!\w+=|#)(\S+)/.exec(part)?.[1] ?? []);
  return programs.every(
    (program) =>
      PROGRAMS.has(program.replace(/^\/.*\//, "")) || /^(?:export|if|then|else|fi|for|do|done|-.*)$/.test(program),
  );
}

function commandsOf({ spec: { init, generate } }: Plugin): string[][] {
  return [init ?? [], generate]
    .flat()
    .flatMap(({ command, args = [] }) => (command.length > 0 ? [[...command, ...args]] : []));
}

/** Such as `/generate.sh`. Only the plugin's name can tell what it does. */
function isScriptInImage(commands: readonly string[][]): boolean {
  const [program = "", ...args] = commands.at(-1) ?? [];
  return /^\/.*\.sh$|^argo-cd-helmfile\.sh$/.test(program) && args.length <= 1;
}

async function definitionFor(source: Source): Promise<Plugin | undefined> {
  const wanted = source.spec.plugin?.name;
  const found: Plugin[] = [];
  for (const plugin of await source.services.pluginsInBase())
    if (wanted ? pluginName(plugin) === wanted : await accepts(plugin, source)) found.push(plugin);
  const [first] = found.toSorted((a, b) => (`${pluginName(a)}.sock` < `${pluginName(b)}.sock` ? -1 : 1));
  const rivals = found.filter((plugin) => first && pluginName(plugin) === pluginName(first));
  if (first && new Set(rivals.map((plugin) => toJsonText(commandsOf(plugin)))).size > 1)
    throw pluginFault(`the base defines the plugin ${pluginName(first)} in several ways`);
  return first;
}

/** By the plugin's discovery rule. Of commands, only `find . -name PATTERN` is understood. */
async function accepts(plugin: Plugin, source: Source): Promise<boolean> {
  const { fileName, find } = plugin.spec.discover ?? {};
  if (fileName || !find?.command?.length || find.glob) return (await pluginAccepts(plugin, source)) === true;
  const words = [...find.command, ...(find.args ?? [])];
  const searches = (words[0]?.endsWith("sh") ? (words.at(-1) ?? "") : words.join(" ")).split("&&");
  const names = searches.map((search) => /^\s*find \.\/? -name ["']?([^\s"']+)["']?\s*$/.exec(search)?.[1]);
  // Whatever one `find` prints is enough for Argo CD.
  return names.some((name) => name && expandGlob(source.fetched, childOf(source.directory, `**/${name}`)).length > 0);
}
