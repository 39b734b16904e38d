import { repositoryIdentity } from "../argocd/repository-url.ts";
import type { Config } from "../config/schema.ts";
import { findDefaultBranch, remoteUrls } from "../git/history.ts";
import type { FetchLfs } from "../git/lfs.ts";
import { openOrigin, type Origin } from "../git/origin.ts";
import { openRepository, type Repository } from "../git/repository.ts";
import { snapshotWorkingTree } from "../git/working-tree.ts";
import { NotEvaluatedError, UsageError } from "../support/errors.ts";
import type { Host } from "../model/host.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { Binaries } from "../model/sources.ts";
import { openBinaries } from "../remote/binaries.ts";
import { FULL_COMMIT } from "../remote/git/revision.ts";
import { openRemoteSources, type RemoteSources } from "../remote/sources.ts";
import { openRenderer, type Renderer } from "../render/renderer.ts";
import { redactError } from "../secrets/index.ts";
import { openHost } from "../system/host.ts";
import { type ExternalLookups, openExternalLookups } from "./external-lookups.ts";
import type { DiffOptions, RunOptions } from "../model/options.ts";

/** What one command's sides have in common. */
export interface Run {
  readonly options: RunOptions;
  readonly host: Host;
  readonly repository: Repository;
  readonly origin: Origin;
  readonly remote: RemoteSources;
  readonly binaries: Binaries;
  readonly ledger: ExternalLookups;
  /** The URLs of this repository that flags or remotes give. */
  readonly urls: readonly string[];
  readonly defaultBranch: string;
  readonly targetBranch: string;
  /** The run's one renderer. The first call decides which plugins it has. */
  renderer(trusted: Config): Renderer;
}

/** A commit, or the working tree on top of one. */
export interface Revision {
  readonly commit: string;
  readonly snapshot: Snapshot;
  readonly workingTree: boolean;
}

/** Runs a command, and leaves no process and no temporary file behind, however it ends. */
export async function withRun<T>(
  options: RunOptions & Pick<DiffOptions, "all">,
  command: (session: Run) => Promise<T>,
): Promise<T> {
  const host = openHost(options);
  let renderer: Renderer | undefined;
  try {
    const token = options.gitToken;
    const fetchLfs: FetchLfs = (pointer, path) => remote.ownLfsFile(pointer, path);
    const repository = await openRepository(options.repo, host, { token, fetchLfs });
    const [urls, defaultBranch] = await Promise.all([
      options.repoUrls?.length ? options.repoUrls : remoteUrls(repository),
      options.defaultBranch ?? findDefaultBranch(repository),
    ]);
    const targetBranch = (options.targetBranch ?? defaultBranch ?? "main").replace(/^(refs\/heads|origin)\//, "");
    const remote = openRemoteSources({
      host,
      repoMap: options.repoMap,
      token,
      ownUrls: urls,
      identify: repositoryIdentity,
    });
    const ledger = openExternalLookups();
    const binaries = ledger.watchBinaries(openBinaries({ host, paths: options.binaries }));
    const result = await command({
      options,
      host,
      repository,
      origin: openOrigin(repository),
      remote,
      binaries,
      ledger,
      urls,
      defaultBranch: defaultBranch ?? targetBranch,
      targetBranch,
      renderer: ({ plugins = [] }) =>
        (renderer ??= openRenderer({ host, binaries, plugins, skipsNothing: options.all })),
    });
    await renderer?.close();
    // A result that was reached with its processes killed is no result.
    options.signal?.throwIfAborted();
    return result;
  } catch (error) {
    options.signal?.throwIfAborted();
    const fatal =
      error instanceof NotEvaluatedError ? new UsageError(`${error.message} ${error.remedy}`, { cause: error }) : error;
    if (fatal instanceof Error) redactError(fatal);
    throw fatal;
  } finally {
    host.close();
  }
}

/** Whether what took a credential to fetch is to be shown as counts only. */
export function hidesPrivate({ options }: Run, trusted: Config): boolean {
  return options.publicReport === true && !trusted.showPrivateSources;
}

/** With no ref, the working tree; in a repository that has none, HEAD. */
export async function openRevision(session: Run, ref: string | undefined): Promise<Revision> {
  const { repository, host } = session;
  if (ref === undefined && repository.hasWorkTree) {
    const [commit = "", snapshot] = await Promise.all([
      repository.commitOf("HEAD"),
      snapshotWorkingTree(repository, host),
    ]);
    return { commit, snapshot, workingTree: true };
  }
  const commit = await commitNamed(session, ref ?? "HEAD");
  return { commit, snapshot: await repository.snapshot(commit), workingTree: false };
}

async function commitNamed({ repository, origin, host, options }: Run, ref: string): Promise<string> {
  const found = (await repository.commitOf(ref)) ?? (await repository.commitOf(`refs/remotes/origin/${ref}`));
  if (found) return found;
  // The Action's base is never in a depth-1 checkout, so it is fetched even where sources are not.
  const mayFetch = FULL_COMMIT.test(ref) && (!host.offline || options.gitToken !== undefined);
  const complaint = mayFetch ? await origin.complaintAbout(ref) : undefined;
  if (mayFetch && complaint === undefined) return ref;
  const cause = mayFetch ? `, and origin did not give it (${complaint})` : "";
  throw new UsageError(`"${ref}" names no commit in ${repository.directory}${cause}. Check its spelling, or fetch it.`);
}
