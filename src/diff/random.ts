import { isWithin } from "../model/fields.ts";
import type { App, Resource } from "../model/fleet.ts";
import { type FieldPath, isObject, type Json, type JsonObject, valueAt } from "../model/json.ts";
import { groupBy } from "../model/memo.ts";

export const RANDOM = "(random)";

/** A resource with the paths that differ from one render to the next. */
export interface Drawn extends Resource {
  readonly random?: readonly FieldPath[];
}

/** Finds the random values, which may take another render. A random name, common for hooks, gives way to a steady one. */
export async function findRandom(app: App | undefined, resources: readonly Resource[]): Promise<Drawn[]> {
  const volatile = resources.length > 0 ? await app?.volatile() : undefined;
  const counts = new Map<string, number>();
  return resources.map((resource) => {
    const random = volatile?.get(resource.id);
    if (!random) return resource;
    if (!random.some((path) => isWithin(["metadata", "name"], path))) return { ...resource, random };
    const stem = resource.id.slice(0, -resource.name.length);
    const count = (counts.get(stem) ?? 0) + 1;
    counts.set(stem, count);
    const name = `(random name ${count})`;
    return { ...resource, random, name, id: stem + name };
  });
}

/** The object with a mark for each random value, so that every run gives the same plan. */
export function withoutRandom({ object, random = [] }: Drawn): JsonObject {
  if (random.length === 0) return object;
  const marked = mark(object, random);
  return isObject(marked) ? marked : { apiVersion: object.apiVersion, kind: object.kind, content: RANDOM };
}

function mark(value: Json, paths: readonly FieldPath[]): Json {
  if (paths.some((path) => path.length === 0)) return RANDOM;
  const below = groupBy(paths, ([step]) => String(step));
  const markChild = (step: string | number): Json => {
    const rest = below.get(String(step))?.map((path) => path.slice(1));
    const child = valueAt(value, step) ?? null;
    return rest ? mark(child, rest) : child;
  };
  if (Array.isArray(value)) return value.map((_, index) => markChild(index));
  return isObject(value) ? Object.fromEntries(Object.keys(value).map((key) => [key, markChild(key)])) : value;
}
