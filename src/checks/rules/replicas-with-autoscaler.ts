import { matchesGlob } from "../../argocd/glob.ts";
import { ignoredPaths } from "../../argocd/ignore-differences.ts";
import { syncOption } from "../../argocd/sync-options.ts";
import { podTemplateOf } from "../../kubernetes/pod-spec.ts";
import { isUnderAny } from "../../kubernetes/server/problem.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { byId, renderedPair, resourcesOf } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { valueAt } from "../../support/json.ts";
import { isAutoscaling, usesOf } from "../../sync/cluster/references/uses.ts";
import { findOwners } from "../../sync/cluster/search.ts";
import type { Observation, Rule } from "../rule.ts";
import { sentences } from "../sentences.ts";

// Workloads whose replicas both git and an autoscaler set.

const REPLICAS = ["spec", "replicas"];

export const rule: Rule = {
  async inspect(app) {
    const resources = (await resourcesOf(app)) ?? [];
    const observations: Observation[] = [];
    for (const { user: scaler, referent, path } of resources.flatMap(usesOf).filter(isAutoscaling)) {
      const own = byId(resources).get(referent.id);
      const [target] = own ? [{ app, value: own }] : await findOwners(app, referent);
      const replicas = target && replicasOf(target.value);
      if (!target || replicas === undefined || (await isIgnored(target.value, target.app))) continue;
      observations.push({
        rule: "replicas-with-autoscaler",
        severity: "warning",
        message: sentences(
          `${describe(referent)} sets replicas while ${scaler.kind} ${scaler.name} scales it, so every sync resets the count`,
          "Remove spec.replicas, or list it under ignoreDifferences with RespectIgnoreDifferences=true",
        ),
        identity: referent.id,
        owner: app,
        subject: own ? { app, resource: own, path: REPLICAS } : { app, resource: scaler, path },
      });
    }
    return observations;
  },

  async compare(pair) {
    const sides = await renderedPair(pair);
    if (!sides) return [];
    const { head, before, after } = sides;
    const observations: Observation[] = [];
    for (const resource of after) {
      const earlier = byId(before).get(resource.id);
      const replicas = (earlier && replicasOf(earlier)) ?? 0;
      if (!earlier || replicas <= 1 || replicasOf(resource) !== undefined || !podTemplateOf(resource.object)) continue;
      if (syncOption("RespectIgnoreDifferences", head.manifest) === "true" && (await isIgnored(earlier, head)))
        continue;
      observations.push({
        rule: "replicas-with-autoscaler",
        severity: "warning",
        message: sentences(
          `${describe(resource)} loses its replicas: ${replicas}, so the sync can drop it to one pod until an autoscaler steps in`,
          "To avoid the dip, first take the field out of the live object's last-applied-configuration",
        ),
        identity: `${resource.id} removed`,
        owner: head,
        subject: { app: head, resource, path: REPLICAS },
      });
    }
    return observations;
  },
};

function replicasOf({ object }: Resource): number | undefined {
  const replicas = valueAt(object, ...REPLICAS);
  return typeof replicas === "number" ? replicas : undefined;
}

/** Which fields a manager owns shows only in the cluster, so a rule that names one is taken on trust. */
async function isIgnored(resource: Resource, { manifest, instance: { settings } }: App): Promise<boolean> {
  const { group, kind, name } = resource;
  const ofApplication = manifest.spec.ignoreDifferences?.some(
    (entry) =>
      entry.managedFieldsManagers?.length &&
      matchesGlob(entry.group ?? "", group) &&
      matchesGlob(entry.kind ?? "", kind) &&
      (entry.name ?? name) === name,
  );
  const ofInstance = ["all", `${group}_${kind}`].some((key) =>
    settings.values[`resource.customizations.ignoreDifferences.${key}`]?.includes("managedFieldsManagers"),
  );
  return ofApplication || ofInstance || isUnderAny(REPLICAS, await ignoredPaths(resource, manifest, settings));
}
