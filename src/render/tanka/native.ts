// Tanka's native functions. The `jsonnet` command has none, so a program's `std.native` is replaced with one written in
// Jsonnet. A call that it cannot answer ends the evaluation with an error that holds the call, and wetdiff evaluates
// again with the answer.

import { posix } from "node:path";
import { executeTemplate, loadFunctionsFor, TemplateError } from "../../gotemplate/index.ts";
import { parseYaml } from "../../kubernetes/yaml/index.ts";
import { RefusedError } from "../../support/errors.ts";
import { fromJsonText, type Json, listAt, objectAt, stringAt, stringsIn, toJsonText } from "../../support/json.ts";
import { childOf, joinInside, parentOf } from "../../support/paths.ts";
import type { RenderUnit, Source, ToolObject } from "../contract.ts";
import { parsing } from "../faults.ts";
import { byContent, type Input, inputFrom, textOf } from "../inputs.ts";
import { prepareRelease, type Release, remoteChartOf } from "../stand-ins/helm.ts";
import { kustomizeCommand } from "../stand-ins/kustomize.ts";
import { joinUnits, unitsOf } from "../stand-ins/output.ts";
import { asString } from "../stand-ins/scalar.ts";
import { folderIn, type Shell } from "../stand-ins/state.ts";
import { unsupported } from "../stand-ins/unsupported.ts";
import { optionalFile } from "./project.ts";

export const NATIVE_VARIABLE = "wetdiff/native";
export const ANSWERS_VARIABLE = "wetdiff/answers";

export const NATIVE_FUNCTIONS = `
local answers = std.extVar('${ANSWERS_VARIABLE}');
local ask(call) =
  local key = std.base64(std.encodeUTF8(std.manifestJsonMinified(call)));
  if key in answers then answers[key] else error 'wetdiff-call ' + key;
local functions = {
  parseJson(json): std.parseJson(json),
  parseYaml(yaml): local parsed = std.parseYaml('---\\n' + yaml); std.filter(function(x) x != null, if std.isArray(parsed) then parsed else [parsed]),
  manifestJsonFromJson(json, indent): std.manifestJsonEx(std.parseJson(json), std.repeat(' ', indent)) + '\\n',
  manifestYamlFromJson(json): std.manifestYamlDoc(std.parseJson(json), true, false) + '\\n',
  sha256(str): std.sha256(str),
  escapeStringRegex(str): ask(['regexQuoteMeta', str]),
  regexMatch(regex, string): ask(['mustRegexMatch', regex, string]) == 'true',
  regexSubst(regex, src, repl): ask(['mustRegexReplaceAll', regex, src, repl]),
  helmTemplate(name, chart, opts): ask(['helmTemplate', name, chart, opts]),
  kustomizeBuild(path, opts): ask(['kustomizeBuild', null, path, opts]),
};
function(name) std.get(functions, name)
`;

export const CALLS_RENDERER = /helmTemplate|kustomizeBuild/;

const rewritten = byContent(async (file) => {
  // Decoded as the search for imports decodes it, so that no import goes unseen.
  const text = (await file.read()).toString();
  return text.includes("std.native") ? text.replace(/\bstd\.native\b/g, `std.extVar('${NATIVE_VARIABLE}')`) : undefined;
});

export async function withNativeFunctions(file: Input): Promise<Input> {
  const text = file.path.endsWith("sonnet") ? await rewritten(file) : undefined;
  return text === undefined ? file : inputFrom(file.path, text);
}

/** The call that ended an evaluation, as its key among the answers. */
export function callIn(stderr: string): string | undefined {
  return /^RUNTIME ERROR: wetdiff-call ([\w+/=]+)$/m.exec(stderr)?.[1];
}

/** A render to answer with, or the answer itself. */
export async function resolveCall(key: string, shell: Shell): Promise<RenderUnit | string> {
  const [name, ...args] = listAt(fromJsonText(Buffer.from(key, "base64").toString()));
  if (/^(?:regexQuoteMeta|mustRegex(?:Match|ReplaceAll))$/.test(asString(name))) {
    const template = `{{ ${asString(name)} ${args.map((_, index) => `(index . ${index})`).join(" ")} }}`;
    await loadFunctionsFor("regexMatch");
    try {
      return executeTemplate(template, args);
    } catch (error) {
      throw error instanceof TemplateError ? new RefusedError(error.message) : error;
    }
  }
  const [releaseName, path, options] = args;
  if (stringAt(options, "nameFormat")) throw unsupported("Tanka's nameFormat");
  // Jsonnet runs at the repository's root, so `std.thisFile` is a path from there.
  const caller = joinInside("", stringAt(options, "calledFrom") ?? "/");
  const folder = caller === undefined ? undefined : joinInside(parentOf(caller), asString(path));
  if (folder === undefined) throw new RefusedError(`${asString(path)} is outside the repository`);
  const fromRoot = { ...shell, directory: "" };
  if (name === "kustomizeBuild") return joinUnits(unitsOf(await kustomizeCommand(["build", `./${folder}`], fromRoot)));
  const given = objectAt(options);
  return prepareRelease(shell.source, {
    chart: (await chartToVendor(shell.source, folder)) ?? folderIn(fromRoot, folder),
    values: [inputFrom("values", toJsonText(objectAt(given, "values")))],
    options: {
      releaseName: asString(releaseName),
      namespace: stringAt(given, "namespace") || "default",
      kubeVersion: stringAt(given, "kubeVersion"),
      apiVersions: stringsIn(listAt(given, "apiVersions")),
      skipCrds: given.includeCrds === false,
      skipTests: given.skipTests === true,
    },
  });
}

/** What `tk tool charts vendor` would put into a folder that git does not hold. */
async function chartToVendor(source: Source, folder: string): Promise<Release["chart"] | undefined> {
  if (source.fetched.snapshot.resolve(folder)) return undefined;
  const file = optionalFile(source, childOf(parentOf(parentOf(folder)), "chartfile.yaml"));
  if (!file) return undefined;
  const text = await textOf(file);
  const chartfile = parsing(file, () => parseYaml(text));
  const field = (item: Json, name: string): string => asString(objectAt(item)[name]);
  const repositories = new Map(
    listAt(chartfile, "repositories").map((each) => [field(each, "name"), field(each, "url")]),
  );
  const required = listAt(chartfile, "requires").find(
    (each) => (field(each, "directory") || posix.basename(field(each, "chart"))) === posix.basename(folder),
  );
  return required ? remoteChartOf(field(required, "chart"), field(required, "version"), repositories) : undefined;
}

/** Tanka gives a chart's objects by kind and name, in snake case, as in `config_map_my_app`. */
export function byKindAndName(objects: readonly ToolObject[]): Json {
  const keyOf = ({ object }: ToolObject): string =>
    `${stringAt(object, "kind")}_${stringAt(object, "metadata", "name")}`
      .replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[-_\s:]+/g, "_")
      .toLowerCase();
  return Object.fromEntries(objects.map((each) => [keyOf(each), each.object]));
}
