// Follows a parsed script without running it. Each program that it names is a stand-in from ../programs.ts.

import { posix } from "node:path";
import { RefusedError } from "../../../support/errors.ts";
import { isGlob, joinInside } from "../../../support/paths.ts";
import { expandGlob } from "../../paths.ts";
import { type Output, textOfOutput } from "../output.ts";
import { PROGRAMS } from "../programs.ts";
import { pathIn, readFile, type Shell, UNKNOWN, valueIfSet, valueOf } from "../state.ts";
import { unsupported } from "../unsupported.ts";
import { parseScript, type Script, type ShellCommand, type SimpleCommand, type Word, type WordPart } from "./parse.ts";

interface Result {
  readonly ok: boolean;
  readonly output: Output;
}

/** Stands where an unquoted variable's value splits into words. */
const SPLIT = "\x01";

/** A program with its arguments, as a plugin's `command` and `args` give them. */
export async function runArguments(args: readonly string[], shell: Shell, input: Output = []): Promise<Result> {
  const [path = "", ...rest] = args;
  // A relative path names a file of the repository, which could be anything.
  const name = path.startsWith("/") ? posix.basename(path) : path;
  const script = rest.findIndex((arg) => /^-[a-z]*c[a-z]*$/.test(arg));
  if (/^(?:ba|a|da)?sh$/.test(name) && script !== -1)
    return runScript(parseScript(rest[script + 1] ?? ""), shell, input);
  const program = PROGRAMS.get(name);
  if (!program) throw unsupported(`the program ${name.replaceAll(UNKNOWN, "")}`);
  const result = await program(rest, shell, input);
  return typeof result === "boolean" ? { ok: result, output: [] } : { ok: true, output: result };
}

async function runScript(script: Script, shell: Shell, input: Output = []): Promise<Result> {
  let ok = true;
  const output: Output[number][] = [];
  for (const { after, pipeline } of script) {
    if ((after === "&&" && !ok) || (after === "||" && ok)) continue;
    let result: Result = { ok, output: input };
    for (const command of pipeline) result = await runCommand(command, shell, result.output);
    ok = result.ok;
    output.push(...result.output);
  }
  return { ok, output };
}

async function runCommand(command: ShellCommand, shell: Shell, input: Output): Promise<Result> {
  if ("words" in command) return runSimpleCommand(command, shell, input);
  if ("condition" in command) {
    const { ok } = await runScript(command.condition, shell);
    return runScript(ok ? command.ifTrue : command.ifFalse, shell, input);
  }
  const output: Output[number][] = [];
  for (const item of await expandAll(command.items, shell)) {
    shell.variables.set(command.loopVariable, item);
    output.push(...(await runScript(command.body, shell)).output);
  }
  return { ok: true, output };
}

async function runSimpleCommand({ words, redirects }: SimpleCommand, shell: Shell, piped: Output): Promise<Result> {
  const rest = [...words];
  if (startOf(rest[0]) === "export") rest.shift();
  for (let [word] = rest; word && /^\w+=/.test(startOf(word)); [word] = rest) {
    const text = (await expand(word, shell)).replaceAll(SPLIT, " ");
    shell.variables.set(text.slice(0, text.indexOf("=")), text.slice(text.indexOf("=") + 1));
    rest.shift();
  }
  const targets = new Map<string, string>();
  for (const { operator, target } of redirects) targets.set(operator, await expand(target, shell));
  const from = targets.get("<");
  const input = from === undefined ? piped : await readFile(shell, from);
  if (rest.length === 0) return { ok: true, output: [] };
  const result = await runArguments(await expandAll(rest, shell), shell, input);
  const to = targets.get(">") ?? targets.get(">>") ?? targets.get("&>");
  if (to !== undefined) {
    const kept = targets.has(">>") ? await readFile(shell, to, []) : [];
    shell.written.set(pathIn(shell, to), [...kept, ...result.output]);
  }
  return to !== undefined || targets.has(">&") ? { ...result, output: [] } : result;
}

function startOf(word: Word | undefined): string {
  return word?.[0] && "text" in word[0] ? word[0].text : "";
}

async function expandAll(words: readonly Word[], shell: Shell): Promise<string[]> {
  const fields: string[] = [];
  for (const word of words) {
    const split = (await expand(word, shell)).split(SPLIT).filter(Boolean);
    const hasGlob = word.some((part) => "text" in part && !part.isQuoted && /[*?]/.test(part.text));
    if (split.length === 0 && word.some(({ isQuoted }) => isQuoted)) fields.push("");
    fields.push(...split.flatMap((field) => (hasGlob && isGlob(field) ? matching(field, shell) : [field])));
  }
  return fields;
}

function matching(glob: string, { source, directory }: Shell): string[] {
  const pattern = joinInside(directory, glob.replace(/\*+/g, "*"));
  const paths = pattern === undefined ? [] : expandGlob(source.fetched, pattern);
  const visible = paths.filter((path) => !posix.basename(path).startsWith("."));
  return visible.length > 0 ? visible.map((path) => posix.relative(`/${directory}`, `/${path}`)) : [glob];
}

async function expand(word: Word, shell: Shell): Promise<string> {
  let text = "";
  for (const part of word) {
    const value = await expandPart(part, shell);
    text += part.isQuoted || "text" in part ? value : value.replace(/\s+/g, SPLIT);
  }
  return text;
}

async function expandPart(part: WordPart, shell: Shell): Promise<string> {
  if ("text" in part) return part.text;
  if ("script" in part) {
    const { output } = await runScript(part.script, shell);
    if (!part.isFile) return textOfOutput(output).replace(/\n+$/, "");
    const name = `/dev/fd/${shell.written.size}`;
    shell.written.set(name, output);
    return name;
  }
  const { variable, operator, operand = [] } = part;
  // `${NAME:?}` expects the variable to be set, and the other operators do not.
  const value = operator && !operator.endsWith("?") ? valueIfSet(shell, variable) : valueOf(shell, variable);
  if (!operator || value?.includes(UNKNOWN)) return value ?? "";
  const isSet = operator.startsWith(":") ? Boolean(value) : value !== undefined;
  if (operator.endsWith("+")) return isSet ? expand(operand, shell) : "";
  if (operator.endsWith("?") && !isSet) throw new RefusedError(`the plugin needs the variable ${variable}`);
  const result = isSet ? (value ?? "") : await expand(operand, shell);
  if (operator.endsWith("=")) shell.variables.set(variable, result);
  return result;
}
