import { toJsonText } from "../../support/json.ts";
import type { Source } from "../contract.ts";
import { inputOf, textOf } from "../inputs.ts";
import { helmfilesIn } from "./files.ts";

/**
 * Whether a plugin for helmfile discovers a source that names no tool. If git defines none, Argo CD's image may.
 * A folder with a helmfile and no manifest would otherwise deploy nothing.
 */
export async function isForHelmfile({ fetched, directory, request, services, reads }: Source): Promise<boolean> {
  if (request.root || helmfilesIn(fetched, directory).length === 0) return false;
  const isForIt = (value: unknown): boolean => toJsonText(value ?? "").includes("helmfile");
  if ((await services.pluginsInBase()).some(({ spec }) => isForIt(spec.discover))) return true;
  const files = fetched.snapshot
    .children(directory)
    .flatMap((entry) => (/\.(?:ya?ml|json|jsonnet)$/.test(entry.name) ? inputOf(fetched, entry) : []));
  reads.inputs.push(files);
  return !(await Promise.all(files.map(textOf))).some((text) => /^\s{0,2}["']?kind["']?:/m.test(text));
}
