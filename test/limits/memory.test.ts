import { Readable } from "node:stream";
import { expect, test, vi } from "vitest";
import { createChartChange } from "../cli/support.ts";
import { outcomes, plan } from "../plan/support.ts";
import { serve } from "../remote/support/http.ts";
import { createRunner } from "../remote/support/runner.ts";
import { commit } from "../support/repository.ts";
import { forever, pastLimit } from "./support.ts";

// Smaller limits, so that the tests leave the machine its memory.
vi.mock(import("../../src/support/limits.ts"), async (original) => ({
  ...(await original()),
  MAX_RENDER_MEMORY: 200 * 2 ** 20,
  MAX_FETCH_MEMORY: 50 * 2 ** 20,
}));

test("a chart that takes too much memory is stopped, and the others are reported", async () => {
  const repo = createChartChange();
  const greedy = '{{ $held := repeat 300000000 "x" }}{{ range until 1000 }}{{ $_ := sha256sum $held }}{{ end }}';
  commit(repo, { "apps/shop/templates/greedy.yaml": greedy });
  const result = await plan(repo);
  expect([result.verdict, outcomes(result)["web-staging"]]).toEqual(["incomplete", "changed"]);
  expect(result.findings).toMatchObject([
    { rule: "not-evaluated", message: expect.stringContaining("limit of 200 MiB of memory") },
  ]);
});

test("git is stopped when a server's refs never end", async () => {
  const refs = `0400${"1".repeat(40)} refs/heads/`.padEnd(1024, "a").repeat(100);
  const { url } = await serve((_, response) => {
    response.writeHead(200, { "content-type": "application/x-git-upload-pack-advertisement" });
    response.write("001e# service=git-upload-pack\n0000");
    Readable.from(forever(refs)).pipe(response);
  });
  await expect(createRunner().run().git(`${url}/a.git`, "main")).rejects.toEqual(pastLimit("50 MiB of memory"));
});
