import { statusOf } from "../diff/applications.ts";
import { isSecret } from "../diff/secret-object.ts";
import { maskSecret } from "../diff/secrets.ts";
import type { App } from "../model/fleet.ts";
import type { RenderedApplication, Rendering, SecretHandling } from "../model/listing.ts";
import { atRef, type RefOptions } from "./at-ref.ts";
import { inOrder } from "./plan-parts.ts";
import { withoutFleetSecrets } from "./secret-holders.ts";

export const EVALUATION_RULES = ["render-failed", "applicationset-failed", "not-evaluated"] as const;

/** The WET manifests of every Application at one ref. Secret values are masked unless `secrets` says otherwise. */
export function renderFleet(options: RefOptions & { readonly secrets?: SecretHandling }): Promise<Rendering> {
  const { secrets = "mask" } = options;
  return atRef(options, { renders: true }, async (view) => {
    const [applications, findings] = await Promise.all([
      Promise.all(view.applications.map((app) => renderApplication(app, secrets))),
      view.findings(EVALUATION_RULES),
    ]);
    const rendering: Rendering = { schemaVersion: 1, applications: inOrder(applications), findings };
    return secrets === "include" ? rendering : withoutFleetSecrets(rendering, view.applications, view.fleet);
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
