import path from "node:path";
import { asFault, certain, needing } from "../../support/errors.ts";
import { type JsonObject, stringAt } from "../../support/json.ts";
import { hashOf } from "../../system/hash.ts";
import { isCertainInKustomize } from "../certainty.ts";
import type { RenderUnit, Source, ToolObject } from "../contract.ts";
import { capabilitiesOf, digestOfApiVersions } from "../environment.ts";
import { type RenderVariant, withDeterministicFunctions } from "../helm/deterministic-functions.ts";
import type { Layout } from "../inputs.ts";
import type { Execute, ProgramResult } from "../run/program.ts";
import type { Task } from "../run/runner.ts";
import { documentsOf, forFurtherRender, objectsInDocument, parsingOutput, taskOf, unitOf } from "../task.ts";
import {
  type BuildOptions,
  buildOptionsKey,
  ENABLE_HELM,
  NO_LOAD_RESTRICTIONS,
  resolveBuildOptions,
  untrustedOptionFault,
} from "./build-options.ts";
import { chartValuesOf } from "./chart-values.ts";
import { editCommands } from "./edits.ts";
import { kustomizeRefusal } from "./errors.ts";
import { graphOf, graphWith, type KustomizeGraph, MOUNT } from "./graph.ts";
import { filesWithout, sourceWithout } from "./without-entry.ts";

interface Build {
  readonly program: string;
  readonly graph: KustomizeGraph;
  readonly variant: RenderVariant;
  readonly edits: readonly string[][];
  readonly flags: readonly string[];
}

const NO_OPTIONS: BuildOptions = { flags: [], enablesHelm: false };

export async function prepareKustomize(source: Source): Promise<RenderUnit[]> {
  const { unit, graph } = await buildUnit(source);
  const renderWithoutEntry: RenderUnit["renderWithoutEntry"] = async (entry) =>
    buildAgain(sourceWithout(source, entry), await filesWithout(graph, entry));
  const helmCharts = graph.helmCharts.map((each) => {
    const { file, document } = each.kustomization;
    const names = ["name", "releaseName"].map((field) => stringAt(document, "helmCharts", each.index, field));
    const values = chartValuesOf(each, graph, (replaced) => buildAgain(source, replaced));
    return [[file.path, ...names].join(" "), values] as const;
  });
  return [{ renderWithoutEntry, helmCharts: new Map(helmCharts), ...unit }];
}

/** A build for a rule to compare with the real one. */
async function buildAgain(source: Source, replaced: Layout): Promise<JsonObject[]> {
  const { unit } = await buildUnit(forFurtherRender(source), replaced);
  return (await unit.render()).map(({ object }) => object);
}

async function buildUnit(source: Source, replaced?: Layout): Promise<{ unit: RenderUnit; graph: KustomizeGraph }> {
  const { request, spec, services, directory } = source;
  const options = await resolveBuildOptions(source).catch(asFault);
  const scanned = await graphOf(source, options instanceof Error ? NO_OPTIONS : options);
  const graph = replaced?.size ? graphWith(scanned, replaced) : scanned;
  for (const inputs of graph.inputs) source.reads.inputs.push(inputs);
  if (source.fetched.local === "side" || graph.holdsFor) source.reads.watched.push(graph.watched);
  const key = buildOptionsKey(source);
  for (const value of graph.neededOptions) source.reads.neededSettings.push({ key, value });
  for (const note of graph.standIns) source.reads.standIns.add(note);
  if (options instanceof Error) throw options;
  if (graph.fault) throw graph.fault;

  const { charts } = graph;
  const { kubeVersion, apiVersions, isFromCluster } = capabilitiesOf(request, spec.kustomize);
  const edits = editCommands(spec.kustomize ?? {}, source.variables);
  const kustomize = await services.binaries.find("kustomize", request.settings.version);
  const helm = charts && (await services.binaries.find("helm", request.settings.version));
  const passedApis = charts?.readsApiVersions ? apiVersions : undefined;
  const flags = [...options.flags, ...(helm && kubeVersion ? [`--helm-kube-version=${kubeVersion}`] : [])];
  const taskFor = (variant: RenderVariant): Task => ({
    key: hashOf([
      kustomize.version,
      helm?.version,
      directory,
      graph.digest,
      variant,
      edits,
      flags,
      passedApis && digestOfApiVersions(passedApis),
    ]),
    cost: 15 * (1 + edits.length) + 3 * graph.size + (helm ? 100 : 0),
    readsClock: charts?.readsClock,
    ...taskOf(source, "kustomize"),
    perform: (execute) => {
      const forHelm = helm
        ? [`--helm-command=${helm.path}`, ...(passedApis ?? []).map((each) => `--helm-api-versions=${each}`)]
        : [];
      return build(source, { program: kustomize.path, graph, variant, edits, flags: [...flags, ...forHelm] }, execute);
    },
  });
  const unit = unitOf(source, taskFor, {
    volatility: charts,
    interpret: (result, only) => {
      if (result.ok) return parsingOutput("kustomize", () => objectsIn(result, only));
      const { text } = result;
      const value = missingOptionIn(text);
      if (options.untrustedOption && value === NO_LOAD_RESTRICTIONS)
        throw untrustedOptionFault(options.untrustedOption);
      const refusal = kustomizeRefusal(text, graph, directory);
      throw value
        ? needing({ key, value }, refusal)
        : certain(refusal, graph.standIns.length === 0 && isCertainInKustomize(text));
    },
  });
  return { unit: { readsApiVersions: passedApis !== undefined && isFromCluster, ...unit }, graph };
}

function missingOptionIn(stderr: string): string | undefined {
  if (stderr.includes(`must specify ${ENABLE_HELM}`)) return ENABLE_HELM;
  return stderr.includes("security; file") ? NO_LOAD_RESTRICTIONS : undefined;
}

function objectsIn(result: ProgramResult, only: RegExp | undefined): ToolObject[] {
  return documentsOf(result).flatMap((document) => objectsInDocument(document, only).map((object) => ({ object })));
}

/** Builds that change no file share one copy of their snapshot. Any other gets a copy of its own. */
async function build(
  source: Source,
  { program, graph, variant, edits, flags }: Build,
  execute: Execute,
): Promise<ProgramResult> {
  const { workspace } = source.services;
  const original = graph.layout();
  const layout =
    graph.charts?.isRandom || graph.charts?.isUnordered
      ? await withDeterministicFunctions(original, variant)
      : original;
  const shared = edits.length === 0 && layout === original ? graph.verbatimFrom() : undefined;
  const name = shared ? workspace.nameFor(shared, "kustomize") : workspace.freshName();
  try {
    const root = path.join(await workspace.write(name, layout), MOUNT);
    const folder = path.join(root, source.directory);
    for (const args of edits) {
      const outcome = await execute({ program, args, cwd: folder });
      if (!outcome.ok) return outcome;
    }
    return await execute({ program, args: ["build", folder, ...flags], cwd: root });
  } finally {
    if (!shared) workspace.remove(name);
  }
}
