import { isObject, type JsonObject, listAt, objectAt, stringAt } from "../support/json.ts";
import { ARGO_API_VERSION, type ArgoKind } from "./application.ts";

// Finds misspelt Applications, ApplicationSets and AppProjects. With a typo in `kind` or `apiVersion`, one would
// otherwise drop out of the plan unnoticed.

/** Argo CD's group with letters lost or swapped, or no group at all. */
const LIKE_ARGO = /argo|proj\.?io|^[^/]*$/;
const NAMES_ARGO = /^[^#\n]*(?:argoproj|proj\.io\/v1alpha1)/im;
const ARGO_SPEC_KEY = /^[ \t\u00a0]{1,4}\W?(?:destinations?|generators)\b/m;

export interface Typo {
  readonly field: "apiVersion" | "kind";
  /** Names the object, the cause and the remedy. */
  readonly message: string;
}

/** What is misspelt in an object that has the spec of an Application, a set or a project. */
export function typoIn(object: JsonObject): Typo | undefined {
  const meant = kindBySpec(objectAt(object, "spec"));
  if (!meant) return undefined;
  const [apiVersion = "", kind = ""] = [stringAt(object, "apiVersion"), stringAt(object, "kind")];
  const isMeant = apiVersion === ARGO_API_VERSION || (LIKE_ARGO.test(plain(apiVersion)) && /^\W*ap/.test(plain(kind)));
  if (!isMeant || (apiVersion === ARGO_API_VERSION && kind === meant)) return undefined;
  const [field, written, wanted] =
    kind === meant ? (["apiVersion", apiVersion, ARGO_API_VERSION] as const) : (["kind", kind, meant] as const);
  const name = stringAt(object, "metadata", "name") ?? "An object";
  const has = written ? `the ${field} "${escapeNonAscii(written)}"` : `no ${field}`;
  return { field, message: `${name} has the spec of an ${meant}, but ${has}. Write \`${field}: ${wanted}\`.` };
}

/** For text that gives no object: whether it was meant as an Application, a set or a project. */
export function readsLikeDefinition(text: string): boolean {
  return NAMES_ARGO.test(text) && /^\W?spec\b/m.test(text) && ARGO_SPEC_KEY.test(text);
}

function kindBySpec(spec: JsonObject): ArgoKind | undefined {
  const { generators, template, destination, destinations, sourceRepos, source, sourceHydrator } = spec;
  if (Array.isArray(generators) && isObject(template)) return "ApplicationSet";
  if (Array.isArray(destinations) && Array.isArray(sourceRepos)) return "AppProject";
  const hasSource = [source, ...listAt(spec, "sources")].some((each) => stringAt(each, "repoURL"));
  return isObject(destination) && (hasSource || sourceHydrator) ? "Application" : undefined;
}

function plain(text: string): string {
  return text.normalize("NFKC").toLowerCase();
}

/** Escapes non-ASCII characters, so that a no-break space or a look-alike letter shows in a message. */
function escapeNonAscii(text: string): string {
  return text.slice(0, 40).replace(/[^ -~]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
