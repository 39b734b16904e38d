import { managingDefinition } from "../argocd/parents.ts";
import type { Finding } from "../model/finding.ts";
import type { App, AppSet, Change } from "../model/fleet.ts";
import { byId, pairOf, setIn } from "../queries/change.ts";
import type { Observation } from "./rule.ts";

/** The parents that a `wetdiff-allow:` line may name to accept a finding about their Application. */
export function acceptingParentsOf(
  { rule, owner }: Observation,
  change: Change | undefined,
): Pick<Finding, "set" | "deletedWith"> {
  if (owner?.type !== "application" || !change) return {};
  const { parent } = owner.definition;
  // Where an Application has the set's name, a line with that name means the Application.
  const isNameOfSet =
    parent.type === "set" && ![change.base, change.head].some(({ applications }) => byId(applications).has(parent.id));
  const deletedWith = rule === "application-deleted" ? deletedParentsOf(owner, change, [owner]) : [];
  return { ...(isNameOfSet && { set: parent.name }), ...(deletedWith.length > 0 && { deletedWith }) };
}

function deletedParentsOf(child: App | AppSet, change: Change, seen: readonly (App | AppSet)[]): string[] {
  const { parent } = managingDefinition(child, seen);
  if (parent.type === "root" || seen.includes(parent)) return [];
  const pair = parent.type === "application" ? pairOf(parent, change) : undefined;
  const isDeleted = parent.type === "set" ? !setIn(change.head, parent) : pair && !pair.head && !pair.unknown;
  return isDeleted ? [parent.name, ...deletedParentsOf(parent, change, [...seen, parent])] : [];
}
