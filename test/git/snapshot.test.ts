import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { changedFiles } from "../../src/git/changed-files.ts";
import { openRepository } from "../../src/git/repository.ts";
import { temporaryFolder } from "../support/files.ts";
import { commit, createRepository, git } from "../support/repository.ts";
import { snapshotOf, testHost } from "../support/snapshot.ts";

const ODD_NAMES = [
  "a b.yaml",
  "-rf",
  "tab\there",
  "new\nline",
  'quo"te',
  "back\\slash",
  "ünï/日本",
  "😀",
  "ｚ",
  "__proto__",
];

test("odd names are listed in git's order, read and checked out as they are", async () => {
  const snapshot = await snapshotOf(Object.fromEntries(ODD_NAMES.map((name) => [name, name])));
  const files = snapshot.descendants("").filter(({ kind }) => kind === "file");
  const sorted = ODD_NAMES.toSorted((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  expect(files.map((file) => file.path)).toEqual(sorted);
  expect(await Promise.all(files.map((file) => snapshot.text(file)))).toEqual(sorted);
  const root = temporaryFolder();
  await snapshot.checkout([""], root);
  expect(sorted.map((name) => fs.readFileSync(path.join(root, name), "utf8"))).toEqual(sorted);
});

test("files of any size come back whole when asked for at once, and text loses its BOM", async () => {
  const files = { empty: "", large: "0123456789\n".repeat(100_000), header: "abc123 blob 3\n", marked: "\uFEFFa" };
  const snapshot = await snapshotOf(files);
  const read = await Promise.all(Object.keys(files).map((name) => snapshot.read(snapshot.entry(name)!)));
  expect(read.map(String)).toEqual(Object.values(files));
  expect(await snapshot.text(snapshot.entry("marked")!)).toBe("a");
});

describe("symlinks", async () => {
  const snapshot = await snapshotOf({
    "real/deep/file": "text",
    "real/other": "other",
    "app/file": { link: "../folder/file" },
    folder: { link: "real/deep" },
    "app/sibling": { link: "../folder/../other" },
    dangling: { link: "nothing" },
    loop: { link: "loop" },
    absolute: { link: "/outside" },
    climbing: { link: "../outside" },
    "real/up": { link: ".." },
    chained: { link: "real/up/../outside" },
  });

  test("are followed as the kernel would, and never out of the snapshot", () => {
    expect(snapshot.resolve("app/file")?.path).toBe("real/deep/file");
    expect(snapshot.resolve("app/sibling")?.path).toBe("real/other");
    for (const name of ["dangling", "loop", "absolute", "climbing", "chained", "../real", "/real"])
      expect(snapshot.resolve(name), name).toBeUndefined();
    expect(snapshot.escapingLinks).toEqual(["absolute", "chained", "climbing"]);
  });

  test.each([
    ["app/file", "text"],
    ["app/sibling", "other"],
    ["folder/file", "text"],
  ])("%s is checked out with what it leads to", async (name, text) => {
    const root = temporaryFolder();
    await snapshot.checkout([name], root);
    expect(fs.readFileSync(path.join(root, name), "utf8")).toBe(text);
  });

  test("that leave are never checked out", async () => {
    const root = temporaryFolder();
    await snapshot.checkout([""], root);
    expect(fs.readdirSync(root).sort()).toEqual(["app", "dangling", "folder", "loop", "real"]);
  });
});

test("changed files include a new mode, and a file that becomes a folder", async () => {
  const directory = createRepository({ same: "1", edited: "1", gone: "1", script: "1", grows: "1" });
  const base = git(directory, "rev-parse", "HEAD");
  fs.chmodSync(path.join(directory, "script"), 0o755);
  const head = commit(directory, { edited: "2", gone: null, grows: null, "grows/leaf": "1" });
  const repository = await openRepository(directory, testHost());
  const changed = changedFiles(await repository.snapshot(base), await repository.snapshot(head));
  expect(changed).toEqual(["edited", "gone", "grows", "grows/leaf", "script"]);
});

test("a crafted tree's .git and .. entries are left out", async () => {
  const directory = createRepository({ "kept/file": "text" });
  const repository = await openRepository(directory, testHost());
  const inner = git(directory, "rev-parse", "HEAD:kept");
  const input = [".git", "..", ".GIT", "kept"].map((name) => `040000 tree ${inner}\t${name}\n`).join("");
  const tree = (await repository.git(["mktree"], { input })).stdout.toString().trim();
  expect((await repository.snapshot(tree)).descendants("").map((entry) => entry.path)).toEqual(["kept", "kept/file"]);
});
