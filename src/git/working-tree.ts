import fs from "node:fs";
import path from "node:path";
import type { Host } from "../model/host.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { UsageError } from "../support/errors.ts";
import type { Repository } from "./repository.ts";

/** The user's settings that would write to their repository, run a hook, or refuse a file for its line ends. */
const OVERRIDES = ["core.splitIndex=false", "core.fsmonitor=false", "core.hooksPath=/dev/null", "core.safecrlf=false"];

/**
 * The working tree as `git add --all` would stage it: untracked files too, ignored ones not.
 * The staging goes to a copy of the index and an object folder of our own, so the user's repository is only read.
 */
export async function snapshotWorkingTree(repository: Repository, host: Host): Promise<Snapshot> {
  const folder = fs.mkdtempSync(path.join(host.scratch, "working-tree-"));
  const env = { GIT_INDEX_FILE: path.join(folder, "index"), GIT_OBJECT_DIRECTORY: path.join(folder, "objects") };
  fs.mkdirSync(path.join(env.GIT_OBJECT_DIRECTORY, "info"), { recursive: true });
  fs.writeFileSync(path.join(env.GIT_OBJECT_DIRECTORY, "info", "alternates"), `${repository.paths.objects}\n`);
  if (fs.existsSync(repository.paths.index)) {
    // Git compares the index's own time with each file's to notice an edit made within the same second.
    fs.cpSync(repository.paths.index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
  }

  const staging = await repository.withEnvironment(env);
  const run = async (...args: string[]): Promise<string> => {
    const { code, stdout, stderr } = await staging.git([...OVERRIDES.flatMap((setting) => ["-c", setting]), ...args]);
    if (code === 0) return stdout.toString().trim();
    throw new UsageError(
      `The working tree cannot be read: ${stderr.trim()}. Name a commit instead, with --head or --ref.`,
    );
  };
  await run("add", "--all");
  // A partial clone would otherwise fetch every file that it lacks.
  return staging.snapshot(await run("write-tree", "--missing-ok"));
}
