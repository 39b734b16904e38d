import { expect, test } from "vitest";
import { branchTip, findDefaultBranch, mergeBase, remoteUrls } from "../../src/git/history.ts";
import { openRepository } from "../../src/git/repository.ts";
import { commit, createRepository, git } from "../support/repository.ts";
import { testHost } from "../support/snapshot.ts";

const directory = createRepository({ file: "1" }, "https://ci:token@git.example.com/fleet.git");
const [first, second] = [git(directory, "rev-parse", "HEAD"), commit(directory, { file: "2" })];
const repository = await openRepository(directory, testHost());

test("a remote's URL is given without its token", async () => {
  git(directory, "remote", "add", "upstream", "git@git.example.com:other.git");
  expect(await remoteUrls(repository)).toEqual(["https://git.example.com/fleet.git", "git@git.example.com:other.git"]);
});

test("a remote that is written with a shorthand is also given in full", async () => {
  const clone = createRepository({}, "hub:team/fleet");
  git(clone, "config", "url.https://git.example.com/.insteadOf", "hub:");
  const urls = await remoteUrls(await openRepository(clone, testHost()));
  expect(urls).toEqual(["hub:team/fleet", "https://git.example.com/team/fleet"]);
});

test("origin's word on branches comes before the clone's", async () => {
  expect([await findDefaultBranch(repository), await branchTip(repository, "main")]).toEqual(["main", second]);
  for (const name of ["main", "trunk"]) git(directory, "update-ref", `refs/remotes/origin/${name}`, first);
  git(directory, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk");
  expect([await findDefaultBranch(repository), await branchTip(repository, "main")]).toEqual(["trunk", first]);
  expect(await branchTip(repository, "main^0")).toBeUndefined();
});

test("what names no commit does not end later reads", async () => {
  for (const name of ["nothing", "@{upstream}", "HEAD@{99}", "--all", "HEAD\nHEAD", "HEAD:file"])
    expect(await repository.commitOf(name), name).toBeUndefined();
  expect([await repository.commitOf("HEAD^"), await repository.commitOf("HEAD@{1}")]).toEqual([first, first]);
});

test("a merge base that cannot be found says what to do", async () => {
  const unrelated = git(directory, "commit-tree", "-m", "Unrelated", "HEAD^{tree}");
  await expect(mergeBase(repository, second, "release")).rejects.toThrow("There is no branch release here. Fetch it");
  await expect(mergeBase(repository, unrelated, "main")).rejects.toThrow("no commit in common with main. Pass --base");
});
