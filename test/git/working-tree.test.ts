import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { openRepository } from "../../src/git/repository.ts";
import { snapshotWorkingTree } from "../../src/git/working-tree.ts";
import { readFiles, temporaryFolder, writeFiles } from "../support/files.ts";
import { createRepository, git } from "../support/repository.ts";
import { testHost } from "../support/snapshot.ts";

async function workingFiles(directory: string, env = {}) {
  const host = testHost({ env: { ...process.env, ...env } });
  const snapshot = await snapshotWorkingTree(await openRepository(directory, host), host);
  const files = snapshot.descendants("").filter(({ kind }) => kind === "file");
  return Object.fromEntries(await Promise.all(files.map(async (file) => [file.path, await snapshot.text(file)])));
}

test("holds staged, unstaged and untracked files, and changes no byte of the checkout or its git folder", async () => {
  const directory = createRepository({ ".gitignore": "ignored", staged: "1", "sub/edited": "1", deleted: "1" });
  git(directory, "config", "core.splitIndex", "true");
  writeFiles(directory, { staged: "2" });
  git(directory, "add", "staged");
  writeFiles(directory, { "sub/edited": "2", deleted: null, untracked: "2", ignored: "2" });
  const hook = path.join(directory, ".git/hooks/post-index-change");
  writeFiles(directory, { ".git/hooks/post-index-change": "#!/bin/sh\ntouch hooked\n" });
  fs.chmodSync(hook, 0o755);
  const before = readFiles(directory);
  const files = await workingFiles(path.join(directory, "sub"));
  expect(files).toEqual({ ".gitignore": "ignored", staged: "2", "sub/edited": "2", untracked: "2" });
  expect(readFiles(directory)).toEqual(before);
});

test("has the line ends that a commit would have", async () => {
  const directory = createRepository({ ".gitattributes": "* text eol=lf" });
  git(directory, "config", "core.safecrlf", "true");
  expect((await workingFiles(writeFiles(directory, { file: "a\r\nb\r\n" }))).file).toBe("a\nb\n");
});

test("is read before the first commit", async () => {
  const directory = writeFiles(temporaryFolder(), { file: "1" });
  git(directory, "init", "--quiet");
  expect(await workingFiles(directory)).toEqual({ file: "1" });
});

test("of a sparse, linked work tree keeps the files that are not checked out", async () => {
  const [directory, linked] = [createRepository({ "here/file": "1", "away/file": "1" }), temporaryFolder()];
  git(directory, "worktree", "add", "--quiet", "--detach", linked);
  git(linked, "sparse-checkout", "set", "here");
  expect(await workingFiles(writeFiles(linked, { "here/file": "2" }))).toEqual({ "here/file": "2", "away/file": "1" });
});

test("is the named repository's, even inside another one's hook", async () => {
  const other = path.join(createRepository({ other: "1" }), ".git");
  const env = { GIT_DIR: other, GIT_INDEX_FILE: path.join(other, "index") };
  expect(await workingFiles(createRepository({ own: "1" }), env)).toEqual({ own: "1" });
});
