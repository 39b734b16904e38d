import type { RootConfig } from "../config/schema.ts";
import type { Discovery } from "../discovery/search/discover.ts";
import { type InstanceSpec, rootId, withDefaults } from "../discovery/spec.ts";
import { type Configs, joinByName, scopesByName } from "./configs.ts";

/** One Argo CD on both sides, under one name. */
export interface InstancePair {
  readonly base: InstanceSpec;
  readonly head: InstanceSpec;
  /** Some of the base's spec was taken from the head's config, so its build options are not the base's word. */
  readonly borrowed: boolean;
}

/** Pairs instances by their roots, whatever their names; else by their Applications, or by name. */
export function pairInstances(base: Discovery, head: Discovery, configs: Configs): InstancePair[] {
  const matches = matchInstances(base, head);
  const matched = new Set(matches.values());
  const isConfigured = head.applicationNames === undefined;
  const taken = new Set<string>();
  const distinct = (name: string): string => (taken.has(name) ? distinct(`${name}-base`) : (taken.add(name), name));

  const pair = (before: InstanceSpec | undefined, after: InstanceSpec | undefined): InstancePair => {
    const either = (after ?? before) as InstanceSpec;
    const name = distinct(before && scopesByName(configs.base) ? before.name : either.name);
    const alone = (config: Configs["base"]): InstanceSpec =>
      withDefaults({ name, namespace: either.namespace, roots: [] }, config);
    const [own, other] = isConfigured
      ? [before ?? either, after ?? either]
      : [before ?? alone(configs.base), after ?? alone(configs.head)];
    const joined = (spec: InstanceSpec, rest: InstanceSpec): InstanceSpec => ({
      ...spec,
      name,
      namespace: either.namespace,
      clusters: joinByName(spec.clusters, rest.clusters),
      roots: isConfigured ? joinRoots(spec.roots, rest.roots) : spec.roots,
    });
    const atBase = joined(own, other);
    return {
      base: atBase,
      head: joined(other, own),
      borrowed: isConfigured && (!before || atBase.roots.length > before.roots.length),
    };
  };
  return [
    ...head.instances.map((after) => pair(matches.get(after), after)),
    ...base.instances.filter((before) => !matched.has(before)).map((before) => pair(before, undefined)),
  ];
}

/** By the head's instance, the base's. The best matches are settled first. */
function matchInstances(base: Discovery, head: Discovery): Map<InstanceSpec, InstanceSpec> {
  const overlap = (a: readonly string[] = [], b: readonly string[] = []): number => {
    const held = new Set(a);
    return b.filter((item) => held.has(item)).length / Math.max(1, a.length, b.length);
  };
  const isSole = base.instances.length === 1 && head.instances.length === 1;
  const scored = head.instances.flatMap((after) =>
    base.instances.map((before) => {
      const roots = overlap(before.roots.map(rootId), after.roots.map(rootId));
      const names = roots === 1 ? 1 : overlap(base.applicationNames?.get(before), head.applicationNames?.get(after));
      const score =
        (roots > 0 ? 10 + roots : 0) +
        (before.name === after.name ? 2 : 0) +
        (isSole ? 1 : 0) +
        (names > 0.5 ? names : 0);
      return { before, after, score };
    }),
  );
  const matches = new Map<InstanceSpec, InstanceSpec>();
  const used = new Set<InstanceSpec>();
  for (const { before, after, score } of scored.sort((a, b) => b.score - a.score)) {
    if (score === 0 || matches.has(after) || used.has(before)) continue;
    matches.set(after, before);
    used.add(before);
  }
  return matches;
}

/** A root that only one side's config lists is evaluated on both, where it exists. */
function joinRoots(own: readonly RootConfig[], others: readonly RootConfig[]): RootConfig[] {
  const paths = new Set(own.map(({ path }) => path));
  return [...own, ...others.filter(({ path }) => !paths.has(path))];
}
