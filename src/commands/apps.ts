import { locate } from "../trace/index.ts";
import { inPromotionOrder } from "../fleet/environments.ts";
import type { Definition, Fleet } from "../model/fleet.ts";
import type { ListedOrigin, Listing } from "../model/listing.ts";
import { maskSecrets } from "../secrets/index.ts";
import { atRef, type RefOptions } from "./at-ref.ts";
import { inOrder } from "../plan/order.ts";
import { EVALUATION_RULES } from "./render.ts";

/**
 * The Applications at one ref, with where each came from. Only parents are rendered. If the caller `printsManifests`, so
 * are the Applications whose Secrets may hold a value that stands in a spec.
 */
export function listApplications(options: RefOptions & { readonly printsManifests?: boolean }): Promise<Listing> {
  return atRef(options, { renders: false }, async (view) => {
    const { fleet, evaluation } = view;
    const applications = view.applications.map(
      async ({ instance, namespace, name, environment, manifest, definition, cluster }) => ({
        instance: instance.name,
        namespace,
        name,
        environment,
        cluster: cluster.name,
        ...(await originOf(definition, fleet)),
        manifest,
      }),
    );
    const sets = fleet.instances.flatMap((instance) =>
      instance.sets.map(async ({ namespace, name, definition }) => ({
        instance: instance.name,
        namespace,
        name,
        ...(await originOf(definition, fleet)),
      })),
    );
    const listing: Listing = {
      schemaVersion: 1,
      instances: fleet.instances.map(({ name, settings, roots, clusters }) => ({
        name,
        namespace: settings.namespace,
        argocdVersion: settings.version,
        roots: [...new Set(roots.map(({ path }) => path))],
        clusters: clusters.map((cluster) => cluster.name),
      })),
      environments: inPromotionOrder(
        view.applications.map(({ environment }) => environment),
        view.config.environments,
      ),
      applicationSets: inOrder(await Promise.all(sets)),
      applications: inOrder(await Promise.all(applications)),
      passedOver: evaluation.survey.discovery.passedOver.map(({ path, reason }) => ({ path, reason })),
      notes: [...evaluation.notes],
      findings: await view.findings([...EVALUATION_RULES, "duplicate-application"]),
    };
    const untouched = options.printsManifests === false ? [] : [{ load: async () => fleet.applications }];
    return maskSecrets(listing, { instances: fleet.instances, listed: fleet.applications, untouched });
  });
}

async function originOf(definition: Definition, fleet: Fleet): Promise<ListedOrigin> {
  const { parent } = definition;
  return {
    parent: { type: parent.type, id: parent.type === "root" ? parent.path : `${parent.namespace}/${parent.name}` },
    ...(await locate({ definition, path: ["metadata", "name"] }, { fleet, change: undefined })),
  };
}
