import { dumpYaml, parseManifests } from "../../kubernetes/yaml/index.ts";
import { toJsonText } from "../../support/json.ts";
import type { ToolObject } from "../contract.ts";
import { inputFrom } from "../inputs.ts";
import { parsingOutput } from "../task.ts";
import { mapUnit, type Output } from "./output.ts";
import { type Shell, UNKNOWN, valueOf } from "./state.ts";
import { unsupported } from "./unsupported.ts";

const VARIABLE = /\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))/g;

/** GNU's `envsubst [VARIABLES]`. A variable that only the plugin's container has stays in as a placeholder. */
export function envsubstCommand(args: readonly string[], shell: Shell, input: Output): Output {
  const [format] = args;
  if (format?.startsWith("-")) throw unsupported(`envsubst ${format}`);
  const listed = format === undefined ? undefined : [...format.matchAll(VARIABLE)].map(([, a, b]) => a ?? b);
  const now = { ...shell, variables: new Map(shell.variables) };
  const substitute = (text: string, escape: (value: string) => string = String): string =>
    text.replace(VARIABLE, (whole, braced: string | undefined, bare: string | undefined) => {
      const name = braced ?? bare ?? "";
      const value = valueOf(now, name) ?? "";
      return listed?.includes(name) === false || value.includes(UNKNOWN) ? whole : escape(value);
    });
  const key = [listed, [...now.variables]];
  shell.source.reads.inputs.push([inputFrom("plugin.env", toJsonText(shell.source.spec.plugin ?? {}))]);

  return input.map((part) => {
    if ("text" in part) return { ...part, text: substitute(part.text) };
    const inObject = (each: ToolObject): ToolObject[] => {
      // Kustomize leaves `${X}` unquoted, so its value may become a number. A chart's quotes are lost by now, so there it stays a string.
      const text =
        part.tool === "kustomize"
          ? substitute(dumpYaml(each.object))
          : substitute(toJsonText(each.object), (value) => JSON.stringify(value).slice(1, -1));
      return parsingOutput("envsubst", () => parseManifests(text)).map(({ object }) => ({ ...each, object }));
    };
    return { ...part, unit: mapUnit(part.unit, key, (objects) => objects.flatMap(inObject)) };
  });
}
