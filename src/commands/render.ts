import { statusOf } from "../diff/status.ts";
import { maskSecret } from "../diff/mask-secret.ts";
import type { App } from "../model/fleet.ts";
import type { RenderedApplication, Rendering, SecretHandling } from "../model/listing.ts";
import { inOrder } from "../plan/order.ts";
import { secretSourcesAtRef } from "../plan/secret-sources.ts";
import { maskSecrets } from "../secrets/index.ts";
import { isSecret } from "../secrets/secret-object.ts";
import { atRef, type RefOptions } from "./at-ref.ts";

export const EVALUATION_RULES = ["render-failed", "applicationset-failed", "not-evaluated"] as const;

/** The WET manifests of every Application at one ref. Secret values are masked unless `secrets` says otherwise. */
export function renderApplications(options: RefOptions & { readonly secrets?: SecretHandling }): Promise<Rendering> {
  const { secrets = "mask" } = options;
  return atRef(options, { renders: true }, async (loaded) => {
    const [applications, findings] = await Promise.all([
      Promise.all(loaded.applications.map((app) => renderApplication(app, secrets))),
      loaded.check(loaded.applications, EVALUATION_RULES),
    ]);
    const rendering: Rendering = { schemaVersion: 1, applications: inOrder(applications), findings };
    if (secrets !== "include") return maskSecrets(rendering, secretSourcesAtRef(loaded.instances, loaded.applications));
    // The objects were asked for as they are. Errors go to the log, so they are still masked.
    const errors = { applications: rendering.applications.map((app) => ({ ...app, objects: [] })), findings };
    const masked = await maskSecrets(errors, { instances: loaded.instances });
    const withObjects = rendering.applications.map((app, index) => ({
      ...app,
      ...masked.applications[index],
      objects: app.objects,
    }));
    return { ...rendering, applications: withObjects, findings: masked.findings };
  });
}

async function renderApplication(app: App, secrets: SecretHandling): Promise<RenderedApplication> {
  const { instance, namespace, name, environment } = app;
  const identity = { instance: instance.name, namespace, name, environment };
  const outcome = await app.outcome();
  if (outcome.status !== "rendered") return { ...identity, ...statusOf(outcome.fault), objects: [] };
  const objects = outcome.resources.flatMap((resource) => {
    if (!isSecret(resource.object) || secrets === "include") return [resource.object];
    return secrets === "mask" ? [maskSecret(resource.object)] : [];
  });
  return { ...identity, status: "rendered", objects };
}
