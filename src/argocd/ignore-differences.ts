import { parseYaml } from "../kubernetes/yaml/index.ts";
import type { Application, IgnoreDifference, Settings } from "../model/argocd.ts";
import type { Resource } from "../model/fleet.ts";
import { unlessFault } from "../support/errors.ts";
import {
  type FieldPath,
  type Json,
  type JsonObject,
  listAt,
  objectAt,
  stringAt,
  stringsIn,
  valueAt,
} from "../support/json.ts";
import { memoize } from "../support/memo.ts";
import { matchesArgoGlob } from "./glob.ts";
import { jqPaths } from "./jq.ts";
import { isAtLeast } from "./version.ts";

// Mirrors Argo CD v3.5.1: util/argo/normalizers/diff_normalizer.go, util/settings/settings.go.

export interface PathSelection {
  readonly jsonPointers?: readonly string[];
  readonly jqPathExpressions?: readonly string[];
}

const SPLIT_KEY_PREFIX = "resource.customizations.ignoreDifferences.";
const rulesBySettings = new WeakMap<Settings, IgnoreDifference[]>();

/** The fields of an object that Argo CD leaves out of its diff, by the Application's rules and the instance's. */
export async function ignoredPaths(
  resource: Resource,
  application: Application,
  settings: Settings,
): Promise<FieldPath[]> {
  const rules = rulesFor(resource, application, settings);
  return selectPaths(
    resource.object,
    {
      jsonPointers: rules.flatMap((rule) => rule.jsonPointers ?? []),
      jqPathExpressions: rules.flatMap((rule) => rule.jqPathExpressions ?? []),
    },
    settings,
  );
}

/** Whether Argo CD leaves out the rules that Kubernetes writes into an aggregated ClusterRole. */
export function ignoresAggregatedRules(role: Resource, application: Application, settings: Settings): boolean {
  const managers = rulesFor(role, application, settings).flatMap((rule) => rule.managedFieldsManagers ?? []);
  const options = parseLeniently(settings.values["resource.compareoptions"]);
  return valueAt(options, "ignoreAggregatedRoles") === true || managers.includes("clusterrole-aggregation-controller");
}

function rulesFor(resource: Resource, application: Application, settings: Settings): IgnoreDifference[] {
  const instanceRules = memoize(rulesBySettings, settings, () => [
    ...customizations(settings),
    ...statusRule(settings),
  ]);
  return [...(application.spec.ignoreDifferences ?? []), ...instanceRules].filter(
    (rule) =>
      matchesArgoGlob(rule.group ?? "", resource.group) &&
      matchesArgoGlob(rule.kind ?? "", resource.kind) &&
      (!rule.name || rule.name === resource.name) &&
      (!rule.namespace || rule.namespace === resource.namespace),
  );
}

/** The fields of this object that the pointers and expressions name. Those that name nothing, or fail, are skipped. */
export async function selectPaths(
  object: JsonObject,
  selection: PathSelection,
  owner: object = selection,
): Promise<FieldPath[]> {
  const paths = (selection.jsonPointers ?? []).flatMap((pointer) => pointerPaths(object, pointer));
  const selected = [paths];
  for (const expression of selection.jqPathExpressions ?? []) selected.push(await jqPaths(object, expression, owner));
  return selected.flat();
}

/** Reads `jsonPointers` and `jqPathExpressions` from a value that may hold anything. */
export function pathSelectionOf(rule: Json | undefined): { jsonPointers: string[]; jqPathExpressions: string[] } {
  return {
    jsonPointers: stringsIn(listAt(rule, "jsonPointers")),
    jqPathExpressions: stringsIn(listAt(rule, "jqPathExpressions")),
  };
}

/** Argo CD's JSON Patch library discards whatever precedes the first `/`, and takes negative indices. */
function pointerPaths(object: JsonObject, pointer: string): FieldPath[] {
  const path: (string | number)[] = [];
  let current: Json | undefined = object;
  for (const token of pointer.split("/").slice(1)) {
    let step: string | number = token.replaceAll("~1", "/").replaceAll("~0", "~");
    if (Array.isArray(current)) {
      if (!/^-?\d+$/.test(token)) return [];
      step = Number(token) < 0 ? Number(token) + current.length : Number(token);
    }
    current = valueAt(current, step);
    if (current === undefined) return [];
    path.push(step);
  }
  return path.length > 0 ? [path] : [];
}

function customizations({ values }: Settings): IgnoreDifference[] {
  const textByKind = new Map<string, string | undefined>();
  for (const [kind, override] of Object.entries(objectAt(parseLeniently(values["resource.customizations"])))) {
    textByKind.set(kind, stringAt(override, "ignoreDifferences"));
  }
  for (const [key, text] of Object.entries(values)) {
    if (!key.startsWith(SPLIT_KEY_PREFIX)) continue;
    const kind = key.slice(SPLIT_KEY_PREFIX.length);
    textByKind.set(kind === "all" ? "*/*" : kind.replace("_", "/"), text);
  }
  return [...textByKind].map(([groupKind, text]) => {
    const [kind, group = ""] = groupKind.split("/").reverse();
    const rule = parseLeniently(text);
    return {
      group,
      kind,
      ...pathSelectionOf(rule),
      managedFieldsManagers: stringsIn(listAt(rule, "managedFieldsManagers")),
    };
  });
}

function statusRule({ values, version }: Settings): IgnoreDifference[] {
  const options = parseLeniently(values["resource.compareoptions"]);
  const scope = valueAt(options, "ignoreResourceStatusField") ?? (isAtLeast(version, "3.0") ? "all" : "crd");
  if (scope === false || scope === "none" || scope === "off" || scope === "false") return [];
  const [group, kind] = scope === "crd" ? ["apiextensions.k8s.io", "CustomResourceDefinition"] : ["*", "*"];
  return [{ group, kind, jsonPointers: ["/status"] }];
}

/** A setting that does not parse ignores nothing, so the change stays in view. */
function parseLeniently(text: string | undefined): Json {
  return unlessFault(() => parseYaml(text ?? "")) ?? null;
}
