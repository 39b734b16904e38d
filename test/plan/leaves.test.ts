import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { acrossChange } from "../../src/plan/across-change.ts";
import type { Files } from "../support/files.ts";
import { commit, createRepository, git } from "../support/repository.ts";
import { rootConfig, secret, stream } from "../support/review.ts";
import { LEAF_EDITS, LEAF_FLEET } from "./leaf-fleet.ts";
import { essence, outcomes, plan, planInShards, RUNS, valueFile, warmCache } from "./support.ts";

describe.each([
  ["files that are found", {}],
  ["a folder in the config", { ".wetdiff.yaml": rootConfig() }],
])("with a warm cache, and roots that are %s", async (_, config) => {
  const repo = createRepository({ ...LEAF_FLEET, ...config });
  git(repo, "branch", "release");
  const cacheDir = await warmCache(repo);
  const headWith = (edits: Files) => {
    git(repo, "checkout", "--quiet", "--detach", "main");
    return commit(repo, edits);
  };
  const evaluated = (edits: Files) =>
    acrossChange(
      { repo, base: "main", head: headWith(edits), cacheDir, offline: true, env: process.env },
      async (_, evaluation) => ({
        walked: evaluation.head.applications.map(({ name }) => name).sort(),
        read: evaluation.head.instances[0].roots.flatMap(({ preparation }) => preparation.inputs),
        withSecrets: (await evaluation.appsWithSecrets[0].load()).map(({ name }) => name),
      }),
    );

  test("only an edited leaf, those beside it and those that are no leaves are walked", async () => {
    const { walked, read, withSecrets } = await evaluated({ "apps/web/spare.yaml": "# A comment\n" });
    expect(walked).toEqual(["beside", "crds", "parent", "twin", "web"]);
    expect(read).toContain("argocd/web.yaml");
    expect(read).not.toContain("argocd/idle-0.yaml");
    expect(withSecrets).toEqual(["vault"]);
  });

  test("an edit in a folder that a set matches does not walk the set's other Applications", async () => {
    const { walked } = await evaluated(LEAF_EDITS["edits a set's Application"]);
    expect(walked).toEqual(["crds", "parent", "red", "twin"]);
  });

  test("an edit that only a promotion will read has its preview", async () => {
    const head = headWith(LEAF_EDITS["edits what only a promotion will read"]);
    expect(outcomes(await plan(repo, { head, cacheDir }))).toMatchObject({ follower: "unchanged, then release" });
  });

  test.each(Object.entries(LEAF_EDITS))("a change that %s has the plan that it has with no cache", async (_, edits) => {
    const head = headWith(edits);
    expect(essence(await plan(repo, { head, cacheDir }))).toEqual(essence(await plan(repo, { head })));
  });

  const mixes = fc.shuffledSubarray(Object.values<Files>(LEAF_EDITS), { minLength: 2, maxLength: 3 });
  test.each(fc.sample(mixes, { seed: 7, numRuns: RUNS }).map((edits) => Object.assign({}, ...edits) as Files))(
    "random edits %# give one plan, warm, in shards and with everything rendered",
    async (edits) => {
      const head = headWith(edits);
      const warm = essence(await plan(repo, { head, cacheDir }));
      expect(essence(await planInShards(repo, 3, { head, cacheDir }))).toEqual(warm);
      expect(essence(await plan(repo, { head, all: true }))).toEqual(warm);
    },
  );
});

test("a Secret that waits for its promotion is masked, however little is walked", async () => {
  const repo = createRepository({ ...LEAF_FLEET, "apps/follower/secret.yaml": "" });
  git(repo, "branch", "release");
  const waiting = secret("next", { stringData: { password: "staple-for-tomorrow" } });
  commit(repo, { "apps/follower/secret.yaml": stream(waiting) });
  const cacheDir = await warmCache(repo);
  git(repo, "checkout", "--quiet", "--detach");
  commit(repo, { "apps/idle-8/map.yaml": valueFile("staple-for-tomorrow") });
  const [cold, warm] = await Promise.all([plan(repo), plan(repo, { cacheDir })]);
  expect(JSON.stringify(cold)).not.toContain("staple-for-tomorrow");
  expect(essence(warm)).toEqual(essence(cold));
});
