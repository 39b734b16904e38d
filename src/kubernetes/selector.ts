import { type Json, type JsonObject, listAt, objectAt, stringAt } from "../support/json.ts";

// Mirrors Kubernetes v1.34: staging/src/k8s.io/apimachinery/pkg/labels/selector.go.
// Mirrors Kubernetes v1.34: staging/src/k8s.io/apimachinery/pkg/apis/meta/v1/helpers.go.

export type Labels = Readonly<Record<string, string | undefined>>;

/** Whether labels meet a `matchLabels` and `matchExpressions` selector. An empty one matches all; an unknown operator, none. */
export function matchesSelector(selector: JsonObject, labels: Labels): boolean {
  return (
    Object.entries(objectAt(selector, "matchLabels")).every(([key, value]) => labelOf(labels, key) === (value ?? "")) &&
    listAt(selector, "matchExpressions").every((expression) => matchesExpression(expression, labels))
  );
}

function matchesExpression(expression: Json, labels: Labels): boolean {
  const value = labelOf(labels, stringAt(expression, "key") ?? "");
  const isListed = value !== undefined && listAt(expression, "values").includes(value);
  switch (stringAt(expression, "operator")) {
    case "In":
      return isListed;
    case "NotIn":
      return !isListed;
    case "Exists":
      return value !== undefined;
    case "DoesNotExist":
      return value === undefined;
    default:
      return false;
  }
}

function labelOf(labels: Labels, key: string): string | undefined {
  return Object.hasOwn(labels, key) ? labels[key] : undefined;
}
