import { sourcesOf } from "../argocd/application.ts";
import type { Plugin } from "../config/plugins.ts";
import type { Host } from "../model/host.ts";
import type { Preparation, PreparedSource } from "../model/rendering.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { Binaries } from "../model/sources.ts";
import { certain, NotEvaluatedError, RefusedError } from "../support/errors.ts";
import { toJsonText } from "../support/json.ts";
import { once } from "../support/memo.ts";
import { hashOf } from "../system/hash.ts";
import type { RenderRequest, Services } from "./contract.ts";
import { askedApisIn } from "./helm/asked-apis.ts";
import { digestsOf, isCredentialed, pathsUnderReview, readsOtherRevision } from "./input-groups.ts";
import { renderUnits, variationsOf } from "./results.ts";
import { openRunner } from "./run/runner.ts";
import { openWorkspace } from "./run/workspace.ts";
import { type InputSearch, openSearch, passes } from "./search.ts";
import { type ResolvedSource, resolveSource } from "./source.ts";
import { specProblem } from "./validation.ts";

export type { RenderRequest } from "./contract.ts";

export interface RendererOptions {
  readonly host: Host;
  readonly binaries: Binaries;
  /** From the trusted config. No other plugin is ever run. */
  readonly plugins: readonly Plugin[];
  /** The trusted commit, whose definitions of plugins say what stands in for them. */
  readonly base?: Snapshot;
  /** Every search of the inputs matches, so that no prefilter spares a render. */
  readonly skipsNothing?: boolean;
}

export interface Renderer {
  /** Never rejects with a Fault. */
  prepare(request: RenderRequest): Promise<Preparation>;
  /** Finishes writing to the cache, and keeps it within its size. */
  close(): Promise<void>;
}

/** The base and head share one renderer, so that what they have in common is rendered once. */
export function openRenderer({ host, binaries, plugins, base, skipsNothing }: RendererOptions): Renderer {
  const workspace = openWorkspace(host);
  const runner = openRunner(host, workspace);
  const services: Services = {
    host,
    binaries,
    plugins,
    pluginsInBase: once(async () => (base ? (await import("./plugin/definitions.ts")).pluginsDefinedIn(base) : [])),
    sidecarsInBase: once(async () => (base ? (await import("./plugin/definitions.ts")).sidecarsDefinedIn(base) : [])),
    workspace,
    runner,
  };
  const search = openSearch();
  return { prepare: (request) => prepare(request, services, { search, skipsNothing }), close: () => runner.close() };
}

async function prepare(
  request: RenderRequest,
  services: Services,
  { search, skipsNothing = false }: { search: InputSearch; skipsNothing: boolean | undefined },
): Promise<Preparation> {
  const problem = request.root ? undefined : specProblem(request.application);
  const listed = problem ? [] : sourcesOf(request.application);
  const resolved = await Promise.all(listed.map(({ source }) => resolveSource(source, request, services)));
  const faults = problem ? [certain(new RefusedError(problem))] : resolved.flatMap((source) => source.fault ?? []);
  // What Argo CD would refuse is certain, whatever else we could not evaluate.
  const fault = faults.find((each) => each instanceof RefusedError) ?? faults[0];
  const units = resolved.flatMap((source) => source.units);
  const groups = resolved.flatMap((source) => source.reads.inputs);
  const bySource = resolved.map((source) => source.units);
  const render: Preparation["render"] = (only) => (fault ? Promise.reject(fault) : renderUnits(bySource, only));
  const renderAll = once(render);
  const inputs = once(() => pathsUnderReview(groups));
  const readsApiVersions = units.some((unit) => unit.readsApiVersions);
  const toolOptions = once(() => resolved.map(toolOptionsOf));
  const searcher = once(() => search(groups));
  const isUnsearchable = fault instanceof NotEvaluatedError || units.some((unit) => unit.isOpaque);
  const mentions: Preparation["mentions"] = async (test) =>
    isUnsearchable || toolOptions().some((text) => passes(text, test)) || (await searcher())(test);

  return {
    key: hashOf([problem, resolved.map(keyOf)]),
    sources: resolved.map((source, index) => described(source, listed[index]?.specPath ?? [])),
    get inputs() {
      return inputs();
    },
    watched: () => resolved.flatMap(watchedBy),
    fault,
    credentialed: isCredentialed(groups),
    readsOtherRevision: readsOtherRevision(groups),
    readsApiVersions,
    askedApis: readsApiVersions ? once(() => askedApisIn(groups)) : undefined,
    standIns: [...new Set(resolved.flatMap(({ reads }) => [...reads.standIns]))],
    // A plugin runs Helm or kustomize with its own options, so it needs none of argocd-cm's.
    neededSettings: resolved.flatMap(({ tool, spec, reads }) =>
      tool === "plugin" || spec.plugin ? [] : reads.neededSettings,
    ),
    cost: fault ? 0 : units.reduce((sum, unit) => sum + unit.cost, 0),
    skipsNothing,
    mentions: skipsNothing ? async () => true : mentions,
    mayHold: async (pattern) => fault !== undefined || mentions(pattern),
    render: (only) => (only ? render(only) : renderAll()),
    volatile: once(() => variationsOf(fault ? [] : units)),
  };
}

/** A source that cannot be rendered is keyed by its inputs, so that an edit to any of them counts as a change. */
function keyOf({ fault, spec, reads, units }: ResolvedSource): unknown {
  return fault ? [fault.message, spec, digestsOf(reads.inputs)] : units.map((unit) => unit.key);
}

/** Only Helm, kustomize and plain manifests say where they look for files. Any other tool may look anywhere. */
function watchedBy({ tool, spec, fetched, directory, reads }: ResolvedSource): string[] {
  if (tool === "plugin" || tool === "stand-in" || spec.plugin || reads.standIns.size > 0) return [""];
  return [...(fetched?.local === "side" && tool !== "none" ? [directory] : []), ...reads.watched.flat()];
}

function described(
  { tool, spec, fetched, directory, reads, units }: ResolvedSource,
  specPath: PreparedSource["specPath"],
): PreparedSource {
  const { valueFiles, skippedValueFiles } = reads;
  // A plugin may run several tools, and pass their output on to others.
  const { helmValues, helmCharts, renderWithoutEntry } = (tool === "plugin" ? undefined : units[0]) ?? {};
  return {
    tool,
    spec,
    specPath,
    fetched,
    directory,
    valueFiles,
    skippedValueFiles,
    helmValues,
    helmCharts,
    renderWithoutEntry,
  };
}

function toolOptionsOf({ spec: { helm, kustomize, directory, plugin } }: ResolvedSource): string {
  return toJsonText(helm ?? kustomize ?? directory ?? plugin ?? {});
}
