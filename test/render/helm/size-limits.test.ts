import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { blockers, outcomes, plan, valueFile, warmCache } from "../../plan/support.ts";
import { tarball } from "../../remote/support/archives.ts";
import type { Files } from "../../support/files.ts";
import { createPullRequest } from "../../support/repository.ts";
import { application, chart, stream } from "../../support/review.ts";

// The limits and messages are those of Helm 4.2.0, run on such charts by hand.
const LIMIT = 5 * 2 ** 20;
const fleet = {
  "argocd/web.yaml": stream(application("web")),
  ...chart("apps/web", { "all.yaml": valueFile("1") }),
  "apps/web/README.md": "Nothing reads this.",
};
const bytes = (count: number): Files[string] => ({ repeat: [["x", count]] });

function subchart(files: Record<string, Buffer>): Files {
  const archive = tarball({ "sub/Chart.yaml": "apiVersion: v2\nname: sub\nversion: 1.0.0\n", ...files });
  return { "apps/web/charts/sub-1.0.0.tgz": { base64: archive.toString("base64") } };
}

test("a file that no template reads breaks its chart by growing, with or without a cache", async () => {
  const repo = createPullRequest(fleet, { "apps/web/README.md": bytes(LIMIT + 1) });
  for (const cacheDir of [undefined, await warmCache(repo)]) {
    const result = await plan(repo, { cacheDir });
    expect(blockers(result)).toEqual(["render-failed web"]);
    expect(result.applications[0].reason).toContain('"README.md" is larger than the maximum file size');
  }
});

test.each<[string, Files]>([
  ["at the limit", { "apps/web/README.md": bytes(LIMIT) }],
  ["in .helmignore", { "apps/web/docs/demo.gif": bytes(LIMIT + 1), "apps/web/.helmignore": "docs/\n" }],
])("a file %s does not", async (_, head) => {
  expect(outcomes(await plan(createPullRequest(fleet, head)))).toEqual({ web: "unchanged" });
});

test.each([
  ["one of its files", () => ({ "sub/big": Buffer.alloc(LIMIT + 1) }), "maximum file size"],
  ["the archive itself", () => ({ "sub/a": randomBytes(LIMIT), "sub/b": randomBytes(9000) }), "sub-1.0.0.tgz"],
  [
    "all its files together",
    () => Object.fromEntries(Array.from({ length: 21 }, (_, index) => [`sub/${index}`, Buffer.alloc(LIMIT)])),
    "larger than the maximum size 104857600",
  ],
])("a packed subchart is refused for the size of %s", async (_, files, reason) => {
  const result = await plan(createPullRequest(fleet, subchart(files())));
  expect(result.applications[0]).toMatchObject({ status: "failed", reason: expect.stringContaining(reason) });
});
