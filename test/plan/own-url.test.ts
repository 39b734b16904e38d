import { describe, expect, it } from "vitest";
import { normalizeGitUrl, repositoryIdentity } from "../../src/argocd/repository-url.ts";
import { createPullRequest, REPO_URL } from "../support/repository.ts";
import { application, stream } from "../support/review.ts";
import { outcomes, plan, valueFile, warmCache } from "./support.ts";

function pullRequest(repoURL: string) {
  const base = {
    "argocd/all.yaml": stream(application("tools"), application("web", { source: { repoURL } })),
    "apps/tools/a.yaml": valueFile("1"),
    "apps/web/a.yaml": valueFile("1"),
  };
  return createPullRequest(base, { "apps/web/a.yaml": valueFile("2") });
}

describe("a provider's other hosts", () => {
  it.each([
    ["ssh://git@ssh.github.com:443/example/fleet.git", REPO_URL],
    ["ssh://git@altssh.gitlab.com:443/a/b/c.git", "https://gitlab.com/a/b/c"],
    ["ssh://git@altssh.bitbucket.org:443/a/b.git", "git@bitbucket.org:a/b.git"],
    ["git@ssh.dev.azure.com:v3/org/project/fleet", "https://org@dev.azure.com/org/project/_git/fleet"],
    [
      "org@vs-ssh.visualstudio.com:v3/org/project/fleet",
      "https://org.visualstudio.com/DefaultCollection/project/_git/fleet",
    ],
    ["https://dev.azure.com/org/_git/fleet", "https://org.visualstudio.com/fleet/_git/fleet"],
  ])("make %s the same repository as %s, though not to a project", (a, b) => {
    expect(repositoryIdentity(a)).toBe(repositoryIdentity(b));
    expect(normalizeGitUrl(a)).not.toBe(normalizeGitUrl(b));
  });
});

describe("an Application that alone has another URL", () => {
  it.each([
    "git@github-work:example/fleet.git",
    "ssh://git@github.com:2222/example/fleet.git",
    "https://git.example.com/mirrors/fleet.git",
  ])("reads this repository under %s, and the plan says so", async (url) => {
    const repo = pullRequest(url);
    const result = await plan(repo, { cacheDir: await warmCache(repo) });
    expect(outcomes(result).web).toBe("changed");
    expect(result.assumptions).toEqual([expect.objectContaining({ config: `repoUrls: ["${url}"]` })]);
  });

  it.each(["https://github.com/upstream/fleet.git", "https://git.example.com/example/other.git"])(
    "reads another repository under %s",
    async (url) => {
      const result = await plan(pullRequest(url));
      expect([outcomes(result).web, result.assumptions ?? []]).toEqual(["skipped", []]);
    },
  );
});
