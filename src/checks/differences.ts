import type { Resource } from "../model/fleet.ts";
import { differingPaths } from "../support/fields.ts";
import type { FieldPath } from "../support/json.ts";

/** Where two copies of one object differ. That one spells out the namespace which the other is given is no difference. */
export function differencesBetween(a: Resource, b: Resource): FieldPath[] {
  return differingPaths(a.object, b.object).filter(([first, second]) => first !== "metadata" || second !== "namespace");
}
