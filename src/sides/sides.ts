import { changedFiles } from "../git/changed-files.ts";
import { asFault } from "../support/errors.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { HELM_FILE_BYTES } from "../render/helm/size-limits.ts";
import { type Configs, loadConfigs } from "./configs.ts";
import type { Revision, Run } from "./run.ts";
import { editedFiles } from "../queries/inputs.ts";

/** The two ends of a change. For one ref, both are the same object. */
export interface Ends {
  readonly base: Revision;
  readonly head: Revision;
  readonly configs: Configs;
  /** Every URL of this repository. */
  readonly urls: readonly string[];
  readonly changedFiles: readonly string[];
  /** The same files, if the change does no more than edit them, the config is not among them, and what reads them can be told. */
  readonly edited: readonly string[] | undefined;
}

export async function endsOf(session: Run, base: Revision, head: Revision): Promise<Ends> {
  const configs = await loadConfigs(session.options, { base: base.snapshot, head: head.snapshot });
  const changed = changedFiles(base.snapshot, head.snapshot);
  const editsConfig = changed.includes(head.snapshot.resolve(configs.path)?.path ?? configs.path);
  // A command that picks a plugin can read any file, and so any edit may change what renders a source.
  const readsAnything = configs.base.plugins?.some(({ spec }) => spec.discover?.find?.command?.length);
  const edited = editsConfig || readsAnything ? undefined : editedFiles(changed, base.snapshot, head.snapshot);
  return {
    base,
    head,
    configs,
    urls: [...session.urls, ...(configs.base.repoUrls ?? [])],
    changedFiles: changed,
    edited: edited && (await fitHelm(edited, head.snapshot)) ? edited : undefined,
  };
}

/** A file that outgrows Helm's limit breaks its chart, though nothing at base reads it. */
async function fitHelm(paths: readonly string[], snapshot: Snapshot): Promise<boolean> {
  const entries = paths.flatMap((path) => snapshot.entry(path) ?? []);
  const sizes = await Promise.all(entries.map((entry) => snapshot.size(entry).catch(asFault)));
  return sizes.every((size) => typeof size === "number" && size <= HELM_FILE_BYTES);
}
