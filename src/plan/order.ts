import { compareBytes } from "../git/snapshot.ts";
import type { Plan } from "../model/plan.ts";

// A plan is the same whatever order its parts were found in, in one run or in shards.

export function inOrder<T extends { instance: string; namespace: string; name: string }>(
  applications: readonly T[],
): T[] {
  const keyed = applications.map((app) => ({ app, key: `${app.instance}\0${app.name}\0${app.namespace}` }));
  return keyed.sort((a, b) => compareBytes(a.key, b.key)).map(({ app }) => app);
}

export function toolsOf(used: readonly Plan["tools"][number][]): Plan["tools"] {
  const distinct = new Map(
    used.map(({ name, version, expected }) => [`${name} ${version} ${expected}`, { name, version, expected }]),
  );
  return [...distinct].sort(([a], [b]) => compareBytes(a, b)).map(([, tool]) => tool);
}
