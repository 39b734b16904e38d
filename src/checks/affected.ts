import type { AppSet, Change, Instance, Root } from "../model/fleet.ts";
import { isEqual } from "../model/json.ts";
import { changedUnder } from "./locate/changed-inputs.ts";
import { instanceIn, setIn } from "./sides.ts";

// Whether a change touches a set or a root, which has the same answer on either side. With one side, all is touched.

export function isSetAffected(set: AppSet, change: Change | undefined): boolean {
  if (!change) return true;
  const [base, head] = [setIn(change.base, set), setIn(change.head, set)];
  if (!base || !head || !isEqual(base.definition.object, head.definition.object)) return true;
  return !base.fault !== !head.fault || changedUnder([...base.inputs, ...head.inputs], change).length > 0;
}

export function isRootAffected(root: Root, instance: Instance, change: Change | undefined): boolean {
  if (!change) return true;
  return [change.base, change.head].some(
    (fleet) => !instanceIn(fleet, instance)?.roots.some(({ preparation }) => preparation.key === root.preparation.key),
  );
}
