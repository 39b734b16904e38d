import type { App, Resource } from "../model/fleet.ts";
import { type JsonObject, stringAt } from "../support/json.ts";

export interface MarkedResource extends Resource {
  /** Set when the object has random values: the object with a mark in place of each. */
  readonly marked?: JsonObject;
}

/** Finds the random values, which may take another render. A random name, common for hooks, gives way to a steady one. */
export async function markRandomValues(
  app: App | undefined,
  resources: readonly Resource[],
): Promise<MarkedResource[]> {
  const volatile = resources.length > 0 ? await app?.preparation.volatile() : undefined;
  const counts = new Map<string, number>();
  return resources.map((resource) => {
    const marked = volatile?.get(resource.object)?.marked;
    if (!marked || marked === resource.object) return resource;
    if (stringAt(marked, "metadata", "name") === stringAt(resource.object, "metadata", "name"))
      return { ...resource, marked };
    const stem = resource.id.slice(0, -resource.name.length);
    const count = (counts.get(stem) ?? 0) + 1;
    counts.set(stem, count);
    const name = `(random name ${count})`;
    return { ...resource, marked, name, id: stem + name };
  });
}

/** The object with a mark for each random value, so that every run gives the same plan. */
export function withoutRandom({ object, marked }: MarkedResource): JsonObject {
  return marked ?? object;
}
