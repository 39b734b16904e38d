import { argoKindOf } from "../../argocd/application.ts";
import { parseManifests } from "../../kubernetes/yaml/index.ts";
import { asFault } from "../../model/errors.ts";
import { isObject, type JsonObject, objectAt, stringAt } from "../../model/json.ts";
import { installationIn } from "../installation.ts";
import type { Candidate, PassedOver } from "./candidate.ts";
import type { Hit } from "./scan.ts";

const TEMPLATE_ACTION = /^\s*(\{\{|\{%|#@)|: +(\{\{|\$\{)/m;
const PLACEHOLDER = /\{\{|\$\{|^\$[A-Z_]+$|^<.*>$|__[A-Z_]+__/;

/** Whether a plain file could be applied as it stands. Undefined when it only speaks of Argo CD. */
export function judgeFile({ entry: { path }, text, namesApplications }: Hit): Candidate | PassedOver | undefined {
  const candidate: Candidate = { kind: "file", root: { path } };
  let objects: JsonObject[];
  try {
    objects = parseManifests(text)
      .map(({ object }) => object)
      .flatMap((object) => (Array.isArray(object.items) ? object.items : [object]))
      .filter(isObject);
  } catch (error) {
    asFault(error);
    if (!namesApplications || !/^["']?apiVersion["']?: *["']?argoproj\.io/m.test(text)) return undefined;
    // A broken Application is reported, never taken for absent.
    return TEMPLATE_ACTION.test(text) ? { path, reason: "an unrendered template" } : candidate;
  }
  const named = objects.filter((object) => /^Application(Set)?$/.test(stringAt(object, "kind") ?? ""));
  const ours = named.filter(argoKindOf);
  if (ours.length === 0) {
    if (objects.some(isSupport)) return { ...candidate, supportOnly: true };
    return named.length > 0 ? { path, reason: "its kind Application is of another API group" } : undefined;
  }
  if (/^# Source: \S+\/templates\//m.test(text)) return { path, reason: "a committed copy of rendered output" };
  if (!ours.some(isWhole)) return { path, reason: "a patch or a fragment, not a whole Application or set" };
  return ours.every(isTemplate) ? { path, reason: "an unrendered template" } : candidate;
}

function isWhole(object: JsonObject): boolean {
  const { generators, template, source, sources, sourceHydrator, destination, project } = objectAt(object, "spec");
  return Boolean(
    object.kind === "Application"
      ? (source ?? sources ?? sourceHydrator) && (destination ?? project)
      : generators && template,
  );
}

function isTemplate(object: JsonObject): boolean {
  const url = object.kind === "Application" ? stringAt(object, "spec", "source", "repoURL") : undefined;
  return [stringAt(object, "metadata", "name") ?? "{{", url ?? ""].some((text) => PLACEHOLDER.test(text));
}

function isSupport(object: JsonObject): boolean {
  const isSecret = stringAt(object, "metadata", "labels", "argocd.argoproj.io/secret-type") !== undefined;
  return (
    stringAt(object, "kind") !== undefined &&
    (isSecret || argoKindOf(object) !== undefined || installationIn(object) !== undefined)
  );
}
