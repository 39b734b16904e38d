import { argoKindOf } from "../argocd/application.ts";
import { namesApplication } from "../argocd/application-glob.ts";
import { IN_CLUSTER } from "../argocd/clusters.ts";
import type { App, Definition, DestinationCluster, Instance } from "../model/fleet.ts";
import type { Preparation, RenderedObject } from "../model/rendering.ts";
import { CONCERNS_ARGO_CD, MAY_CONCERN_ARGO_CD } from "../queries/prefilters.ts";
import { limitFault } from "../render/faults.ts";
import type { Side } from "../sides/side.ts";
import { asFault, type Fault, NotEvaluatedError, type NotEvaluatedReason } from "../support/errors.ts";
import { mapInBatches } from "../support/in-turns.ts";
import { isEqual, stringAt } from "../support/json.ts";
import { MAX_APP_OF_APPS_DEPTH, MAX_APPLICATIONS, MAX_LOAD_PASSES } from "../support/limits.ts";
import { groupBy } from "../support/memo.ts";
import type { Assuming } from "./assumed-clusters/index.ts";
import { type ControlPlaneInputs, controlPlaneOf, type ControlPlaneState } from "./control-plane.ts";
import {
  branchFollowedBy,
  definitionsIn,
  type FindLive,
  isDuplicate,
  manifestOf,
  parentApplicationOf,
} from "./definitions.ts";
import { destinationClusterOf, isInCluster, mayBeInCluster } from "./destination.ts";
import { type InferenceOptions, isDescribedWhole, withAssumed, withInferred } from "./inference.ts";
import type { Installation } from "./installation.ts";
import { readInstallations } from "./installation-sources.ts";
import { type AppParts, draftInstance, type InstanceDraft } from "./instance.ts";
import { type Prepare, preparer } from "./preparations.ts";
import { promotionOf } from "./promoters/index.ts";
import { renderRoot } from "./roots.ts";
import { type Expand, expander } from "./sets.ts";
import { type InstanceSpec, missingPartOf } from "./spec.ts";

// Loads one Argo CD instance on one side. It renders the roots, expands the ApplicationSets, and renders each
// Application that may hold further Applications, until no new one appears. Other Applications are only prepared, and
// are rendered when a diff or a check asks for their objects.

export interface LoadOptions extends InferenceOptions {
  readonly side: Side;
  readonly isOneOfSeveral: boolean;
  /** At the head of a change, finds the Application that the cluster has now. */
  readonly findLive?: FindLive;
  /** If set, ApplicationSets are also expanded for inferred clusters, where git lists none. */
  readonly assuming?: Assuming;
  /** Called for each root and Application once its inputs are known, before it is rendered. */
  readonly onPrepared?: (preparation: Preparation) => void;
}

/** One pass from the roots down, with fixed settings and clusters. */
interface Pass extends LoadOptions {
  readonly spec: InstanceSpec;
  readonly controlPlane: ControlPlaneState;
  readonly draft: InstanceDraft;
  readonly prepare: Prepare;
  readonly expand: Expand;
  /** By kind, namespace and name. */
  readonly claims: Map<string, NameClaim>;
}

/** The definition that has a name, and the others that ask for the same one. */
interface NameClaim {
  definition: Definition;
  readonly duplicates: Definition[];
}

/** What a root or an Application renders that Argo CD itself reads. */
interface ParentOutput {
  readonly definitions: Definition[];
  readonly objects: ControlPlaneInputs["objects"];
  readonly installations: Installation[];
}

/**
 * Argo CD's settings and clusters decide how Applications render, but are rendered by Applications themselves. So
 * loading is repeated until a pass finds the same ones that it started with.
 */
export async function loadInstance(spec: InstanceSpec, options: LoadOptions): Promise<Instance> {
  let controlPlane = withAssumed(controlPlaneOf(spec));
  for (let count = 1; ; count++) {
    const pass = startPass(spec, controlPlane, options);
    const { draft } = pass;
    const inGit = controlPlaneOf(spec, await loadLevels(pass));
    const found = await withInferred(inGit, draft, options);
    const isSettled = isEqual(found, controlPlane);
    if (isSettled || count === MAX_LOAD_PASSES) {
      const [first] = draft.instance.applications;
      if (!isSettled && first) draft.instance.rejects.push({ definition: first.definition, fault: unsettledFault() });
      await draft.complete();
      return draft.instance;
    }
    controlPlane = found;
  }
}

