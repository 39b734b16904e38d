// Finds the config management plugins that a commit defines for Argo CD, without rendering anything.

import { Plugin } from "../../config/plugins.ts";
import { readableText } from "../../git/readable-text.ts";
import { parseDocument, splitDocuments } from "../../kubernetes/yaml/index.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { unlessFault } from "../../support/errors.ts";
import { isObject, type Json, objectAt, stringAt } from "../../support/json.ts";

const MAY_DEFINE = /ConfigManagementPlugin|^\s*cmp:/im;

/** In a `plugin.yaml`, a ConfigMap that holds one, the `configs.cmp` values of Argo CD's chart, or an old argocd-cm. */
export async function pluginsDefinedIn(snapshot: Snapshot): Promise<Plugin[]> {
  const files = snapshot.descendants("").filter(({ kind, name }) => kind === "file" && /\.ya?ml$/.test(name));
  const texts = await Promise.all(files.map((file) => readableText(snapshot, file)));
  return texts.flatMap((text = "") => (MAY_DEFINE.test(text) ? pluginsInText(text) : []));
}

function pluginsInText(text: string): Plugin[] {
  if (!text.includes("generate")) return [];
  // In a chart's template, whole lines of actions and a few templated fields often surround a plain definition.
  const withoutActions = (yaml: string): string =>
    yaml.replace(/^[ \t]*\{\{.*\}\}[ \t\r]*$/gm, "").replace(/: +\{\{.*$/gm, ": templated");
  const parse = (yaml: string): Json | undefined => unlessFault(() => parseDocument(yaml));
  const documents = unlessFault(() => splitDocuments(text)) ?? [];
  return documents.flatMap((document) => pluginsIn(parse(document.text) ?? parse(withoutActions(document.text))));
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
