// helmfile's templates, in wetdiff's own Go template engine. They can read files of the repository and the variables
// that Argo CD gives the plugin, and nothing else.

import { fail } from "../../gotemplate/errors.ts";
import { executeTemplate, loadFunctionsFor, TemplateError } from "../../gotemplate/index.ts";
import { fn, type Functions } from "../../gotemplate/signature.ts";
import { Int, type Value } from "../../gotemplate/values.ts";
import { parseYaml } from "../../kubernetes/yaml/index.ts";
import { isObject, valueAt } from "../../support/json.ts";
import { parentOf } from "../../support/paths.ts";
import { limitFault, refusalIn, shorten } from "../faults.ts";
import { type Input, textOf } from "../inputs.ts";
import { follow } from "../paths.ts";
import { checkKnown, fileIn, pathIn, type Shell } from "../stand-ins/state.ts";
import { unsupported } from "../stand-ins/unsupported.ts";

/** Ends an execution that needs a file which has not been read yet. Templates run synchronously. */
class FileNeeded extends Error {}

const NEVER_RUN = ["exec", "envExec", "getHostByName", "readDir", "readDirEntries", "expandenv", "include"];

export async function renderTemplate(
  text: string,
  data: object,
  { shell, file }: { shell: Shell; file: Input },
): Promise<string> {
  const files = new Map<string, string>();
  const functions = functionsFor({ ...shell, directory: parentOf(file.path) }, files);
  await loadFunctionsFor(text);
  for (;;) {
    try {
      return execute(text, withIntegers(data), functions);
    } catch (error) {
      if (error instanceof FileNeeded) {
        files.set(error.message, await textOf(fileIn(shell.source, error.message)));
        await loadFunctionsFor(files.get(error.message) ?? "");
        continue;
      }
      if (!(error instanceof TemplateError)) throw error;
      if (error.kind === "limit") throw limitFault(`${file.path}: ${error.message}`);
      const unknown = /function "(\w+)" not defined/.exec(error.message)?.[1];
      throw unknown ? unsupported(`${unknown} in ${file.path}`) : refusalIn(file, shorten(error.message));
    }
  }
}

function execute(text: string, data: Value, functions: Functions): string {
  return executeTemplate(text, data, {
    missingKey: "error",
    parseYaml: (yaml) => withIntegers(parseYaml(yaml)),
    functions,
  });
}

/** To helmfile a whole number is an `int`, and not the float that it is in JSON. */
function withIntegers(value: unknown): Value {
  if (typeof value === "number") return Number.isInteger(value) ? new Int(value) : value;
  if (Array.isArray(value)) return value.map(withIntegers);
  if (!isObject(value)) return value as Value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withIntegers(item)]));
}

function functionsFor(shell: Shell, files: ReadonlyMap<string, string>): Functions {
  const { source, variables } = shell;
  const kindAt = (path: string): string | undefined => {
    const { entry, inputs } = follow(source.fetched, pathIn(shell, path));
    source.reads.inputs.push(inputs);
    return entry?.kind;
  };
  const lookUp = (path: string, map: Value): Value => valueAt(map, ...path.split(".")) as Value;
  const variable = (name: string): string | undefined => {
    const value = variables.get(name) ?? variables.get(`ARGOCD_ENV_${name}`);
    checkKnown([value ?? ""]);
    return value;
  };
  const refuse = (what: string): never => {
    throw unsupported(`${what} in a helmfile`);
  };
  const functions: Functions = {
    ...Object.fromEntries(NEVER_RUN.map((name) => [name, fn(["...any"], () => refuse(name))])),
    env: fn(["string"], (name) => {
      if (variable(name) === undefined)
        source.reads.standIns.add(`The variable ${name}, which a helmfile reads, was taken to be unset.`);
      return variable(name) ?? "";
    }),
    requiredEnv: fn(
      ["string"],
      (name) => variable(name) || refuse(`the variable ${name}, which only its container has,`),
    ),
    required: fn(["string", "any"], (message, value) => (value === null || value === "" ? fail(message) : value)),
    get: fn(
      ["string", "...any"],
      (path, args) =>
        lookUp(path, args.at(-1)) ?? (args.length > 1 ? args[0] : fail(`no value exists for key ${path}`)),
    ),
    getOrNil: fn(["string", "any"], (path, map) => lookUp(path, map) ?? null),
    tpl: fn(["string", "any"], (text, data) => execute(text, data, functions)),
    isFile: fn(["string"], (path) => kindAt(path) === "file"),
    isDir: fn(["string"], (path) => kindAt(path) === "directory"),
    readFile: fn(["string"], (path) => {
      const text = files.get(pathIn(shell, path));
      if (text === undefined) throw new FileNeeded(pathIn(shell, path));
      return text;
    }),
    // A reference such as `ref+vault://...` stands in for its value.
    fetchSecretValue: fn(["string"], (reference) => reference),
    expandSecretRefs: fn(["any"], (references) => references),
  };
  return functions;
}
