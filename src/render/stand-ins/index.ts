// Renders a source whose plugin is not declared, if all that the plugin does is something that wetdiff can do itself.

import { toJsonText } from "../../support/json.ts";
import type { RenderUnit, Source } from "../contract.ts";
import { pluginName } from "../plugin/discovery.ts";
import { commandsOf, definitionFor } from "./definition.ts";
import { unitsOf } from "./output.ts";
import { runArguments } from "./shell/run.ts";
import { checkKnown, openShell } from "./state.ts";
import { unsupported } from "./unsupported.ts";
import { HELMFILE_SCRIPT, likelyName, wellKnownCommand } from "./well-known.ts";

export interface StandIn {
  readonly units: RenderUnit[];
  readonly tool: "helm" | "kustomize" | "stand-in";
}

/** Undefined if neither the base nor the plugin's name tells what the plugin does. */
export async function prepareStandIn(source: Source): Promise<StandIn | undefined> {
  const plugin = source.file ? undefined : await definitionFor(source);
  const name = plugin ? pluginName(plugin) : source.spec.plugin?.name || likelyName(source);
  const defined = plugin && commandsOf(plugin);
  const script = defined && scriptInImage(defined);
  const usual = !defined || script ? wellKnownCommand(script === HELMFILE_SCRIPT ? script : name, source) : undefined;
  const commands = usual ? [usual] : defined;
  if (!commands) return undefined;
  if (!source.request.root) {
    const basis = usual ? "its usual command" : "its definition in the base";
    source.reads.standIns.add(`The plugin ${name} was not run. wetdiff's own renderers followed ${basis}.`);
  }
  const shell = await openShell(source, name, toJsonText(commands));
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

/** Such as `/generate.sh`. Only the plugin's name can tell what it does. */
function scriptInImage(commands: readonly string[][]): string | undefined {
  const [program = "", ...args] = commands.at(-1) ?? [];
  return args.length > 1 ? undefined : /^(?:\/(?:.*\/)?)?([\w-]+\.sh)$/.exec(program)?.[1];
}
