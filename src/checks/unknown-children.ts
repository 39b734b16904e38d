import { posix } from "node:path";
import { repositoryIdentity } from "../argocd/repository-url.ts";
import { readableText } from "../git/readable-text.ts";
import type { App, AppSet, Instance, Root } from "../model/fleet.ts";
import type { Host } from "../model/host.ts";
import type { Severity } from "../model/rules.ts";
import type { Snapshot, TreeEntry } from "../model/snapshot.ts";
import { anyOf, MAY_CONCERN_ARGO_CD, namingKind } from "../queries/prefilters.ts";
import { NotEvaluatedError, RefusedError } from "../support/errors.ts";
import { type Json, listAt, objectAt, stringAt, toJsonText, valueAt } from "../support/json.ts";
import { memoize } from "../support/memo.ts";
import { isCertainRefusal } from "./both-sides.ts";
import type { Observation, RuleContext } from "./rule.ts";

const NAMES_CHILD = anyOf(namingKind("Application|ApplicationSet"), /argocd-apps|\brepoURL\b/);
/** The glob of every path. */
const ANYWHERE = ["**"];

const namingChildren = new WeakMap<Snapshot, Map<string, Promise<boolean>>>();
const usedUrls = new WeakMap<Instance, Set<string>>();

/** A parent that fails hides its child Applications. Adds to its observation the folders that they may read. */
export function withHiddenChildren(observations: readonly Observation[], context: RuleContext): Promise<Observation[]> {
  const { instance, change, host } = context;
  const marked = observations.map(async (observation) => {
    const { subject } = observation;
    if (!change || !("failed" in subject)) return observation;
    const { fault, failed } = subject;
    // An Application whose files never mention Argo CD has no children to hide. Only --all renders it and sees it fail.
    const isRefusedApp = failed.type === "application" && fault instanceof RefusedError;
    if (isRefusedApp && !(await failed.preparation.mayHold(MAY_CONCERN_ARGO_CD))) return observation;
    // Argo CD goes on syncing the children of a parent that it refuses, but that is no fault of this change, nor ours.
    const isRefused = failed.type === "set" || isCertainRefusal(fault, instance);
    const severity = fault instanceof NotEvaluatedError ? severityOf(fault, host) : isRefused ? "warning" : "error";
    const folders = await pathsOfChildren(failed, context);
    return folders.length > 0 ? { ...observation, hidesChildren: { severity, folders } } : observation;
  });
  return Promise.all(marked);
}

/** The severity of not having evaluated something that the change affects. */
export function severityOf({ reason }: NotEvaluatedError, { offline }: Host): Severity {
  // A generator without a fixture would have to ask a service.
  if (reason === "offline" || (reason === "fixture" && offline)) return "notice";
  return reason === "clusters" ? "warning" : "error";
}

async function pathsOfChildren(parent: App | AppSet | Root, context: RuleContext): Promise<string[]> {
  if (parent.type === "root") return ANYWHERE;
  if (parent.type === "set") return pathsOfTemplate(parent, context);
  // A plugin can read any file of its repository.
  const hasPlugin = parent.preparation.sources.some(
    ({ tool, fetched }) => tool === "plugin" && fetched?.local === "side",
  );
  return hasPlugin || (await mayBeParent(parent)) ? ANYWHERE : [];
}

/** Globs of the folders and value files of this repository that a set's Applications may name. */
export function pathsOfTemplate({ definition, instance }: AppSet, { config }: RuleContext): string[] {
  const spec = objectAt(definition.object, "spec");
  const template = objectAt(spec, "template", "spec");
  const sources = [template.source ?? [], listAt(template, "sources")].flat();
  // What it deploys to Argo CD's own namespace may be further Applications, with any paths.
  const makesParents = stringAt(template, "destination", "namespace") === instance.settings.namespace;
  const patchesSources = /\bsources?\b/.test(stringAt(spec, "templatePatch") ?? "");
  if (makesParents || patchesSources || sources.length === 0) return ANYWHERE;

  const own = new Set([...(config.repoUrls ?? []), ...urlsUsedBy(instance)].map(repositoryIdentity));
  const mayBeOwn = (source: Json): boolean => {
    const url = stringAt(source, "repoURL") ?? "";
    return stringAt(source, "chart") === undefined && (url.includes("{{") || own.has(repositoryIdentity(url)));
  };
  const hasOwnRef = sources.some((source) => stringAt(source, "ref") && mayBeOwn(source));
  return sources.flatMap((source) => {
    const folder = mayBeOwn(source) ? stringAt(source, "path") : undefined;
    if (folder !== undefined && valueAt(source, "plugin")) return ANYWHERE;
    const valueFiles = listAt(source, "helm", "valueFiles").flatMap((file) => {
      if (typeof file !== "string") return [];
      if (file.startsWith("$")) return hasOwnRef ? file.replace(/^[^/]*/, "") : [];
      return folder === undefined ? [] : file.startsWith("/") ? file : `${folder}/${file}`;
    });
    return [folder ?? [], valueFiles].flat().map(globOf);
  });
}

function globOf(templatedPath: string): string {
  // The text between `if` and `end` may be left out.
  const unbranched = templatedPath.replace(/\{\{-?\s*(?:if|with|range)\b.*\bend\s*-?\}\}/s, "*");
  const glob = posix.normalize(`./${unbranched.replace(/\{\{.*?\}\}/gs, "*").replace(/\*+/g, "*")}`);
  return glob.replace(/^\.\/$|^\*\/?$/, "**").replace(/\/$/, "");
}

/** It deploys to Argo CD's own namespace, or what can be read of it speaks of Applications. */
async function mayBeParent({ manifest, instance, preparation }: App): Promise<boolean> {
  const { snapshot } = instance;
  if (manifest.spec.destination.namespace === instance.settings.namespace) return true;
  const files = preparation.inputs.flatMap((path) => snapshot.entry(path) ?? []).filter(({ kind }) => kind === "file");
  const known = memoize(namingChildren, snapshot, () => new Map<string, Promise<boolean>>());
  const namesChild = async (file: TreeEntry): Promise<boolean> => {
    const text = await readableText(snapshot, file);
    return text === undefined || NAMES_CHILD.test(text);
  };
  const inFiles = await Promise.all(files.map((file) => memoize(known, file.id, () => namesChild(file))));
  const options = preparation.sources.map(({ spec }) => toJsonText([spec.chart ?? "", spec.helm ?? {}]));
  return inFiles.includes(true) || options.some((text) => NAMES_CHILD.test(text));
}

/** The URLs by which the instance's sources name this repository. Git's first remote may be a fork's. */
function urlsUsedBy(instance: Instance): ReadonlySet<string> {
  return memoize(usedUrls, instance, () => {
    const sources = [...instance.roots, ...instance.applications].flatMap(({ preparation }) => preparation.sources);
    return new Set(sources.flatMap(({ fetched, spec }) => (fetched?.local && spec.repoURL) || []));
  });
}
