import type { App, AppSet, Change } from "../model/fleet.ts";
import { isUnknownAtBase, pairOf, setIn } from "../queries/change.ts";
import { changedInputs, changedUnder } from "../trace/changed-inputs.ts";
import { tracesToEdit } from "../trace/index.ts";
import type { Observation } from "./rule.ts";

/**
 * Whether a fault is older than the change, in a child Application that the base's broken parent did not render.
 * It is, unless the change edits a file that the child reads or the line that the fault comes from.
 */
export async function isInherited({ owner, subject }: Observation, change: Change): Promise<boolean> {
  if (!owner || !(await isHiddenAtBase(owner, change))) return false;
  const edited = owner.type === "set" ? changedUnder(owner.inputs, change) : changedInputs(owner.preparation, change);
  return edited.length === 0 && !(await tracesToEdit(subject, { instance: change.head, change }));
}

async function isHiddenAtBase(child: App | AppSet, change: Change): Promise<boolean> {
  if (child.type === "application") {
    const pair = pairOf(child, change);
    return pair?.unknown !== undefined && !pair.base;
  }
  const { parent } = child.definition;
  return !setIn(change.base, child) && parent.type !== "set" && isUnknownAtBase(parent, change);
}
