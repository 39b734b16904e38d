// What a plugin's commands see and change: variables, the working folder, and files. Nothing is written to disk.

import { RefusedError } from "../../support/errors.ts";
import { joinInside } from "../../support/paths.ts";
import type { Source } from "../contract.ts";
import { type Input, inputFrom, textOf } from "../inputs.ts";
import { follow } from "../paths.ts";
import { pluginEnvironment } from "../plugin/environment.ts";
import { asIfDecrypted } from "../sops.ts";
import { type Output, textOfOutput } from "./output.ts";
import { sidecarVariablesOf } from "./sidecar.ts";
import { unsupported } from "./unsupported.ts";

export interface Shell {
  readonly source: Source;
  /** The plugin's definition in the base, as text. What it spells out cannot have come from the pull request. */
  readonly trustedText: string;
  directory: string;
  readonly variables: Map<string, string>;
  /** By path from the repository's root, or by absolute path. */
  readonly written: Map<string, Output>;
  /** From `helm repo add`: each name's URL. */
  readonly repositories: Map<string, string>;
}

/** Marks the name of a variable whose value only the plugin's container has. */
export const UNKNOWN = "\0";

/** Argo CD alone sets these, so one that it does not set is known to be unset. */
const FROM_ARGO_CD = /^(?:ARGOCD_(?:ENV|APP)_|PARAM_)/;

export async function openShell(source: Source, plugin: string, trustedText: string): Promise<Shell> {
  const ofSidecar = [...sidecarVariablesOf(plugin, await source.services.sidecarsInBase())]
    // A root that names its file is not pointed elsewhere by a default such as ARGOCD_ENV_TK_ENV.
    .filter(([name]) => !source.file || !FROM_ARGO_CD.test(name))
    .map(([name, value]): [string, string] => [name, value ?? unknownValue(name)]);
  // The commit's id differs on the two sides of every change, so it stays a placeholder.
  const variables = Object.entries(pluginEnvironment(source)).map(([name, value]): [string, string] => [
    name,
    name.startsWith("ARGOCD_APP_REVISION") ? name : value,
  ]);
  const { directory } = source;
  return {
    source,
    trustedText,
    directory,
    variables: new Map([...ofSidecar, ...variables]),
    written: new Map(),
    repositories: new Map(),
  };
}

export function valueOf({ variables }: Shell, name: string): string | undefined {
  return variables.get(name) ?? (FROM_ARGO_CD.test(name) ? undefined : unknownValue(name));
}

/** For a command that provides for the variable being unset. If git does not show that it is set, it is taken not to be. */
export function valueIfSet({ variables, source }: Shell, name: string): string | undefined {
  if (!variables.has(name) && !FROM_ARGO_CD.test(name))
    source.reads.standIns.add(`The variable ${name}, which a plugin reads, was taken to be unset.`);
  return variables.get(name);
}

function unknownValue(name: string): string {
  return `${UNKNOWN}$${name}${UNKNOWN}`;
}

export function checkKnown(texts: readonly string[]): void {
  const name = texts.find((text) => text.includes(UNKNOWN))?.split(UNKNOWN)[1];
  if (name !== undefined) throw unsupported(`${name}, which only its container has`);
}

/** An absolute path stays as it is, and can only name a file that the commands wrote. */
export function pathIn({ directory }: Pick<Shell, "directory">, path: string): string {
  checkKnown([path]);
  const joined = path.startsWith("/") ? path : joinInside(directory, path);
  if (joined === undefined) throw new RefusedError(`${path} is outside the repository`);
  return joined;
}

/** A folder of the repository, with symlinks followed. */
export function folderIn(shell: Shell, path: string): string {
  const { entry, inputs } = follow(shell.source.fetched, pathInRepository(shell, path));
  shell.source.reads.inputs.push(inputs);
  if (entry?.kind !== "directory") throw new RefusedError(`${path} is not a folder`);
  return entry.path;
}

export async function readFile(shell: Shell, path: string, ifMissing?: Output): Promise<Output> {
  const written = shell.written.get(pathIn(shell, path));
  if (written) return written;
  if (ifMissing && !shell.source.fetched.snapshot.resolve(pathIn(shell, path))) return ifMissing;
  const file = fileIn(shell.source, pathInRepository(shell, path));
  return [{ text: await textOf(file), file }];
}

/** A values file for Helm, with the ciphertext standing in if SOPS encrypted it. */
export async function readValues(shell: Shell, given: string): Promise<Input> {
  const path = given.replace(/^secrets:\/\//, "");
  const written = shell.written.get(pathIn(shell, path));
  if (written) {
    checkKnown([textOfOutput(written)]);
    return inputFrom("values", textOfOutput(written));
  }
  const file = fileIn(shell.source, pathInRepository(shell, path));
  shell.source.reads.valueFiles.push({ fetched: shell.source.fetched, path: file.path });
  return asIfDecrypted(file);
}

/** A file of the repository, which becomes an input of the source. */
export function fileIn({ fetched, reads }: Source, path: string): Input {
  const { file, inputs } = follow(fetched, path);
  reads.inputs.push(inputs);
  if (!file) throw new RefusedError(`${path} does not exist`);
  return file;
}

function pathInRepository(shell: Shell, path: string): string {
  if (path.startsWith("/")) throw unsupported(`${path}, which only its container has`);
  return pathIn(shell, path);
}
