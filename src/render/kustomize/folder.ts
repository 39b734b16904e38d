// Follows every reference of one kustomization, those in its generators and transformers included.
// Mirrors kustomize v5.8.1: api/internal/target/kusttarget.go.

import { posix } from "node:path";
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
import { addChart, type Inflation, inflationOf, inflationsIn } from "./charts.ts";
import type { Additions } from "./edits.ts";
import { isKsops, KSOPS_NOTE, replaceKsops } from "./ksops.ts";
import {
  type FolderScan,
  type Kustomization,
  type KustomizeFolder,
  pathInRepository,
  readKustomization,
  recordingFault,
  type ResolvedReference,
  resolveReference,
  startScan,
} from "./scan.ts";

/** A scan in progress. Paths in a plugin's configuration are relative to `place`, the kustomization that uses it. */
interface Scope {
  readonly scan: FolderScan;
  readonly place: KustomizeFolder;
  readonly inflations: Inflation[];
  readonly configFolders: Set<string>;
  /** What KSOPS would generate, and no built-in generator can. */
  readonly resources: JsonObject[];
}

/** Follows a reference, and gives the text to put in its place, if any. */
type LoadReference = (reference: Reference) => Promise<string | undefined>;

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

/** Scans the kustomization in one folder. Faults are recorded in the result, not thrown. */
export async function scanFolder(
  place: KustomizeFolder,
  { request, options, additions }: { request: RenderRequest; options: BuildOptions; additions?: Additions },
): Promise<FolderScan> {
  const scan = startScan(place, request);
  const scope: Scope = { scan, place, inflations: [], configFolders: new Set(), resources: [] };
  try {
    const original = await readKustomization(scan, place);
    const { file } = original;
    const document = additions ? withAdditions(original.document, additions) : original.document;
    if (additions) addRewritten(scan, original, dumpYaml(document));
    const loaded = await loadKustomization(scan, { ...original, document }, (each) => loadReference(scope, each, file));
    if (scope.resources.length > 0) addResources(scope, { ...original, document: loaded });
    const inflations = [...inflationsIn(document), ...scope.inflations];
    if (inflations.length > 0) scan.neededOptions.add(ENABLE_HELM);
    // Without the option, kustomize refuses charts before it looks for them.
    for (const inflation of options.enablesHelm ? inflations : []) {
      const chart = await recordingFault(scan, { file, text: inflation.name }, () => addChart(scan, place, inflation));
      const index = listAt(document, "helmCharts").findIndex((entry) => entry === inflation.entry);
      if (chart && index >= 0 && place.fetched.local === "side") {
        scan.helmCharts.push({ place, kustomization: original, index, chart });
      }
    }
  } catch (error) {
    scan.faults.push(asFault(error));
  }
  return scan;
}

function withAdditions(document: JsonObject, additions: Additions): JsonObject {
  const components = [...new Set([...listAt(document, "components"), ...additions.components])];
  return { ...document, patches: [...listAt(document, "patches"), ...additions.patches], components };
}

async function loadKustomization(
  scan: FolderScan,
  kustomization: Kustomization,
  loadOne: LoadReference,
): Promise<JsonObject> {
  const { document, file } = kustomization;
  const replacements = await loadAll(scan, { file, references: referencesInKustomization(document) }, loadOne);
  if (replacements.size === 0) return document;
  const rewritten = withReplaced(document, replacements);
  addRewritten(scan, kustomization, dumpYaml(rewritten));
  return rewritten;
}

function addResources({ scan, place, resources }: Scope, kustomization: Kustomization): void {
  const { document } = kustomization;
  const file = inputFrom(kustomization.file.path, resources.map(dumpYaml).join("---\n"));
  const name = `.ksops-${file.id.slice(0, 16)}.yaml`;
  scan.layout.set(posix.join(place.mount, place.directory, name), file);
  addRewritten(scan, kustomization, dumpYaml({ ...document, resources: [...listAt(document, "resources"), name] }));
}

