import { repositoryIdentity } from "../argocd/repository-url.ts";
import type { Config } from "../config/schema.ts";
import { findDefaultBranch, remoteUrls } from "../git/history.ts";
import type { FetchLfs } from "../git/lfs.ts";
import { openOrigin, type OriginRemote } from "../git/origin.ts";
import { openRepository, type Repository } from "../git/repository.ts";
import type { Host } from "../model/host.ts";
import type { DiffOptions, RunOptions } from "../model/options.ts";
import type { Binaries } from "../model/sources.ts";
import { openBinaries } from "../remote/binaries.ts";
import { openRemoteSources, type RemoteSources } from "../remote/sources.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { openRenderer, type Renderer } from "../render/renderer.ts";
import { redactError } from "../secrets/index.ts";
import { NotEvaluatedError, UsageError } from "../support/errors.ts";
import { retainSharedCaches } from "../support/shared-cache.ts";
import { openHost } from "../system/host.ts";
import { type ExternalLookups, openExternalLookups } from "./external-lookups.ts";
import { type FindPin, pinFinder } from "./pins.ts";

/** What one run of a command shares between its two sides. */
export interface Run {
  readonly options: RunOptions & Pick<DiffOptions, "all">;
  readonly host: Host;
  readonly repository: Repository;
  readonly origin: OriginRemote;
  readonly remote: RemoteSources;
  readonly binaries: Binaries;
  readonly lookups: ExternalLookups;
  /** The URLs of this repository that flags or remotes give. */
  readonly urls: readonly string[];
  readonly defaultBranch: string;
  readonly targetBranch: string;
  readonly findPin: FindPin;
  /** The run's one renderer. The first call decides which plugins it has. */
  renderer(trusted: Config, base?: Snapshot): Renderer;
}

/** Runs a command, and leaves no process and no temporary file behind, however it ends. */
export async function withRun<T>(
  options: RunOptions & Pick<DiffOptions, "all">,
  command: (run: Run) => Promise<T>,
): Promise<T> {
  const host = openHost(options);
  const releaseSharedCaches = retainSharedCaches();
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
    const lookups = openExternalLookups();
    const binaries = lookups.watchBinaries(openBinaries({ host, paths: options.binaries }));
    const origin = openOrigin(repository);
    const result = await command({
      options,
      host,
      repository,
      origin,
      findPin: pinFinder({ repository, origin, host, urls }),
      remote,
      binaries,
      lookups,
      urls,
      defaultBranch: defaultBranch ?? targetBranch,
      targetBranch,
      renderer: ({ plugins = [] }, base) =>
        (renderer ??= openRenderer({ host, binaries, plugins, base, skipsNothing: options.all })),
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
    releaseSharedCaches();
    host.close();
  }
}

/** Whether what took a credential to fetch is to be shown as counts only. */
export function hidesPrivate({ options }: Run, trusted: Config): boolean {
  return options.publicReport === true && !trusted.showPrivateSources;
}
