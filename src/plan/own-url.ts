import { posix } from "node:path";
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

/** So many of a URL's folders are here by no coincidence, whatever it is called. */
const ENOUGH_FOLDERS = 3;

/** When no Application names this repository by any of `urls`: the URL that they seem to know it by. */
export function guessOwnUrl(fleet: Fleet, urls: readonly string[]): UrlGuess | undefined {
  const ours = new Set(urls.map(repositoryIdentity));
  const sources = fleet.applications.flatMap(({ manifest }) => sourcesOf(manifest).map(({ source }) => source));
  if (sources.some(({ repoURL = "" }) => ours.has(repositoryIdentity(repoURL)))) return undefined;

  const uses = [
    ...sources.flatMap(({ repoURL: url = "", path = ".", chart }) =>
      chart || !url || url.startsWith("oci://") ? [] : { url, path },
    ),
    ...fleet.instances.flatMap(({ sets }) =>
      sets.flatMap(({ definition }) => usesInSet(toJsonText(definition.object.spec))),
    ),
  ];
  const byIdentity = groupBy(uses, ({ url }) => repositoryIdentity(url));
  if ([...ours].some((identity) => byIdentity.has(identity))) return undefined;

  const names = new Set([...ours].map(lastName));
  const guesses = [...byIdentity].map(([identity, used]) => {
    const folders = [...new Set(used.map(({ path }) => posix.normalize(path)))].filter((path) => !/^\.\/?$/.test(path));
    const here = folders.filter((path) => fleet.snapshot.resolve(path)).length;
    const isNamesake = names.has(lastName(identity));
    const isLikely = isNamesake || ours.size === 0 || here >= ENOUGH_FOLDERS;
    return {
      url: used[0]?.url ?? "",
      certain: isLikely && here * 2 >= folders.length,
      score: here * 2 + Number(isNamesake),
    };
  });
  return guesses.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)[0];
}

/** A set's URLs, each with the fixed start of every path that the set names. */
function usesInSet(spec: string): { url: string; path: string }[] {
  const paths = [...spec.matchAll(/"path":"([\w./-]+?)(?:"|\/[^/"]*[*{])/g)].map(([, path = ""]) => path);
  return [...spec.matchAll(/"repoURL":"([^"{]+)"/g)].flatMap(([, url = ""]) => paths.map((path) => ({ url, path })));
}

function lastName(identity: string): string {
  return identity.slice(identity.lastIndexOf("/") + 1);
}
