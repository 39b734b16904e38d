// Mirrors Argo CD v3.5.1: reposerver/repository/repository.go, util/helm/helm.go.

import { parseConstraint, parseVersion, satisfies } from "../../gotemplate/semver.ts";
import { certain, NotEvaluatedError, RefusedError } from "../../support/errors.ts";
import { joinInside } from "../../support/paths.ts";
import { certainly } from "../certainty.ts";
import type { Source } from "../contract.ts";
import { lineOf, refusalIn } from "../faults.ts";
import { fetchChart } from "../fetch.ts";
import { type Input, textOf } from "../inputs.ts";
import { follow } from "../paths.ts";
import { type Chart, loadChart, loadPackedChart, metadataIn, packedFolder, type Subchart } from "./chart.ts";
import type { IsIgnored } from "./ignore.ts";
import { dependenciesIn, type Dependency, lockDigestOf, textAt } from "./metadata.ts";

type Context = Pick<Source, "request" | "fetched" | "directory"> & {
  /** Receives the paths that were tried. */
  readonly tried: Input[];
  /** Receives the folders of local dependencies. */
  readonly watched: string[];
};

/**
 * The chart as `helm dependency build` leaves it. Argo CD runs that only when a dependency is missing by name, so one
 * that is vendored at another version is used as it is.
 */
export async function withDependencies(chart: Chart & { isIgnored: IsIgnored }, context: Context): Promise<Chart> {
  const present = new Set(chart.subcharts.map((sub) => sub.chart.name));
  const manifest = chart.files.get("requirements.yaml") ?? chart.files.get("Chart.yaml");
  if (!manifest || chart.dependencies.every(({ name }) => present.has(name))) return chart;

  const obtaining = (await wantedBy(chart, manifest, context)).map(async (dependency) => {
    try {
      return await obtain(dependency, chart, context);
    } catch (error) {
      if (!(error instanceof RefusedError) || error.file) throw error;
      const line = lineOf(await textOf(manifest), `name: ${dependency.name}`);
      throw certain(refusalIn(manifest, error.message, line), error.isCertain === true);
    }
  });
  await Promise.allSettled(obtaining);
  const built = new Map<string, Subchart>();
  for (const obtained of await Promise.all(obtaining)) {
    const archive = `${obtained?.name}-${obtained?.version}.tgz`.replace(/[/\\]/g, "-");
    if (!obtained || chart.isIgnored("charts", "directory") || chart.isIgnored(`charts/${archive}`, "file")) continue;
    built.set(archive, { folder: packedFolder(archive), chart: obtained, packedIn: manifest });
  }
  // Helm deletes the other archives, and leaves folders alone.
  const vendored = new Set(chart.dependencies.filter(({ repository }) => !repository).map(({ name }) => name));
  const kept = chart.subcharts.filter((sub) => !sub.packedIn || vendored.has(sub.chart.name));
  const archives = chart.subcharts.flatMap((sub) => sub.packedIn ?? []);
  const indirectInputs = [...chart.indirectInputs, ...archives, ...context.tried];
  return { ...chart, indirectInputs, subcharts: [...kept, ...built.values()] };
}

/** The locked dependencies, if there is a lock; else those declared. */
async function wantedBy(chart: Chart, manifest: Input, { request }: Context): Promise<readonly Dependency[]> {
  const declared = chart.dependencies.map((dependency) => {
    const alias = /^(?:@|alias:)(.*)/.exec(dependency.repository)?.[1];
    if (alias === undefined) return dependency;
    const repository = request.repositories.find(({ name }) => name === alias)?.url;
    if (!repository) throw unknownAliasFault(alias, manifest);
    return { ...dependency, repository };
  });
  const lockFile = chart.files.get("requirements.lock") ?? chart.files.get("Chart.lock");
  if (!lockFile) return declared;
  const lock = await metadataIn(lockFile);
  const locked = dependenciesIn(lock);
  const digests = [lockDigestOf([declared, locked])];
  // Helm 2 wrote another digest.
  if (chart.apiVersion === "v1") digests.push(lockDigestOf({ dependencies: chart.dependencies }));
  if (!digests.includes(textAt(lock, "digest"))) {
    const message = `the lock file is out of sync with ${manifest.path}. Run 'helm dependency update'`;
    throw certain(refusalIn(lockFile, message, lineOf(await textOf(lockFile), "digest:")));
  }
  return locked;
}

/** The name is that of a repository Secret, and Argo CD may have more of those than git does. */
function unknownAliasFault(alias: string, manifest: Input): NotEvaluatedError {
  return new NotEvaluatedError(`${manifest.path} names the repository @${alias}, which no Secret in git declares`, {
    reason: "fixture",
    remedy: "Give the repository's URL in place of its name.",
  });
}

/** Undefined for one that is in `charts/` already. */
async function obtain(dependency: Dependency, parent: Chart, context: Context): Promise<Chart | undefined> {
  const { name, version = "", repository } = dependency;
  const constraint = version === "" ? undefined : parseConstraint(version);
  if (!constraint) throw new RefusedError(`dependency "${name}" has an invalid version/constraint format`);
  if (repository && !repository.startsWith("file://")) {
    if (!/^[a-z][a-z\d+.-]*:\/\//.test(repository))
      throw new RefusedError(`no repository definition for ${repository}`);
    return loadPackedChart(await fetchChart(context.request, { repoURL: repository, chart: name, version }));
  }
  const chart = repository
    ? await certainly(() => loadLocal(repository.slice("file://".length), context))
    : parent.subcharts.find(({ folder }) => folder === name)?.chart;
  if (!chart) throw new RefusedError(`dependency ${name} names no repository, and is not in charts/${name}`);
  const actual = parseVersion(chart.version);
  if (!actual || !satisfies(actual, constraint)) {
    throw new RefusedError(`can't get a valid version for dependency ${name}: ${chart.version} is not ${version}`);
  }
  return repository ? chart : undefined;
}

/** Its own dependencies are not built: Helm packs it as it stands. */
async function loadLocal(path: string, { fetched, directory, tried, watched }: Context): Promise<Chart> {
  const inside = joinInside(directory, path);
  if (inside === undefined) throw new RefusedError(`the dependency at file://${path} is outside the repository`);
  const { entry, inputs } = follow(fetched, inside);
  tried.push(...inputs);
  watched.push(inside);
  if (entry?.kind !== "directory") throw new RefusedError(`directory ${inside} not found`);
  const chart = await loadChart(fetched, entry.path);
  const metadata = chart.files.get("Chart.yaml");
  if (!metadata) throw new RefusedError(`${inside}: Chart.yaml file is missing`);
  tried.push(metadata);
  return chart;
}
