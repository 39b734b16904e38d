// One release of a helmfile: its templates, its labels, and the chart and values that Helm is given.

import { posix } from "node:path";
import { executeTemplate, TemplateError } from "../../gotemplate/index.ts";
import { parseYaml } from "../../kubernetes/yaml/index.ts";
import type { HelmOptions } from "../../model/argocd.ts";
import { RefusedError } from "../../support/errors.ts";
import {
  isObject,
  type Json,
  type JsonObject,
  listAt,
  objectAt,
  stringAt,
  stringsIn,
  valueAt,
} from "../../support/json.ts";
import { childOf } from "../../support/paths.ts";
import { certainly } from "../certainty.ts";
import { parsing, refusalIn } from "../faults.ts";
import { type Input, inputAt, textOf } from "../inputs.ts";
import { follow } from "../paths.ts";
import { parametersOf, type Release, type RemoteChart, remoteChartOf } from "../stand-ins/helm.ts";
import { mergeMaps } from "../stand-ins/merge.ts";
import { asString } from "../stand-ins/scalar.ts";
import { folderIn, type Shell } from "../stand-ins/state.ts";
import { unsupported } from "../stand-ins/unsupported.ts";
import { renderTemplate } from "./template.ts";
import { valueFilesOf } from "./values.ts";

/** A loaded helmfile. */
export interface Helmfile {
  readonly shell: Shell;
  readonly file: Input;
  readonly document: JsonObject;
  /** What its templates are rendered with. */
  readonly data: JsonObject;
}

/** Each of these runs a program, or has helmfile rewrite the chart. */
const NEEDS_HELMFILE = [
  ..."postRenderer jsonPatches strategicMergePatches transformers dependencies forceNamespace".split(" "),
  ..."setTemplate installedTemplate verifyTemplate args templateArgs".split(" "),
];
const MAX_INHERITED = 100;
const TEMPLATED = ["name", "namespace", "chart", "version", "labels"];

/** A release with what it inherits, and with its own templates rendered. */
export async function resolveRelease(given: JsonObject, helmfile: Helmfile): Promise<JsonObject> {
  const release = withInherited(given, helmfile.document);
  release.namespace = stringAt(helmfile.data, "Namespace") || release.namespace || helmfile.document.namespace;
  for (const key of TEMPLATED) release[key] = await rendered(release[key], release, helmfile);
  return release;
}

function withInherited(release: JsonObject, document: JsonObject, inherited = { count: 0 }): JsonObject {
  let merged: JsonObject = { ...release };
  for (const entry of [release.inherit ?? []].flat()) {
    const name = stringAt(entry, "template") ?? "";
    const template = valueAt(document, "templates", name);
    if (!isObject(template) || ++inherited.count > MAX_INHERITED)
      throw new RefusedError(`the release template ${name} is undefined, or inherits itself`);
    const except = stringsIn(listAt(entry, "except"));
    const fields = Object.entries(withInherited(template, document, inherited)).filter(
      ([key]) => !except.includes(key),
    );
    const lists = fields.flatMap(([key, value]) =>
      Array.isArray(value) ? [[key, [...value, ...listAt(merged, key)]]] : [],
    );
    merged = { ...mergeMaps(Object.fromEntries(fields), merged), ...(Object.fromEntries(lists) as JsonObject) };
  }
  return merged;
}

async function rendered(value: Json | undefined, release: JsonObject, helmfile: Helmfile): Promise<Json | undefined> {
  if (typeof value === "string") return renderTemplate(value, dataOf(release, helmfile), helmfile);
  if (typeof value !== "object" || value === null) return value;
  const entries: [string, Json | undefined][] = [];
  for (const [key, item] of Object.entries(value)) entries.push([key, await rendered(item, release, helmfile)]);
  return Array.isArray(value) ? entries.map(([, item]) => item ?? null) : Object.fromEntries(entries);
}

function dataOf(release: JsonObject, { data, document }: Helmfile): JsonObject {
  const { name: Name, namespace: Namespace = "", chart: Chart = "", version: ChartVersion = "" } = release;
  const Labels = { ...objectAt(document, "commonLabels"), ...objectAt(release, "labels") };
  return { ...data, Release: { Name, Namespace, Chart, ChartVersion, Labels, KubeContext: "" } };
}

/** One of the selectors must match, and all the terms of it. */
export function isSelected(release: JsonObject, selectors: readonly string[], { document, data }: Helmfile): boolean {
  const condition = stringAt(release, "condition");
  if (release.installed === false || (condition && valueAt(data, "Values", ...condition.split(".")) !== true))
    return false;
  const { name, namespace } = release;
  const chart = posix.basename(stringAt(release, "chart") ?? "");
  const labels = { ...objectAt(document, "commonLabels"), ...objectAt(release, "labels"), name, namespace, chart };
  const holds = (term: string): boolean => {
    const [, key, operator, value] = /^([^!=]+)(!?=)(.+)$/.exec(term.trim()) ?? [];
    if (key === undefined) throw new RefusedError(`malformed label: ${term}`);
    return (asString(valueAt(labels, key)) === value) === (operator === "=");
  };
  return selectors.length === 0 || selectors.some((selector) => selector.split(",").every(holds));
}

