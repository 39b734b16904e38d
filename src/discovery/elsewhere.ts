import { posix } from "node:path";
import { repositoryIdentity } from "../argocd/repository-url.ts";
import type { InstanceSpec } from "../fleet/spec.ts";
import type { Fetched, Sources } from "../model/sources.ts";
import type { Side } from "../sides/side.ts";
import type { Sides } from "../sides/sides.ts";
import { asFault } from "../support/errors.ts";
import { toJsonText } from "../support/json.ts";
import { memoize } from "../support/memo.ts";
import { searchedFiles, textOrEmpty } from "./candidates/scan.ts";
import { discover, type Discovery } from "./discover.ts";
import { SCHEMA_CATALOG } from "./heuristics.ts";
import { definitionsUnder, type RenderedCandidate } from "./roots/rendered-candidate.ts";

// Finds the Applications that deploy this repository's files and are defined outside the change: in a repository of
// `--repo-map`, or on the default branch when the target branch holds only rendered manifests.

/** The instances found there, each root with its `repoURL`. Those that `own` already leads to are left out. */
export async function instancesElsewhere(sides: Sides, own: Discovery): Promise<InstanceSpec[]> {
  const { base, run, isRenderedBranch } = sides;
  const mapped = (run.options.repoMap ?? [])
    .filter(({ url }) => !base.isOwnUrl(url) && !SCHEMA_CATALOG.test(repositoryIdentity(url)))
    .map(({ url }) => ({ repoURL: url, targetRevision: "HEAD" }));
  const defaultBranch = { repoURL: base.self.repoURL, targetRevision: run.defaultBranch };
  const places = isRenderedBranch && own.instances.length === 0 ? [defaultBranch, ...mapped] : mapped;

  const known = new Set(own.asBase?.instances.flatMap(({ roots }) => namesUnder(roots)));
  const found: InstanceSpec[] = [];
  for (const place of places) {
    const side = await sideAt(place, base);
    if (!side || (place !== defaultBranch && !(await mentionsRepository(side, sides.urls)))) continue;
    const { instances, asBase } = await discover({ side, trust: "own", isOneOfSeveral: false });
    const wanted = (asBase?.instances ?? []).filter(
      ({ roots }) => deploysFrom(roots, base) && !namesUnder(roots).every((name) => known.has(name)),
    );
    for (const name of wanted.flatMap(({ roots }) => namesUnder(roots))) known.add(name);
    for (const instance of instances.filter(({ name }) => wanted.some((each) => each.name === name)))
      found.push({ ...instance, roots: instance.roots.map((root) => ({ ...place, ...root })) });
  }
  return found;
}

/** One instance here and one elsewhere, in one namespace, are the same Argo CD. */
export function withInstancesElsewhere(own: Discovery, others: readonly InstanceSpec[]): Discovery {
  const [[here], [there]] = [own.instances, others];
  if (!there) return own;
  if (here?.namespace === there.namespace && own.instances.length + others.length === 2) {
    const instances = [{ ...here, roots: [...here.roots, ...there.roots] }];
    return { ...own, instances, continues: new Map([[here.name, own.continues?.get(here.name) ?? there.name]]) };
  }
  const taken = new Set(own.instances.map(({ name }) => name));
  const named = others.map((instance) => {
    const repository = posix.basename(repositoryIdentity(instance.roots[0]?.repoURL ?? ""));
    const name = taken.has(instance.name) ? `${repository}-${instance.name}` : instance.name;
    taken.add(name);
    return { ...instance, name };
  });
  const continues = new Map([...(own.continues ?? []), ...named.map(({ name }) => [name, name] as const)]);
  return { ...own, instances: [...own.instances, ...named], continues };
}

/** Another repository or branch as if it were the one under review, which is how discovery tells what renders what. */
async function sideAt(self: Side["self"], base: Side): Promise<Side | undefined> {
  const tree = await base.sources.git(self.repoURL, self.targetRevision).catch(asFault);
  if (tree instanceof Error) return undefined;
  const isOwnUrl = base.isOwnUrl(self.repoURL)
    ? base.isOwnUrl
    : (url: string) => repositoryIdentity(url) === repositoryIdentity(self.repoURL);
  const fetches = new Map<string, Promise<Fetched>>();
  const git: Sources["git"] = (url, revision, options) =>
    memoize(fetches, toJsonText([url, revision, options?.tagPrefix ?? ""]), async (): Promise<Fetched> => {
      const fetched = await base.sources.git(url, revision, options);
      const local = fetched.revision === tree.revision ? "side" : "pinned";
      return { ...fetched, branch: undefined, local: isOwnUrl(url) ? local : undefined };
    });
  const { exclude } = base.config;
  const config = isOwnUrl === base.isOwnUrl ? base.config : { ...base.config, exclude: { ...exclude, paths: [] } };
  const revision = { snapshot: tree.snapshot, commit: tree.revision, workingTree: false };
  return { ...base, ...revision, self, isOwnUrl, config, sources: { ...base.sources, git } };
}

/** Spares rendering a repository that was mapped only for its charts. */
async function mentionsRepository(other: Side, urls: readonly string[]): Promise<boolean> {
  const names = urls.map((url) => posix.basename(repositoryIdentity(url)));
  const texts = await Promise.all(searchedFiles(other).map((file) => textOrEmpty(file, other.snapshot)));
  return texts.some((text) => names.some((name) => text.toLowerCase().includes(name)));
}

function deploysFrom(roots: readonly RenderedCandidate[], { isOwnUrl }: Side): boolean {
  return roots.flatMap(definitionsUnder).some(({ object }) =>
    toJsonText(object)
      .match(/(?<="repoURL":")[^"]+/g)
      ?.some(isOwnUrl),
  );
}

function namesUnder(roots: readonly RenderedCandidate[]): string[] {
  return roots.flatMap(definitionsUnder).map(({ namespace, name }) => `${namespace}/${name}`);
}