async function loadAll(
  scan: FolderScan,
  { file, references }: { file: Input; references: readonly Reference[] },
  loadOne: LoadReference,
): Promise<Map<Reference, string>> {
  const replacements = new Map<Reference, string>();
  for (const reference of references) {
    const value = await recordingFault(scan, { file, text: reference.value }, () => loadOne(reference));
    if (value !== undefined) replacements.set(reference, value);
  }
  return replacements;
}

function addRewritten(scan: FolderScan, { file, layoutPath }: { file: Input; layoutPath: string }, text: string): void {
  scan.layout.set(layoutPath, inputFrom(file.path, text));
}

async function loadReference(scope: Scope, { role, value }: Reference, file: Input): Promise<string | undefined> {
  const { scan, place } = scope;
  if ((role === "patch" || role === "config") && /\n|^\s*\{/.test(value)) {
    // Kustomize tries as a path what it cannot parse.
    pathInRepository(place, value);
    return role === "config" ? loadConfigs(scope, value, file) : undefined;
  }
  const key = (role === "source" && /^[^=]*=/.exec(value)?.[0]) || "";
  const target = await resolveReference(scan, place, { role, value: value.slice(key.length) });
  if (role === "config") await loadConfigTarget(scope, target);
  else if ("folder" in target) scan.folders.push(target.folder);
  return target.rewritten === undefined ? undefined : key + target.rewritten;
}

async function loadConfigTarget(scope: Scope, target: ResolvedReference): Promise<void> {
  const { scan, configFolders } = scope;
  if ("file" in target) {
    const text = await loadConfigs(scope, await textOf(target.file), target.file);
    if (text !== undefined) addRewritten(scan, target, text);
    return;
  }
  const name = `${target.folder.mount}/${target.folder.directory}`;
  if (configFolders.has(name)) return;
  configFolders.add(name);
  const kustomization = await readKustomization(scan, target.folder);
  const field = REWRITING_FIELDS.find((each) => kustomizeFieldsAt(kustomization.document, `${each}.*`).length > 0);
  if (field) throw pluginFault(`${kustomization.file.path} uses ${field} to make generators or transformers`);
  await loadKustomization(scan, kustomization, async (reference) => {
    const member = await resolveReference(scan, target.folder, reference);
    if (reference.role === "resource") await loadConfigTarget(scope, member);
    return member.rewritten;
  });
}

/** Gives the configurations' new text, if any had to change. */
async function loadConfigs(scope: Scope, text: string, file: Input): Promise<string | undefined> {
  const { scan } = scope;
  const configs = parsing(file, () => parseManifests(text)).flatMap(({ object }) => withoutLists(object));
  const results: JsonObject[] = [];
  for (const config of configs) {
    if (isKsops(config)) {
      scan.standIns.add(KSOPS_NOTE);
      const where = { file, text: "files" };
      const { generators = [], resources = [] } =
        (await recordingFault(scan, where, () => replaceKsops(config, scope))) ?? {};
      results.push(...generators);
      scope.resources.push(...resources);
      continue;
    }
    // Whether Argo CD can run it depends on its image, which git does not show. So this is never the author's fault.
    if (!/^\/?builtin$/.test(stringAt(config, "apiVersion") ?? "")) {
      throw pluginFault(`${file.path} runs the kustomize plugin ${stringAt(config, "kind")}`);
    }
    if (config.kind === "HelmChartInflationGenerator") scope.inflations.push(inflationOf(config));
    const references = referencesInConfig(config);
    const replacements = await loadAll(scan, { file, references }, (each) => loadReference(scope, each, file));
    results.push(replacements.size > 0 ? withReplaced(config, replacements) : config);
  }
  const isChanged = results.length !== configs.length || results.some((result, index) => result !== configs[index]);
  return isChanged || AMBIGUOUS.test(text) ? results.map(dumpYaml).join("---\n") : undefined;
}

function withoutLists(object: JsonObject): JsonObject[] {
  const isList = stringAt(object, "kind")?.endsWith("List");
  return isList ? listAt(object, "items").filter(isObject).flatMap(withoutLists) : [object];
}
