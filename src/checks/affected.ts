import type { AppSet, Change, Instance, Root } from "../model/fleet.ts";
import { byId, setIn } from "../queries/change.ts";
import { isEqual } from "../support/json.ts";
import { memoize } from "../support/memo.ts";
import { changedUnder } from "../trace/changed-inputs.ts";

// Whether a change affects an ApplicationSet or a root. Without a change, as under `check`, everything is affected.

const rootKeys = new WeakMap<Instance, Set<string>>();

export function isSetAffected(set: AppSet, change: Change | undefined): boolean {
  if (!change) return true;
  const [base, head] = [setIn(change.base, set), setIn(change.head, set)];
  if (!base || !head || !isEqual(base.definition.object, head.definition.object)) return true;
  return !base.fault !== !head.fault || changedUnder([...base.inputs, ...head.inputs], change).length > 0;
}

/** Whether the change affects any of the Applications that a set generates. */
export function generatesAffected({ generated, instance }: AppSet, { pairs }: Change): boolean {
  return generated.some(({ namespace, name }) => byId(pairs).get(`${instance.name}/${namespace}/${name}`)?.affected);
}

export function isRootAffected(root: Root, change: Change | undefined): boolean {
  if (!change) return true;
  const keysOf = (side: Instance): Set<string> =>
    memoize(rootKeys, side, () => new Set(side.roots.map(({ preparation }) => preparation.key)));
  return [change.base, change.head].some((side) => !keysOf(side).has(root.preparation.key));
}
