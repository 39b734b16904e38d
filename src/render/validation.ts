// Mirrors Argo CD v3.5.1: util/argo/argo.go.

import { sourcesOf } from "../argocd/application.ts";
import type { Application, ApplicationSource } from "../model/argocd.ts";

/** Why Argo CD refuses an Application's sources before it renders any, if it does. */
export function specProblem(application: Application): string | undefined {
  const { sourceHydrator, sources } = application.spec;
  if (sourceHydrator) {
    if (!sourceHydrator.drySource?.repoURL) return "spec.sourceHydrator.drySource.repoURL is required";
    if (!sourceHydrator.syncSource?.targetBranch) return "spec.sourceHydrator.syncSource.targetBranch is required";
    const { hydrateTo } = sourceHydrator;
    return hydrateTo && !hydrateTo.targetBranch ? "spec.sourceHydrator.hydrateTo.targetBranch is required" : undefined;
  }
  if (sources?.length) return sources.map(listedSourceProblem).find(Boolean) ?? refProblem(sources);
  const source = sourcesOf(application)[0]?.source;
  if (source?.repoURL && (source.path || source.chart)) return chartProblem(source);
  return "spec.source.repoURL and either spec.source.path or spec.source.chart are required";
}

function listedSourceProblem(source: ApplicationSource, index: number): string | undefined {
  if (source.repoURL && (source.path || source.chart || source.ref)) return chartProblem(source);
  return `spec.source.repoURL and either source.path, source.chart, or source.ref are required for spec.sources[${index}]`;
}

function chartProblem({ chart, targetRevision }: ApplicationSource): string | undefined {
  if (!chart || targetRevision) return undefined;
  return "spec.source.targetRevision is required if the manifest source is a helm chart";
}

function refProblem(sources: readonly ApplicationSource[]): string | undefined {
  const refs = sources.flatMap(({ ref }) => ref ?? []);
  const odd = refs.find((ref) => !/^[\w-]+$/.test(ref));
  if (odd) return `sources.ref ${odd} cannot contain any special characters except '_' and '-'`;
  return new Set(refs).size < refs.length ? "invalid sources: multiple sources had the same `ref` key" : undefined;
}
