// Mirrors Argo CD v3.5.1: reposerver/repository/repository.go.

import path from "node:path";
import { parseJson, parseManifests } from "../../kubernetes/yaml/index.ts";
import type { JsonnetVariable } from "../../model/argocd.ts";
import { certain, RefusedError } from "../../support/errors.ts";
import { stringAt, toJsonText } from "../../support/json.ts";
import { joinFromRoot, joinInside, parentOf } from "../../support/paths.ts";
import { hashOf } from "../../system/hash.ts";
import { certainly, isCertainInJsonnet } from "../certainty.ts";
import type { MatchedFile, RenderUnit, Source, ToolObject } from "../contract.ts";
import { substitute } from "../environment.ts";
import { parsing, refusalIn, shorten } from "../faults.ts";
import { digestOf, type Input, inputFrom } from "../inputs.ts";
import type { Task } from "../run/runner.ts";
import { taskOf, unitOf } from "../task.ts";
import { importClosure } from "./imports.ts";

export interface Variable extends Required<JsonnetVariable> {
  readonly kind: "tla" | "ext";
}

/** A unit for each file, since Argo CD evaluates each alone. */
export async function prepareJsonnet(
  source: Source,
  programs: readonly MatchedFile[],
): Promise<Map<MatchedFile, RenderUnit>> {
  const { tlas = [], extVars = [] } = source.spec.directory?.jsonnet ?? {};
  let variables = [...tlas.map((each) => variableOf("tla", each)), ...extVars.map((each) => variableOf("ext", each))];
  const units = programs.map(async (program) => {
    // Argo CD substitutes in place, so each further file sees the values substituted once more.
    variables = variables.map((each) => ({ ...each, value: substitute(each.value, source.variables) }));
    return [program, await prepareProgram(source, program, variables)] as const;
  });
  await Promise.allSettled(units);
  return new Map(await Promise.all(units));
}

function variableOf(kind: Variable["kind"], { name = "", value = "", code = false }: JsonnetVariable): Variable {
  return { kind, name, value, code };
}

async function prepareProgram(
  source: Source,
  program: MatchedFile,
  variables: readonly Variable[],
): Promise<RenderUnit> {
  const { fetched, directory, services, request } = source;
  const libraries = await certainly(() => librariesOf(source));
  const inputs: Input[] = [];
  source.reads.inputs.push(inputs);
  const snippets = variables
    .filter(({ code }) => code)
    .map(({ name, value }) => ({ code: inputFrom(name, value), directory }));
  const start = [{ code: program.file, directory: parentOf(program.path) }, ...snippets];
  const imported = await importClosure(start, { fetched, libraries: libraries.toReversed(), inputs });
  const layout = new Map([...imported, [program.path, program.file]]);

  const binary = await services.binaries.find("jsonnet", request.settings.version);
  const flags = variables.flatMap(variableFlags);
  const task: Task = {
    ...taskOf(source, "jsonnet", [[program.file]]),
    key: hashOf(["jsonnet", binary.version, program.path, libraries, flags, digestOf(layout)]),
    cost: 10 + 3 * layout.size,
    async perform(execute) {
      const root = await services.workspace.write(services.workspace.nameFor(fetched.snapshot, "jsonnet"), layout);
      // Relative paths keep our temporary folder out of `std.thisFile`. With `./` they cannot be taken for flags.
      const relative = (to: string): string => `./${path.posix.relative(`/${directory}`, `/${to}`)}`;
      const args = [
        ...libraries.flatMap((library) => ["--jpath", relative(library)]),
        ...flags,
        relative(program.path),
      ];
      return execute({ program: binary.path, args, cwd: path.join(root, directory) });
    },
  };
  return unitOf(source, task, {
    interpret: ({ ok, text }) => {
      if (!ok) {
        const refusal = jsonnetRefusal(text, (name) => layout.get(joinInside(directory, name) ?? ""), program.file);
        throw certain(refusal, isCertainInJsonnet(text));
      }
      return certainly(() => parsing(program.file, () => objectsIn(text, program.file)));
    },
  });
}

/** In rising precedence, as Jsonnet takes them. */
function librariesOf({ spec, directory }: Source): string[] {
  const libraries = (spec.directory?.jsonnet?.libs ?? []).map((library) => {
    const inside = joinFromRoot("", library);
    if (inside === undefined) throw new RefusedError(`file '${library}' resolved to outside repository root`);
    return inside;
  });
  return [directory, ...libraries];
}

export function variableFlags({ kind, name, value, code }: Variable): string[] {
  // The command line would make a flag of it, or code that was never searched for imports.
  if (/^-|=/.test(name)) throw new RefusedError(`the Jsonnet variable ${name} has a leading dash or an equals sign`);
  return [`--${kind}-${code ? "code" : "str"}`, `${name}=${value}`];
}

function objectsIn(output: string, file: Input): ToolObject[] {
  const values = [parseJson(output)].flat().filter((value) => value !== null);
  if (values.some((value) => !stringAt(value, "kind"))) {
    throw new RefusedError("Jsonnet must give an object with a kind, or a flat list of such objects");
  }
  // Parsed one by one, so that an object that has not changed is the very same on both sides.
  return values
    .flatMap((value) => parseManifests(toJsonText(value)))
    .map(({ object }) => ({ object, file: file.path }));
}

/** Points at the innermost frame of the trace that is in one of the files. */
export function jsonnetRefusal(
  stderr: string,
  fileNamed: (name: string) => Input | undefined,
  program: Input,
): RefusedError {
  // A syntax error in an imported file is a runtime error of its importer, whose message starts with the true place.
  const text = stderr.replace(/^TRACE: .*\n/gm, "").replace(/^RUNTIME ERROR: /, "");
  const frame = [...text.matchAll(/^\t?([^\t\n:]+):\(?(\d+):\d/gm)]
    .map(([, name = "", line]) => ({ file: fileNamed(name.replaceAll("\\", "/")), line: Number(line) }))
    .find(({ file }) => file);
  const [reason = ""] = text.replace(/^[^\n:]+:\(?\d+:[\d():-]+ /, "").split(/\n[\t\n]/);
  return refusalIn(frame?.file ?? program, shorten(reason), frame?.line);
}
