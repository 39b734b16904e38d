import { FieldError } from "../../argocd/field-error.ts";
import type { Problem } from "../../kubernetes/server/problem.ts";
import type { Instance } from "../../model/fleet.ts";
import { type FieldPath, isEqual, type JsonObject } from "../../support/json.ts";
import { memoize } from "../../support/memo.ts";

const refusedFields = new WeakMap<Instance, Map<JsonObject, FieldPath>>();

/** A field that keeps Argo CD from loading an Application or a set has that failure's finding already. */
export function isUndecodableField(problem: Problem, object: JsonObject, instance: Instance): boolean {
  const path = memoize(refusedFields, instance, () => indexRefusals(instance)).get(object);
  return path !== undefined && isEqual([...path], [...problem.path]);
}

function indexRefusals({ rejects, sets }: Instance): Map<JsonObject, FieldPath> {
  return new Map(
    [...rejects, ...sets].flatMap(({ definition, fault }) =>
      fault instanceof FieldError ? [[definition.object, fault.path] as const] : [],
    ),
  );
}
