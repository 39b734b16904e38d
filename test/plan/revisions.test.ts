import { describe, expect, test } from "vitest";
import { temporaryFolder } from "../support/files.ts";
import { commit, createRepository, git, REPO_URL } from "../support/repository.ts";
import { application, rootConfig, stream } from "../support/review.ts";
import { blockers, INVALID_FILE, outcomes, plan, planInShards, valueFile } from "./support.ts";

const follower = (name: string, targetRevision: string, spec = {}) => ({
  [`argocd/${name}.yaml`]: stream(application(name, { path: "web", source: { targetRevision }, spec })),
});

/** v1.0.0 holds 1, v1.1.0 and release hold 2, and main holds 3. */
function createHistory(files = {}) {
  const repo = createRepository({
    ".wetdiff.yaml": rootConfig(),
    ...follower("staging", "HEAD"),
    ...follower("production", "release"),
    "web/map.yaml": valueFile("1"),
    ...files,
  });
  git(repo, "tag", "v1.0.0");
  git(repo, "tag", "--annotate", "--message", "Release", "v1.1.0", commit(repo, { "web/map.yaml": valueFile("2") }));
  git(repo, "branch", "release");
  commit(repo, { "web/map.yaml": valueFile("3") });
  return repo;
}

function propose(repo: string, edits: Record<string, string | null>, onto = "main") {
  git(repo, "checkout", "--quiet", "--detach", onto);
  return commit(repo, edits);
}

const moves = (resources: { diff: string }[] = []) => resources.flatMap(({ diff }) => diff.match(/^[+-] .*/gm) ?? []);
const move = (from: number, to: number) => [`-  value: "${from}"`, `+  value: "${to}"`];

describe("with a branch for each environment", () => {
  const repo = createHistory({ ...follower("named", "refs/heads/main"), ...follower("pinned", "v1.0.0") });

  test("a change to main reaches its followers on merge, the branch's when promoted, and no pin", async () => {
    const result = await plan(repo, { head: propose(repo, { "web/map.yaml": valueFile("4") }) });
    const production = "unchanged, then release";
    expect(outcomes(result)).toEqual({ named: "changed", pinned: "unchanged", production, staging: "changed" });
    expect(moves(result.applications[2].promotion?.resources)).toEqual(move(3, 4));
  });

  test.each([
    ["folder", { path: "extra" }],
    ["kustomize component", { kustomize: { components: ["../extra"] } }],
  ])("a %s that is not yet on the followed branch only warns", async (_, source) => {
    const history = createHistory({ "web/kustomization.yaml": "resources: [map.yaml]\n" });
    const head = propose(history, {
      "extra/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n",
      "argocd/production.yaml": stream(
        application("production", { path: "web", source: { targetRevision: "release", ...source } }),
      ),
    });
    const { findings } = await plan(history, { head });
    expect(findings.filter(({ rule, promotion }) => rule === "render-failed" && !promotion)).toMatchObject([
      { severity: "warning", message: expect.stringContaining("extra is not yet on the branch release") },
    ]);
  });

  test("a promotion's fault is told, and never blocks", async () => {
    const result = await plan(repo, { head: propose(repo, { "web/map.yaml": INVALID_FILE }), apps: ["production"] });
    expect(result.findings).toMatchObject([{ rule: "invalid-object", promotion: "release", blocking: false }]);
    expect(result.verdict).toBe("passed");
  });

  test("a pull request into the branch changes only its followers, and is checked", async () => {
    const head = propose(repo, { "web/map.yaml": INVALID_FILE }, "release");
    const result = await plan(repo, { base: undefined, head, targetBranch: "release" });
    expect(result.applications.filter(({ status }) => status !== "unchanged")).toMatchObject([{ name: "production" }]);
    expect(blockers(result)).toEqual(["invalid-object production"]);
  });

  test("release against main is what is waiting to go out", async () => {
    const result = await plan(repo, { base: "release", head: "main", targetBranch: "release" });
    expect(outcomes(result)).toEqual({
      named: "unchanged",
      pinned: "unchanged",
      production: "changed",
      staging: "unchanged",
    });
    expect(moves(result.applications[2].resources)).toEqual(move(2, 3));
  });

  test.each([
    ["an annotated tag", "v1.1.0"],
    ["a range", "1.x"],
    ["a branch", "release"],
    ["a commit", git(repo, "rev-parse", "release")],
  ])("a pin that moves to %s is a change", async (_, revision) => {
    const result = await plan(repo, { head: propose(repo, follower("pinned", revision)) });
    expect(moves(result.applications.flatMap(({ resources }) => resources))).toEqual(move(1, 2));
    expect(outcomes(result).pinned).toMatch(/^changed/);
  });

  test("a folder that the branch lacks as yet is a warning", async () => {
    const app = application("cart", { source: { targetRevision: "release" } });
    const head = propose(repo, { "argocd/cart.yaml": stream(app), "apps/cart/map.yaml": valueFile("1") });
    const result = await plan(repo, { head });
    expect(result.findings).toMatchObject([
      { rule: "render-failed", application: "cart", severity: "warning" },
      {
        rule: "missing-namespace",
        severity: "warning",
        promotion: "release",
        message: expect.stringContaining("needs the namespace cart"),
      },
    ]);
    expect(result.verdict).toBe("passed");
  });
});

