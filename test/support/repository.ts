import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { type Files, temporaryFolder, writeFiles } from "./files.ts";

export const REPO_URL = "https://github.com/example/fleet.git";

const IDENTITY = { NAME: "Test", EMAIL: "test@example.com" };
// A commit of many files would otherwise leave a `git gc` running.
const NO_UPKEEP = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "maintenance.auto", GIT_CONFIG_VALUE_0: "false" };
const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null", ...NO_UPKEEP };
for (const role of ["AUTHOR", "COMMITTER"]) {
  for (const [field, value] of Object.entries(IDENTITY)) Object.assign(env, { [`GIT_${role}_${field}`]: value });
}

export function git(directory: string, ...args: string[]) {
  return execFileSync("git", args, { cwd: directory, env, encoding: "utf8", maxBuffer: Infinity }).trim();
}

/** Commits these edits on the current branch, and gives the commit's id. */
export function commit(directory: string, files: Files) {
  addCommit(directory, files);
  return git(directory, "rev-parse", "HEAD");
}

/** Without the id, which costs a process. The tests make thousands of repositories. */
export function addCommit(directory: string, files: Files) {
  writeFiles(directory, files);
  git(directory, "add", "--all", "--force");
  git(directory, "commit", "--quiet", "--allow-empty", "--message", "Edit");
}

/** A real repository with these files on main. */
export function createRepository(files: Files, url = REPO_URL) {
  const directory = temporaryFolder();
  git(directory, "init", "--quiet", "--template=", "--initial-branch=main");
  const remote = `[remote "origin"]\nurl = ${JSON.stringify(url)}\nfetch = +refs/heads/*:refs/remotes/origin/*\n`;
  fs.appendFileSync(path.join(directory, ".git/config"), remote);
  addCommit(directory, files);
  return directory;
}

/** A repository with `base` on main, checked out on a branch that adds the `head` edits. */
export function createPullRequest(base: Files, head: Files) {
  const directory = createRepository(base);
  git(directory, "checkout", "--quiet", "-b", "pull-request");
  addCommit(directory, head);
  return directory;
}
