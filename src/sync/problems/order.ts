import { syncWave } from "../../argocd/sync-options.ts";
import { isBuiltInGroup } from "../../kubernetes/built-in-kinds.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { byId, resourcesOf } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { stringAt, toJsonText } from "../../support/json.ts";
import { BY_PROVISION } from "../cluster/references/provisions.ts";
import { describeUse, resolve } from "../cluster/references/resolve.ts";
import { type Use, usesOf } from "../cluster/references/uses.ts";
import { indexOfApp } from "../cluster/search.ts";
import { storageClassOf } from "../cluster/storage-classes.ts";
import { kindKey } from "../submissions.ts";
import type { SyncProblem } from "./problem.ts";

// Mirrors Argo CD v3.5.1: gitops-engine/pkg/sync/sync_tasks.go.
// A sync goes phase by phase and wave by wave, and starts no step before the last one is healthy.

const PHASES = ["PreSync", "Sync", "PostSync"];
const NEEDED_BY_PODS = new Set(["ServiceAccount", "ConfigMap", "Secret", "PersistentVolumeClaim"]);

interface Step {
  readonly phase: number;
  readonly wave: number;
}

/** Objects that cannot become healthy before a later step of the same sync. */
export async function orderProblems(base: App | undefined, head: App): Promise<SyncProblem[]> {
  const resources = (await resourcesOf(head)) ?? [];
  // A CronJob starts no pod during the sync.
  const uses = resources.filter(({ kind }) => kind !== "CronJob").flatMap(usesOf);
  const before = byId((await resourcesOf(base)) ?? []);
  const isCreated = ({ id, hooks }: Resource): boolean =>
    !before.has(id) || hooks.length > (before.get(id)?.hooks.length ?? 0);
  const claims = resources.filter((resource) => kindKey(resource) === "/PersistentVolumeClaim" && isCreated(resource));
  const found = [
    ...uses.map((use) => neededTooEarly(use, base, head)),
    ...claims.map((claim) => claimWithoutPod(claim, head, { resources, uses })),
  ];
  return (await Promise.all(found)).flat();
}

async function neededTooEarly(use: Use, base: App | undefined, app: App): Promise<SyncProblem[]> {
  if (use.weak || use.key !== undefined || !NEEDED_BY_PODS.has(use.referent.kind)) return [];
  const needed = stepOf(use.user);
  const steps = ((await indexOfApp(app, BY_PROVISION)).get(use.referent.id) ?? []).map(({ provider }) =>
    stepOf(provider),
  );
  const [applied] = steps;
  if (!needed || !applied || steps.some((step) => step && !isAfter(step, needed))) return [];
  if (base && (await resolve(use, base))) return [];
  const isRefused = use.user.kind === "Pod" && use.referent.kind === "ServiceAccount";
  return [
    {
      outcome: isRefused ? "fails" : "stalls",
      certain: false,
      app,
      resource: use.user,
      path: use.path,
      key: use.referent.id,
      cause: `${describeUse(use)} in ${describeStep(needed)}, but that is new and is only applied in ${describeStep(applied)}. Unless it exists already, the sync ${isRefused ? "fails" : "waits for ever"}`,
      remedy: remedyFor(use, needed, applied),
    },
  ];
}

function remedyFor({ referent }: Use, needed: Step, applied: Step): string {
  if (needed.phase === applied.phase) return `Give it a sync wave of ${needed.wave} or lower`;
  // Each sync deletes a hook to create it again.
  if (referent.kind === "PersistentVolumeClaim") return "Merge the claim first, in a pull request of its own";
  return `Merge it first, or give it the hook ${PHASES[needed.phase]} and a sync wave of ${needed.wave} or lower`;
}

/** Under WaitForFirstConsumer a claim stays Pending, which is not healthy, until a pod uses it. */
async function claimWithoutPod(
  claim: Resource,
  app: App,
  { resources, uses }: { resources: readonly Resource[]; uses: readonly Use[] },
): Promise<SyncProblem[]> {
  const step = stepOf(claim);
  if (!step || stringAt(claim.object, "spec", "volumeName") || hasOwnHealthCheck(app)) return [];
  const isLater = (resource: Resource): boolean => isAfter(stepOf(resource) ?? step, step);
  const isAwaited = claim.hooks.length > 0 || resources.some(isLater);
  const users = uses.filter(({ referent, user }) => referent.id === claim.id && stepOf(user)).map(({ user }) => user);
  if (!isAwaited || !users.every(isLater)) return [];
  // An operator, or a StatefulSet that adopts the claim, may start the pod.
  const mayUse = (other: Resource): boolean =>
    other.kind === "StatefulSet"
      ? claim.name.includes(`-${other.name}-`)
      : !isBuiltInGroup(other.group) && toJsonText(other.object).includes(JSON.stringify(claim.name));
  if (resources.some((other) => !isLater(other) && mayUse(other))) return [];
  const storageClass = await storageClassOf(claim, app);
  if (storageClass?.object.volumeBindingMode !== "WaitForFirstConsumer") return [];

  const [user] = users;
  const podStep = user && stepOf(user);
  const pod =
    user && podStep
      ? `${describe(user)} only comes in ${describeStep(podStep)}, so the sync will`
      : "Nothing in this sync starts one, so the sync may";
  return [
    {
      outcome: "stalls",
      certain: user !== undefined,
      app,
      resource: claim,
      path: ["metadata", "annotations"],
      key: "pending",
      cause: `${describe(claim)} is applied in ${describeStep(step)}, and its StorageClass ${storageClass.name} keeps it Pending until a pod uses it (WaitForFirstConsumer). ${pod} wait for ever`,
      remedy: `${claim.hooks.length > 0 ? "Take its hook annotation off, and give" : "Give"} it the sync wave of its pod`,
    },
  ];
}

function hasOwnHealthCheck({ instance: { settings } }: App): boolean {
  return (
    "resource.customizations.health.PersistentVolumeClaim" in settings.values ||
    /^["']?PersistentVolumeClaim\b/m.test(settings.values["resource.customizations"] ?? "")
  );
}

/** When a sync first applies an object; undefined if none does. */
function stepOf({ hooks, object }: Resource): Step | undefined {
  const phase = PHASES.findIndex((name) => (hooks.length > 0 ? hooks.includes(name) : name === "Sync"));
  return phase < 0 ? undefined : { phase, wave: syncWave(object) };
}

function isAfter(a: Step, b: Step): boolean {
  return (a.phase - b.phase || a.wave - b.wave) > 0;
}

function describeStep({ phase, wave }: Step): string {
  return `wave ${wave} of the ${PHASES[phase]} phase`;
}
