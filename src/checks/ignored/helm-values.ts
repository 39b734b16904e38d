import { sourcesOf } from "../../argocd/application.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import type { App } from "../../model/fleet.ts";
import { type FieldPath, isObject, type Json, valueAt } from "../../support/json.ts";
import type { Observation } from "../rule.ts";

/** One other Application makes no pattern. */
const FEWEST_SIBLINGS = 2;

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

/** A values file that a new Application lacks, where each of its siblings has one of its own in that place. */
export function missingOwnValueFiles(app: App): Observation[] {
  const { parent } = app.definition;
  return app.preparation.sources.flatMap(({ spec, specPath, skippedValueFiles }, position) =>
    skippedValueFiles.flatMap((file) => {
      const index = spec.helm?.valueFiles?.indexOf(file) ?? -1;
      const siblings = app.instance.applications
        .filter((other) => other.definition.parent === parent)
        .flatMap((other) => other.preparation.sources[position] ?? [])
        .filter((other) => parent.type === "set" || (other.spec.path === spec.path && other.spec.chart === spec.chart))
        .map((other) => ({ entry: other.spec.helm?.valueFiles?.[index], skipped: other.skippedValueFiles }))
        .filter(({ entry }) => entry !== file);
      const allHaveOne = siblings.every(({ entry, skipped }) => entry !== undefined && !skipped.includes(entry));
      if (!allHaveOne || new Set(siblings.map(({ entry }) => entry)).size < FEWEST_SIBLINGS) return [];
      return warning(
        app,
        [...specPath, "helm", "valueFiles", index],
        `The values file ${file} does not exist, though each Application beside this new one has its own. ignoreMissingValueFiles makes Argo CD go on without it. Add the file, empty if the other values will do.`,
      );
    }),
  );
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
