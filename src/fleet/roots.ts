import { decodeApplication } from "../argocd/application.ts";
import { IN_CLUSTER } from "../argocd/clusters.ts";
import type { RootConfig } from "../config/schema.ts";
import type { Application } from "../model/argocd.ts";
import type { DestinationCluster, Root } from "../model/fleet.ts";
import type { RenderedObject } from "../model/rendering.ts";
import type { Side } from "../sides/side.ts";
import { asFault, messageOf, UsageError } from "../support/errors.ts";
import { type JsonObject, listAt, stringsIn } from "../support/json.ts";
import { memoize } from "../support/memo.ts";
import type { Prepare } from "./preparations.ts";
import { placeOfRoot } from "./spec.ts";

export interface RootContext {
  readonly side: Side;
  readonly namespace: string;
  readonly inCluster: DestinationCluster;
  readonly prepare: Prepare;
}

/** Preparations are kept by Application, so a root has the very same one in every pass and on both sides. */
const applications = new WeakMap<RootConfig, Map<string, Application>>();

/** Renders a root as the Application that would sync it. */
export async function renderRoot(
  config: RootConfig,
  { side, namespace, inCluster, prepare }: RootContext,
): Promise<{ root: Root; objects: readonly RenderedObject[] }> {
  const byPlace = memoize(applications, config, () => new Map<string, Application>());
  const application = memoize(byPlace, `${namespace} ${side.self.repoURL} ${side.self.targetRevision}`, () =>
    applicationFor(config, side, namespace),
  );
  const preparation = await prepare(application, inCluster, { root: true });
  const root = { type: "root", path: placeOfRoot(config), preparation } as const;
  try {
    return { root: { fault: undefined, ...root }, objects: await preparation.render() };
  } catch (error) {
    return { root: { ...root, fault: asFault(error) }, objects: [] };
  }
}

function applicationFor(config: RootConfig, side: Side, namespace: string): Application {
  const spec = { destination: { server: IN_CLUSTER.server, namespace }, ...sourceFieldsOf(config, side) };
  try {
    return decodeApplication({ metadata: { name: releaseNameFor(config.chart ?? config.path) }, spec }, namespace);
  } catch (cause) {
    throw new UsageError(`The config's root ${placeOfRoot(config)} is no valid Argo CD source: ${messageOf(cause)}`, {
      cause,
    });
  }
}

/** A values file such as `$values/prod.yaml` is one of this repository, which a second source then refers to. */
function sourceFieldsOf({ path, ...config }: RootConfig, { self }: Side): JsonObject {
  if (config.chart !== undefined && config.repoURL === undefined)
    throw new UsageError(`The config's root with the chart ${config.chart} needs the repoURL of that chart.`);
  const place = config.chart === undefined ? { path } : {};
  const source = { ...(config.repoURL === undefined && self), ...place, ...config } as JsonObject;
  const refs = new Set(
    stringsIn(listAt(config.helm, "valueFiles")).flatMap((file) => /^\$([\w-]+)\//.exec(file)?.[1] ?? []),
  );
  return refs.size === 0 ? { source } : { sources: [source, ...[...refs].map((ref) => ({ ...self, ref }))] };
}

/** A chart is most often installed under its folder's name. */
function releaseNameFor(path: string): string {
  return /[a-z\d]([a-z\d-]{0,51}[a-z\d])?$/.exec(path.toLowerCase())?.[0] ?? "root";
}
