// Mirrors Argo CD v3.5.1: cmpserver/plugin/plugin.go, util/app/discovery/discovery.go.

import type { Plugin } from "../../config/plugins.ts";
import { joinInside } from "../../support/paths.ts";
import type { Source } from "../contract.ts";
import { expandGlob } from "../paths.ts";
import { commandTask } from "./commands.ts";

/** The first plugin, by name, whose discovery rule accepts the source. */
export async function discoverPlugin(source: Source): Promise<Plugin | undefined> {
  for (const plugin of inDiscoveryOrder(source.services.plugins)) {
    if (await pluginAccepts(plugin, source)) return plugin;
  }
  return undefined;
}

/** Argo CD lists its plugins' sockets. */
export function inDiscoveryOrder(plugins: readonly Plugin[]): Plugin[] {
  const socketOf = (plugin: Plugin): string => `${pluginName(plugin)}.sock`;
  return plugins.toSorted((a, b) => (socketOf(a) < socketOf(b) ? -1 : 1));
}

/** The name by which an Application asks for it. */
export function pluginName({ metadata, spec }: Plugin): string {
  return spec.version ? `${metadata.name}-${spec.version}` : metadata.name;
}

/** By the first rule that it has. Undefined if it has none. */
export async function pluginAccepts(plugin: Plugin, source: Source): Promise<boolean | undefined> {
  const { fileName, find } = plugin.spec.discover ?? {};
  // In a simple glob, two stars are no more than one.
  const glob = fileName?.replace(/\*+/g, "*") || find?.glob;
  if (glob) {
    const pattern = joinInside(source.directory, glob.replace(/^\/+/, ""));
    return pattern !== undefined && expandGlob(source.fetched, pattern).length > 0;
  }
  if (!find?.command?.length) return undefined;
  const { ok, text } = await source.services.runner.run(commandTask(source, [find], plugin.reads));
  return ok && text.replace(/\n$/, "") !== "";
}
