import type { RootConfig } from "../../config/schema.ts";
import { type InstanceSpec, rootId, withDefaults } from "../../fleet/spec.ts";
import { type Configs, joinByName, scopesByName } from "../../sides/configs.ts";
import type { Discovery } from "../discover.ts";

/** One Argo CD on both sides, under one name. */
export interface PairedSpecs {
  readonly base: InstanceSpec;
  readonly head: InstanceSpec;
  /** Part of the base's spec comes from the head's config, so its build options are not trusted. */
  readonly borrowed: boolean;
}

interface Match {
  readonly before: InstanceSpec | undefined;
  readonly after: InstanceSpec | undefined;
  /** The head's where it has one, under the pair's name. */
  readonly either: InstanceSpec;
}

/** Pairs instances by their roots, whatever their names; else by name. */
export function pairInstances(base: Discovery, head: Discovery, configs: Configs): PairedSpecs[] {
  const matches = matchInstances(base, head);
  const matched = new Set(matches.values());
  const join = head.asBase ? joinDiscovered : joinConfigured;
  const sides = [
    ...head.instances.map((after) => ({ before: matches.get(after), after, either: after })),
    ...base.instances
      .filter((each) => !matched.has(each))
      .map((before) => ({ before, after: undefined, either: before })),
  ];
  const taken = new Set<string>();
  return sides.map(({ before, after, either }) => {
    // A change must not dodge the rules that are scoped to an instance by renaming it.
    let { name } = before && scopesByName(configs.base) ? before : either;
    while (taken.has(name)) name += "-base";
    taken.add(name);
    return join({ before, after, either: { ...either, name } }, configs);
  });
}

/** Editing the config deploys nothing, so an instance or root that only one side lists is evaluated on both. */
function joinConfigured({ before, after, either }: Match): PairedSpecs {
  const [own, other] = [before ?? either, after ?? either];
  const base = { ...aligned(own, other, either), roots: joinRoots(own.roots, other.roots) };
  const head = { ...aligned(other, own, either), roots: joinRoots(other.roots, own.roots) };
  return { base, head, borrowed: !before || base.roots.length > before.roots.length };
}

/** An instance that only one side has is empty on the other. */
function joinDiscovered({ before, after, either }: Match, configs: Configs): PairedSpecs {
  const empty = { name: either.name, roots: [] };
  const [own, other] = [before ?? withDefaults(empty, configs.base), after ?? withDefaults(empty, configs.head)];
  return { base: aligned(own, other, either), head: aligned(other, own, either), borrowed: false };
}

function aligned(spec: InstanceSpec, other: InstanceSpec, { name, namespace }: InstanceSpec): InstanceSpec {
  return { ...spec, name, namespace, clusters: joinByName(spec.clusters, other.clusters) };
}

/** Maps each of the head's instances to the base's. The surest criteria are applied first. */
function matchInstances(base: Discovery, head: Discovery): Map<InstanceSpec, InstanceSpec> {
  const isSole = base.instances.length === 1 && head.instances.length === 1;
  const criteria: ((before: InstanceSpec, after: InstanceSpec) => number | boolean)[] = [
    (before, after) => head !== base && head.continues?.get(after.name) === before.name,
    (before, after) => before.name === after.name && sharedRoots(before, after) === 1,
    sharedRoots,
    (before, after) => before.name === after.name || isSole,
  ];
  const matches = new Map<InstanceSpec, InstanceSpec>();
  const open = new Set(base.instances);
  for (const criterion of criteria) {
    const options = head.instances
      .filter((after) => !matches.has(after))
      .flatMap((after) => [...open].map((before) => ({ before, after, strength: Number(criterion(before, after)) })))
      .filter(({ strength }) => strength > 0);
    for (const { before, after } of options.sort((a, b) => b.strength - a.strength)) {
      if (!matches.has(after) && open.delete(before)) matches.set(after, before);
    }
  }
  return matches;
}

/** The share of roots that two instances have in common, from 0 to 1. */
function sharedRoots(a: InstanceSpec, b: InstanceSpec): number {
  if (a === b && a.roots.length > 0) return 1;
  const held = new Set(a.roots.map(rootId));
  return b.roots.filter((root) => held.has(rootId(root))).length / Math.max(1, a.roots.length, b.roots.length);
}

function joinRoots(own: readonly RootConfig[], others: readonly RootConfig[]): RootConfig[] {
  const paths = new Set(own.map(({ path }) => path));
  return [...own, ...others.filter(({ path }) => !paths.has(path))];
}
