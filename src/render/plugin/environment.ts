// Mirrors Argo CD v3.5.1: reposerver/repository/repository.go.

import type { PluginOptions } from "../../model/argocd.ts";
import { withSortedKeys } from "../../support/json.ts";
import type { Source } from "../contract.ts";
import { capabilitiesOf, substitute } from "../environment.ts";

type Parameter = NonNullable<PluginOptions["parameters"]>[number];

/** The variables of a plugin's commands. An Application's own get a prefix, so it cannot set PATH or the like. */
export function pluginEnvironment({ request, spec, variables }: Source): Record<string, string> {
  const { kubeVersion, apiVersions } = capabilitiesOf(request);
  const known = new Map([...variables, ["KUBE_VERSION", kubeVersion], ["KUBE_API_VERSIONS", apiVersions.join(",")]]);
  if (!spec.plugin) return Object.fromEntries(known);
  const { env = [], parameters } = spec.plugin;
  return Object.fromEntries([
    ...known,
    ...env.map(({ name = "", value = "" }): [string, string] => [`ARGOCD_ENV_${name}`, substitute(value, known)]),
    ["ARGOCD_APP_PARAMETERS", JSON.stringify(parameters?.map(inGoOrder) ?? null)],
    ...(parameters ?? []).flatMap(variablesOf),
  ]);
}

function variablesOf({ name = "", string, map = {}, array = [] }: Parameter): [string, string][] {
  const base = `PARAM_${variableName(name)}`;
  return [
    ...(string === undefined ? [] : [[base, string] satisfies [string, string]]),
    ...Object.entries(map).map(([key, value]): [string, string] => [`${base}_${variableName(key)}`, value]),
    ...array.map((value, index): [string, string] => [`${base}_${index}`, value]),
  ];
}

function variableName(text: string): string {
  return text.toUpperCase().replace(/[^A-Z\d_]/gu, "_");
}

/** Go writes the keys of a map in order, and Argo CD writes a parameter as a map. */
function inGoOrder({ array, map, name = "", string }: Parameter): Parameter {
  return { array, map: map && withSortedKeys(map), name, string };
}
