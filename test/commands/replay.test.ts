import { expect, it } from "vitest";
import { INVALID_FILE, valueFile } from "../plan/support.ts";
import { wetdiff } from "../support/cli.ts";
import { commit, createRepository } from "../support/repository.ts";
import { application, stream } from "../support/review.ts";

const cwd = createRepository({ "README.md": "" });
const commits = [
  { "README.md": "Soon" },
  { "argocd/web.yaml": stream(application("web")), "apps/web/all.yaml": valueFile("1") },
  { "apps/web/all.yaml": INVALID_FILE },
  { "apps/web/all.yaml": `${INVALID_FILE}---\n${valueFile("1", { name: "other" })}` },
].map((files) => commit(cwd, files));

it("gives each commit's verdict with its new findings only, and each rule's count", async () => {
  const { code, json } = await wetdiff(["replay", "--offline", "--format", "json"], { cwd });
  expect(code).toBe(0);
  expect(json.commits.map(({ commit: id, verdict, findings }) => [id, verdict, findings.length]).reverse()).toEqual([
    [commits[0], "incomplete", 0],
    [commits[1], "passed", 0],
    [commits[2], "blocked", 1],
    [commits[3], "passed", 0],
  ]);
  expect(json.rules).toEqual([{ rule: "invalid-object", commits: 1, errors: 1, warnings: 0 }]);
});

it("prints the last N commits up to a ref", async () => {
  const { stdout } = await wetdiff(["replay", "--offline", "--commits", "2", "--ref", "HEAD^"], { cwd });
  expect(stdout).toMatch(
    /blocked +Edit\n {4}error invalid-object apps\/web\/all.yaml[^]*2 commits: 1 passed, 1 blocked/,
  );
});

it("says so when a commit passed without being fully checked", async () => {
  const remote = (targetRevision) => {
    const source = { repoURL: "https://charts.example.com", chart: "web", path: undefined, targetRevision };
    return { "argocd/web.yaml": stream(application("web", { source })) };
  };
  const repository = createRepository({
    ...remote("1.0.0"),
    "argocd/cart.yaml": stream(application("cart")),
    "apps/cart/all.yaml": valueFile("1"),
  });
  commit(repository, remote("1.0.1"));
  const { stdout } = await wetdiff(["replay", "--offline"], { cwd: repository });
  expect(stdout).toMatch(/not fully checked: argocd\/web.yaml[^]*Not fully checked: 1 of those that passed/);
});

it("refuses a count that is no number", async () => {
  const { code, stderr } = await wetdiff(["replay", "--commits", "all"], { cwd });
  expect([code, stderr]).toEqual([2, expect.stringContaining('--commits "all"')]);
});
