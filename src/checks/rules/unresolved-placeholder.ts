import { formatPath } from "../../kubernetes/server/problem.ts";
import type { App, AppSet, Definition } from "../../model/fleet.ts";
import type { Severity } from "../../model/rules.ts";
import { type FieldPath, isObject, type Json, stringAt } from "../../support/json.ts";
import { hasPlaceholder, NO_VALUE } from "../project/placeholder.ts";
import type { Observation, Rule } from "../rule.ts";

/** Fields that no later tool fills in, so that braces in them are always a mistake. */
const IDENTITY_FIELD =
  /^metadata\.(name$|labels\b)|^spec\.(project|destination\.\w+|(source|sources\[\d+\]|sourceHydrator\.\w+)\.(repoURL|path|chart|targetRevision|targetBranch))$/;

/** A generated Application still holds a placeholder of its template. */
export const rule: Rule = {
  inspect: (app) => (app.definition.generated ? inspectDefinition(app.definition, app) : []),

  /** For those that never become an Application: one with no name, or several that share one. */
  inspectInstance(instance) {
    const accepted = new Set(instance.applications.map((app) => `${app.namespace}/${app.name}`));
    return instance.sets.flatMap((set) => {
      const refused = set.generated.filter(({ namespace, name }) => !accepted.has(`${namespace}/${name}`));
      return refused.flatMap((definition) => inspectDefinition(definition, set));
    });
  },
};

function inspectDefinition(definition: Definition, owner: App | AppSet): Observation[] {
  const observations: Observation[] = [];
  const observe = (path: FieldPath, severity: Severity, message: string): void => {
    const identity = formatPath(path);
    observations.push({
      rule: "unresolved-placeholder",
      severity,
      message,
      identity,
      owner,
      subject: { definition, path },
    });
  };
  // A set's Applications are validated before an empty project would become "default".
  for (const path of [
    ["metadata", "name"],
    ["spec", "project"],
  ]) {
    if (stringAt(definition.object, ...path)) continue;
    observe(
      path,
      "error",
      `The generated ${formatPath(path)} is empty, so Argo CD will not create the Application. Give the template a value for it.`,
    );
  }
  for (const { path, text } of unfilledTexts(definition.object, [])) {
    const field = formatPath(path);
    const remedy = text.includes(NO_VALUE)
      ? 'The generator lacks a parameter that the template uses. Supply it; goTemplateOptions: ["missingkey=error"] names it.'
      : "No parameter of the generator has that name and a string value. Correct the name, or supply the parameter.";
    if (IDENTITY_FIELD.test(field)) {
      observe(
        path,
        "error",
        `The generated ${field} holds ${placeholderIn(text)}, which Argo CD takes literally. ${remedy}`,
      );
    } else if (text.includes(NO_VALUE)) {
      observe(path, "warning", `The generated ${field} holds ${NO_VALUE}. ${remedy}`);
    }
  }
  return observations;
}

function unfilledTexts(value: Json | undefined, path: FieldPath): { path: FieldPath; text: string }[] {
  if (typeof value === "string") return hasPlaceholder(value) ? [{ path, text: value }] : [];
  if (Array.isArray(value)) return value.flatMap((item, index) => unfilledTexts(item, [...path, index]));
  return isObject(value) ? Object.entries(value).flatMap(([key, item]) => unfilledTexts(item, [...path, key])) : [];
}

function placeholderIn(text: string): string {
  const open = text.indexOf("{{");
  return text.includes(NO_VALUE) ? NO_VALUE : text.slice(open, text.indexOf("}}", open) + 2);
}
