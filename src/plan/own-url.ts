import { sourcesOf } from "../argocd/application.ts";
import { repositoryIdentity } from "../argocd/repository-url.ts";
import type { Fleet } from "../model/fleet.ts";
import { toJsonText } from "../model/json.ts";
import { groupBy } from "../model/memo.ts";

export interface UrlGuess {
  readonly url: string;
  /** Sure enough to act on: a fork keeps its upstream's name, and has its folders. */
  readonly certain: boolean;
}

const ENOUGH_FOLDERS = 3;

/** When no Application names this repository by any of `urls`: the URL that they seem to know it by. */
export function guessOwnUrl(fleet: Fleet, urls: readonly string[]): UrlGuess | undefined {
  const ours = new Set(urls.map(repositoryIdentity));
  const isOurs = (url: string): boolean => ours.has(repositoryIdentity(url));
  const fromApplications = fleet.applications.flatMap(({ manifest }) =>
    sourcesOf(manifest).map(({ source }) => source),
  );
  if (fromApplications.some(({ repoURL = "" }) => isOurs(repoURL))) return undefined;

  const uses = [
    ...fromApplications.flatMap(({ repoURL = "", path, chart, ref }) =>
      chart ? [] : [{ url: repoURL, path: path ?? (ref && ".") }],
    ),
    ...fleet.instances
      .flatMap(({ sets }) => sets)
      .flatMap(({ definition }) => generatorUses(toJsonText(definition.object.spec))),
  ].filter(({ url, path }) => path && url && !url.startsWith("oci://"));
  if (uses.some(({ url }) => isOurs(url))) return undefined;

  const names = new Set([...ours].map(lastName));
  const guesses = [...groupBy(uses, ({ url }) => repositoryIdentity(url))].map(([identity, used]) => {
    const paths = new Set(used.map(({ path = "" }) => path));
    const here = [...paths].filter((path) => fleet.snapshot.resolve(path)?.path).length;
    const isNamesake = names.has(lastName(identity));
    const certain = (isNamesake || ours.size === 0 || here >= ENOUGH_FOLDERS) && here * 2 >= paths.size - 1;
    return { url: used[0]?.url ?? "", certain, score: here + (isNamesake ? 0.5 : 0) };
  });
  return guesses.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)[0];
}

/** A set's URLs, each with the fixed start of every path that the set names. */
function generatorUses(spec: string): { url: string; path: string }[] {
  const paths = [...spec.matchAll(/"path":"([\w./-]+?)(?:"|\/[^/"]*[*{])/g)].map(([, path = ""]) => path);
  return [...spec.matchAll(/"repoURL":"([^"{]+)"/g)].flatMap(([, url = ""]) => paths.map((path) => ({ url, path })));
}

function lastName(identity: string): string {
  return identity.slice(identity.lastIndexOf("/") + 1);
}
