import { argoKindOf } from "../../argocd/application.ts";
import { readsLikeDefinition, typoIn } from "../../argocd/typos.ts";
import { installationIn } from "../../fleet/installation.ts";
import { tryParseManifests } from "../../fleet/try-parse.ts";
import { STATES_ARGO_API_VERSION } from "../../queries/prefilters.ts";
import { type JsonObject, objectAt, stringAt } from "../../support/json.ts";
import { RENDERED_MARK } from "../../support/rendered-mark.ts";
import { NAMED_A_TEMPLATE, PLACEHOLDER, TEMPLATE_DIRECTIVE, TEMPLATE_VALUE } from "../heuristics.ts";
import type { ArgoFile } from "./argo-file.ts";
import type { PassedOver, RootCandidate } from "./candidate.ts";

const HELM_OUTPUT = /^# Source: \S+\/templates\//m;
const FRAGMENT = "a patch or a fragment, not a whole Application or set";
export const RENDERED_COPY = "a committed copy of rendered output";
export const UNRENDERED_TEMPLATE = "an unrendered template";

/**
 * Judges a manifest by its text: a candidate, or passed over with a reason. Undefined if it holds no object of Argo
 * CD's.
 */
export function judgeFile({
  entry: { path },
  text,
  namesApplications,
}: ArgoFile): RootCandidate | PassedOver | undefined {
  if (text.startsWith(RENDERED_MARK)) return { path, reason: RENDERED_COPY, isUnused: true };
  const candidate: RootCandidate = { kind: "file", root: { path } };
  const objects = tryParseManifests(text);
  if (!objects) {
    if (!(namesApplications && STATES_ARGO_API_VERSION.test(text)) && !readsLikeDefinition(text)) return undefined;
    // A broken Application is reported, never taken for absent.
    if (TEMPLATE_DIRECTIVE.test(text)) return { path, reason: UNRENDERED_TEMPLATE };
    if (!TEMPLATE_VALUE.test(text)) return candidate;
    return NAMED_A_TEMPLATE.test(path) ? { path, reason: UNRENDERED_TEMPLATE } : { ...candidate, mayBeTemplate: true };
  }
  const ofKind = objects.filter(({ kind }) => kind === "Application" || kind === "ApplicationSet");
  // One whose kind or apiVersion is misspelt is reported too.
  const ours = [...ofKind.filter(argoKindOf), ...objects.filter(typoIn)];
  if (ours.length > 0) {
    if (!ours.some(isWhole)) return { path, reason: FRAGMENT, isUnused: true };
    if (ours.every(isTemplate)) return { path, reason: UNRENDERED_TEMPLATE };
    return { ...candidate, mayBeTemplate: !ours.some(nameOf), fromHelm: HELM_OUTPUT.test(text) };
  }
  const controlPlane = objects.filter(isControlPlaneObject);
  if (controlPlane.some(({ sops }) => sops)) return { path, reason: "encrypted" };
  if (controlPlane.length > 0) {
    return controlPlane.every((object) => !nameOf(object) || isTemplate(object))
      ? { path, reason: UNRENDERED_TEMPLATE }
      : { ...candidate, controlPlaneOnly: true };
  }
  return ofKind.length > 0
    ? { path, reason: "its kind Application is of another API group", isUnused: true }
    : undefined;
}

/** Whether a file gives a kustomization an Application or a set, be it one that overlays must complete. */
export function holdsApplications({ text, namesApplications }: ArgoFile): boolean {
  if (!namesApplications) return false;
  const isApplicationOrSet = (object: JsonObject): boolean =>
    object.kind !== "AppProject" && Boolean(argoKindOf(object) ?? typoIn(object));
  return tryParseManifests(text)?.some(isApplicationOrSet) ?? STATES_ARGO_API_VERSION.test(text);
}

function isWhole(object: JsonObject): boolean {
  // A misspelt one is recognised only by its whole spec.
  if (typoIn(object)) return true;
  const { generators, template, source, sources, sourceHydrator, destination, project } = objectAt(object, "spec");
  if (object.kind === "ApplicationSet") return Boolean(generators && template);
  return Boolean((source ?? sources ?? sourceHydrator) && (destination ?? project));
}

function nameOf(object: JsonObject): string | undefined {
  return stringAt(object, "metadata", "name");
}

function isTemplate(object: JsonObject): boolean {
  const others = [stringAt(object, "spec", "source", "repoURL"), stringAt(object, "stringData", "server")];
  return [nameOf(object), ...others].some((text = "") => PLACEHOLDER.test(text));
}

function isControlPlaneObject(object: JsonObject): boolean {
  if (object.kind !== "Secret") return argoKindOf(object) !== undefined || installationIn(object) !== undefined;
  return stringAt(object, "metadata", "labels", "argocd.argoproj.io/secret-type") !== undefined;
}
