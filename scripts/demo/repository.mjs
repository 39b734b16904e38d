import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { ROOT } from "../paths.mjs";

// With a fixed author and date, the commits have the same ids everywhere.
const SIGNATURE = { NAME: "Example", EMAIL: "example@example.com", DATE: "2026-01-01T00:00:00Z" };

/** Makes a repository with examples/fleet on main, checked out on the branch pull-request, which adds its edits. */
export function createExampleRepository(directory) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  for (const [field, value] of Object.entries(SIGNATURE))
    env[`GIT_AUTHOR_${field}`] = env[`GIT_COMMITTER_${field}`] = value;
  const git = (...args) => execFileSync("git", args, { cwd: directory, env });
  const commit = (example, message) => {
    fs.cpSync(path.join(ROOT, "examples", example), directory, { recursive: true });
    git("add", "--all");
    git("commit", "--quiet", "--message", message);
  };

  fs.mkdirSync(directory, { recursive: true });
  git("init", "--quiet", "--initial-branch=main");
  git("remote", "add", "origin", "https://github.com/example/fleet.git");
  commit("fleet", "Deploy the shop");
  git("checkout", "--quiet", "-b", "pull-request");
  commit("pull-request", "Release the storefront");
}
