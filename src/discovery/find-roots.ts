import { posix } from "node:path";
import type { Config, InstanceConfig, RootConfig } from "../config/schema.ts";
import { loadInstance } from "../fleet/load-instance.ts";
import { type InstanceSpec, missingPartOf, rootId, withDefaults } from "../fleet/spec.ts";
import { buildOptionsInSettings, type Trust, type TrustedSettings, trustedSettingsOf } from "../fleet/trust.ts";
import { readableText } from "../git/readable-text.ts";
import { RESOURCE_FIELDS } from "../kubernetes/kustomization.ts";
import { parseDocument } from "../kubernetes/yaml/index.ts";
import { isAmong, PACKAGE_FILE } from "../queries/inputs.ts";
import { MAY_CHANGE_ROOTS, NAMES_SOURCE } from "../queries/prefilters.ts";
import type { Both } from "../sides/revisions.ts";
import type { Sides } from "../sides/sides.ts";
import { asFault } from "../support/errors.ts";
import { isEqual, valueAt } from "../support/json.ts";
import { once } from "../support/memo.ts";
import type { Discovery } from "./discover.ts";
import { pairInstances } from "./instances/pair-instances.ts";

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

/**
 * Whether the head must have the same roots as the base. An edit can add or remove a root only if the file names one of
 * Argo CD's objects, changes what it includes, gains or loses every `repoURL`, or is read by a passed-over candidate.
 */
async function keepsRoots(
  { base, head, editedFiles: edited, configs }: Sides,
  found: () => Promise<Discovery>,
): Promise<boolean> {
  if (!edited) return false;
  if (configs.base.instances) return true;
  const areHarmless = edited.map(async (path) => {
    const texts = [base, head].flatMap(({ snapshot }) =>
      [snapshot.entry(path) ?? []].flat().map((entry) => readableText(snapshot, entry)),
    );
    const [before, after] = await Promise.all(texts);
    if (before === undefined || after === undefined || MAY_CHANGE_ROOTS.test(before + after)) return false;
    if (NAMES_SOURCE.test(before) !== NAMES_SOURCE.test(after)) return false;
    return !PACKAGE_FILE.test(path) || isEqual(partsNamedIn(before), partsNamedIn(after));
  });
  if ((await Promise.all(areHarmless)).includes(false)) return false;
  const watched = new Set((await found()).watched);
  return !edited.some((path) => isAmong(path, watched));
}

/** What a kustomization or a chart includes. */
function partsNamedIn(text: string): unknown {
  try {
    const content = parseDocument(text);
    return [...RESOURCE_FIELDS, "helmCharts", "dependencies"].map((key) => valueAt(content, key));
  } catch (error) {
    return asFault(error).message;
  }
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
