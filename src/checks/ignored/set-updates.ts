import { setPolicy } from "../../applicationset/policy.ts";
import { decodeApplication } from "../../argocd/application.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import type { App } from "../../model/fleet.ts";
import { differingPaths } from "../../support/fields.ts";
import { type FieldPath, isEqual, valueAt } from "../../support/json.ts";
import { listed } from "../../support/wording.ts";
import type { Observation } from "../rule.ts";

/** Edits to what a set generates that its controller will not write to the live Application. */
export function unwrittenUpdates(base: App, head: App): Observation[] {
  const { parent, object, namespace } = head.definition;
  if (parent.type !== "set" || isEqual(base.definition.object, object)) return [];
  const generated = decodeApplication(object, namespace);
  const unwritten = differingPaths(head.manifest, generated);
  const isEdited = (path: FieldPath): boolean => !isEqual(valueAt(base.manifest, ...path), valueAt(generated, ...path));
  const edited = unwritten.filter(isEdited);
  const wiped = unwritten.filter((path) => !isEdited(path));

  const observe = (paths: FieldPath[], explain: (fields: string) => string): Observation[] =>
    paths.slice(0, 1).map((path) => {
      const message = explain(listed(paths.map(formatPath), 3));
      return {
        rule: "ignored-change",
        severity: "warning",
        message,
        identity: message,
        owner: head,
        subject: { definition: head.definition, path },
      };
    });
  const cause = setPolicy(parent.definition.object, head.instance.settings).update
    ? `ignoreApplicationDifferences or preservedFields of ApplicationSet ${parent.name} covers it`
    : `the policy of ApplicationSet ${parent.name} forbids updates`;
  return [
    ...observe(
      edited,
      (fields) =>
        `The edit to ${fields} never reaches the existing Application, because ${cause}. Edit the live Application too, or lift that setting.`,
    ),
    ...observe(
      wiped,
      (fields) =>
        `This edit makes the controller resend a whole list without what ignoreApplicationDifferences covers, so the live Application loses ${fields}. Set it again afterwards.`,
    ),
  ];
}