/** Hooks of other events do not run for `helmfile template`. */
export function checkHooks(owner: JsonObject): void {
  if (listAt(owner, "hooks").some((hook) => listAt(hook, "events").includes("prepare")))
    throw unsupported("a helmfile's prepare hook");
}

export async function helmReleaseOf(release: JsonObject, helmfile: Helmfile, common: HelmOptions): Promise<Release> {
  const { shell, document } = helmfile;
  const defaults = objectAt(document, "helmDefaults");
  const isSet = (value: Json | undefined): boolean => Boolean(value) && !(Array.isArray(value) && value.length === 0);
  const needed = NEEDS_HELMFILE.find((key) => isSet(release[key]) || isSet(defaults[key]));
  if (needed) throw unsupported(`${needed} in a helmfile`);
  checkHooks(release);

  const entries: Json[] = [...listAt(await rendered(release.valuesTemplate, release, helmfile))];
  for (const entry of [...listAt(release, "values"), ...listAt(release, "secrets")])
    entries.push(typeof entry === "string" ? asString(await rendered(entry, release, helmfile)) : entry);
  const missingFileHandler = release.missingFileHandler ?? document.missingFileHandler;
  const values = await valueFilesOf(entries, { shell, data: dataOf(release, helmfile), missingFileHandler });
  const apiVersions = stringsIn(listAt(release.apiVersions ?? document.apiVersions));
  const options: HelmOptions = {
    ...common,
    releaseName: stringAt(release, "name"),
    namespace: stringAt(release, "namespace") || "default",
    kubeVersion: stringAt(release, "kubeVersion") ?? stringAt(document, "kubeVersion") ?? common.kubeVersion,
    apiVersions: common.apiVersions && [...apiVersions, ...common.apiVersions],
    skipSchemaValidation: (release.skipSchemaValidation ?? defaults.skipSchemaValidation) === true,
    parameters: [...parametersIn(release, "set"), ...parametersIn(release, "setString"), ...(common.parameters ?? [])],
  };
  return { chart: await chartOf(release, helmfile), options, values };
}

function parametersIn(release: JsonObject, key: "set" | "setString"): NonNullable<HelmOptions["parameters"]> {
  return listAt(release, key).flatMap((entry) => {
    const { name, value = "", values, file } = objectAt(entry);
    if (file) throw unsupported("set with a file in a helmfile");
    const escaped = (text: Json): string => asString(text).replace(/[{},]/g, "\\$&");
    const text = Array.isArray(values) ? `{${values.map(escaped).join(",")}}` : escaped(value);
    return parametersOf(`${asString(name)}=${text}`, key === "setString");
  });
}

async function chartOf(release: JsonObject, helmfile: Helmfile): Promise<Release["chart"]> {
  const { shell, document } = helmfile;
  const name = stringAt(release, "chart") ?? "";
  const repositories = listAt(document, "repositories").map(
    (each) => [stringAt(each, "name") ?? "", stringAt(each, "url") ?? ""] as const,
  );
  const remote = remoteChartOf(name, asString(release.version), new Map(repositories));
  if (remote) return { ...remote, version: (await lockedVersion(remote, helmfile)) ?? remote.version };
  if (/:\/\/|::/.test(name)) throw unsupported("a chart by URL in a helmfile");
  const find = (): string => parsing(helmfile.file, () => folderIn(shell, name));
  // Any other name may be that of a repository which only the plugin's container knows.
  const folder = name.startsWith(".") ? await certainly(find) : find();
  const manifest = inputAt(shell.source.fetched, childOf(folder, "Chart.yaml"));
  shell.source.reads.inputs.push([manifest]);
  if (manifest.id === "absent") throw unsupported(`${folder} as a helmfile's chart, though it has no Chart.yaml`);
  return folder;
}

/** What `helmfile deps` wrote, if it was run. */
async function lockedVersion(
  { chart, version }: RemoteChart,
  { shell: { source }, file }: Helmfile,
): Promise<string | undefined> {
  const { file: lock, inputs } = follow(source.fetched, file.path.replace(/(?:\.ya?ml)?(?:\.gotmpl)?$/, ".lock"));
  source.reads.inputs.push(inputs);
  if (!lock) return undefined;
  const text = await textOf(lock);
  const entries = listAt(
    parsing(lock, () => parseYaml(text)),
    "dependencies",
  ).filter((each) => stringAt(each, "name") === chart);
  const fits = (locked: string): boolean => {
    try {
      return executeTemplate("{{ semverCompare .version .locked }}", { version, locked }) === "true";
    } catch (error) {
      if (error instanceof TemplateError) return false;
      throw error;
    }
  };
  const found = entries.flatMap((each) => stringAt(each, "version") ?? []).find(fits);
  if (!found && entries.length > 0) throw refusalIn(lock, `it has no ${chart} ${version}. Run \`helmfile deps\`.`);
  return found;
}
