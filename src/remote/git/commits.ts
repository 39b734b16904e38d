import fs from "node:fs/promises";
import path from "node:path";
import { runGit } from "../../git/command.ts";
import { openRepository } from "../../git/repository.ts";
import type { Host } from "../../model/host.ts";
import { MAX_DOWNLOAD_BYTES } from "../../model/limits.ts";
import { once, remember } from "../../model/memo.ts";
import type { Fetched } from "../../model/sources.ts";
import type { Network } from "../network.ts";
import { limitFailure, shownUrl } from "../transport/failures.ts";
import type { Download } from "../transport/store.ts";
import { type AskServer, openGitAccess } from "./access.ts";
import type { GitTrust } from "./logins.ts";
import { FULL_COMMIT, parseRefs, type Refs, resolveRevision, unknownRevision } from "./revision.ts";
import { routesTo } from "./url.ts";

export interface GitReference {
  readonly repoURL: string;
  /** Equal for every spelling of the URL. */
  readonly identity: string;
  readonly revision: string;
  readonly tagPrefix?: string;
}

/** With a limit of 1, git keeps what it fetches as one pack. */
const FETCH = [
  "-c",
  "fetch.unpackLimit=1",
  "-c",
  "gc.auto=0",
  "-c",
  "maintenance.auto=false",
  "fetch",
  "--quiet",
  "--no-tags",
  "--no-recurse-submodules",
];
const COMMIT_LENGTH = 40;
const HEADER_LENGTH = COMMIT_LENGTH + 4;

/**
 * Fetches single commits from git servers. The cache holds each as a pack with its index, never as a repository,
 * whose configuration could run commands and whose damage could not be told.
 */
export function openCommits(network: Network, trust: GitTrust): (wanted: GitReference) => Promise<Fetched> {
  const { host, store } = network;
  const ask = openGitAccess(host, trust);
  const nowhere = once(() => emptyRepository(host));
  const parsedRefs = new WeakMap<Download, Refs>();
  const opened = new WeakMap<Download, Promise<Fetched>>();

  async function refsOf({ repoURL, identity }: GitReference): Promise<Refs> {
    const listing = await store.current({ key: ["refs", identity], subject: shownUrl(repoURL) }, async () => {
      const { stdout, credentialed } = await ask(repoURL, { command: ["ls-remote"], cwd: await nowhere() });
      return { bytes: stdout, credentialed };
    });
    return remember(parsedRefs, listing, () => parseRefs(listing.bytes.toString()));
  }

  return async (reference) => {
    const { repoURL, identity, revision, tagPrefix } = reference;
    routesTo(repoURL);
    const refs = FULL_COMMIT.test(revision) ? new Map<string, string>() : await refsOf(reference);
    const commit = resolveRevision(revision, refs, tagPrefix);
    if (!commit) throw unknownRevision(revision, repoURL);
    const wanted = { key: ["commit", identity, commit], subject: `${shownUrl(repoURL)} at ${revision || "HEAD"}` };
    const download = await store.fixed(wanted, () => fetchCommit({ repoURL, commit }, ask, host));
    return remember(opened, download, () => openPack(download, host));
  };
}

/** Gives the commit's full id, the size of the pack's index, the index and the pack. */
async function fetchCommit(wanted: { repoURL: string; commit: string }, ask: AskServer, host: Host): Promise<Download> {
  const { repoURL, commit } = wanted;
  const cwd = await emptyRepository(host);
  const shallow = { command: [...FETCH, "--depth=1"], refs: [commit], cwd };
  let answer = FULL_COMMIT.test(commit) ? await ask(repoURL, shallow) : undefined;
  if (!answer || answer.lacks === "fetching by commit") {
    answer = await ask(repoURL, {
      command: FETCH,
      refs: ["refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*"],
      cwd,
    });
  }
  const parsed = await runGit(["rev-parse", "--verify", "--quiet", `${commit}^{commit}`], { cwd, host });
  if (parsed.code !== 0) throw unknownRevision(commit, repoURL);

  const folder = path.join(cwd, "objects", "pack");
  const stem = path.join(folder, (await fs.readdir(folder)).find((name) => name.endsWith(".idx"))?.slice(0, -4) ?? "");
  if ((await fs.stat(`${stem}.pack`)).size > MAX_DOWNLOAD_BYTES) {
    throw limitFailure(
      `${shownUrl(repoURL)} (which --repo-map can stand in for)`,
      `${MAX_DOWNLOAD_BYTES / 2 ** 20} MiB`,
    );
  }
  const [index, pack] = await Promise.all([fs.readFile(`${stem}.idx`), fs.readFile(`${stem}.pack`)]);
  await fs.rm(cwd, { recursive: true });
  const header = Buffer.alloc(HEADER_LENGTH, parsed.stdout);
  header.writeUInt32BE(index.length, COMMIT_LENGTH);
  return { bytes: Buffer.concat([header, index, pack]), credentialed: answer.credentialed };
}

async function openPack({ bytes, credentialed }: Download, host: Host): Promise<Fetched> {
  const revision = bytes.toString("latin1", 0, COMMIT_LENGTH);
  const packStart = HEADER_LENGTH + bytes.readUInt32BE(COMMIT_LENGTH);
  const directory = await emptyRepository(host);
  const stem = path.join(directory, "objects", "pack", `pack-${revision}`);
  await fs.writeFile(`${stem}.idx`, bytes.subarray(HEADER_LENGTH, packStart));
  await fs.writeFile(`${stem}.pack`, bytes.subarray(packStart));
  await fs.writeFile(path.join(directory, "shallow"), `${revision}\n`);
  const repository = await openRepository(directory, host);
  return { snapshot: await repository.snapshot(revision), revision, credentialed };
}

/** The least that git takes for a bare repository. `git init` would cost a process, and copy the runner's hooks. */
async function emptyRepository(host: Host): Promise<string> {
  const directory = await fs.mkdtemp(path.join(host.scratch, "git-"));
  await fs.mkdir(path.join(directory, "objects", "pack"), { recursive: true });
  await fs.mkdir(path.join(directory, "refs"));
  await fs.writeFile(path.join(directory, "HEAD"), "ref: refs/heads/unborn\n");
  return directory;
}
