// The programs that a plugin's commands may name. None is run: each has a stand-in here.

import { textOf } from "../inputs.ts";
import { prepareHelmfile } from "../helmfile/index.ts";
import { follow } from "../paths.ts";
import { asIfDecrypted } from "../sops.ts";
import { prepareTanka } from "../tanka/index.ts";
import { envsubstCommand } from "./envsubst.ts";
import { parseFlags } from "./flags.ts";
import { helmCommand } from "./helm.ts";
import { kustomizeCommand } from "./kustomize.ts";
import { lovelyCommand } from "./lovely.ts";
import type { Output } from "./output.ts";
import { manifestsBelow } from "./plain-files.ts";
import { checkKnown, fileIn, folderIn, pathIn, readFile, type Shell, UNKNOWN, valueIfSet } from "./state.ts";
import { unsupported } from "./unsupported.ts";

/** Gives what the program prints, or for a test, whether it holds. */
type Program = (args: readonly string[], shell: Shell, input: Output) => Output | boolean | Promise<Output>;

export const PROGRAMS: ReadonlyMap<string, Program> = new Map<string, Program>([
  ["helm", helmCommand],
  ["kustomize", kustomizeCommand],
  ["kubectl", kubectl],
  ["helmfile", prepareHelmfile],
  ["tk", prepareTanka],
  ["argocd-lovely-plugin", lovelyCommand],
  ["argocd-vault-plugin", vaultPlugin],
  ["argocd-vault-replacer", (_, shell, input) => leavingPlaceholders(shell, input)],
  ["envsubst", envsubstCommand],
  ["sops", sops],
  ["cat", async (paths, shell, input) => (paths.length > 0 ? readAll(paths, shell, input) : input)],
  ["echo", (args) => printed(`${(args[0] === "-e" ? unescaped(args.slice(1)) : args).join(" ")}\n`)],
  ["printf", printf],
  ["cd", ([path = ""], shell) => ((shell.directory = folderIn(shell, path)), true)],
  ["mv", copy],
  ["cp", copy],
  ...["test", "[", "[["].map((name): [string, Program] => [name, test]),
  // Tanka's stand-in fetches what `jb install` would.
  ...["set", "true", ":", "mkdir", "jb"].map((name): [string, Program] => [name, () => true]),
]);

function kubectl([command = "", ...args]: readonly string[], shell: Shell): Promise<Output> {
  if (command !== "kustomize") throw unsupported(`kubectl ${command}`);
  return kustomizeCommand(["build", ...args], shell);
}

async function vaultPlugin(args: readonly string[], shell: Shell, input: Output): Promise<Output> {
  // These flags say where the secrets are, so their values need not be known.
  const rest = args.filter((_, index) => !/^(?:-[sc]|--secret-name|--config-path)$/.test(args[index - 1] ?? ""));
  const [command, path = ""] = rest.filter((arg) => !/^-./.test(arg));
  if (command !== "generate") throw unsupported(`argocd-vault-plugin ${command}`);
  if (path === "-") return leavingPlaceholders(shell, input);
  const isFolder = shell.source.fetched.snapshot.resolve(pathIn(shell, path))?.kind === "directory";
  const files = isFolder ? manifestsBelow(shell, folderIn(shell, path), /\.(?:ya?ml|json)$/) : readFile(shell, path);
  return leavingPlaceholders(shell, await files);
}

function leavingPlaceholders({ source }: Shell, output: Output): Output {
  source.reads.standIns.add("The vault plugin was not run. Its placeholders stand in for secret values.");
  return output;
}

async function sops(args: readonly string[], shell: Shell): Promise<Output> {
  const flags = parseFlags("sops", args, ["--decrypt -d", "--input-type =", "--output-type ="]);
  const [path = "", command] = flags.positional.toReversed();
  if (!flags.has("--decrypt") && command !== "decrypt") throw unsupported("sops for more than decrypting");
  const file = fileIn(shell.source, pathIn(shell, path));
  if (/\n---/.test(await textOf(file))) throw unsupported("sops on a file of several documents");
  shell.source.reads.standIns.add("sops was not run. Its files' ciphertext stands in for their values.");
  return [{ text: await textOf(await asIfDecrypted(file)), file }];
}

async function readAll(paths: readonly string[], shell: Shell, input: Output): Promise<Output> {
  return (await Promise.all(paths.map(async (path) => (path === "-" ? input : readFile(shell, path))))).flat();
}

async function copy(args: readonly string[], shell: Shell): Promise<Output> {
  const [from = "", to = "", ...more] = parseFlags("cp", args, ["-f"]).positional;
  const isFolder = (path: string): boolean =>
    path.endsWith("/") || shell.source.fetched.snapshot.resolve(pathIn(shell, path))?.kind === "directory";
  if (more.length > 0 || isFolder(from) || isFolder(to)) throw unsupported("cp or mv with a folder");
  shell.written.set(pathIn(shell, to), await readFile(shell, from));
  return [];
}

function printf([format = "", ...args]: readonly string[]): Output {
  const [text = ""] = unescaped([format]);
  if (/%[^s]/.test(text) || text.split("%s").length <= args.length) throw unsupported("printf with this format");
  return printed(text.replace(/%s/g, () => args.shift() ?? ""));
}

function printed(text: string): Output {
  return [{ text }];
}

function unescaped(args: readonly string[]): string[] {
  return args.map((arg) => arg.replaceAll("\\n", "\n"));
}

function test(given: readonly string[], shell: Shell): boolean {
  const args = given.filter((arg) => arg !== "]" && arg !== "]]").map((arg) => testedValue(arg, shell));
  checkKnown(args);
  const [first = "", second = "", third] = args;
  if (first === "!") return !test(args.slice(1), shell);
  if (args.length === 3 && /^(?:==?|!=)$/.test(second)) return (first === third) !== (second === "!=");
  if (args.length <= 2 && /^-[nz]$/.test(first)) return (second === "") === (first === "-z");
  if (args.length === 2 && first === "-v") return valueIfSet(shell, second) !== undefined;
  if (args.length <= 1) return first !== "";
  if (args.length > 2 || !/^-[efd]$/.test(first) || second.startsWith("/")) throw unsupported(`the test ${first}`);
  const { entry, inputs } = follow(shell.source.fetched, pathIn(shell, second));
  shell.source.reads.inputs.push(inputs);
  const kind = shell.written.has(pathIn(shell, second)) ? "file" : entry?.kind;
  return first === "-e" ? kind !== undefined : kind === (first === "-f" ? "file" : "directory");
}

/** An argument that is nothing but a variable of the container is empty if that variable is unset. */
function testedValue(arg: string, shell: Shell): string {
  const [before, variable, ...after] = arg.split(UNKNOWN);
  return variable && !before && !after.join("") ? (valueIfSet(shell, variable.slice(1)) ?? "") : arg;
}
