import { sourcesOf } from "../../argocd/application.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import type { App } from "../../model/fleet.ts";
import { type FieldPath, isObject, type Json, valueAt } from "../../support/json.ts";
import type { Observation } from "../rule.ts";

/** Inline values that never reach Helm. */
export function droppedInlineValues(app: App): Observation[] {
  const { object, parent } = app.definition;
  // A set drops the nulls as it fills in its template, so only the template shows them.
  const written = parent.type === "set" ? valueAt(parent.definition.object, "spec", "template") : object;
  const fateOfNull =
    parent.type === "set" ? "The ApplicationSet controller drops it" : "Applying the Application can drop it";
  return sourcesOf(app.manifest).flatMap(({ source: { helm }, specPath }) => {
    const path = [...specPath, "helm", "valuesObject"];
    const observations = nullsIn(valueAt(written, ...path), []).map((field) =>
      warning(
        app,
        [...path, ...field],
        `helm.valuesObject sets ${formatPath(field)} to null. ${fateOfNull}, which leaves the chart's default in force. Put the null in a values file.`,
      ),
    );
    if (!helm?.values?.trim() || helm.valuesObject === undefined || helm.valuesObject === null) return observations;
    return [
      ...observations,
      warning(
        app,
        [...specPath, "helm", "values"],
        "Both helm.values and helm.valuesObject are set, and Argo CD discards helm.values whole. Move its keys into valuesObject.",
      ),
    ];
  });
}

/** Values files that `ignoreMissingValueFiles` now passes over, where the base read one. */
export function newlySkippedValueFiles(base: App, head: App): Observation[] {
  return head.preparation.sources.flatMap(({ spec, specPath, skippedValueFiles, valueFiles }, index) => {
    const earlier = base.preparation.sources[index];
    if (!earlier || base.preparation.fault) return [];
    const readsFewer = valueFiles.length < earlier.valueFiles.length;
    return skippedValueFiles
      .filter(
        (file) =>
          !earlier.skippedValueFiles.includes(file) && (readsFewer || earlier.spec.helm?.valueFiles?.includes(file)),
      )
      .map((file) =>
        warning(
          head,
          [...specPath, "helm", "valueFiles", Math.max(0, spec.helm?.valueFiles?.indexOf(file) ?? 0)],
          `The values file ${file} does not exist, and ignoreMissingValueFiles makes Argo CD go on without the values that it read before. Restore the file, or correct the entry.`,
        ),
      );
  });
}

function nullsIn(value: Json | undefined, path: FieldPath): FieldPath[] {
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    item === null ? [[...path, key]] : nullsIn(item, [...path, key]),
  );
}

function warning(app: App, path: FieldPath, message: string): Observation {
  return {
    rule: "ignored-change",
    severity: "warning",
    message,
    identity: message,
    owner: app,
    subject: { definition: app.definition, path },
  };
}