function startPass(spec: InstanceSpec, controlPlane: ControlPlaneState, options: LoadOptions): Pass {
  const { side, trust, onPrepared, inferredBy, isOneOfSeveral } = options;
  const prepare = withListener(preparer(side, spec, controlPlane, trust), onPrepared);
  const infers = !isDescribedWhole(spec, side);
  const draft = draftInstance(spec, { infers, inferredBy, controlPlane, prepare, side, isOneOfSeveral });
  const expand = expander(options, spec, controlPlane);
  return { spec, controlPlane, draft, prepare, expand, claims: new Map(), ...options };
}

function withListener(prepare: Prepare, onPrepared: LoadOptions["onPrepared"]): Prepare {
  if (!onPrepared) return prepare;
  return async (...request) => {
    const preparation = await prepare(...request);
    onPrepared(preparation);
    return preparation;
  };
}

/** Loads a level at a time from the roots down, so that timing never decides which duplicate wins. */
async function loadLevels(pass: Pass): Promise<ControlPlaneInputs> {
  const all: ParentOutput[][] = [];
  let level = await renderRoots(pass);
  for (let depth = 0; level.length > 0; depth++) {
    all.push(level);
    const apps = await addDefinitions(
      level.flatMap(({ definitions }) => definitions),
      depth,
      pass,
    );
    level = (await mapInBatches(apps, (app) => renderIfParent(app, pass))).flat();
  }
  return {
    objects: all.flat().flatMap(({ objects }) => objects),
    installations: all.flat().flatMap(({ installations }) => installations),
  };
}

async function renderRoots({ side, spec, controlPlane, prepare, draft }: Pass): Promise<ParentOutput[]> {
  const { namespace } = spec;
  const inCluster = destinationClusterOf({ server: IN_CLUSTER.server }, spec, controlPlane);
  const present = spec.roots.filter((root) => root.targetRevision || !missingPartOf(root, side.snapshot));
  const rendered = await Promise.all(present.map((root) => renderRoot(root, { side, namespace, inCluster, prepare })));
  return Promise.all(
    rendered.map(async ({ root, objects }) => {
      if (root.fault) throwIfMachineFault(root.fault, ["binary"]);
      draft.instance.roots.push(root);
      const installations = root.fault ? await readInstallations(root.preparation, side.snapshot) : [];
      return {
        definitions: definitionsIn(objects, root, namespace),
        objects: withNamespaces(objects, namespace),
        installations,
      };
    }),
  );
}

/** Renders an Application only if its inputs show that it may hold Applications, projects, clusters or settings. */
async function renderIfParent(app: App, { side, spec, draft }: Pass): Promise<ParentOutput[]> {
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
        objects: mayConfigure ? withNamespaces(objects, namespace) : [],
        installations: [],
      },
    ];
  } catch (error) {
    draft.fail(app, throwIfMachineFault(asFault(error)));
    // An Application that installs Argo CD may fail for lack of its own settings, so read them from its files.
    if (!mayConfigure || namespace !== spec.namespace) return [];
    return [{ definitions: [], objects: [], installations: await readInstallations(preparation, side.snapshot) }];
  }
}

/** Adds one level's projects, sets and Applications, expanding the sets. Returns the new Applications. */
async function addDefinitions(definitions: readonly Definition[], depth: number, pass: Pass): Promise<App[]> {
  const { instance } = pass.draft;
  const byKind = groupBy(definitions, ({ object }) => argoKindOf(object));
  for (const project of byKind.get("AppProject") ?? [])
    if (!isOnAnotherCluster(project)) instance.projects.push(project);
  const newSets = claimNames(byKind.get("ApplicationSet") ?? [], pass);
  const sets = await Promise.all(
    newSets.map(({ definition, duplicates }) => pass.expand(definition, duplicates, instance)),
  );
  for (const set of sets) instance.sets.push(set);

  const excluded = pass.side.config.exclude?.applications ?? [];
  const candidates = [...(byKind.get("Application") ?? []), ...sets.flatMap(({ generated }) => generated)].filter(
    ({ name }) => !excluded.some((glob) => namesApplication(glob, { instance: instance.name, application: name })),
  );
  const added = claimNames(candidates, pass);
  const limit = exceededLimit(depth, instance.applications.length + added.length);
  if (limit && added[0]) {
    instance.rejects.push({ definition: added[0].definition, fault: limit });
    return [];
  }
  const prepared = await mapInBatches(added, ({ definition }) => prepareApp(definition, pass).catch(asFault));
  return added.flatMap(({ definition, duplicates }, index) => {
    const parts = prepared[index];
    if (parts && !(parts instanceof Error)) return pass.draft.add({ definition, duplicates, ...parts });
    if (parts) instance.rejects.push({ definition, fault: parts });
    return [];
  });
}

