// Fetches one commit as a git pack, which can be cached as a single file, and opens such a pack.

import fs from "node:fs/promises";
import path from "node:path";
import { runGit } from "../../git/command.ts";
import type { FetchLfs } from "../../git/lfs.ts";
import { openRepository } from "../../git/repository.ts";
import type { Host } from "../../model/host.ts";
import type { Fetched } from "../../model/sources.ts";
import type { NotEvaluatedError } from "../../support/errors.ts";
import { MAX_DOWNLOAD_BYTES } from "../../support/limits.ts";
import { spendBytes } from "../transport/budget.ts";
import { shownUrl, tooLarge } from "../transport/failures.ts";
import type { Download } from "../transport/store.ts";
import type { AskServer, GitResponse } from "./access.ts";
import { FULL_COMMIT, unknownRevision } from "./revision.ts";

interface Wanted {
  readonly repoURL: string;
  readonly commit: string;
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
/** Not a bare repository, which git refuses to find under `safe.bareRepository = explicit`. */
const PACKS = ".git/objects/pack";
const COMMIT_LENGTH = 40;
const HEADER_LENGTH = COMMIT_LENGTH + 4;
const MEASURE_EVERY_MS = 250;

/** Gives the commit's full id, the size of the pack's index, the index and the pack. */
export async function fetchCommit(wanted: Wanted, ask: AskServer, host: Host): Promise<Download> {
  const cwd = await emptyRepository(host);
  const packs = path.join(cwd, PACKS);
  const excess = new AbortController();
  // Git has no limit on what it fetches, and would fill the disk.
  const measure = async (): Promise<void> => {
    if ((await largestFileIn(packs)) > MAX_DOWNLOAD_BYTES) excess.abort(tooLargeAt(wanted));
  };
  const timer = setInterval(() => void measure(), MEASURE_EVERY_MS);
  try {
    const { credentialed } = await fetchInto(
      { cwd, signal: AbortSignal.any([host.signal, excess.signal]) },
      wanted,
      ask,
    );
    await measure();
    excess.signal.throwIfAborted();
    const parsed = await runGit(["rev-parse", "--verify", "--quiet", `${wanted.commit}^{commit}`], { cwd, host });
    if (parsed.code !== 0) throw unknownRevision(wanted.commit, wanted.repoURL);

    const stem = path.join(packs, (await fs.readdir(packs)).find((name) => name.endsWith(".idx"))?.slice(0, -4) ?? "");
    spendBytes((await fs.stat(`${stem}.pack`)).size, host);
    const [index, pack] = await Promise.all([fs.readFile(`${stem}.idx`), fs.readFile(`${stem}.pack`)]);
    const header = Buffer.alloc(HEADER_LENGTH, parsed.stdout);
    header.writeUInt32BE(index.length, COMMIT_LENGTH);
    return { bytes: Buffer.concat([header, index, pack]), credentialed };
  } finally {
    clearInterval(timer);
    await fs.rm(cwd, { recursive: true, force: true, maxRetries: 3 });
  }
}

export async function openPack({ bytes, credentialed }: Download, host: Host, fetchLfs: FetchLfs): Promise<Fetched> {
  const revision = bytes.toString("latin1", 0, COMMIT_LENGTH);
  const packStart = HEADER_LENGTH + bytes.readUInt32BE(COMMIT_LENGTH);
  const directory = await emptyRepository(host);
  const stem = path.join(directory, PACKS, `pack-${revision}`);
  await fs.writeFile(`${stem}.idx`, bytes.subarray(HEADER_LENGTH, packStart));
  await fs.writeFile(`${stem}.pack`, bytes.subarray(packStart));
  await fs.writeFile(path.join(directory, ".git", "shallow"), `${revision}\n`);
  const repository = await openRepository(directory, host, { fetchLfs });
  return { snapshot: await repository.snapshot(revision), revision, credentialed };
}

/** The least that git takes for a repository. `git init` would cost a process, and copy the runner's hooks. */
export async function emptyRepository(host: Host): Promise<string> {
  const directory = await fs.mkdtemp(path.join(host.scratch, "git-"));
  await fs.mkdir(path.join(directory, PACKS), { recursive: true });
  await fs.mkdir(path.join(directory, ".git", "refs"));
  await fs.writeFile(path.join(directory, ".git", "HEAD"), "ref: refs/heads/unborn\n");
  return directory;
}

async function fetchInto(
  place: { cwd: string; signal: AbortSignal },
  { repoURL, commit }: Wanted,
  ask: AskServer,
): Promise<GitResponse> {
  if (FULL_COMMIT.test(commit)) {
    const answer = await ask(repoURL, { command: [...FETCH, "--depth=1"], refs: [commit], ...place });
    if (answer.unavailable !== "fetching by commit") return answer;
  }
  return ask(repoURL, { command: FETCH, refs: ["refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*"], ...place });
}

/** Git renames and removes files meanwhile. */
async function largestFileIn(folder: string): Promise<number> {
  const names = await fs.readdir(folder).catch(() => []);
  const stats = await Promise.all(names.map((name) => fs.stat(path.join(folder, name)).catch(() => undefined)));
  return Math.max(0, ...stats.map((stat) => stat?.size ?? 0));
}

function tooLargeAt({ repoURL }: Wanted): NotEvaluatedError {
  return tooLarge(`${shownUrl(repoURL)} (which --repo-map can stand in for)`);
}
