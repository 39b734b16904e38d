import type { GeneratedApplication } from "../../applicationset/expand.ts";
import type { AssumedCluster } from "../../model/assumed-cluster.ts";
import { pathsNamedBy } from "../../render/named-paths.ts";
import type { Side } from "../../sides/side.ts";
import { asFault } from "../../support/errors.ts";
import { stringAt } from "../../support/json.ts";
import { groupBy } from "../../support/memo.ts";
import { isWithin } from "../../support/paths.ts";
import { sourcesIn } from "./paths.ts";

/**
 * The Applications of assumed clusters that cannot be live, since their folders do not exist: a merge element may be
 * meant for another Argo CD. One that the other side has stays, and so does one that the change adds to a cluster.
 */
export async function withoutFolders(
  applications: readonly GeneratedApplication[],
  clusters: readonly AssumedCluster[],
  {
    side,
    other,
  }: { side: Side; other: { clusters: readonly AssumedCluster[]; omitted: ReadonlySet<string> } | undefined },
): Promise<Set<GeneratedApplication>> {
  const assumed = applications.filter(({ cluster }) => clusters.some(({ name }) => name === cluster));
  const mayGo = assumed.filter(
    (application) =>
      other?.omitted.has(generatedNameOf(application)) ||
      !other?.clusters.some(({ name }) => name === application.cluster),
  );
  const verdicts = mayGo.map(async (application) => {
    for (const { repoURL, revision, path, isRequired } of pathsNamedBy(sourcesIn(application.object))) {
      const fetched = isRequired ? await side.sources.git(repoURL, revision).catch(asFault) : undefined;
      if (fetched && !(fetched instanceof Error) && !fetched.snapshot.resolve(path)) return [application];
    }
    return [];
  });
  const lacking = (await Promise.all(verdicts)).flat();
  // Where no cluster has its folder, the path is at fault.
  return new Set(lacking.length === applications.length ? [] : lacking);
}

/** The paths that no Application names. Of two with one name, only the first is evaluated. */
export function unreadAmong(paths: readonly string[], applications: readonly GeneratedApplication[]): string[] {
  if (paths.length === 0) return [];
  const winners = [...groupBy(applications, generatedNameOf).values()].flatMap(([first]) => first ?? []);
  const named = new Set(winners.flatMap(({ object }) => pathsNamedBy(sourcesIn(object)).map(({ path }) => path)));
  const globs = [...named].filter((path) => path.includes("*")).map((glob) => glob.replace(/\/[^/]*\*[^]*/, ""));
  return paths.filter((path) => !named.has(path) && !globs.some((folder) => isWithin(path, folder)));
}

export function generatedNameOf({ object }: GeneratedApplication): string {
  return stringAt(object, "metadata", "name") ?? "";
}
