import { syncWave } from "../../argocd/sync-options.ts";
import type { Resource } from "../../model/fleet.ts";
import { entriesOf } from "../../sync/neighbours.ts";
import { BY_PROVISION } from "../../sync/references/provisions.ts";
import { describeUse, resolve } from "../../sync/references/resolve.ts";
import { usesOf } from "../../sync/references/uses.ts";
import type { Observation, Rule } from "../rule.ts";
import { resourcesOf } from "../../model/sides.ts";
import { sentences } from "../../sync/wording.ts";

const PHASES = ["PreSync", "Sync", "PostSync"];
const NEEDED_BY_PODS = new Set(["ServiceAccount", "ConfigMap", "Secret", "PersistentVolumeClaim"]);

interface Step {
  readonly phase: number;
  readonly wave: number;
}

export const rule: Rule = {
  async compare({ base, head, unknown }) {
    if (!head || unknown || (base && !(await resourcesOf(base)))) return [];
    // Argo CD waits for a workload to be healthy before it goes on, but a CronJob starts no pod to wait for.
    const uses = ((await resourcesOf(head)) ?? []).filter(({ kind }) => kind !== "CronJob").flatMap(usesOf);
    const provisions = await entriesOf(head, BY_PROVISION);
    const observations: Observation[] = [];
    for (const use of uses) {
      if (use.weak || use.key !== undefined || !NEEDED_BY_PODS.has(use.referent.kind)) continue;
      const needed = stepOf(use.user);
      const steps = (provisions.get(use.referent.id) ?? []).map(({ provider }) => stepOf(provider));
      const [applied] = steps;
      if (!needed || !applied || steps.some((step) => step && !isAfter(step, needed))) continue;
      if (base && (await resolve(use, base))) continue;
      observations.push({
        rule: "hook-order",
        severity: "warning",
        message: sentences(
          `${describeUse(use)} in ${describeStep(needed)}, but that is new and is only applied in ${describeStep(applied)}`,
          "Unless it exists already, the sync waits for ever",
          `Give it ${needed.phase === applied.phase ? "" : `the hook ${PHASES[needed.phase]} and `}a sync wave of ${needed.wave} or lower`,
        ),
        identity: `${use.user.id} ${use.referent.id}`,
        owner: head,
        subject: { app: head, resource: use.user, path: use.path },
      });
    }
    return observations;
  },
};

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
