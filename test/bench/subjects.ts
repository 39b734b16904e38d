import fs from "node:fs";
import path from "node:path";
import { temporaryFolder } from "../support/files.ts";
import { commit, createRepository, git, REPO_URL } from "../support/repository.ts";
import type { Generated } from "./fleets.ts";

/** A repository whose branch `change`, which is checked out, is one commit on top of `main`. */
export interface Subject {
  repo: string;
  url: string;
}

export function stageGenerated({ base, edit }: Generated): Subject {
  const repo = createRepository(base);
  git(repo, "checkout", "--quiet", "-b", "change");
  commit(repo, edit);
  // As in a fresh clone.
  git(repo, "gc", "--quiet");
  return { repo, url: REPO_URL };
}

export interface Clone {
  base?: string;
  head: string;
  url?: string;
  config?: string;
}

/** Copies two commits' trees from a clone, which is only read. The config is committed, since the Action takes no other. */
export function stageClone(source: string, given: Clone): Subject {
  const { head, base = `${head}^`, url = git(source, "remote", "get-url", "origin") } = given;
  const repo = createRepository({}, url);
  const objects = path.resolve(source, git(source, "rev-parse", "--git-path", "objects"));
  fs.writeFileSync(path.join(repo, ".git/objects/info/alternates"), `${objects}\n`);
  const config: Record<string, string> = given.config ? { ".wetdiff.yaml": fs.readFileSync(given.config, "utf8") } : {};
  for (const [branch, revision] of Object.entries({ main: base, change: head })) {
    git(repo, "checkout", "--quiet", "-B", branch);
    git(repo, "read-tree", "--reset", "-u", git(source, "rev-parse", `${revision}^{tree}`));
    commit(repo, config);
  }
  return { repo, url };
}

/** A cache that one run may add to, and that leaves the original as it is. */
export function copyOf(folder: string) {
  const copy = temporaryFolder();
  fs.cpSync(folder, copy, { recursive: true });
  return copy;
}
