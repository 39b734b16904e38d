import { parseYaml } from "../kubernetes/yaml/index.ts";
import type { Settings } from "../model/argocd.ts";
import { messageOf, RefusedError } from "../support/errors.ts";
import type { Json } from "../support/json.ts";

// Mirrors Argo CD v3.5.1: util/env/env.go.

/** The value of an argocd-cm key that holds YAML; null if it is not set. */
export function yamlSetting(settings: Settings, key: string): Json {
  const text = settings.values[key];
  try {
    return text ? parseYaml(text) : null;
  } catch (error) {
    throw new RefusedError(`${key} in argocd-cm is not valid YAML: ${messageOf(error)}`, { cause: error });
  }
}

/** Reads a switch of argocd-cmd-params-cm as Argo CD reads its environment: undefined unless it is true or false. */
export function isSwitchedOn(text: string | undefined): boolean | undefined {
  const word = text?.toLowerCase();
  return word === "true" || word === "false" ? word === "true" : undefined;
}
