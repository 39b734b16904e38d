import { changedFiles } from "../git/changed-files.ts";
import type { Snapshot } from "../model/snapshot.ts";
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
  /** The same files, if the change does no more than edit their content. Undefined otherwise: see `onlyEdits`. */
  readonly editedFiles: readonly string[] | undefined;
  /** The target branch holds no Application, so the default branch gives them, and the config too if it has none. */
  readonly isRenderedBranch: boolean;
  /** Both sides, as if every branch that an Application follows were equal to that side. */
  onEveryBranch(): Both<Side>;
  /** The same, but only for the branches that are not yet at the head. */
  promoted(): Both<Side>;
  /** The same sides, with other URLs for this repository. */
  withUrls(urls: readonly string[]): Sides;
}

export async function openSides(run: Run, revisions: Both<Revision>): Promise<Sides> {
  const snapshots = { base: revisions.base.snapshot, head: revisions.head.snapshot };
  const defaults = await defaultBranchInPlaceOf(snapshots.base, run);
  const isRenderedBranch = defaults !== undefined;
  const withConfig = defaults && !hasConfig(snapshots.base, run) ? { base: defaults, head: defaults } : snapshots;
  const configs = await loadConfigs(run.options, withConfig);
  const changed = changedFiles(snapshots.base, snapshots.head);
  const editedFiles = (await onlyEdits(changed, snapshots, configs)) ? changed : undefined;

  function withUrls(urls: readonly string[]): Sides {
    const open = (isPromotedTo?: IsPromotedTo): Both<Side> => {
      const at = (end: "base" | "head"): Side =>
        openSide(run, { end, revision: revisions[end], config: configs[end], urls, isPromotedTo, isRenderedBranch });
      const base = at("base");
      return { base, head: revisions.head === revisions.base ? base : at("head") };
    };
    return {
      ...open(),
      run,
      configs,
      urls,
      changedFiles: changed,
      editedFiles,
      isRenderedBranch,
      onEveryBranch: once(() => open(() => true)),
      promoted: once(() => open(({ commit }) => revisions.head.workingTree || commit !== revisions.head.commit)),
      withUrls,
    };
  }
  return withUrls([...run.urls, ...(configs.base.repoUrls ?? [])]);
}

/**
 * Whether the change can only reach what reads one of its files at base. It can reach more if it adds or deletes a file
 * (which may match a glob), edits the config, or makes a file too large for the chart that holds it.
 */
async function onlyEdits(
  changed: readonly string[],
  { base, head }: Both<Snapshot>,
  configs: Configs,
): Promise<boolean> {
  const isEdit = (path: string): boolean =>
    path !== ".gitmodules" && [base, head].every((side) => side.entry(path)?.kind === "file");
  const editsConfig = changed.includes(head.resolve(configs.path)?.path ?? configs.path);
  // A plugin's discovery command can read any file, so any edit may change which tool renders a source.
  const hasDiscoveryCommand = configs.base.plugins?.some(({ spec }) => spec.discover?.find?.command?.length);
  if (editsConfig || hasDiscoveryCommand || !changed.every(isEdit)) return false;
  const entries = changed.flatMap((path) => head.entry(path) ?? []);
  const sizes = await Promise.all(entries.map((entry) => head.size(entry).catch(asFault)));
  return sizes.every((size) => typeof size === "number" && size <= HELM_FILE_BYTES);
}
