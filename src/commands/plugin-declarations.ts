import { dumpYaml } from "../kubernetes/yaml/index.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { pluginsDefinedIn } from "../render/plugin/definitions.ts";
import { pluginName } from "../render/plugin/discovery.ts";
import { mayNeedNoDeclaration } from "../render/stand-ins/definition.ts";

/**
 * Lines for a new config: the plugins that git defines and that wetdiff has no stand-in for. Empty if there are none.
 * They are commented out, since a declared plugin runs on every pull request's files.
 */
export async function pluginDeclarations(snapshot: Snapshot): Promise<string> {
  const needed = (await pluginsDefinedIn(snapshot)).filter((plugin) => !mayNeedNoDeclaration(plugin));
  const plugins = [...new Map(needed.map((plugin) => [pluginName(plugin), plugin])).values()];
  if (plugins.length === 0) return "";
  const lines = [
    "Git defines these plugins. Their commands would run on a pull request's files, so review each before you",
    "uncomment it. Add `reads: [PATH, ...]` to run one only when its folder or those paths change.",
    ...dumpYaml({ plugins })
      .trimEnd()
      .split(/\r\n|[\r\n]/),
  ];
  return lines.map((line) => `# ${line}\n`).join("");
}
