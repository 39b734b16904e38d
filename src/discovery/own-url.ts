import { posix } from "node:path";
import { sourcesOf } from "../argocd/application.ts";
import { repositoryIdentity } from "../argocd/repository-url.ts";
import type { Assumption } from "../model/assumption.ts";
import type { Instance } from "../model/fleet.ts";
import { pathsNamedBy } from "../render/named-paths.ts";
import type { Sides } from "../sides/sides.ts";
import { toJsonText } from "../support/json.ts";
import { groupBy } from "../support/memo.ts";
import { COMMON_REPOSITORY_NAME, ENOUGH_FOLDERS, ENOUGH_PATHS } from "./heuristics.ts";

export interface UrlGuess {
  readonly url: string;
  /** Sure enough to use: the URL has this repository's name or its folders, as a fork's upstream does. */
  readonly certain: boolean;
}

/** The URLs by which Applications name this repository, though they are none of its remotes. */
export interface OwnUrls {
  /** Set when no Application names any of the remotes, as in a fork. */
  readonly guess?: UrlGuess;
  /** See `otherSpellings`. */
  readonly spellings: readonly string[];
  /** The base has no Applications, so the guess is from the head's, and holds for no other pull request. */
  readonly isFromHead?: boolean;
}

/** Every URL of this repository. Roots are rendered with the first as their `repoURL`. */
export function urlsIn({ guess, spellings }: OwnUrls, given: readonly string[]): string[] {
  return [...(guess?.certain ? [guess.url] : []), ...given, ...spellings];
}

/** One place where an Application or a set names a git repository. */
interface Use {
  readonly url: string;
  readonly path: string;
  /** Unknown for a set. */
  readonly revision?: string;
}

/** When no Application names this repository by any of `urls`: the URL that they seem to know it by. */
export function guessOwnUrl(instances: readonly Instance[], urls: readonly string[]): UrlGuess | undefined {
  const ours = new Set(urls.map(repositoryIdentity));
  const byIdentity = usesByIdentity(instances);
  if ([...ours].some((identity) => byIdentity.has(identity))) return undefined;

  const names = new Set([...ours].map(lastName));
  const guesses = [...byIdentity].map(([identity, used]) => {
    const { here, all } = countPaths(used, instances);
    const hasOurName = names.has(lastName(identity));
    const isLikely = hasOurName || ours.size === 0 || here >= ENOUGH_FOLDERS;
    return {
      url: used[0]?.url ?? "",
      certain: isLikely && here >= all * ENOUGH_PATHS,
      score: here * 2 + Number(hasOurName),
    };
  });
  return guesses.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)[0];
}

/**
 * The URLs on other hosts or ports by which some Applications name this repository: an SSH alias, a proxy or a mirror.
 * On one host, another path is another repository, such as a fork's upstream.
 */
export function otherSpellings(instances: readonly Instance[], { urls, configs, run }: Sides): string[] {
  const ours = urls.map(repositoryIdentity);
  const mapped = (run.options.repoMap ?? []).map(({ url }) => repositoryIdentity(url));
  const followsTarget = ({ revision = "" }: Use): boolean => ["", "HEAD", run.targetBranch].includes(revision);
  return [...usesByIdentity(instances)].flatMap(([identity, used]) => {
    const sameName = ours.filter((own) => lastName(own) === lastName(identity));
    if (sameName.length === 0 || mapped.includes(identity)) return [];
    if (
      ours.some((own) => hostOf(own) === hostOf(identity) && (own === identity || ownerOf(own) !== ownerOf(identity)))
    )
      return [];
    const { here, all } = countPaths(used, instances);
    const hasOurOwner = sameName.some((own) => ownerOf(own) === ownerOf(identity));
    const isMirror =
      !configs.base.repoUrls &&
      !COMMON_REPOSITORY_NAME.test(lastName(identity)) &&
      here > 0 &&
      here === all &&
      used.every(followsTarget);
    return (hasOurOwner && here >= all * ENOUGH_PATHS) || isMirror ? (used[0]?.url ?? []) : [];
  });
}

export function spellingAssumption(url: string): Assumption {
  return {
    fact: "repository",
    message: `${url} is taken to be this repository, since it has its name and its folders.`,
    config: `repoUrls: [${JSON.stringify(url)}]`,
  };
}

function usesByIdentity(instances: readonly Instance[]): Map<string, Use[]> {
  const applications = instances.flatMap((instance) => instance.applications);
  const uses: Use[] = [
    ...applications.flatMap(({ manifest }) => {
      const sources = sourcesOf(manifest).map(({ source }) => source);
      // A source with a `ref` names no folder, but other sources name its files.
      const bare = sources.flatMap(({ repoURL = "", targetRevision: revision, ref }) =>
        ref ? { repoURL, revision, path: "" } : [],
      );
      const named = pathsNamedBy(sources).filter(
        ({ kind, isRequired, repoURL }) =>
          isRequired && (kind === "directory" || bare.some((each) => each.repoURL === repoURL)),
      );
      return [...named, ...bare].flatMap(({ repoURL: url, path, revision }) => (url ? { url, path, revision } : []));
    }),
    ...instances.flatMap(({ sets }) => sets.flatMap(({ definition }) => usesInSet(toJsonText(definition.object.spec)))),
  ];
  return groupBy(uses, ({ url }) => repositoryIdentity(url));
}

/** How many distinct paths are named, and how many of them this repository has. */
function countPaths(used: readonly Use[], [instance]: readonly Instance[]): { here: number; all: number } {
  const paths = [...new Set(used.map(({ path }) => posix.normalize(path)))].filter((path) => !/^\.\/?$/.test(path));
  return { here: paths.filter((path) => instance?.snapshot.resolve(path)).length, all: paths.length };
}

/** A set's URLs, each with the fixed start of every path that the set names. */
function usesInSet(spec: string): Use[] {
  const paths = [...spec.matchAll(/"path":"([\w./-]+?)(?:"|\/[^/"]*[*{])/g)].map(([, path = ""]) => path);
  return [...spec.matchAll(/"repoURL":"([^"{]+)"/g)].flatMap(([, url = ""]) => paths.map((path) => ({ url, path })));
}

function lastName(identity: string): string {
  return identity.slice(identity.lastIndexOf("/") + 1);
}

function ownerOf(identity: string): string | undefined {
  return identity.split("/").slice(1).at(-2);
}

/** With its port. */
function hostOf(identity: string): string | undefined {
  return identity.split("/")[0];
}
