import { sourcesOf } from "../../argocd/application.ts";
import { repositoryIdentity } from "../../argocd/repository-url.ts";
import type { Application, ApplicationSource } from "../../model/argocd.ts";
import type { Definition } from "../../model/fleet.ts";
import type { Side } from "../../sides/side.ts";
import { type Json, listAt, stringAt, stringsIn } from "../../support/json.ts";
import { isWithin, joinInside, parentOf } from "../../support/paths.ts";
import { type StageBuild, stagesIn } from "./kargo.ts";

// How promotion tools change what an Application is rendered from, and when a merge reaches it. See docs/revisions.md.

export interface Promotion {
  /** The Application with the sources to render on this side. */
  readonly rendered: Application;
  /** The branch, or else the Kargo Stage, that its manifests are built into. Set if a Stage builds them. */
  readonly builtFor?: string;
  /** The files that say how they are built. */
  readonly files: readonly string[];
  /** A merge changes what it renders, but only a promotion brings that to the cluster. */
  readonly awaitsPromotion: boolean;
}

const AUTHORIZED_STAGE = "kargo.akuity.io/authorized-stage";

export async function promotionOf(manifest: Application, definition: Definition, side: Side): Promise<Promotion> {
  if (manifest.spec.sourceHydrator) return ofHydrator(manifest, side);
  const sources = sourcesOf(manifest).map(({ source }) => source);
  const isPinned = ignoresRevision(definition);
  const mayHaveStage =
    manifest.metadata.annotations?.[AUTHORIZED_STAGE] !== undefined ||
    sources.some((source) => mayFollowOtherBranch(source, side));
  if (!mayHaveStage) return { rendered: manifest, files: [], awaitsPromotion: isPinned };

  const { builds, pinned } = await stagesIn(side.snapshot);
  const bySource = sources.map((source) =>
    builds.filter((build) => followsTarget(build.source, side) && isReadBy(source, build, side)),
  );
  const awaitsPromotion = isPinned || pinned.has(manifest.metadata.name);
  const [first] = bySource.flat();
  if (!first) return { rendered: manifest, files: [], awaitsPromotion };
  const dry = sources.flatMap((source, at) =>
    bySource[at]?.length ? bySource[at].map((each) => each.source) : source,
  );
  return {
    rendered: side.isPromoted ? withSources(manifest, dry) : manifest,
    builtFor: branchNamed(first.output, side) === side.self.targetRevision ? first.stage : first.output.targetRevision,
    files: bySource.flat().flatMap(({ files }) => files),
    awaitsPromotion,
  };
}

// Mirrors Argo CD v3.5.1: pkg/apis/application/v1alpha1/types.go.
/** Argo CD syncs the hydrated branch. So a change to that branch is read there, and any other in the dry source. */
function ofHydrator(manifest: Application, side: Side): Promotion {
  const { drySource = {}, syncSource = {}, hydrateTo } = manifest.spec.sourceHydrator ?? {};
  const at = (targetRevision: string | undefined): ApplicationSource => ({
    repoURL: syncSource.repoURL ?? drySource.repoURL,
    path: syncSource.path,
    targetRevision,
  });
  const hydrated = [syncSource.targetBranch, hydrateTo?.targetBranch]
    .filter(Boolean)
    .map(at)
    .find((source) => followsTarget(source, side) && !followsTarget(drySource, side));
  const isStaged = Boolean(hydrateTo?.targetBranch) && hydrateTo?.targetBranch !== syncSource.targetBranch;
  return {
    rendered: hydrated ? withSources(manifest, [hydrated]) : manifest,
    files: [],
    awaitsPromotion: isStaged && hydrated?.targetRevision !== syncSource.targetBranch,
  };
}

/** Whether its set or parent leaves `targetRevision` as the cluster has it, which is how a promoter keeps it pinned. */
function ignoresRevision({ parent, name }: Definition): boolean {
  if (parent.type === "root") return false;
  const rules: readonly Json[] =
    parent.type === "set"
      ? listAt(parent.definition.object, "spec", "ignoreApplicationDifferences")
      : (parent.manifest.spec.ignoreDifferences ?? []).filter(({ kind }) => kind === "Application");
  return rules
    .filter((rule) => ["", name].includes(stringAt(rule, "name") ?? ""))
    .flatMap((rule) => stringsIn([...listAt(rule, "jsonPointers"), ...listAt(rule, "jqPathExpressions")]))
    .some((path) => /[./]targetRevision\W*$/.test(path));
}

function isReadBy(source: ApplicationSource, { output }: StageBuild, side: Side): boolean {
  const folder = joinInside("", source.path ?? "");
  const written = /\.ya?ml$/.test(output.path) ? parentOf(output.path) : output.path;
  const urls = [source.repoURL ?? "", output.repoURL];
  return (
    folder !== undefined &&
    source.path !== undefined &&
    (source.directory?.recurse ? isWithin(written, folder) : written === folder) &&
    (urls.every(side.isOwnUrl) || new Set(urls.map(repositoryIdentity)).size === 1) &&
    branchNamed(source, side) === branchNamed(output, side)
  );
}

export function followsTarget(source: ApplicationSource, side: Side): boolean {
  return side.isOwnUrl(source.repoURL ?? "") && branchNamed(source, side) === side.self.targetRevision;
}

function mayFollowOtherBranch(source: ApplicationSource, side: Side): boolean {
  const isVersionOrCommit = /^v?\d+\.|^[\da-f]{7,}$/.test(source.targetRevision ?? "");
  return side.isOwnUrl(source.repoURL ?? "") && !isVersionOrCommit && !followsTarget(source, side);
}

function branchNamed({ targetRevision = "" }: ApplicationSource, { defaultBranch }: Side): string {
  return ["", "HEAD"].includes(targetRevision) ? defaultBranch : targetRevision.replace(/^refs\/heads\//, "");
}

function withSources(manifest: Application, sources: ApplicationSource[]): Application {
  const { source: _one, sources: _several, sourceHydrator: _hydrator, ...spec } = manifest.spec;
  return { ...manifest, spec: { ...spec, ...(sources.length === 1 ? { source: sources[0] } : { sources }) } };
}
