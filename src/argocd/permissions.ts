import type { Settings } from "../model/argocd.ts";
import { NotEvaluatedError } from "../support/errors.ts";
import { type Json, type JsonObject, listAt, stringAt, stringsIn, valueAt } from "../support/json.ts";
import { MAX_NAMESPACE_REGEXP_MS } from "../support/limits.ts";
import { memoize } from "../support/memo.ts";
import { sharedCache } from "../support/shared-cache.ts";
import { withinTime } from "../system/time-limit.ts";
import { matchesArgoGlob } from "./glob.ts";
import { matchesPath } from "./path-glob.ts";
import { normalizeGitUrl } from "./repository-url.ts";
import { isAtLeast } from "./version.ts";

// What an AppProject permits. Each function takes the effective project.
// Mirrors Argo CD v3.5.1: pkg/apis/application/v1alpha1/app_project_types.go, util/glob/list.go.

/** A destination after the cluster lookup. An undefined field is unknown, and is assumed to be permitted. */
export interface ResolvedDestination {
  readonly name: string | undefined;
  readonly server: string | undefined;
  readonly namespace: string | undefined;
}

const regexpVerdicts = sharedCache<string, boolean>();

/** A `!pattern` that matches denies, and one that does not match allows. */
export function permitsSource(project: JsonObject, url: string): boolean {
  const normalized = normalizeGitUrl(url);
  const verdicts = stringsIn(listAt(project, "spec", "sourceRepos")).map((entry) => {
    const denies = entry.startsWith("!");
    const pattern = normalizeGitUrl(denies ? entry.slice(1) : entry);
    // A lone `*` matches any URL, but in `!*` it stops at `/`.
    const matches = (!denies && pattern === "*") || matchesArgoGlob(pattern, normalized, { separator: "/" });
    return { allows: matches !== denies, vetoes: matches && denies };
  });
  return verdicts.some(({ allows }) => allows) && !verdicts.some(({ vetoes }) => vetoes);
}

export function permitsDestination(project: JsonObject, destination: ResolvedDestination): boolean {
  let isAllowed = false;
  for (const entry of listAt(project, "spec", "destinations")) {
    const name = testField(entry, "name", destination);
    const server = testField(entry, "server", destination);
    const namespace = testField(entry, "namespace", destination);
    if ((name.passes || server.passes) && namespace.passes) isAllowed = true;
    else if (name.isDenied || (server.isDenied && namespace.passes)) return false;
    else if (
      namespace.isDenied &&
      server.passes &&
      (destination.server !== undefined || stringAt(entry, "server") === "*")
    )
      return false;
  }
  return isAllowed;
}

/** The list of the project that forbids an object of this scope, if one does. */
export function listForbidding(
  project: JsonObject,
  object: { group: string; kind: string; name: string; isClusterScoped: boolean },
  settings: Settings,
): string | undefined {
  const scope = object.isClusterScoped ? "cluster" : "namespace";
  const knowsNames = object.isClusterScoped && isAtLeast(settings.version, "3.3");
  const covers = (entry: Json): boolean =>
    matchesPath(stringAt(entry, "kind") ?? "", object.kind) &&
    matchesPath(stringAt(entry, "group") ?? "", object.group) &&
    (!knowsNames || !stringAt(entry, "name") || matchesPath(stringAt(entry, "name") ?? "", object.name));
  const [allowList, denyList] = [`${scope}ResourceWhitelist`, `${scope}ResourceBlacklist`];
  if (listAt(project, "spec", denyList).some(covers)) return denyList;
  // An absent list allows every namespaced kind, and no other.
  if (!object.isClusterScoped && !Array.isArray(valueAt(project, "spec", allowList))) return undefined;
  return listAt(project, "spec", allowList).some(covers) ? undefined : allowList;
}

/** For `sourceNamespaces` and `application.namespaces`, whose entries are globs or `/regular expressions/`. */
export function matchesNamespaceList(entries: readonly string[], namespace: string): boolean {
  return entries.some((entry) =>
    /^\/.*\/$/s.test(entry) ? matchesRegexp(entry.slice(1, -1), namespace) : matchesArgoGlob(entry, namespace),
  );
}

function testField(
  entry: Json,
  field: keyof ResolvedDestination,
  destination: ResolvedDestination,
): { passes: boolean; isDenied: boolean } {
  const pattern = stringAt(entry, field) ?? "";
  const value = destination[field];
  if (value === undefined) return { passes: pattern !== "" || field === "namespace", isDenied: false };
  const denies = pattern.startsWith("!");
  const passes = matchesArgoGlob(denies ? pattern.slice(1) : pattern, value) !== denies;
  return { passes, isDenied: denies && !passes };
}

/** Argo CD uses regexp2 here, which has lookarounds like JavaScript's RegExp. Both backtrack, hence the time limit. */
function matchesRegexp(pattern: string, text: string): boolean {
  return memoize(regexpVerdicts, `${pattern}\n${text}`, () => {
    const verdict = withinTime(MAX_NAMESPACE_REGEXP_MS, () => {
      try {
        return new RegExp(pattern).test(text);
      } catch {
        // To Argo CD, a pattern that does not compile matches nothing.
        return false;
      }
    });
    if (verdict !== undefined) return verdict;
    const message = `The namespace pattern /${pattern}/ passes the limit of ${MAX_NAMESPACE_REGEXP_MS} ms.`;
    throw new NotEvaluatedError(message, { reason: "limit", remedy: "Simplify it, or write it as a glob." });
  });
}
