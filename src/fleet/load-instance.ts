import { argoKindOf } from "../argocd/application.ts";
import { namesApplication } from "../argocd/application-glob.ts";
import { IN_CLUSTER } from "../argocd/clusters.ts";
import type { App, Definition, DestinationCluster, Instance } from "../model/fleet.ts";
import type { Preparation, RenderedObject } from "../model/rendering.ts";
import { CONCERNS_ARGO_CD, MAY_CONCERN_ARGO_CD } from "../queries/prefilters.ts";
import { limitFault } from "../render/faults.ts";
import type { Side } from "../sides/side.ts";
import { asFault, type Fault, NotEvaluatedError, type NotEvaluatedReason } from "../support/errors.ts";
import { isEqual, stringAt } from "../support/json.ts";
import { MAX_APP_OF_APPS_DEPTH, MAX_APPLICATIONS, MAX_WALK_PASSES } from "../support/limits.ts";
import { groupBy } from "../support/memo.ts";
import type { Assuming } from "./assumed-clusters/index.ts";
import { controlPlaneOf, type ControlPlaneState, type ControlPlaneInputs } from "./control-plane.ts";
import { branchFollowedBy, parentApplicationOf, definitionsIn, type FindLive, isDuplicate, manifestOf } from "./definitions.ts";
import { destinationClusterOf, isInCluster, mayBeInCluster } from "./destination.ts";
import { type InferenceOptions, isDescribedWhole, withAssumed, withInferred } from "./inference.ts";
import type { Installation } from "./installation.ts";
import { draftInstance, type InstanceDraft } from "./instance.ts";
import { type Prepare, preparer } from "./preparations.ts";
import { renderRoot } from "./roots.ts";
import { type Expand, expander } from "./sets.ts";
import { type InstanceSpec, missingPartOf } from "./spec.ts";
import { readInstallations } from "./installation-sources.ts";

export interface LoadOptions extends InferenceOptions {
  readonly side: Side;
  readonly isOneOfSeveral: boolean;
  /** Set at the head of a change. */
  readonly findLive?: FindLive;
  /** Set to evaluate sets for the clusters that git lacks, too. */
  readonly assuming?: Assuming;
  /** Told of each root's and Application's preparation, before anything of it is rendered. */
  readonly onPrepared?: (preparation: Preparation) => void;
}

interface Walk extends LoadOptions {
  readonly spec: InstanceSpec;
  readonly controlPlane: ControlPlaneState;
  readonly draft: InstanceDraft;
  readonly prepare: Prepare;
  readonly expand: Expand;
  /** By kind, namespace and name. */
  readonly winners: Map<string, { definition: Definition; duplicates: Definition[] }>;
}

/** What a root or an Application gives. */
interface Yield {
  readonly definitions: Definition[];
  readonly objects: ControlPlaneInputs["objects"];
  readonly installations: Installation[];
}

/** Walks from the roots down, again and again until the settings and clusters that it finds are those that it used. */
export async function loadInstance(spec: InstanceSpec, options: LoadOptions): Promise<Instance> {
  let controlPlane = withAssumed(controlPlaneOf(spec));
  for (let pass = 1; ; pass++) {
    const prepare = watched(preparer(options.side, spec, controlPlane, options.trust), options.onPrepared);
    const draft = draftInstance(spec, {
      infers: !isDescribedWhole(spec, options.side),
      inferredBy: options.inferredBy,
      controlPlane,
      prepare,
      side: options.side,
      isOneOfSeveral: options.isOneOfSeveral,
    });
    const expand = expander(options, spec, controlPlane);
    const evidence = await descend({ ...options, spec, controlPlane, draft, prepare, expand, winners: new Map() });
    const found = await withInferred(controlPlaneOf(spec, evidence), draft, options);
    const isSettled = isEqual(found, controlPlane);
    if (isSettled || pass === MAX_WALK_PASSES) {
      const [first] = draft.instance.applications;
      if (!isSettled && first) draft.instance.rejects.push({ definition: first.definition, fault: unsettled() });
      await draft.complete();
      return draft.instance;
    }
    controlPlane = found;
  }
}

