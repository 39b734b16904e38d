import path from "node:path";
import { ignoredPaths } from "../../argocd/ignore-differences.ts";
import { isAutomated } from "../../argocd/sync-options.ts";
import { podTemplateOf } from "../../kubernetes/pod-spec.ts";
import { formatPath, isUnderAny } from "../../kubernetes/server/problem.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { resourcesOf } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { isWithinField } from "../../support/fields.ts";
import type { FieldPath } from "../../support/json.ts";
import { listed } from "../../support/wording.ts";
import type { Observation, Rule } from "../rule.ts";
import { sentences } from "../sentences.ts";
import { duplicateSubcharts } from "../subcharts.ts";

// Objects that come out differently on every render.

export const rule: Rule = {
  async inspect(app) {
    const resources = await resourcesOf(app);
    if (!resources) return [];
    const volatile = await app.volatile();
    // Argo CD does not compare hooks.
    const varying = resources.filter(({ id, hooks }) => hooks.length === 0 && volatile.has(id));
    const found = await Promise.all([
      ...varying.map((resource) => randomFields(resource, volatile.get(resource.id) ?? [], app)),
      doubledSubcharts(app),
    ]);
    return found.flat();
  },
};

async function randomFields(resource: Resource, volatile: readonly FieldPath[], app: App): Promise<Observation[]> {
  const ignored = await ignoredPaths(resource, app.manifest, app.instance.settings);
  const paths = volatile.filter((field) => !isUnderAny(field, ignored));
  const [first] = paths;
  if (!first) return [];
  const harm = harmOf(resource, paths);
  const isNameRandom = isUnderAny(["metadata", "name"], paths);
  const what = isNameRandom
    ? `The name of a ${resource.kind}`
    : `In ${describe(resource)}, ${listed(paths.map(formatPath), 3)}`;
  return [
    {
      rule: "nondeterministic",
      severity: harm || isAutomated(app.manifest) ? "warning" : "notice",
      message: sentences(
        `${what} comes out differently on every render, so ${harm ?? "the Application keeps going OutOfSync"}`,
        "Supply a fixed value, or list the field under ignoreDifferences with RespectIgnoreDifferences=true",
        resource.kind === "Secret" && "Helm's lookup does not help, as Argo CD renders without a cluster",
      ),
      identity: isNameRandom ? resource.kind : resource.id,
      owner: app,
      subject: { app, resource, path: first },
    },
  ];
}

function harmOf({ group, kind, object }: Resource, paths: readonly FieldPath[]): string | undefined {
  if (group === "" && kind === "Secret" && paths.some(([field]) => field === "data" || field === "stringData")) {
    return "a sync replaces the credential under its users";
  }
  const pod = podTemplateOf(object);
  return pod && paths.some((field) => isWithinField(field, pod.path))
    ? "a sync restarts its pods for nothing"
    : undefined;
}

/** Helm takes either copy by chance, and the same one so often that a second render would seldom show it. */
async function doubledSubcharts(app: App): Promise<Observation[]> {
  const observations: Observation[] = [];
  for (const { tool, fetched, directory, specPath } of app.preparation.sources) {
    if (tool !== "helm" || !fetched) continue;
    for (const { name, archive } of await duplicateSubcharts(fetched.snapshot, directory)) {
      observations.push({
        rule: "nondeterministic",
        severity: "warning",
        message: `The subchart ${name} is there twice, unpacked and as ${path.posix.basename(archive)}, and the two differ. Helm uses either, by chance. Delete one.`,
        identity: `subchart ${name}`,
        owner: app,
        subject:
          fetched.local === "side"
            ? { location: { file: archive, line: 1 } }
            : { definition: app.definition, path: specPath },
      });
    }
  }
  return observations;
}
