import type { FindOptions, Fleet } from "../discovery/find-instances.ts";
import { lacksClusters } from "../fleet/assumed-clusters/index.ts";
import type { InstanceInputs, InstancePair } from "../fleet/instance-pair.ts";
import { type TrustedSettings, trustedSettingsOf } from "../fleet/trust.ts";
import { openCache, type Visibility } from "../render/run/cache.ts";
import { secretDigestsOf } from "../secrets/index.ts";
import { type Lookup, stillHold } from "../sides/external-lookups.ts";
import { hidesPrivate } from "../sides/run.ts";
import type { Sides } from "../sides/sides.ts";
import { BUILD_ID } from "../support/build.ts";
import { toJsonText } from "../support/json.ts";
import { hashOf } from "../system/hash.ts";
import type { InstancePlan } from "./plan-instance.ts";
import { untouchedAppsWithSecrets } from "./secret-sources.ts";

// Most pull requests edit a file or two, which most instances do not read. Such an instance's part of the plan is the same
// for every pull request from that base. So it is stored, and used again by any change that leaves its inputs alone.

export interface InstanceCache {
  /** What an earlier run found at this base. */
  readonly base: FindOptions["cached"];
  has(instance: InstancePair): boolean;
  /** The stored part, or else the one that `plan` makes, which is stored if the change leaves the instance alone. */
  cached(instance: InstancePair, plan: () => Promise<InstancePlan>): Promise<InstancePlan>;
  /** Writes what was stored, for the next run from this base. */
  save(fleet: Fleet): Promise<void>;
}

interface Entry {
  readonly plan: InstancePlan;
  readonly inputs: InstanceInputs;
  readonly trusted: TrustedSettings;
}

/** All that is stored for one base. */
interface Stored extends Pick<NonNullable<FindOptions["cached"]>, "discovery" | "ownUrls"> {
  readonly entries: readonly (readonly [name: string, Entry])[];
  /** What the base asked of other revisions, repositories and binaries. A different answer makes all of it stale. */
  readonly lookups: readonly Lookup[];
}

export interface InstanceCacheOptions {
  /** `fill` stores parts and takes none. */
  readonly mode: "use" | "fill" | "off";
  /** The command renders every Application, so the digests of their secret values cost nothing more. */
  readonly rendersAll?: boolean;
}

export async function openInstanceCache(
  sides: Sides,
  { mode, rendersAll }: InstanceCacheOptions,
): Promise<InstanceCache> {
  const { run } = sides;
  const { host, options } = run;
  const isOn = mode !== "off" && options.cacheDir !== undefined && sides.reachesOnlyReaders;
  const [files, key] = [openCache(host), keyOf(sides)];
  const read = (visibility: Visibility): string | undefined =>
    isOn && mode === "use" ? files.read(key, visibility) : undefined;
  const shared = read("shared");
  const text = shared ?? read("private");
  const found = text === undefined ? undefined : (JSON.parse(text) as Stored);
  const stored =
    found && (await stillHold(found.lookups, { ...sides.base.sources, ...run.binaries })) ? found : undefined;
  const entries = new Map(stored?.entries);
  let hasMoreToSave = stored?.ownUrls === undefined;
  let hasAllClusters = true;

  function entryFor(instance: InstancePair): Entry | undefined {
    const entry = entries.get(instance.name);
    return entry && instance.isUntouchedWith(entry.inputs) ? entry : undefined;
  }

  async function put(instance: InstancePair, plan: InstancePlan): Promise<void> {
    const { base } = await instance.onMerge();
    // Only `diff` and `check` infer the clusters that git lacks, so another command's part would be wrong for them.
    if (!options.assumesClusters && lacksClusters(base)) return void (hasAllClusters = false);
    const inputs = await instance.inputs();
    if (!inputs) return;
    const apps = await untouchedAppsWithSecrets(instance);
    const areRendered = apps.every((app) => rendersAll && app.instance === base);
    const secretDigests = areRendered ? await secretDigestsOf(apps) : undefined;
    entries.set(instance.name, { plan: { ...plan, secretDigests }, inputs, trusted: trustedSettingsOf(base) });
    hasMoreToSave = true;
  }

  return {
    base: stored && { ...stored, trusted: new Map(stored.entries.map(([name, { trusted }]) => [name, trusted])) },
    has: (instance) => entryFor(instance) !== undefined,
    async cached(instance, plan) {
      const entry = entryFor(instance);
      if (entry) return entry.plan;
      const made = await plan();
      if (isOn && !made.isTouched) await put(instance, made);
      return made;
    },
    async save({ discovery: { instances, passedOver, watched }, areRootsUnchanged, ownUrls }) {
      const lookups = run.lookups.all();
      // After a failed read, a later run may be able to read the file, and would find more.
      if (!isOn || !hasMoreToSave || !areRootsUnchanged || !lookups || host.failedReads.size > 0) return;
      const areUrlsKnown = hasAllClusters && !ownUrls.isFromHead;
      // The roots and the parts hold only for the URLs that they were found with.
      if (!areUrlsKnown && (ownUrls.guess?.certain || ownUrls.spellings.length > 0)) return;
      const discovery = { instances, passedOver, watched };
      const record: Stored = { discovery, ownUrls: areUrlsKnown ? ownUrls : undefined, entries: [...entries], lookups };
      const isPrivate = (text !== undefined && shared === undefined) || run.lookups.tookCredentials();
      files.write(key, isPrivate ? "private" : "shared", toJsonText(record));
      await files.close();
    },
  };
}

/** The base's tree, and all else that decides what wetdiff makes of it. */
function keyOf({ run, base, configs, urls }: Sides): string {
  const { host, options, targetBranch, defaultBranch } = run;
  const flags = [targetBranch, defaultBranch, host.offline, options.repoMap, hidesPrivate(run, configs.base)];
  return hashOf(["instances", BUILD_ID, base.snapshot.entry("")?.id, configs.base, configs.path, urls, flags]);
}
