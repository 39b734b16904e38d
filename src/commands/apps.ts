import { inPromotionOrder } from "../fleet/environments.ts";
import type { Definition, Instance } from "../model/fleet.ts";
import type { ListedOrigin, Listing } from "../model/listing.ts";
import { inOrder } from "../plan/order.ts";
import { maskSecrets } from "../secrets/index.ts";
import { locate } from "../trace/index.ts";
import { atRef, type RefOptions } from "./at-ref.ts";
import { EVALUATION_RULES } from "./render.ts";

/**
 * The Applications at one ref, with where each came from. Only parents are rendered. If the caller `printsManifests`, so
 * are the Applications whose Secrets may hold a value that stands in a spec.
 */
export function listApplications(options: RefOptions & { readonly printsManifests?: boolean }): Promise<Listing> {
  return atRef(options, { renders: false }, async (loaded) => {
    const { instances, fleet, setup } = loaded;
    const all = instances.flatMap((instance) => instance.applications);
    const applications = loaded.applications.map(
      async ({ instance, namespace, name, environment, manifest, definition, cluster }) => ({
        instance: instance.name,
        namespace,
        name,
        environment,
        cluster: cluster.name,
        ...(await originOf(definition, instance)),
        manifest,
      }),
    );
    const sets = instances.flatMap((instance) =>
      instance.sets.map(async ({ namespace, name, definition }) => ({
        instance: instance.name,
        namespace,
        name,
        ...(await originOf(definition, instance)),
      })),
    );
    const listing: Listing = {
      schemaVersion: 1,
      instances: instances.map(({ name, settings, roots, clusters }) => ({
        name,
        namespace: settings.namespace,
        argocdVersion: settings.version,
        roots: [...new Set(roots.map(({ path }) => path))],
        clusters: clusters.map((cluster) => cluster.name),
      })),
      environments: inPromotionOrder(
        loaded.applications.map(({ environment }) => environment),
        loaded.config.environments,
      ),
      applicationSets: inOrder(await Promise.all(sets)),
      applications: inOrder(await Promise.all(applications)),
      passedOver: fleet.discovery.passedOver.map(({ path, reason }) => ({ path, reason })),
      notes: setup.notes,
      findings: await loaded.check([], [...EVALUATION_RULES, "duplicate-application"]),
    };
    const untouched = options.printsManifests === false ? [] : [{ load: async () => all }];
    return maskSecrets(listing, { instances, listed: all, untouched });
  });
}

async function originOf(definition: Definition, instance: Instance): Promise<ListedOrigin> {
  const { parent } = definition;
  return {
    parent: { type: parent.type, id: parent.type === "root" ? parent.path : `${parent.namespace}/${parent.name}` },
    ...(await locate({ definition, path: ["metadata", "name"] }, { instance, change: undefined })),
  };
}
