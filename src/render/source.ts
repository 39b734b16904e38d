// Fetches one source of an Application, detects its tool, and prepares its render.
// Mirrors Argo CD v3.5.1: reposerver/repository/repository.go.

import { isAtLeast } from "../argocd/version.ts";
import type { ApplicationSource } from "../model/argocd.ts";
import type { PreparedSource } from "../model/rendering.ts";
import type { Fetched } from "../model/sources.ts";
import { asFault, type Fault, RefusedError } from "../support/errors.ts";
import { KUSTOMIZATION_NAMES } from "../support/kustomization-names.ts";
import { isWithin, joinInside, parentOf } from "../support/paths.ts";
import { certainly } from "./certainty.ts";
import type { RenderRequest, RenderUnit, Services, Source, SourceReads } from "./contract.ts";
import { buildEnvironment } from "./environment.ts";
import { isPluginFault } from "./faults.ts";
import { escapingLinkRefusal, fetchSource, isArtifact } from "./fetch.ts";
import { noteReferencedValues } from "./helm/values.ts";
import { isForHelmfile } from "./helmfile/detect.ts";
import { inputAt } from "./inputs.ts";
import { withOverrides } from "./overrides.ts";
import { follow } from "./paths.ts";
import { discoverPlugin } from "./plugin/discovery.ts";
import { declaredPluginFor, preparePlugin, prepareUndeclaredPlugin } from "./plugin/index.ts";
import { detectedType, explicitType } from "./source-type.ts";
import { BUILT_IN_TOOLS } from "./tools.ts";

/** What is known of one source. It has either units to render or a fault. */
export interface ResolvedSource {
  tool: PreparedSource["tool"];
  spec: ApplicationSource;
  fetched?: Fetched;
  directory: string;
  units: readonly RenderUnit[];
  fault?: Fault;
  readonly reads: SourceReads;
}

export async function resolveSource(
  spec: ApplicationSource,
  request: RenderRequest,
  services: Services,
): Promise<ResolvedSource> {
  const reads: SourceReads = {
    inputs: [],
    watched: [],
    valueFiles: [],
    skippedValueFiles: [],
    neededSettings: [],
    standIns: new Set(),
  };
  const resolved: ResolvedSource = { tool: "none", spec: asRendered(spec, request), directory: "", units: [], reads };
  try {
    await resolveInto(resolved, request, services);
  } catch (error) {
    resolved.fault = asFault(error);
    if (!resolved.fetched) await noteReferencedValues({ request, spec, reads });
  }
  resolved.fault = repositoryFault(resolved) ?? resolved.fault;
  return resolved;
}

async function resolveInto(resolved: ResolvedSource, request: RenderRequest, services: Services): Promise<void> {
  const { spec, reads } = resolved;
  const isChart = spec.chart !== undefined && !isArtifact(request, spec);
  if (isChart) resolved.tool = "helm";
  const fetched = await fetchSource(request, spec);
  resolved.fetched = fetched;
  if (isOnlyRef(spec)) return;

  resolved.directory = isChart ? "" : await certainly(() => pathOf(spec));
  const variables = buildEnvironment(request, spec, fetched.revision);
  let source = await certainly(() =>
    located({ request, services, spec, fetched, directory: resolved.directory, variables, reads }),
  );
  resolved.directory = source.directory;
  if (!source.file) source = { ...source, spec: await certainly(() => withOverrides(source)) };
  resolved.spec = source.spec;

  const explicit = source.file && !spec.plugin ? "directory" : await certainly(() => explicitType(source));
  const plugin = explicit ? undefined : await discoverPlugin(source);
  const type = explicit ?? (plugin ? "plugin" : detectedType(source));
  if (type !== "plugin" && (explicit || type !== "directory" || !(await isForHelmfile(source)))) {
    resolved.tool = type;
    resolved.units = await BUILT_IN_TOOLS[type](source);
    return;
  }
  const declared = plugin ?? (await declaredPluginFor(source));
  resolved.tool = "plugin";
  if (declared) {
    resolved.units = await preparePlugin(source, declared);
    return;
  }
  try {
    Object.assign(resolved, await prepareUndeclaredPlugin(source));
  } catch (error) {
    // A stand-in that could not fetch or render has still recorded what it reads.
    if (!isPluginFault(error)) resolved.tool = "stand-in";
    throw error;
  }
}

/** Before Argo CD 3.3, the source hydrator's `drySource` had no helm, kustomize, directory or plugin options. */
function asRendered(spec: ApplicationSource, { application, settings }: RenderRequest): ApplicationSource {
  if (!application.spec.sourceHydrator || isAtLeast(settings.version, "3.3")) return spec;
  return { repoURL: spec.repoURL, path: spec.path, targetRevision: spec.targetRevision };
}

function isOnlyRef({ ref, path, chart }: ApplicationSource): boolean {
  return ref !== undefined && !path && !chart;
}

function pathOf({ path = "" }: ApplicationSource): string {
  const inside = joinInside("", path);
  if (inside !== undefined) return inside;
  throw new RefusedError(`${path}: ${path.startsWith("/") ? "app path is absolute" : "app path outside root"}`);
}

function located(source: Source): Source {
  const { entry, inputs } = follow(source.fetched, source.directory);
  source.reads.inputs.push(inputs);
  if (!entry) throw new RefusedError(`${source.spec.path}: app path does not exist`);
  if (entry.kind === "directory") return { ...source, directory: entry.path };
  if (entry.kind !== "file" || !source.request.root) {
    throw new RefusedError(`${source.spec.path}: app path is not a directory`);
  }
  const standsForFolder = entry.name === "Chart.yaml" || KUSTOMIZATION_NAMES.includes(entry.name);
  return { ...source, directory: parentOf(entry.path), file: standsForFolder ? undefined : entry };
}

/** An escaping symlink or a missing submodule. Either is reported first, since other errors may follow from it. */
function repositoryFault({ spec, fetched, reads }: ResolvedSource): Fault | undefined {
  if (!fetched || isOnlyRef(spec)) return undefined;
  const refusal = escapingLinkRefusal(fetched);
  if (refusal) reads.inputs.push(fetched.snapshot.escapingLinks.map((link) => inputAt(fetched, link)));
  return refusal ?? missingSubmoduleFault(reads);
}

function missingSubmoduleFault(reads: SourceReads): Fault | undefined {
  for (const inputs of reads.inputs) {
    for (const { fetched, path } of inputs) {
      if (!fetched?.missingSubmodules) continue;
      for (const [submodule, fault] of fetched.missingSubmodules) {
        if (isWithin(path, submodule) || isWithin(submodule, path)) return fault;
      }
    }
  }
  return undefined;
}