function watched(prepare: Prepare, onPrepared: LoadOptions["onPrepared"]): Prepare {
  if (!onPrepared) return prepare;
  return async (...request) => {
    const preparation = await prepare(...request);
    onPrepared(preparation);
    return preparation;
  };
}

/** Level by level, so that which of two definitions wins never depends on timing. */
async function descend(walk: Walk): Promise<ControlPlaneInputs> {
  const all: Yield[][] = [];
  let level = await visitRoots(walk);
  for (let depth = 0; level.length > 0; depth++) {
    all.push(level);
    const apps = await admit(
      level.flatMap(({ definitions }) => definitions),
      depth,
      walk,
    );
    level = (await Promise.all(apps.map((app) => visit(app, walk)))).flat();
  }
  return {
    objects: all.flat().flatMap(({ objects }) => objects),
    installations: all.flat().flatMap(({ installations }) => installations),
  };
}

async function visitRoots({ side, spec, controlPlane, prepare, draft }: Walk): Promise<Yield[]> {
  const { namespace } = spec;
  const inCluster = destinationClusterOf({ server: IN_CLUSTER.server }, spec, controlPlane);
  const present = spec.roots.filter((root) => root.targetRevision || !missingPartOf(root, side.snapshot));
  const rendered = await Promise.all(present.map((root) => renderRoot(root, { side, namespace, inCluster, prepare })));
  return Promise.all(
    rendered.map(async ({ root, objects }) => {
      if (root.fault) unlessOurs(root.fault, ["binary"]);
      draft.instance.roots.push(root);
      const installations = root.fault ? await readInstallations(root.preparation, side.snapshot) : [];
      return {
        definitions: definitionsIn(objects, root, namespace),
        objects: placed(objects, namespace),
        installations,
      };
    }),
  );
}

async function visit(app: App, { side, spec, draft }: Walk): Promise<Yield[]> {
  const { preparation, cluster } = app;
  const namespace = app.manifest.spec.destination.namespace || spec.namespace;
  const mayConfigure = !app.foreign && mayBeInCluster(cluster);
  try {
    if (preparation.fault) throw preparation.fault;
    if (!(await preparation.mentions(MAY_CONCERN_ARGO_CD))) return [];
    side.observer.rendered?.(app.id, "it may hold Applications, projects, clusters or settings");
    const objects = await preparation.render(CONCERNS_ARGO_CD);
    return [
      {
        definitions: definitionsIn(objects, app, namespace),
        objects: mayConfigure ? placed(objects, namespace) : [],
        installations: [],
      },
    ];
  } catch (error) {
    draft.fail(app, unlessOurs(asFault(error)));
    // An Application that installs Argo CD may be refused only for want of the very settings that it brings.
    if (!mayConfigure || namespace !== spec.namespace) return [];
    return [{ definitions: [], objects: [], installations: await readInstallations(preparation, side.snapshot) }];
  }
}

/** Takes one level's definitions into the instance, and gives the Applications that are new. */
async function admit(definitions: readonly Definition[], depth: number, walk: Walk): Promise<App[]> {
  const { instance } = walk.draft;
  const byKind = groupBy(definitions, ({ object }) => argoKindOf(object));
  for (const project of byKind.get("AppProject") ?? []) if (!isSentAway(project)) instance.projects.push(project);
  const newSets = contest(byKind.get("ApplicationSet") ?? [], walk);
  const sets = await Promise.all(
    newSets.map(({ definition, duplicates }) => walk.expand(definition, duplicates, instance)),
  );
  for (const set of sets) instance.sets.push(set);

  const excluded = walk.side.config.exclude?.applications ?? [];
  const candidates = [...(byKind.get("Application") ?? []), ...sets.flatMap(({ generated }) => generated)].filter(
    ({ name }) => !excluded.some((glob) => namesApplication(glob, { instance: instance.name, application: name })),
  );
  const entrants = contest(candidates, walk);
  const limit = limitPassed(depth, instance.applications.length + entrants.length);
  if (limit && entrants[0]) {
    instance.rejects.push({ definition: entrants[0].definition, fault: limit });
    return [];
  }
  const prepared = await Promise.all(entrants.map(({ definition }) => prepareApp(definition, walk).catch(asFault)));
  return entrants.flatMap((entrant, index) => {
    const parts = prepared[index];
    if (parts && !(parts instanceof Error)) return walk.draft.add({ ...entrant, ...parts });
    if (parts) instance.rejects.push({ definition: entrant.definition, fault: parts });
    return [];
  });
}

