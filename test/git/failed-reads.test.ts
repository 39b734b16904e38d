import fs from "node:fs";
import path from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { openRepository } from "../../src/git/repository.ts";
import { blockers, outcomes, plan, valueFile, warmCache } from "../plan/support.ts";
import { type Files, temporaryFolder } from "../support/files.ts";
import { createPullRequest, createRepository, git, REPO_URL } from "../support/repository.ts";
import { application, chart, rootConfig, stream } from "../support/review.ts";
import { testHost } from "../support/snapshot.ts";

/** A blobless clone that has fetched all but these files, and whose origin is gone. */
function cloneWithout(repo: string, names: string[]) {
  const clone = temporaryFolder();
  git(repo, "config", "uploadpack.allowFilter", "true");
  git(clone, "clone", "--quiet", "--bare", "--filter=blob:none", `file://${repo}`, ".");
  const lacking = new Set(git(repo, "rev-parse", ...names).split("\n"));
  for (const line of git(repo, "cat-file", "--batch-check", "--batch-all-objects").split("\n")) {
    const [id, type] = line.split(" ");
    if (type !== "blob" || lacking.has(id)) continue;
    const loose = path.join("objects", id.slice(0, 2), id.slice(2));
    fs.cpSync(path.join(repo, ".git", loose), path.join(clone, loose));
  }
  git(clone, "remote", "set-url", "origin", `file://${clone}/gone`);
  return clone;
}

const options = { repoUrls: [REPO_URL], targetBranch: "main", defaultBranch: "main" };
let fleet: Files;
// What a file parses to is remembered by its id, so each test has files of its own.
beforeEach(({ task }) => {
  const own = `# ${task.id}\n`;
  fleet = {
    "argocd/a.yaml": own + stream(application("a")),
    "argocd/z.yaml": own + stream(application("z")),
    "apps/a/all.yaml": own + valueFile("a"),
    "apps/z/all.yaml": own + valueFile("z"),
  };
});
const editsZ = { "apps/z/all.yaml": valueFile("edited") };
const messages = ({ findings }) => findings.flatMap(({ blocking, message }) => (blocking ? message : [])).join("\n");

test("each missing blob fails alone, however many there are", async () => {
  const names = Array.from({ length: 40 }, (_, index) => `file-${index}`);
  const lacking = names.filter((_, index) => index % 2 === 0);
  const repo = createRepository(Object.fromEntries(names.map((name) => [name, name])));
  const clone = cloneWithout(
    repo,
    lacking.map((name) => `main:${name}`),
  );
  const repository = await openRepository(clone, testHost());
  const snapshot = await repository.snapshot(await repository.commitOf("main"));
  const texts = names.map((name) => snapshot.text(snapshot.entry(name)).catch(({ message }) => message));
  expect(await Promise.all(texts)).toEqual(
    names.map((name) => (lacking.includes(name) ? expect.stringMatching(`lacks the content of ${name}\\b`) : name)),
  );
});

describe.each([true, false])("a blobless clone, offline: %s", (offline) => {
  const planWithout = (names: string[], base: Files, head: Files) =>
    plan(cloneWithout(createPullRequest(base, head), names), { ...options, offline });

  test("names a file that may hold Applications", async () => {
    const result = await planWithout(["main:argocd/a.yaml"], fleet, editsZ);
    expect(result.verdict).toBe("incomplete");
    expect(messages(result)).toContain("argocd/a.yaml");
  });

  test("names a file that an affected Application reads", async () => {
    const result = await planWithout(["main:apps/z/all.yaml"], fleet, editsZ);
    expect([result.verdict, outcomes(result)]).toEqual(["incomplete", { a: "unchanged", z: "skipped" }]);
    expect(messages(result)).toContain("apps/z/all.yaml");
  });
});

test("a file under a configured root is named", async () => {
  const repo = createPullRequest({ ...fleet, ".wetdiff.yaml": rootConfig() }, editsZ);
  const result = await plan(cloneWithout(repo, ["main:argocd/z.yaml"]), options);
  expect(result.verdict).toBe("incomplete");
  expect(messages(result)).toContain("argocd/z.yaml");
});

test("a file under a parent is named", async () => {
  const parent = stream(application("parent", { path: "argocd" }));
  const repo = createPullRequest({ ...fleet, "root.yaml": parent }, editsZ);
  const result = await plan(cloneWithout(repo, ["main:argocd/z.yaml"]), options);
  expect(result.verdict).toBe("incomplete");
  expect(messages(result)).toContain("argocd/z.yaml");
});

test("a missing image, or an excluded file, fails nothing", async () => {
  const base = {
    ...fleet,
    ...chart("apps/a", {}),
    ".wetdiff.yaml": "exclude: { paths: [data] }",
    "data/large.json": "[1]",
    "apps/a/logo.png": "logo",
  };
  const repo = createPullRequest(base, { ...editsZ, "docs/new.png": "picture" });
  const clone = cloneWithout(repo, ["main:data/large.json", "main:apps/a/logo.png", "HEAD:docs/new.png"]);
  const result = await plan(clone, options);
  expect([result.verdict, outcomes(result)]).toEqual(["passed", { a: "unchanged", z: "changed" }]);
});

test("a new file in a chart, whose size is unknown, is named", async () => {
  const repo = createPullRequest({ ...fleet, ...chart("apps/a", {}) }, { "apps/a/demo.gif": "film" });
  const result = await plan(cloneWithout(repo, ["HEAD:apps/a/demo.gif"]), options);
  expect(blockers(result)).toEqual(["not-evaluated"]);
  expect(messages(result)).toContain("apps/a/demo.gif");
});

test("what a run found without a file is not cached", async () => {
  const repo = createPullRequest(fleet, editsZ);
  const cacheDir = await warmCache(cloneWithout(repo, ["main:argocd/z.yaml"]), options);
  expect(outcomes(await plan(repo, { ...options, cacheDir }))).toEqual({ a: "unchanged", z: "changed" });
});
