import path from "node:path";
import { splitDocuments } from "../../kubernetes/yaml/index.ts";
import { asFault, certain, needing } from "../../support/errors.ts";
import { hashOf } from "../../system/hash.ts";
import { isCertainInKustomize } from "../certainty.ts";
import type { Emitted, Part, Source } from "../contract.ts";
import { capabilitiesOf, digestOfApiVersions } from "../environment.ts";
import { type Draw, withFixedDraws } from "../helm/fixed-draws.ts";
import type { Execute, Outcome } from "../run/program.ts";
import type { Task } from "../run/runner.ts";
import { objectsInDocument, parsingOutput, partOf, taskOf } from "../task.ts";
import {
  type BuildOptions,
  buildOptionsKey,
  buildOptionsOf,
  ENABLE_HELM,
  NO_LOAD_RESTRICTIONS,
  untrustedOptionFault,
} from "./build-options.ts";
import { refusalOf } from "./complaint.ts";
import { editsOf } from "./edits.ts";
import { type Graph, graphOf, MOUNT } from "./graph.ts";

interface Build {
  readonly program: string;
  readonly graph: Graph;
  readonly draw: Draw;
  readonly edits: readonly string[][];
  readonly flags: readonly string[];
}

const NO_OPTIONS: BuildOptions = { flags: [], enablesHelm: false };

export async function prepareKustomize(source: Source): Promise<Part[]> {
  const { request, spec, services, directory } = source;
  const options = await buildOptionsOf(source).catch(asFault);
  const graph = await graphOf(source, options instanceof Error ? NO_OPTIONS : options);
  for (const inputs of graph.inputs) source.notes.inputs.push(inputs);
  const key = buildOptionsKey(source);
  for (const value of graph.neededOptions) source.notes.neededSettings.push({ key, value });
  if (options instanceof Error) throw options;
  if (graph.fault) throw graph.fault;

  const { charts } = graph;
  const { kubeVersion, apiVersions, areTheClusters } = capabilitiesOf(request, spec.kustomize);
  const edits = editsOf(spec.kustomize ?? {}, source.variables);
  const kustomize = await services.binaries.find("kustomize", request.settings.version);
  const helm = charts && (await services.binaries.find("helm", request.settings.version));
  const told = charts?.readsApiVersions ? apiVersions : undefined;
  const flags = [...options.flags, ...(helm && kubeVersion ? [`--helm-kube-version=${kubeVersion}`] : [])];
  const taskFor = (draw: Draw): Task => ({
    ...taskOf(source, "kustomize"),
    key: hashOf([
      kustomize.version,
      helm?.version,
      directory,
      graph.digest,
      draw,
      edits,
      flags,
      told && digestOfApiVersions(told),
    ]),
    cost: 15 * (1 + edits.length) + 3 * graph.size + (helm ? 100 : 0),
    readsClock: charts?.readsClock,
    perform: (execute) => {
      const forHelm = helm
        ? [`--helm-command=${helm.path}`, ...(told ?? []).map((each) => `--helm-api-versions=${each}`)]
        : [];
      return build(source, { program: kustomize.path, graph, draw, edits, flags: [...flags, ...forHelm] }, execute);
    },
  });
  const part = partOf(source, taskFor, {
    volatility: charts,
    interpret: ({ ok, text }, only) => {
      if (ok) return parsingOutput("kustomize", () => objectsIn(text, only));
      const value = optionLackingIn(text);
      if (options.withheld && value === NO_LOAD_RESTRICTIONS) throw untrustedOptionFault(options.withheld);
      const refusal = refusalOf(text, graph, directory);
      throw value ? needing({ key, value }, refusal) : certain(refusal, isCertainInKustomize(text));
    },
  });
  return [{ ...part, readsApiVersions: told !== undefined && areTheClusters }];
}

function optionLackingIn(complaint: string): string | undefined {
  if (complaint.includes(`must specify ${ENABLE_HELM}`)) return ENABLE_HELM;
  return complaint.includes("security; file") ? NO_LOAD_RESTRICTIONS : undefined;
}

function objectsIn(output: string, only: RegExp | undefined): Emitted[] {
  return splitDocuments(output).flatMap((document) => objectsInDocument(document, only).map((object) => ({ object })));
}

/** Builds that change no file share one copy of their snapshot. Any other gets a copy of its own. */
async function build(
  source: Source,
  { program, graph, draw, edits, flags }: Build,
  execute: Execute,
): Promise<Outcome> {
  const { workspace } = source.services;
  const original = graph.layout();
  const layout = graph.charts?.isRandom || graph.charts?.isUnordered ? await withFixedDraws(original, draw) : original;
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