/** Of one name, the first parent wins, and within a parent the last copy, as in Argo CD. */
function contest(
  definitions: readonly Definition[],
  { winners }: Walk,
): { definition: Definition; duplicates: Definition[] }[] {
  const entrants = [];
  for (const definition of definitions) {
    const key = `${argoKindOf(definition.object)}/${definition.namespace}/${definition.name}`;
    const held = winners.get(key);
    if (!held) {
      const entrant = { definition, duplicates: [] };
      winners.set(key, entrant);
      entrants.push(entrant);
    } else if (held.definition.parent === definition.parent && definition.rendered) {
      held.duplicates.push(held.definition);
      held.definition = definition;
    } else if (isDuplicate(definition, held.definition)) held.duplicates.push(definition);
  }
  return entrants;
}

async function prepareApp(
  definition: Definition,
  walk: Walk,
): Promise<Pick<App, "manifest" | "cluster" | "preparation" | "foreign" | "branch">> {
  const manifest = await manifestOf(definition, walk.controlPlane.settings, walk.findLive);
  const named = destinationClusterOf(manifest.spec.destination, walk.spec, walk.controlPlane, definition);
  const foreign = isSentAway(definition);
  // To the Argo CD on another cluster, in-cluster means that one.
  const cluster: DestinationCluster = (foreign && isInCluster(named) && parentApplicationOf(definition)?.cluster) || named;
  const preparation = await walk.prepare(manifest, cluster);
  return { manifest, cluster, preparation, foreign, branch: branchFollowedBy(preparation) ?? branchAbove(definition) };
}

function isSentAway(definition: Definition): boolean {
  const parentApp = parentApplicationOf(definition);
  return parentApp?.cluster.known !== undefined && !isInCluster(parentApp.cluster);
}

function branchAbove({ parent }: Definition): string | undefined {
  if (parent.type === "root") return branchFollowedBy(parent.preparation);
  return parent.branch ?? (parent.type === "set" ? branchAbove(parent.definition) : undefined);
}

/** When this machine fails a parent, any of its unknown children may be affected, so the run cannot do its job. */
function unlessOurs(fault: Fault, also: readonly NotEvaluatedReason[] = []): Fault {
  if (fault instanceof NotEvaluatedError && ["system", ...also].includes(fault.reason)) throw fault;
  return fault;
}

function unsettled(): NotEvaluatedError {
  return limitFault(
    `The settings and clusters that the Applications render still change after the limit of ${MAX_WALK_PASSES} passes.`,
    "Give them under settings and clusters in the config.",
  );
}

/** Argo CD has neither limit, so to pass one is no refusal. */
function limitPassed(depth: number, count: number): NotEvaluatedError | undefined {
  if (depth > MAX_APP_OF_APPS_DEPTH) {
    const message = `Applications are nested beyond the limit of ${MAX_APP_OF_APPS_DEPTH} levels.`;
    return limitFault(message, "Does a chart make a new name at each level?");
  }
  if (count <= MAX_APPLICATIONS) return undefined;
  const message = `The instance has more than the limit of ${MAX_APPLICATIONS} Applications.`;
  return limitFault(message, "Leave some out with exclude.applications in the config.");
}

function placed(objects: readonly RenderedObject[], namespace: string): ControlPlaneInputs["objects"] {
  return objects.map(({ object }) => ({ object, namespace: stringAt(object, "metadata", "namespace") || namespace }));
}
