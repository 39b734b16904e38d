import { isAutomated } from "../../argocd/sync-options.ts";
import type { Config } from "../../config/schema.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import type { Resource } from "../../model/fleet.ts";
import type { Severity } from "../../model/rules.ts";
import { byId, type RenderedPair } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { type FieldPath, stringAt } from "../../support/json.ts";
import { appliedFate } from "../../sync/fates/applying.ts";
import { type ObjectFate, type ObjectFates, reasonFor } from "../../sync/fates/fate.ts";
import type { Observation } from "../rule.ts";
import { sentences } from "../sentences.ts";
import { holdsData, isDataKind } from "./data-kinds.ts";
import { describeDependants } from "./dependants.ts";
import { UNDO_LIVE_FORCE, UNDO_RECREATION } from "./remedies.ts";
import { shrinkagesInSpec } from "./shrinking.ts";

type SyncContext = RenderedPair & { readonly config: Config };

/** What a sync does to the data of objects that stay in git. */
export async function lossesInPlace(fates: ObjectFates, syncContext: SyncContext): Promise<Observation[]> {
  const observations = syncContext.after.map(async (target) => {
    const fate = fates.get(target.id);
    if (!fate) return byId(syncContext.before).has(target.id) ? [] : neverKeepsData(target, syncContext);
    return fate.cause in UNDO_RECREATION
      ? loss(fate, target, syncContext)
      : shrinkages(fate.resource, target, syncContext);
  });
  return (await Promise.all(observations)).flat();
}

async function loss(fate: ObjectFate, target: Resource, syncContext: SyncContext): Promise<Observation[]> {
  const { base, head, config } = syncContext;
  const { resource: live, cause } = fate;
  const isData = holdsData(live, config);
  if (!isData && cause !== "owner-reference") return [];
  const happenedBefore = appliedFate(base, live, live).cause === cause;
  const losesData = isData && !keepsItsClaims(live);
  const what = `${describe(live)}${losesData ? ", with all that it holds" : ""}`;
  const deed =
    cause === "owner-reference"
      ? `Unless the owner that its ownerReferences name exists with that very uid, Kubernetes will delete ${what}`
      : `${cause === "forced-edit" ? "Argo CD" : "Every sync"} will delete ${fate.type === "recreated" ? "and recreate " : ""}${what}, because ${reasonFor(cause)}`;
  const path = ["metadata", cause === "owner-reference" ? "ownerReferences" : "annotations"];
  const observation = observe(losesData ? "error" : "warning", { target, syncContext, path }, [
    deed,
    await describeDependants(live, base, config),
    cause === "force" && happenedBefore ? UNDO_LIVE_FORCE : UNDO_RECREATION[cause],
  ]);
  // If every sync already did this, it is new only where the change starts an automated sync that loses data.
  return [{ ...observation, new: !happenedBefore || (losesData && isAutomated(head.manifest)) }];
}

/** Warns of a new object that every later sync will recreate. It has no data to lose yet, so this is no error. */
function neverKeepsData(target: Resource, syncContext: SyncContext): Observation[] {
  if (!holdsData(target, syncContext.config) || keepsItsClaims(target) || !stringAt(target.object, "metadata", "name"))
    return [];
  const { type, cause } = appliedFate(syncContext.head, target, target);
  if (type !== "recreated") return [];
  return [
    observe("warning", { target, syncContext, path: ["metadata", "annotations"] }, [
      `Every later sync will delete and recreate ${describe(target)}, with all that it holds`,
      UNDO_RECREATION[cause],
    ]),
  ];
}

/** The API server itself refuses to shrink the built-in kinds, which immutable-field reports. */
function shrinkages(live: Resource, target: Resource, syncContext: SyncContext): Observation[] {
  if (!target.group.includes(".") || !(isDataKind(target) || holdsData(target, syncContext.config))) return [];
  return shrinkagesInSpec(live.object, target.object).map(({ path, from, to }) =>
    observe("warning", { target, syncContext, path }, [
      `In ${describe(target)}, ${formatPath(path)} shrinks from ${from} to ${to}`,
      "A volume cannot shrink, so its operator may refuse the change, ignore it, or replace the volume",
      "Keep the old size, or move the data to a new object",
    ]),
  );
}

/** A StatefulSet that is made anew finds its claims again, unless its own policy deletes them. */
function keepsItsClaims({ kind, object }: Resource): boolean {
  const policy = stringAt(object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted");
  return kind === "StatefulSet" && policy !== "Delete";
}

function observe(
  severity: Severity,
  { target, syncContext, path }: { target: Resource; syncContext: SyncContext; path: FieldPath },
  parts: Parameters<typeof sentences>,
): Observation {
  return {
    rule: "destructive-prune",
    severity,
    message: sentences(...parts),
    identity: `${target.id} ${formatPath(path)}`,
    owner: syncContext.head,
    subject: { app: syncContext.head, resource: target, path },
  };
}
