import { changedFiles } from "../git/changed-files.ts";
import { type Configs, loadConfigs } from "./configs.ts";
import type { Revision, Session } from "./session.ts";
import { editedFiles } from "./inputs.ts";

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

export async function endsOf(session: Session, base: Revision, head: Revision): Promise<Ends> {
  const configs = await loadConfigs(session.options, { base: base.snapshot, head: head.snapshot });
  const changed = changedFiles(base.snapshot, head.snapshot);
  const editsConfig = changed.includes(head.snapshot.resolve(configs.path)?.path ?? configs.path);
  // A command that picks a plugin can read any file, and so any edit may change what renders a source.
  const readsAnything = configs.base.plugins?.some(({ spec }) => spec.discover?.find?.command?.length);
  return {
    base,
    head,
    configs,
    urls: [...session.urls, ...(configs.base.repoUrls ?? [])],
    changedFiles: changed,
    edited: editsConfig || readsAnything ? undefined : editedFiles(changed, base.snapshot, head.snapshot),
  };
}
