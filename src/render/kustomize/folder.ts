import {
  kustomizeFieldsAt,
  type Reference,
  referencesInConfig,
  referencesInKustomization,
  withReplaced,
} from "../../kubernetes/kustomization.ts";
import { dumpYaml, parseManifests } from "../../kubernetes/yaml/index.ts";
import { asFault } from "../../support/errors.ts";
import { isObject, type JsonObject, listAt, stringAt } from "../../support/json.ts";
import type { RenderRequest } from "../contract.ts";
import { parsing, pluginFault } from "../faults.ts";
import { type Input, inputFrom, textOf } from "../inputs.ts";
import { type BuildOptions, ENABLE_HELM } from "./build-options.ts";
import { type Inflation, inflationOf, inflationsIn, layChart } from "./charts.ts";
import type { Additions } from "./edits.ts";
import {
  attempt,
  inside,
  type Kustomization,
  locate,
  type Place,
  readKustomization,
  startSurvey,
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

/** Follows a reference, and gives the text to put in its place, if any. */
type Visit = (reference: Reference) => Promise<string | undefined>;

/** Fields that could change which files a configuration names, so that only running kustomize would tell. */
const REWRITING_FIELDS = [
  ..."patches patchesStrategicMerge patchesJson6902 replacements vars components configurations".split(" "),
  ..."generators transformers helmCharts helmChartInflationGenerator".split(" "),
];

/**
 * Kustomize reads configurations with another YAML library, which differs on merge keys, tags, document ends and odd
 * line breaks. Text with any of these is written out afresh, so that kustomize uses what we checked.
 */
const AMBIGUOUS = /<<|!!|!<|^\.\.\.|\r(?!\n)|[\x85\u2028\u2029]/m;

/** Surveys the kustomization in one folder. Never rejects with a Fault. */
export async function surveyFolder(
  place: Place,
  { request, options, additions }: { request: RenderRequest; options: BuildOptions; additions?: Additions },
): Promise<Survey> {
  const survey = startSurvey(place, request);
  const scope: Scope = { survey, place, inflations: [], configFolders: new Set() };
  try {
    const original = await readKustomization(survey, place);
    const { file } = original;
    const document = additions ? withAdditions(original.document, additions) : original.document;
    if (additions) layRewritten(survey, original, dumpYaml(document));
    await visitKustomization(survey, { ...original, document }, (reference) => visit(scope, reference, file));
    const inflations = [...inflationsIn(document), ...scope.inflations];
    if (inflations.length > 0) survey.neededOptions.add(ENABLE_HELM);
    // Without the option, kustomize refuses charts before it looks for them.
    for (const inflation of options.enablesHelm ? inflations : []) {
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

async function visitKustomization(survey: Survey, kustomization: Kustomization, visitOne: Visit): Promise<void> {
  const { document, file } = kustomization;
  const replacements = await visitAll(survey, { file, references: referencesInKustomization(document) }, visitOne);
  if (replacements.size > 0) layRewritten(survey, kustomization, dumpYaml(withReplaced(document, replacements)));
}

async function visitAll(
  survey: Survey,
  { file, references }: { file: Input; references: readonly Reference[] },
  visitOne: Visit,
): Promise<Map<Reference, string>> {
  const replacements = new Map<Reference, string>();
  for (const reference of references) {
    const value = await attempt(survey, { file, text: reference.value }, () => visitOne(reference));
    if (value !== undefined) replacements.set(reference, value);
  }
  return replacements;
}

function layRewritten(survey: Survey, { file, laidAt }: { file: Input; laidAt: string }, text: string): void {
  survey.layout.set(laidAt, inputFrom(file.path, text));
}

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
    if (text !== undefined) layRewritten(survey, target, text);
    return;
  }
  const name = `${target.folder.mount}/${target.folder.directory}`;
  if (configFolders.has(name)) return;
  configFolders.add(name);
  const kustomization = await readKustomization(survey, target.folder);
  const field = REWRITING_FIELDS.find((each) => kustomizeFieldsAt(kustomization.document, `${each}.*`).length > 0);
  if (field) throw pluginFault(`${kustomization.file.path} uses ${field} to make generators or transformers`);
  await visitKustomization(survey, kustomization, async (reference) => {
    const member = await locate(survey, target.folder, reference);
    if (reference.role === "resource") await visitConfigTarget(scope, member);
    return member.rewritten;
  });
}

/** Gives the configurations' new text, if any had to change. */
async function visitConfigs(scope: Scope, text: string, file: Input): Promise<string | undefined> {
  const { survey } = scope;
  const configs = parsing(file, () => parseManifests(text)).flatMap(({ object }) => withoutLists(object));
  const results: JsonObject[] = [];
  for (const config of configs) {
    // Whether Argo CD can run it depends on its image, which git does not show. So this is never the author's fault.
    if (!/^\/?builtin$/.test(stringAt(config, "apiVersion") ?? "")) {
      throw pluginFault(`${file.path} runs the kustomize plugin ${stringAt(config, "kind")}`);
    }
    if (config.kind === "HelmChartInflationGenerator") scope.inflations.push(inflationOf(config));
    const references = referencesInConfig(config);
    const replacements = await visitAll(survey, { file, references }, (each) => visit(scope, each, file));
    results.push(replacements.size > 0 ? withReplaced(config, replacements) : config);
  }
  const isChanged = results.some((result, index) => result !== configs[index]);
  return isChanged || AMBIGUOUS.test(text) ? results.map(dumpYaml).join("---\n") : undefined;
}

function withoutLists(object: JsonObject): JsonObject[] {
  const isList = stringAt(object, "kind")?.endsWith("List");
  return isList ? listAt(object, "items").filter(isObject).flatMap(withoutLists) : [object];
}
