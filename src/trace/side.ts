import type { Change, Instance } from "../model/fleet.ts";

/** The side in which something is traced. What a pull request deletes is traced in the base. */
export interface TracedSide {
  readonly instance: Instance;
  /** Undefined under `check`. */
  readonly change: Change | undefined;
}

export function isBase({ instance, change }: TracedSide): boolean {
  return change !== undefined && instance !== change.head;
}

export function otherSide(side: TracedSide): TracedSide | undefined {
  const { change } = side;
  return change && { instance: isBase(side) ? change.head : change.base, change };
}
