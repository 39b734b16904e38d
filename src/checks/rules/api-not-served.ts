import { syncOption } from "../../argocd/sync-options.ts";
import { servedVersionsOf } from "../../kubernetes/api-versions.ts";
import { isCrd } from "../../kubernetes/identity.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { describe } from "../../queries/describe.ts";
import { listAt, stringAt, valueAt } from "../../support/json.ts";
import {
  appliedResources,
  counterpartOf,
  crdFor,
  isCustom,
  loadServer,
  type Submission,
} from "../../sync/submissions.ts";
import { submissionsOf } from "../api-server/applying.ts";
import { resourcesUnderChangedCrds, type UnchangedResource } from "../api-server/crd-changes.ts";
import { oddVersions } from "../api-server/odd-version.ts";
import { touchedIn } from "../hazards.ts";
import type { ChangeContext, Observation, Rule } from "../rule.ts";
import { sentences } from "../sentences.ts";

/** Objects whose API version the cluster does not serve, and CRDs that withdraw one. */
export const rule: Rule = {
  async inspect(app, context) {
    return (await Promise.all((await submissionsOf(app, context)).map(inspectObject))).flat();
  },

  async compare(pair, context) {
    const { head } = pair;
    if (!head) return [];
    const own = (await appliedResources(head)).map(async (resource) => {
      if (isCrd(resource)) return droppedVersions(head, resource, context);
      return isCustom(resource) ? racesItsCrd(head, resource, context) : [];
    });
    const others = resourcesUnderChangedCrds(pair, context).then((unchanged) => Promise.all(unchanged.map(recheck)));
    const odd = touchedIn(pair).then((app) => (app ? oddVersions(app, context) : []));
    return (await Promise.all([...own, others, odd])).flat(2);
  },
};

async function inspectObject({ app, resource, request }: Submission): Promise<Observation[]> {
  const serving = (await loadServer()).servingOf(resource.object, request);
  if (!("reason" in serving)) return [];
  const apiVersion = stringAt(resource.object, "apiVersion") ?? "";
  const isRefused = serving.status === "not-served";
  const isAdvisory = serving.status === "deprecated" && request.crd !== undefined;
  const fact = `${describe(resource)} uses ${apiVersion}, which ${serving.reason}${isRefused ? ", so its sync will fail" : ""}`;
  return [
    {
      rule: "api-not-served",
      severity: isRefused ? "error" : isAdvisory ? "notice" : "warning",
      message: sentences(fact, serving.remedy),
      identity: `${resource.id} ${apiVersion}`,
      owner: app,
      subject: { app, resource, path: ["apiVersion"] },
    },
  ];
}

async function recheck({ before, after, cause }: UnchangedResource): Promise<Observation[]> {
  const [old] = before ? await inspectObject(before) : [];
  const versions = listAt(cause.resource.object, "spec", "versions");
  const index = versions.findIndex((version) => stringAt(version, "name") === after.resource.version);
  const subject = { ...cause, path: index < 0 ? ["spec", "versions"] : ["spec", "versions", index, "served"] };
  return (await inspectObject(after)).map((found) => ({ ...found, subject, new: found.severity !== old?.severity }));
}

async function droppedVersions(app: App, resource: Resource, context: ChangeContext): Promise<Observation[]> {
  const old = await counterpartOf(app, resource, context);
  const kept = new Set(listAt(resource.object, "spec", "versions").map((version) => stringAt(version, "name")));
  const dropped = listAt(old?.resource.object, "spec", "versions").filter(
    (version) => !kept.has(stringAt(version, "name")),
  );
  return dropped.map((version) => {
    const name = stringAt(version, "name") ?? "";
    const isStorage = valueAt(version, "storage") === true;
    const effect = isStorage
      ? "in which its objects are stored, so the API server will refuse it"
      : "which the API server refuses if that was ever its storage version";
    return {
      rule: "api-not-served",
      severity: isStorage ? "error" : "warning",
      message: sentences(
        `${describe(resource)} drops the version ${name}, ${effect}`,
        "Keep it, with served: false, until the objects are migrated and it has left status.storedVersions",
      ),
      identity: `${resource.id} drops ${name}`,
      owner: app,
      subject: { app, resource, path: ["spec", "versions"] },
    };
  });
}

/** Argo CD waits for a CRD only when the same sync applies it. */
async function racesItsCrd(app: App, resource: Resource, context: ChangeContext): Promise<Observation[]> {
  if ((await counterpartOf(app, resource, context))?.resource.version === resource.version) return [];
  if (syncOption("SkipDryRunOnMissingResource", app.manifest, resource.object) === "true") return [];
  const crd = await crdFor(app, resource);
  if (!crd || crd.app === app || !servedVersionsOf(crd.resource.object).includes(resource.version)) return [];
  if (await context.change.base.crd(app.cluster.id, resource.group, resource.kind)) return [];
  return [
    {
      rule: "api-not-served",
      severity: "warning",
      message: sentences(
        `${describe(resource)} needs a CRD that Application ${crd.app.name} adds in this same change, so its sync fails until that one has synced`,
        "Merge the CRD first, or set the sync option SkipDryRunOnMissingResource=true",
      ),
      identity: `${resource.group}/${resource.kind} arrives`,
      owner: app,
      subject: { app, resource, path: ["kind"] },
    },
  ];
}
