// Finds the config management plugins that a commit defines for Argo CD, without rendering anything.

import { Plugin } from "../../config/plugins.ts";
import { readableText } from "../../git/readable-text.ts";
import { parseDocument, splitDocuments } from "../../kubernetes/yaml/index.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { unlessFault } from "../../support/errors.ts";
import { isObject, type Json, objectAt, stringAt, toJsonText } from "../../support/json.ts";

const MAY_DEFINE = /ConfigManagementPlugin|^\s*cmp:/im;
const SIDECAR = /argocd-cmp-server|\/(?:argocd-)?lovely/;

/** In a `plugin.yaml`, a ConfigMap that holds one, the `configs.cmp` values of Argo CD's chart, or an old argocd-cm. */
export async function pluginsDefinedIn(snapshot: Snapshot): Promise<Plugin[]> {
  return (await textsMatching(MAY_DEFINE, snapshot)).flatMap(pluginsInText);
}

/** The containers that run a plugin, in manifests or in the values of Argo CD's chart. */
export async function sidecarsDefinedIn(snapshot: Snapshot): Promise<Json[]> {
  return (await textsMatching(SIDECAR, snapshot)).flatMap(documentsIn).flatMap(sidecarsIn);
}

function sidecarsIn(value: Json | undefined): Json[] {
  if (typeof value === "string")
    return SIDECAR.test(value) && value.includes("\n") ? documentsIn(value).flatMap(sidecarsIn) : [];
  if (typeof value !== "object" || value === null) return [];
  const { command, args, image } = objectAt(value);
  return SIDECAR.test(toJsonText([command ?? "", args ?? "", image ?? ""]))
    ? [value]
    : Object.values(value).flatMap(sidecarsIn);
}

async function textsMatching(pattern: RegExp, snapshot: Snapshot): Promise<string[]> {
  const files = snapshot.descendants("").filter(({ kind, name }) => kind === "file" && /\.ya?ml$/.test(name));
  const texts = await Promise.all(files.map((file) => readableText(snapshot, file)));
  return texts.flatMap((text = "") => (pattern.test(text) ? text : []));
}

function pluginsInText(text: string): Plugin[] {
  return text.includes("generate") ? documentsIn(text).flatMap(pluginsIn) : [];
}

/** The documents that are maps or lists. */
function documentsIn(text: string): Json[] {
  // In a chart's template, whole lines of actions and a few templated fields often surround a plain definition.
  const withoutActions = (yaml: string): string =>
    yaml.replace(/^[ \t]*\{\{.*\}\}[ \t\r]*$/gm, "").replace(/: +\{\{.*$/gm, ": templated");
  const parse = (yaml: string): Json | undefined => unlessFault(() => parseDocument(yaml));
  const documents = unlessFault(() => splitDocuments(text)) ?? [];
  return documents
    .map((document) => parse(document.text) ?? parse(withoutActions(document.text)))
    .filter((value) => typeof value === "object");
}

function pluginsIn(value: Json | undefined): Plugin[] {
  if (typeof value === "string") return MAY_DEFINE.test(value) && value.includes("\n") ? pluginsInText(value) : [];
  if (Array.isArray(value)) return value.flatMap(pluginsIn);
  if (!isObject(value)) return [];
  if (value.kind === "ConfigManagementPlugin") return pluginOf(stringAt(value, "metadata", "name"), value.spec);
  const old = unlessFault(() => parseDocument(stringAt(value, "configManagementPlugins") ?? ""));
  return [
    ...Object.entries(objectAt(value, "cmp", "plugins")).flatMap(([name, spec]) => pluginOf(name, spec)),
    ...(Array.isArray(old) ? old.flatMap((spec) => pluginOf(stringAt(spec, "name"), spec)) : []),
    ...Object.values(value).flatMap(pluginsIn),
  ];
}

function pluginOf(name: string | undefined, spec: Json | undefined): Plugin[] {
  const { version, init, generate, discover } = objectAt(spec);
  const given = Object.entries({ version, init, generate, discover }).filter(([, field]) => field);
  const { data } = Plugin.safeParse({ metadata: { name }, spec: Object.fromEntries(given) });
  return data ? [data] : [];
}
