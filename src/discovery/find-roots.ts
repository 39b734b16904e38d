import { posix } from "node:path";
import type { Config, InstanceConfig, RootConfig } from "../config/schema.ts";
import { loadInstance } from "../fleet/load-instance.ts";
import { type InstanceSpec, missingPartOf, rootId, withDefaults } from "../fleet/spec.ts";
import { buildOptionsInSettings, type Trust, type TrustedSettings, trustedSettingsOf } from "../fleet/trust.ts";
import type { Both } from "../sides/revisions.ts";
import type { Sides } from "../sides/sides.ts";
import { once } from "../support/memo.ts";
import type { Discovery } from "./discover.ts";
import { pairInstances } from "./instances/pair-instances.ts";
import { keepsRoots } from "./keeps-roots.ts";

/** The roots of each instance on both sides. Nothing under them is loaded yet. */
export interface Roots {
  readonly pairs: readonly { readonly specs: Both<InstanceSpec>; readonly trust: Both<Trust> }[];
  /** The head's. */
  readonly discovery: Discovery;
  /** The change cannot make or unmake a root, so the head was not searched. */
  readonly areRootsUnchanged: boolean;
}

/** What the cache may know of the base. It is used only if the change cannot make or unmake a root. */
export interface CachedRoots {
  readonly discovery: Pick<Discovery, "instances" | "passedOver" | "watched">;
  /** By instance. */
  readonly trusted: ReadonlyMap<string, TrustedSettings>;
}

/** Takes each side's roots from its config, or discovers them. */
export async function findRoots(sides: Sides, cached: CachedRoots | undefined): Promise<Roots> {
  const { configs } = sides;
  // A file that an Application renders from another branch is no root, though that branch may not have it yet.
  const search = async (end: "base" | "head", trust: Trust, before?: Discovery): Promise<Discovery> =>
    (await import("./discover.ts")).discover(
      { side: sides.onEveryBranch()[end], trust, isOneOfSeveral: false },
      before,
    );
  const foundAtBase = once(() => search("base", "own"));
  const elsewhere = once(async () => (await import("./elsewhere.ts")).instancesElsewhere(sides, await foundAtBase()));
  const completed = async (own: Discovery): Promise<Discovery> =>
    (await import("./elsewhere.ts")).withInstancesElsewhere(own, await elsewhere());
  const rootsByBaseAlone = once(async () => configured(configs.base) ?? completed(await foundAtBase()));

  // Where only one side's config lists the instances, it lists them for both.
  const addsList = configs.head.instances && !configs.base.instances && sides.changedFiles.length > 1;
  const unlisted = addsList ? leftOut(await rootsByBaseAlone(), configs.head) : [];
  const listed = {
    base: onTheirBranch(configured(configs.base, configs.head, unlisted), sides),
    head: onTheirBranch(configured(configs.head, configs.base, unlisted), sides),
  };
  const areRootsUnchanged = await keepsRoots(sides, async () => listed.base ?? cached?.discovery ?? rootsByBaseAlone());
  const usable = areRootsUnchanged ? cached : undefined;
  const before = listed.base ?? usable?.discovery ?? (await rootsByBaseAlone());

  // If the pull request itself brings the list of instances, the settings in it are not trusted.
  const areBaseRootsTrusted = configs.base.instances !== undefined || !listed.base;
  const trusted = once(async () =>
    trustedSettingsAtBase(areBaseRootsTrusted ? before : await rootsByBaseAlone(), sides, usable),
  );
  const discovery =
    listed.head ?? (areRootsUnchanged ? before : await completed(await search("head", trusted, await foundAtBase())));
  const pairs = pairInstances(before, discovery, configs).map(({ borrowed, ...specs }) => ({
    specs,
    trust: { base: areBaseRootsTrusted && !borrowed ? ("own" as const) : trusted, head: trusted },
  }));
  return { pairs, discovery, areRootsUnchanged };
}

/** The settings that any instance has at base. Asked for only when the head needs one that lifts a sandbox. */
async function trustedSettingsAtBase(
  { instances }: Discovery,
  sides: Sides,
  cached: CachedRoots | undefined,
): Promise<TrustedSettings> {
  const options = { side: sides.onEveryBranch().base, trust: "own", isOneOfSeveral: false } as const;
  const all = await Promise.all(
    instances.map(
      async (spec) => cached?.trusted.get(spec.name) ?? trustedSettingsOf(await loadInstance(spec, options)),
    ),
  );
  return {
    buildOptions: [
      ...buildOptionsInSettings(sides.configs.base.settings ?? {}),
      ...all.flatMap((each) => each.buildOptions),
    ],
    assumed: all.flatMap((each) => each.assumed),
  };
}

function configured(
  config: Config,
  other: Config = config,
  more: readonly InstanceConfig[] = [],
): Discovery | undefined {
  const listed = config.instances ?? other.instances;
  return (
    listed && { instances: [...listed, ...more].map((instance) => withDefaults(instance, config)), passedOver: [] }
  );
}

/** The config's roots that a rendered branch lacks are read from the default branch. */
function onTheirBranch(listed: Discovery | undefined, { isRenderedBranch, base, run }: Sides): Discovery | undefined {
  if (!listed || !isRenderedBranch) return listed;
  const place = { repoURL: base.self.repoURL, targetRevision: run.defaultBranch };
  const moved = (root: RootConfig): RootConfig =>
    root.repoURL === undefined && (root.path === "." || missingPartOf(root, base.snapshot))
      ? { ...root, ...place, targetRevision: root.targetRevision ?? place.targetRevision }
      : root;
  return { ...listed, instances: listed.instances.map((each) => ({ ...each, roots: each.roots.map(moved) })) };
}

/** The base's roots that a first list of instances omits. A change must not hide its other edits behind that list. */
function leftOut(discovered: Discovery, config: Config): InstanceConfig[] {
  const listed = configured(config)?.instances ?? [];
  const roots = listed.flatMap((instance) => instance.roots);
  const isListed = (root: RootConfig): boolean =>
    roots.some(
      (each) =>
        rootId(each) === rootId(root) ||
        (each.repoURL === root.repoURL &&
          (posix.dirname(root.path) === each.path ||
            (each.directory?.recurse === true && root.path.startsWith(`${each.path}/`)))),
    );
  return discovered.instances.flatMap(({ name, namespace, roots: own }) => {
    const omitted = own.filter((root) => !isListed(root));
    const distinct = listed.some((instance) => instance.name === name) ? `${name}-unlisted` : name;
    return omitted.length > 0 ? [{ name: distinct, namespace, roots: omitted }] : [];
  });
}