test("shards tell a promotion as one run does, wherever its Application falls", async () => {
  const repo = createHistory(follower("first", "HEAD"));
  git(repo, "branch", "--force", "release", "main");
  const destination = { server: "https://kubernetes.default.svc", namespace: "moved" };
  const head = propose(repo, {
    ...follower("first", "HEAD", { destination }),
    ...follower("production", "release", { destination }),
  });
  const whole = await plan(repo, { head });
  expect(outcomes(whole).production).toBe("changed");
  expect(await planInShards(repo, 2, { head })).toEqual(whole);
});

test("all under a root that follows another branch is a preview", async () => {
  const instances = [{ name: "main", roots: [{ path: "argocd", targetRevision: "release" }] }];
  const repo = createHistory({ ".wetdiff.yaml": rootConfig({ instances }) });
  const result = await plan(repo, { head: propose(repo, follower("added", "HEAD")) });
  expect(outcomes(result)).toEqual({ added: "unchanged, then release", production: "unchanged", staging: "unchanged" });
  expect(result.verdict).toBe("passed");
});

describe("a clone of depth 1", () => {
  const origin = createHistory({ ...follower("pinned", "v1.0.0") });
  const base = git(origin, "rev-parse", "main");
  git(origin, "branch", "change", propose(origin, { ...follower("pinned", "1.x"), "web/map.yaml": valueFile("4") }));
  git(origin, "checkout", "--quiet", "main");
  const options = { base, targetBranch: "main", repoUrls: [REPO_URL], offline: false };
  const clone = () => {
    const folder = temporaryFolder();
    git(folder, "clone", "--quiet", "--depth=1", "--no-tags", "--branch=change", `file://${origin}`, ".");
    return folder;
  };

  test("fetches the base, a branch and tags, and moves no ref", async () => {
    const repo = clone();
    const refs = git(repo, "show-ref", "--head");
    const result = await plan(repo, options);
    expect(outcomes(result)).toEqual({ pinned: "changed", production: "unchanged, then release", staging: "changed" });
    expect(moves(result.applications[0].resources)).toEqual(move(1, 2));
    expect(git(repo, "show-ref", "--head")).toBe(refs);
  });

  test("blames the author for a revision that origin lacks, and nobody when offline", async () => {
    const repo = clone();
    const edit = { ...options, base: "HEAD^", head: commit(repo, follower("pinned", "v9")), apps: ["pinned"] };
    expect(await plan(repo, { ...edit, offline: true })).toMatchObject({
      verdict: "passed",
      applications: [{ status: "skipped" }],
    });
    expect(blockers(await plan(repo, edit))).toEqual(["render-failed pinned"]);
  });
});
