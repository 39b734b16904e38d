import { changedFiles } from "../git/changed-files.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { type ReadPaths, untouchedTest } from "../queries/inputs.ts";
import { HELM_FILE_BYTES } from "../render/helm/size-limits.ts";
import { asFault } from "../support/errors.ts";
import { once } from "../support/memo.ts";
import { type Configs, loadConfigs } from "./configs.ts";
import { defaultBranchInPlaceOf, hasConfig } from "./rendered-branch.ts";
import type { Both, Revision } from "./revisions.ts";
import type { Run } from "./run.ts";
import { type IsPromotedTo, openSide, type Side } from "./side.ts";

/** The base and the head of a change, and what differs between them. For a command at one ref, both are one object. */
export interface Sides extends Both<Side> {
  readonly run: Run;
  readonly configs: Configs;
  /** Every URL of this repository. */
  readonly urls: readonly string[];
  /** Added, edited and deleted, in byte order. */
  readonly changedFiles: readonly string[];
  /** Those of them that only one side has. */
  readonly addedOrDeleted: readonly string[];
  /** The change affects only what reads a changed file, or would read a new one. An edit to the config, say, affects more. */
  readonly reachesOnlyReaders: boolean;
  /** Whether the change leaves alone all that something at base depends on. Never, unless it `reachesOnlyReaders`. */
  leavesAlone(paths: ReadPaths): boolean;
  /** The target branch holds no Application, so the default branch gives them, and the config too if it has none. */
  readonly isRenderedBranch: boolean;
  /** Both sides, as if every branch that an Application follows were equal to that side. */
  onEveryBranch(): Both<Side>;
  /** The same, but only for the branches that are not yet at the head. */
  promoted(): Both<Side>;
  /** The same sides, with other URLs for this repository. */
  withUrls(urls: readonly string[]): Sides;
}

const KARGO_API = "kargo.akuity.io/v1";

export async function openSides(run: Run, revisions: Both<Revision>): Promise<Sides> {
  const snapshots = { base: revisions.base.snapshot, head: revisions.head.snapshot };
  const defaults = await defaultBranchInPlaceOf(snapshots.base, run);
  const isRenderedBranch = defaults !== undefined;
  const withConfig = defaults && !hasConfig(snapshots.base, run) ? { base: defaults, head: defaults } : snapshots;
  const configs = await loadConfigs(run.options, withConfig);
  const changed = changedFiles(snapshots.base, snapshots.head);
  const addedOrDeleted = changed.filter((path) => !snapshots.base.entry(path) || !snapshots.head.entry(path));
  const files = { changedFiles: changed, addedOrDeleted };
  const reachesOnlyReaders = await affectsOnlyItsReaders(files, snapshots, configs);
  const leavesAlone = reachesOnlyReaders ? untouchedTest(changed, addedOrDeleted) : (): boolean => false;

  function withUrls(urls: readonly string[]): Sides {
    const open = (isPromotedTo?: IsPromotedTo): Both<Side> => {
      const at = (end: "base" | "head", before?: Side["before"]): Side => {
        const related = isPromotedTo ? { isPromotedTo, onMerge: onMerge[end] } : { before };
        return openSide(run, {
          end,
          revision: revisions[end],
          config: configs[end],
          urls,
          isRenderedBranch,
          ...related,
        });
      };
      const base = at("base");
      const before = reachesOnlyReaders && !run.options.all ? { side: base, leavesAlone } : undefined;
      return { base, head: revisions.head === revisions.base ? base : at("head", before) };
    };
    const onMerge: Both<Side> = open();
    return {
      ...onMerge,
      run,
      configs,
      urls,
      ...files,
      reachesOnlyReaders,
      leavesAlone,
      isRenderedBranch,
      onEveryBranch: once(() => open(() => true)),
      promoted: once(() => open(({ commit }) => revisions.head.workingTree || commit !== revisions.head.commit)),
      withUrls,
    };
  }
  return withUrls([...run.urls, ...(configs.base.repoUrls ?? [])]);
}

/**
 * A change can reach further if it touches a symlink, a submodule, the config or a Kargo Stage, or makes a file too
 * large for the chart that holds it.
 */
async function affectsOnlyItsReaders(
  { changedFiles: changed, addedOrDeleted }: Pick<Sides, "changedFiles" | "addedOrDeleted">,
  { base, head }: Both<Snapshot>,
  configs: Configs,
): Promise<boolean> {
  const entries = [base, head].flatMap((side) =>
    changed.flatMap((path) => side.entry(path) ?? []).map((entry) => ({ side, entry })),
  );
  const changesConfig = [base, head].some((side) => changed.includes(side.resolve(configs.path)?.path ?? configs.path));
  // A plugin's discovery command can read any file, so any edit may change which tool renders a source.
  const hasDiscoveryCommand = configs.base.plugins?.some(({ spec }) => spec.discover?.find?.command?.length);
  if (changesConfig || hasDiscoveryCommand) return false;
  if (entries.some(({ entry: { kind, path } }) => kind !== "file" || path === ".gitmodules")) return false;
  // Through a symlink to a folder, a new file has a second path.
  const leadsToFile = (link: string): boolean => [base, head].every((side) => side.resolve(link)?.kind === "file");
  if (addedOrDeleted.length > 0 && ![...base.links.keys()].every(leadsToFile)) return false;
  const contents = await Promise.all(entries.map(({ side, entry }) => side.read(entry).catch(asFault)));
  return contents.every(
    (bytes) => Buffer.isBuffer(bytes) && bytes.length <= HELM_FILE_BYTES && !bytes.includes(KARGO_API),
  );
}
