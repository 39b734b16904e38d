// Picks the definition in the base that Argo CD would use for a source, and reads its commands.

import type { Plugin } from "../../config/plugins.ts";
import { toJsonText } from "../../support/json.ts";
import { childOf } from "../../support/paths.ts";
import type { Source } from "../contract.ts";
import { pluginFault } from "../faults.ts";
import { expandGlob } from "../paths.ts";
import { inDiscoveryOrder, pluginAccepts, pluginName } from "../plugin/discovery.ts";
import { PROGRAMS } from "./programs.ts";

export async function definitionFor(source: Source): Promise<Plugin | undefined> {
  const wanted = source.spec.plugin?.name;
  const found: { plugin: Plugin; isCertain: boolean }[] = [];
  for (const plugin of inDiscoveryOrder(await source.services.pluginsInBase())) {
    const isAccepted = wanted ? pluginName(plugin) === wanted : await accepts(plugin, source);
    if (isAccepted !== false) found.push({ plugin, isCertain: isAccepted === true });
  }
  const [first] = found;
  if (!first) return undefined;
  const name = pluginName(first.plugin);
  // Some plugin accepts a source that is live, so a rule that cannot be followed matters only among several.
  const rivals = found.filter(({ plugin }) => !first.isCertain || pluginName(plugin) === name);
  if (new Set(rivals.map(({ plugin }) => toJsonText(commandsOf(plugin)))).size > 1)
    throw pluginFault(`The base has several definitions that may be this source's plugin, such as one of ${name}`);
  return first.plugin;
}

/** By the plugin's discovery rule. Undefined for a command other than `find . -name PATTERN`. */
async function accepts(plugin: Plugin, source: Source): Promise<boolean | undefined> {
  const { fileName, find } = plugin.spec.discover ?? {};
  if (fileName || !find?.command?.length || find.glob) return (await pluginAccepts(plugin, source)) === true;
  const words = [...find.command, ...(find.args ?? [])];
  const searches = (words[0]?.endsWith("sh") ? (words.at(-1) ?? "") : words.join(" ")).split("&&");
  const names = searches.flatMap((search) => /^\s*find \.\/? -name ["']?([^\s"']+)["']?\s*$/.exec(search)?.[1] ?? []);
  if (names.length < searches.length) return undefined;
  // Whatever one `find` prints is enough for Argo CD.
  return names.some((name) => expandGlob(source.fetched, childOf(source.directory, `**/${name}`)).length > 0);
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

export function commandsOf({ spec: { init, generate } }: Plugin): string[][] {
  return [init ?? [], generate]
    .flat()
    .flatMap(({ command, args = [] }) => (command.length > 0 ? [[...command, ...args]] : []));
}
