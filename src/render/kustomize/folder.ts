import { dumpYaml, parseManifests } from "../../kubernetes/yaml/index.ts";
import { asFault } from "../../model/errors.ts";
import { isObject, type JsonObject, listAt, stringAt } from "../../model/json.ts";
import type { RenderRequest } from "../contract.ts";
import { parsing, pluginFault } from "../faults.ts";
import { type Input, inputFrom, textOf } from "../inputs.ts";
import type { BuildOptions } from "./build-options.ts";
import { type Inflation, inflationOf, inflationsIn, layChart } from "./charts.ts";
import type { Additions } from "./edits.ts";
import { type Reference, referencesInConfig, referencesInKustomization, select, withReplaced } from "./references.ts";
import {
  attempt,
  inside,
  type Kustomization,
  locate,
  type Place,
  readKustomization,
  type Survey,
  type Target,
} from "./survey.ts";

/** A survey under way. Paths in a plugin's configuration start from the kustomization that uses it: `place`. */
interface Scope {
  readonly survey: Survey;
  readonly place: Place;
  readonly inflations: Inflation[];
  readonly configFolders: Set<string>;
}

/** Fields that could change which files a configuration names, so that only running kustomize would tell. */
const REWRITING_FIELDS = [
  "patches",
  "patchesStrategicMerge",
  "patchesJson6902",
  "replacements",
  "vars",
  "components",
  "generators",
  "transformers",
  "configurations",
  "helmCharts",
  "helmChartInflationGenerator",
];

/** Surveys the kustomization in one folder. Never rejects with a Fault. */
export async function surveyFolder(
  place: Place,
  { request, options, additions }: { request: RenderRequest; options: BuildOptions; additions?: Additions },
): Promise<Survey> {
  const survey: Survey = {
    request,
    options,
    layout: new Map(),
    inputs: [],
    folders: [],
    charts: [],
    faults: [],
    watched: [place.directory],
    clones: [],
  };
  const scope: Scope = { survey, place, inflations: [], configFolders: new Set() };
  try {
    const kustomization = await readKustomization(survey, place);
    const { file } = kustomization;
    const document = additions ? withAdditions(kustomization.document, additions) : kustomization.document;
    const references = referencesInKustomization(document);
    lay(survey, kustomization, await resolved(document, references, file, (each) => visit(scope, each, file), survey));
    // Without the option, kustomize refuses charts before it looks for them.
    for (const inflation of options.enablesHelm ? [...inflationsIn(document), ...scope.inflations] : []) {
      await attempt(survey, { file, text: inflation.name }, () => layChart(survey, place, inflation));
    }
  } catch (error) {
    survey.faults.push(asFault(error));
  }
  return survey;
}

function withAdditions(document: JsonObject, additions: Additions): JsonObject {
  const components = [...new Set([...listAt(document, "components"), ...additions.components])];
  return { ...document, patches: [...listAt(document, "patches"), ...additions.patches], components };
}

function lay(survey: Survey, original: Kustomization, document: JsonObject): void {
  if (document !== original.document)
    survey.layout.set(original.laidAt, inputFrom(original.file.path, dumpYaml(document)));
}

/** The document with each reference as kustomize is to see it: the very same one, if none had to change. */
async function resolved(
  document: JsonObject,
  references: readonly Reference[],
  file: Input,
  resolve: (reference: Reference) => Promise<string | undefined>,
  survey: Survey,
): Promise<JsonObject> {
  const replacements = new Map<Reference, string>();
  for (const reference of references) {
    const value = await attempt(survey, { file, text: reference.value }, () => resolve(reference));
    if (value !== undefined) replacements.set(reference, value);
  }
  return replacements.size > 0 ? withReplaced(document, replacements) : document;
}

/** Gives the text to put in the reference's place, if any. */
async function visit(scope: Scope, { role, value }: Reference, file: Input): Promise<string | undefined> {
  const { survey, place } = scope;
  if ((role === "patch" || role === "config") && /\n|^\s*\{/.test(value)) {
    // Kustomize tries as a path what it cannot parse.
    inside(place, value);
    return role === "config" ? visitConfigs(scope, value, file) : undefined;
  }
  const key = (role === "source" && /^[^=]*=/.exec(value)?.[0]) || "";
  const target = await locate(survey, place, { role, value: value.slice(key.length) });
  if (role === "config") await visitConfigTarget(scope, target);
  else if ("folder" in target) survey.folders.push(target.folder);
  return target.rewritten === undefined ? undefined : key + target.rewritten;
}

async function visitConfigTarget(scope: Scope, target: Target): Promise<void> {
  const { survey, configFolders } = scope;
  if ("file" in target) {
    const text = await visitConfigs(scope, await textOf(target.file), target.file);
    if (text !== undefined) survey.layout.set(target.laidAt, inputFrom(target.file.path, text));
    return;
  }
  const name = `${target.folder.mount}/${target.folder.directory}`;
  if (configFolders.has(name)) return;
  configFolders.add(name);
  const kustomization = await readKustomization(survey, target.folder);
  const { document, file } = kustomization;
  const rewriting = REWRITING_FIELDS.find((field) => select(document, `${field}.*`).length > 0);
  if (rewriting)
    throw pluginFault(`${file.path} builds generators or transformers with ${rewriting}, so what they read is unknown`);
  const visitMember = async (reference: Reference): Promise<string | undefined> => {
    const member = await locate(survey, target.folder, reference);
    if (reference.role === "resource") await visitConfigTarget(scope, member);
    return member.rewritten;
  };
  lay(survey, kustomization, await resolved(document, referencesInKustomization(document), file, visitMember, survey));
}

/** Gives the configurations' new text, if any had to change. */
async function visitConfigs(scope: Scope, text: string, file: Input): Promise<string | undefined> {
  const { survey } = scope;
  const configs = parsing(file, () => parseManifests(text)).flatMap(({ object }) => withoutLists(object));
  const results: JsonObject[] = [];
  for (const config of configs) {
    const isBuiltIn = config.apiVersion === "builtin";
    if (!isBuiltIn && survey.options.enablesPlugins) {
      throw pluginFault(`${file.path} runs the kustomize plugin ${stringAt(config, "kind")}`);
    }
    if (isBuiltIn && config.kind === "HelmChartInflationGenerator") scope.inflations.push(inflationOf(config));
    const references = isBuiltIn ? referencesInConfig(config) : [];
    results.push(await resolved(config, references, file, (each) => visit(scope, each, file), survey));
  }
  return results.some((result, index) => result !== configs[index]) ? results.map(dumpYaml).join("---\n") : undefined;
}

function withoutLists(object: JsonObject): JsonObject[] {
  return stringAt(object, "kind")?.endsWith("List")
    ? listAt(object, "items").filter(isObject).flatMap(withoutLists)
    : [object];
}