// Mirrors Argo CD v3.5.1: controller/state.go.
/**
 * Returns the definitions whose names are new, and records the rest as duplicates. Between parents the first wins.
 * Within one parent the last copy wins, as in Argo CD.
 */
function claimNames(definitions: readonly Definition[], { claims }: Pass): NameClaim[] {
  const added = [];
  for (const definition of definitions) {
    const key = `${argoKindOf(definition.object)}/${definition.namespace}/${definition.name}`;
    const earlier = claims.get(key);
    if (!earlier) {
      const claim = { definition, duplicates: [] };
      claims.set(key, claim);
      added.push(claim);
    } else if (earlier.definition.parent === definition.parent && definition.rendered) {
      earlier.duplicates.push(earlier.definition);
      earlier.definition = definition;
    } else if (isDuplicate(definition, earlier.definition)) earlier.duplicates.push(definition);
  }
  return added;
}

/** Decodes an Application, finds its cluster, and works out what it reads. Nothing is rendered. */
async function prepareApp(definition: Definition, pass: Pass): Promise<Omit<AppParts, "definition" | "duplicates">> {
  const manifest = await manifestOf(definition, pass.controlPlane.settings, pass.findLive);
  const named = destinationClusterOf(manifest.spec.destination, pass.spec, pass.controlPlane, definition);
  const foreign = isOnAnotherCluster(definition);
  // If its parent deploys it to another cluster, the Argo CD there reads it, and in-cluster means that cluster.
  const cluster: DestinationCluster =
    (foreign && isInCluster(named) && parentApplicationOf(definition)?.cluster) || named;
  const { rendered, files, ...promotion } = await promotionOf(manifest, definition, pass.side);
  const prepared = await pass.prepare(rendered, cluster);
  const preparation = files.length > 0 ? { ...prepared, inputs: [...prepared.inputs, ...files] } : prepared;
  const branch = branchFollowedBy(preparation) ?? branchAbove(definition);
  return { manifest, rendered, cluster, preparation, foreign, branch, ...promotion };
}

function isOnAnotherCluster(definition: Definition): boolean {
  const parentApp = parentApplicationOf(definition);
  return parentApp?.cluster.known !== undefined && !isInCluster(parentApp.cluster);
}

function branchAbove({ parent }: Definition): string | undefined {
  if (parent.type === "root") return branchFollowedBy(parent.preparation);
  return parent.branch ?? (parent.type === "set" ? branchAbove(parent.definition) : undefined);
}

/** Stops the run if this machine is why a parent did not render, since any of its unknown children may be affected. */
function throwIfMachineFault(fault: Fault, also: readonly NotEvaluatedReason[] = []): Fault {
  if (fault instanceof NotEvaluatedError && ["system", ...also].includes(fault.reason)) throw fault;
  return fault;
}

function unsettledFault(): NotEvaluatedError {
  return limitFault(
    `The settings and clusters that the Applications render still change after the limit of ${MAX_LOAD_PASSES} passes.`,
    "Give them under settings and clusters in the config.",
  );
}

/** Argo CD has neither limit, so what exceeds one counts as not evaluated, and not as failed. */
function exceededLimit(depth: number, count: number): NotEvaluatedError | undefined {
  if (depth > MAX_APP_OF_APPS_DEPTH) {
    const message = `Applications are nested beyond the limit of ${MAX_APP_OF_APPS_DEPTH} levels.`;
    return limitFault(message, "Does a chart make a new name at each level?");
  }
  if (count <= MAX_APPLICATIONS) return undefined;
  const message = `The instance has more than the limit of ${MAX_APPLICATIONS} Applications.`;
  return limitFault(message, "Leave some out with exclude.applications in the config.");
}

function withNamespaces(objects: readonly RenderedObject[], namespace: string): ControlPlaneInputs["objects"] {
  return objects.map(({ object }) => ({ object, namespace: stringAt(object, "metadata", "namespace") || namespace }));
}
