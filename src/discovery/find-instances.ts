import { type InstancePair, openInstancePair } from "../fleet/instance-pair.ts";
import type { Change, Instance } from "../model/fleet.ts";
import type { Sides } from "../sides/sides.ts";
import { UsageError } from "../support/errors.ts";
import type { Discovery } from "./discover.ts";
import { type CachedRoots, findRoots } from "./find-roots.ts";
import { guessOwnUrl, otherSpellings, type OwnUrls, urlsIn } from "./own-url.ts";
import { rootFindings } from "./setup-findings.ts";
import { unreadableFileFindings } from "./unreadable-files.ts";

/** Every Argo CD instance that the repository describes. */
export interface Fleet {
  /** With every URL by which the Applications name this repository. */
  readonly sides: Sides;
  readonly instances: readonly InstancePair[];
  /** The head's roots, and what was passed over. */
  readonly discovery: Discovery;
  /** The change cannot make or unmake a root, so `discovery` is the base's too. */
  readonly areRootsUnchanged: boolean;
  readonly ownUrls: OwnUrls;
}

export interface FindOptions {
  /** What an earlier run found at this base. */
  readonly cached?: CachedRoots & { readonly ownUrls?: OwnUrls };
  /** Load the head of every instance, even of one that reads no changed file. */
  readonly loadsEveryHead: boolean;
  /** Finding no Application is no error. */
  readonly mayBeEmpty?: boolean;
  /** Told of each instance that is loaded here, so that its renders can start while others load. */
  readonly onLoaded?: (head: Instance) => void;
}

/**
 * Takes the instances from the config, or discovers them, and pairs those of the two sides. Applications may name this
 * repository by a URL that is none of its remotes, which only shows once they are loaded. So unless the cache knows
 * those URLs, the instances are loaded here, and found again with each new URL.
 */
export async function findInstances(given: Sides, options: FindOptions): Promise<Fleet> {
  const known = options.cached?.ownUrls;
  let fleet = await pairUp(given, known ?? { spellings: [] }, options);
  if (known) return fleet;

  let changes = await loadAll(fleet, options);
  const bases = (): Instance[] => changes.map(({ base }) => base);
  const findAgain = async (ownUrls: OwnUrls): Promise<void> => {
    fleet = await pairUp(given, ownUrls, { ...options, cached: undefined });
    changes = await loadAll(fleet, options);
  };
  const guess = guessOwnUrl(bases().some(hasContent) ? bases() : changes.map(({ head }) => head), given.urls);
  if (guess?.certain) await findAgain({ guess, spellings: [] });
  // Once a parent can be read, its children may show yet another URL.
  for (let more; (more = otherSpellings(bases(), fleet.sides)).length > 0;)
    await findAgain({ guess, spellings: [...fleet.ownUrls.spellings, ...more] });

  const isEmpty = !changes.some(({ base, head }) => hasContent(base) || hasContent(head));
  if (isEmpty && !options.mayBeEmpty && (await unreadableFileFindings(fleet)).length === 0) throw nothingFound(fleet);
  return { ...fleet, ownUrls: { ...fleet.ownUrls, guess, isFromHead: !bases().some(hasContent) } };
}

async function pairUp(given: Sides, ownUrls: OwnUrls, { cached, loadsEveryHead }: FindOptions): Promise<Fleet> {
  const urls = urlsIn(ownUrls, given.urls);
  const sides = urls.length > given.urls.length ? given.withUrls(urls) : given;
  const { pairs, discovery, areRootsUnchanged } = await findRoots(sides, cached);
  const common = { sides, loadsHead: loadsEveryHead || !areRootsUnchanged, isOneOfSeveral: pairs.length > 1 };
  const instances = pairs.map(({ specs, trust }) => openInstancePair(specs, { ...common, trust }));
  return { sides, instances, discovery, areRootsUnchanged, ownUrls };
}

async function loadAll({ sides, instances }: Fleet, { onLoaded }: FindOptions): Promise<Change[]> {
  const done = sides.run.host.observer.task("load", "Applications");
  const loading = instances.map(async (instance) => {
    const change = await instance.onMerge();
    onLoaded?.(change.head);
    return change;
  });
  return Promise.all(loading).finally(done);
}

function hasContent({ applications, sets, rejects, roots }: Instance): boolean {
  return applications.length + sets.length + rejects.length > 0 || roots.some(({ fault }) => fault);
}

function nothingFound(fleet: Fleet): UsageError {
  const { path, head: config } = fleet.sides.configs;
  const passedOver = fleet.discovery.passedOver
    .slice(0, 5)
    .map((each) => `\n  Passed over ${each.path}: ${each.reason}.`);
  const missing = rootFindings(fleet)
    .map(({ message }) => message)
    .join(" ");
  const remedy = config.instances
    ? missing || `Check the roots in ${path}.`
    : `If this repository has some, list their roots under instances in ${path}. If another has them, give that root a repoURL, or pass --repo-map. If Terraform or Argo CD's UI made them, run \`wetdiff init --from\` with an export.`;
  return new UsageError(`No Argo CD Application or ApplicationSet was found. ${remedy}${passedOver.join("")}`);
}
