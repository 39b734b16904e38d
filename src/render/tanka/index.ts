// Stands in for `tk show`, with wetdiff's own Jsonnet, Helm and kustomize.

import { posix } from "node:path";
import { parseJson, parseManifests } from "../../kubernetes/yaml/index.ts";
import { RefusedError } from "../../support/errors.ts";
import { type Json, type JsonObject, objectAt, toJsonText } from "../../support/json.ts";
import { once } from "../../support/memo.ts";
import { childOf, parentOf } from "../../support/paths.ts";
import { hashOf } from "../../system/hash.ts";
import type { RenderUnit, Source, ToolObject } from "../contract.ts";
import { limitFault, parsing } from "../faults.ts";
import { digestOf, type Input, inputFrom, type Layout, textOf } from "../inputs.ts";
import { importClosure } from "../jsonnet/imports.ts";
import { jsonnetRefusal, variableFlags } from "../jsonnet/index.ts";
import type { ProgramResult } from "../run/program.ts";
import { type Flags, parseFlags } from "../stand-ins/flags.ts";
import { mayVary, otherResultOf, type Output } from "../stand-ins/output.ts";
import { fileIn, folderIn, type Shell } from "../stand-ins/state.ts";
import { unsupported } from "../stand-ins/unsupported.ts";
import { taskOf } from "../task.ts";
import { manifestsOf } from "./manifests.ts";
import {
  ANSWERS_VARIABLE,
  byKindAndName,
  callIn,
  CALLS_RENDERER,
  NATIVE_FUNCTIONS,
  NATIVE_VARIABLE,
  resolveCall,
  withNativeFunctions,
} from "./native.ts";
import { lockedLibraries, optionalFile, tankaLibraries, tankaRootOf } from "./project.ts";

const FLAGS = [
  "--name =",
  "--tla-str -A =",
  "--tla-code =",
  "--ext-str -V =",
  "--ext-code =",
  "--log-level =",
  "--dangerous-allow-redirect",
];
const VARIABLE_KINDS = [
  { kind: "tla", code: false },
  { kind: "tla", code: true },
  { kind: "ext", code: false },
  { kind: "ext", code: true },
] as const;
const ENVIRONMENT_VARIABLE = "tanka.dev/environment";
/** The folder of the files that wetdiff adds. It is beside `lib`, so an import that stays inside from there does so from here. */
const OWN = ".wetdiff-tanka";
/** Each call of a native function costs one more evaluation. */
const MAX_CALLS = 100;

interface Program {
  readonly main: Input;
  readonly mainPath: string;
  /** The repository's files and the fetched libraries, as they are. */
  readonly files: Layout;
  readonly ownFolder: string;
  readonly args: readonly string[];
  readonly environment: JsonObject | undefined;
}

export async function prepareTanka(args: readonly string[], shell: Shell): Promise<Output> {
  const [command, ...rest] = args;
  // Charts are fetched when they are used.
  if (command === "tool" && rest[0] === "charts") return [];
  if (command !== "show") throw unsupported(`tk ${command}`);
  const flags = parseFlags("tk", rest, FLAGS);
  const { source } = shell;
  const directory = folderIn(shell, (flags.positional[0] ?? ".").replace(/(?:^|\/)main\.jsonnet$/, "") || ".");
  const root = tankaRootOf(source.fetched.snapshot, directory);
  const program = await loadProgram(source, { root: root ?? "", directory, flags });
  if (root === undefined) throw new RefusedError(`no folder above ${program.mainPath} has a jsonnetfile.json`);
  const run = await evaluator(source, program);
  const path = posix.relative(`/${root}`, `/${program.mainPath}`);
  const renders = new Map<string, RenderUnit | string>();

  async function evaluate(pick: (unit: RenderUnit) => Promise<readonly ToolObject[]>): Promise<ToolObject[]> {
    const answers: Record<string, Json> = {};
    for (let calls = 0; calls <= MAX_CALLS; calls++) {
      const { ok, text } = await run.evaluate(answers);
      if (ok) {
        const entrypoint = { path, environment: program.environment, name: flags.last("--name") };
        const manifests = parsing(program.main, () => manifestsOf(parseJson(text), entrypoint));
        return manifests
          .flatMap((manifest) => parseManifests(toJsonText(manifest)))
          .map(({ object }) => ({ object, file: program.main.path }));
      }
      const call = callIn(text);
      if (!call) throw jsonnetRefusal(text, (name) => program.files.get(posix.normalize(name)), program.main);
      const answer = renders.get(call) ?? (await resolveCall(call, shell));
      renders.set(call, answer);
      answers[call] = typeof answer === "string" ? answer : byKindAndName(await pick(answer));
    }
    throw limitFault(`${program.mainPath} makes more than ${MAX_CALLS} calls of Tanka's native functions`);
  }

  const render = once(() => evaluate((unit) => unit.render()));
  // Only an evaluation tells which charts it reads.
  const texts = await Promise.all([...program.files.values()].map(textOf));
  if (texts.some((text) => CALLS_RENDERER.test(text))) await render();
  const units = [...renders.values()].filter((each) => typeof each !== "string");
  const variants = units.some(mayVary) ? async () => [await evaluate(otherResultOf)] : undefined;
  const key = hashOf([run.key, flags.last("--name"), units.map((unit) => unit.key)]);
  return [{ unit: { key, cost: 10 + 3 * program.files.size, render, variants } }];
}

