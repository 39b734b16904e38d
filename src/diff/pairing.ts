import { withHashMasked, withoutHashSuffix } from "../kubernetes/hash-suffix.ts";
import type { Resource } from "../model/fleet.ts";
import { isEqual } from "../support/json.ts";
import { groupBy } from "../support/memo.ts";
import { type MarkedResource, withoutRandom } from "./random.ts";

/** One object across a change. At least one side is set. */
export interface ObjectPair {
  readonly before: MarkedResource | undefined;
  readonly after: MarkedResource | undefined;
}

/** Kinds whose names often end in a hash of their content. Any other kind with a new name is shown as deleted. */
const NAMED_BY_CONTENT = /(?:ConfigMap|Secret|^Job)$/;

/** Pairs by the first key, then what is left by the next. Only a key that one object has on each side pairs them. */
export function pairObjects(
  before: readonly Resource[],
  after: readonly Resource[],
  keys: readonly ((resource: Resource, side: "before" | "after") => string)[],
): ObjectPair[] {
  const partners = new Map<Resource, Resource>();
  const unpaired = new Set(before);
  for (const keyOf of keys) {
    const old = groupBy(unpaired, (resource) => keyOf(resource, "before"));
    const waiting = after.filter((resource) => !partners.has(resource));
    for (const [key, [resource, ...others]] of groupBy(waiting, (item) => keyOf(item, "after"))) {
      const [partner, ...duplicates] = old.get(key) ?? [];
      if (!resource || !partner || others.length + duplicates.length > 0) continue;
      partners.set(resource, partner);
      unpaired.delete(partner);
    }
  }
  return [
    ...after.map((resource) => ({ before: partners.get(resource), after: resource })),
    ...[...unpaired].map((resource) => ({ before: resource, after: undefined })),
  ];
}

/** Whether the object changes. Values that differ on every render do not count. */
export function differs({ before, after }: ObjectPair): boolean {
  return !isEqual(before && withoutRandom(before), after && withoutRandom(after));
}

/** An object's id, with a mark in place of a suffix that is a hash of its content. */
export function idWithoutHash({ id, kind }: Resource): string {
  return NAMED_BY_CONTENT.test(kind) ? withHashMasked(id) : id;
}

/** Whether kustomize generated it, in which case its old and new names certainly belong to one object. */
export function isGenerated({ group, kind, name }: Resource): boolean {
  return group === "" && (kind === "ConfigMap" || kind === "Secret") && withoutHashSuffix(name) !== name;
}
