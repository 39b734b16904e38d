import { repositoryIdentity } from "../argocd/repository-url.ts";
import { readableText } from "../git/readable-text.ts";
import { NotEvaluatedError } from "../model/errors.ts";
import type { App, AppSet, Fleet, Instance, Root } from "../model/fleet.ts";
import type { Host } from "../model/host.ts";
import { type Json, listAt, objectAt, stringAt, toJsonText } from "../model/json.ts";
import { remember } from "../model/memo.ts";
import type { Severity } from "../model/rules.ts";
import { anyOf, namingKind } from "../model/signs.ts";
import type { Observation, RuleContext } from "./rule.ts";

const NAMES_CHILD = anyOf(namingKind("Application|ApplicationSet"), /argocd-apps|\brepoURL\b/);
/** The folder that holds all others. */
const ANYWHERE = [""];

const usedUrls = new WeakMap<Instance, Set<string>>();

/** Marks the observations of untouched parents that have no result, where their Applications may read this repository. */
export function withHiddenChildren(observations: readonly Observation[], context: RuleContext): Promise<Observation[]> {
  const { change, host } = context;
  const marked = observations.map(async (observation) => {
    const { subject } = observation;
    if (!change || observation.new || !("failed" in subject)) return observation;
    // Argo CD goes on syncing the children of a parent that it refuses, but that is no fault of this change, nor ours.
    const severity = subject.fault instanceof NotEvaluatedError ? severityOf(subject.fault, host) : "warning";
    const folders = severity === "notice" ? [] : await foldersOfChildren(subject.failed, context);
    return folders.length > 0 ? { ...observation, hidesChildren: { severity, folders } } : observation;
  });
  return Promise.all(marked);
}

/** How grave it is that something which the change affects was not evaluated. */
export function severityOf({ lack }: NotEvaluatedError, { offline }: Host): Severity {
  // A generator without a fixture would have to ask a service.
  if (lack === "offline" || (lack === "fixture" && offline)) return "notice";
  return lack === "clusters" ? "warning" : "error";
}

/** The folders of this repository under which a parent's Applications may have their sources. */
async function foldersOfChildren(parent: App | AppSet | Root, { fleet, config }: RuleContext): Promise<string[]> {
  if (parent.type === "root") return ANYWHERE;
  if (parent.type === "application") return (await mayBeParent(parent, fleet)) ? ANYWHERE : [];
  const spec = objectAt(parent.definition.object, "spec");
  if (spec.templatePatch !== undefined) return ANYWHERE;
  const template = objectAt(spec, "template", "spec");
  const sources = [template.source ?? [], listAt(template, "sources")].flat();
  const isOwn = (url: string): boolean =>
    [...(config.repoUrls ?? []), ...urlsUsedBy(parent.instance)].some(
      (own) => repositoryIdentity(own) === repositoryIdentity(url),
    );
  return sources.length === 0 ? ANYWHERE : sources.flatMap((source) => folderOf(source, isOwn, fleet) ?? []);
}

/** It deploys to Argo CD's own namespace, or what can be read of it speaks of Applications. */
async function mayBeParent({ manifest, instance, preparation }: App, { snapshot }: Fleet): Promise<boolean> {
  if (manifest.spec.destination.namespace === instance.settings.namespace) return true;
  const files = preparation.inputs.flatMap((path) => snapshot.entry(path) ?? []).filter(({ kind }) => kind === "file");
  const texts = await Promise.all(files.map((file) => readableText(snapshot, file)));
  const options = preparation.sources.map(({ spec }) => toJsonText([spec.chart ?? "", spec.helm ?? {}]));
  return [...options, ...texts].some((text) => NAMES_CHILD.test(text ?? ""));
}

/** As much of the source's path as is no template. Undefined if it is not in this repository. */
function folderOf(source: Json, isOwn: (url: string) => boolean, { snapshot }: Fleet): string | undefined {
  const [url = "", path = ""] = [stringAt(source, "repoURL"), stringAt(source, "path")];
  if (!url.includes("{{") && !isOwn(url)) return undefined;
  const folder = path.replace(/[^/]*\{\{[^]*/, "").replace(/^\.?\/|^\.$|\/$/g, "");
  return stringAt(source, "chart") === undefined ? snapshot.resolve(folder)?.path : undefined;
}

/** Those by which the instance reads this repository. The first remote may be a fork's. */
function urlsUsedBy(instance: Instance): ReadonlySet<string> {
  return remember(usedUrls, instance, () => {
    const sources = [...instance.roots, ...instance.applications].flatMap(({ preparation }) => preparation.sources);
    return new Set(sources.flatMap(({ fetched, spec }) => (fetched?.local && spec.repoURL) || []));
  });
}