async function loadProgram(
  source: Source,
  { root, directory, flags }: { root: string; directory: string; flags: Flags },
): Promise<Program> {
  const mainPath = childOf(directory, "main.jsonnet");
  const main = fileIn(source, mainPath);
  const spec = optionalFile(source, childOf(directory, "spec.json"));
  const specText = spec && (await textOf(spec));
  const given = spec && objectAt(parsing(spec, () => parseJson(specText ?? "")));
  const name = posix.relative(`/${root}`, `/${directory}`);
  const variables = VARIABLE_KINDS.flatMap(({ kind, code }) =>
    flags.all(`--${kind}-${code ? "code" : "str"}`).map((pair) => {
      const [variable = "", ...value] = pair.split("=");
      return { kind, code, name: variable, value: value.join("=") };
    }),
  );
  const snippets = variables.flatMap(({ code, value }) =>
    code ? { code: inputFrom("code", value), directory: "" } : [],
  );
  const libraries = tankaLibraries(root, directory);
  const inputs: Input[] = [inputFrom("tk", toJsonText(variables))];
  source.reads.inputs.push(inputs);
  const search = { fetched: source.fetched, libraries, inputs, elsewhere: lockedLibraries(source, root) };
  const imported = await importClosure([{ code: main, directory: parentOf(mainPath) }, ...snippets], search);
  return {
    main,
    mainPath,
    ownFolder: childOf(root, OWN),
    files: new Map([...imported, [mainPath, main]]),
    args: [
      ...[...libraries, childOf(root, OWN)].toReversed().flatMap((each) => ["--jpath", `./${each}`]),
      ...variables.flatMap(variableFlags),
    ],
    environment: given && { ...given, metadata: { ...objectAt(given, "metadata"), name } },
  };
}

async function evaluator(
  source: Source,
  { mainPath, files, ownFolder, args, environment }: Program,
): Promise<{ key: string; evaluate(answers: JsonObject): Promise<ProgramResult> }> {
  const { binaries, runner, workspace } = source.services;
  const binary = await binaries.find("jsonnet", source.request.settings.version);
  const own = {
    [NATIVE_VARIABLE]: NATIVE_FUNCTIONS,
    [ENVIRONMENT_VARIABLE]: environment ? toJsonText(environment) : "error 'only a static environment can import tk'",
  };
  const key = hashOf(["tanka", binary.version, mainPath, args, digestOf(files), own]);
  const evaluate = (answers: JsonObject): Promise<ProgramResult> => {
    const codes = Object.entries({ ...own, [ANSWERS_VARIABLE]: toJsonText(answers) });
    return runner.run({
      ...taskOf(source, "jsonnet"),
      key: hashOf([key, codes]),
      cost: 10 + 3 * files.size,
      async perform(execute) {
        const layout = new Map([
          [`${ownFolder}/tk`, inputFrom("tk", `{ env: std.extVar('${ENVIRONMENT_VARIABLE}') }`)],
        ]);
        for (const [path, file] of files) layout.set(path, await withNativeFunctions(file));
        for (const [index, [name, code]] of codes.entries()) layout.set(`${ownFolder}/${index}`, inputFrom(name, code));
        const added = codes.flatMap(([name], index) => ["--ext-code-file", `${name}=./${ownFolder}/${index}`]);
        const folder = workspace.freshName();
        try {
          const cwd = await workspace.write(folder, layout);
          return await execute({ program: binary.path, args: [...args, ...added, `./${mainPath}`], cwd });
        } finally {
          workspace.remove(folder);
        }
      },
    });
  };
  return { key, evaluate };
}
