import { describe, expect, test } from "vitest";
import { checkApplications } from "../../src/commands/check.ts";
import { mergePlans } from "../../src/commands/merge.ts";
import { createPullRequest } from "../support/repository.ts";
import { application, rootConfig, stream } from "../support/review.ts";
import { blockers, INVALID_FILE, outcomes, plan, valueFile } from "./support.ts";

const repo = createPullRequest(
  {
    ".wetdiff.yaml": rootConfig(),
    "argocd/all.yaml": stream(application("web"), application("cart", { env: "staging" }), application("cash")),
    ...Object.fromEntries(["web", "cart", "cash"].map((name) => [`apps/${name}/map.yaml`, valueFile("1")])),
  },
  { "apps/web/map.yaml": INVALID_FILE, "apps/cart/map.yaml": valueFile("2") },
);

test.each([
  [{ apps: ["ca*"] }, ["cart", "cash"], "passed"],
  [{ apps: ["main/web", "cart"] }, ["cart", "web"], "blocked"],
  [{ environments: ["staging"] }, ["cart"], "passed"],
  [{ apps: ["ca*"], environments: ["production"] }, ["cash"], "passed"],
])("%j narrows the plan and its verdict", async (filter, names, verdict) => {
  const result = await plan(repo, filter);
  expect([Object.keys(outcomes(result)), result.verdict]).toEqual([names, verdict]);
  expect((await checkApplications({ repo, offline: true, env: process.env, ...filter })).verdict).toBe(verdict);
});

test("a filter that matches nothing is an error", async () => {
  await expect(plan(repo, { environments: ["stagin"] })).rejects.toThrow("No Application matches --env stagin");
});

describe("shards", async () => {
  const shard = (index: number, options = {}) => plan(repo, { shard: { index, count: 3 }, ...options });
  const [one, two, three] = await Promise.all([shard(1), shard(2), shard(3)]);

  test("share out the affected Applications, and join into the whole", async () => {
    expect([one, two, three].map((part) => Object.keys(outcomes(part)))).toEqual([["cart", "cash"], ["web"], []]);
    const merged = mergePlans([three, one, two]);
    expect(blockers(merged)).toEqual(["invalid-object web"]);
    expect(merged).toEqual(await plan(repo));
  });

  test("must each be there once", () => {
    expect(() => mergePlans([one, three])).toThrow("Shard 2/3 is missing");
    expect(() => mergePlans([one, one, two, three])).toThrow("Shard 1/3 is given twice");
  });

  test.each([
    ["another commit", { head: "main" }],
    ["another count", { shard: { index: 2, count: 2 } }],
    ["another gate", { failOn: "never" }],
    ["another filter", { apps: ["cart"] }],
    ["no shard", { shard: undefined }],
  ])("are refused with one of %s", async (_, options) => {
    const foreign = await shard(2, options);
    expect(() => mergePlans([one, foreign, three])).toThrow("not shards of one run");
  });
});
