import fs from "node:fs";
import { Readable } from "node:stream";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readStoredPlan } from "../../src/action/stored-plans.ts";
import * as limits from "../../src/support/limits.ts";
import { spendBytes } from "../../src/remote/transport/budget.ts";
import { openStore } from "../../src/remote/transport/store.ts";
import { chartRepository, tarball } from "../remote/support/archives.ts";
import { files, type Handler, serve } from "../remote/support/http.ts";
import { createRunner } from "../remote/support/runner.ts";
import { readFiles, temporaryFolder, writeFiles } from "../support/files.ts";
import { testHost } from "../support/snapshot.ts";
import { forever, MIB, pastLimit } from "./support.ts";

const web = (repoURL: string, version = "1.0.0") => ({ repoURL, chart: "web", version, plainHttp: true });
const repositoryOf = (archive: Buffer) => files({ ...chartRepository("web", ["1.0.0"]), "/web-1.0.0.tgz": archive });
const pagesOf =
  (page: string): Handler =>
  (_, response) =>
    response.writeHead(200, { link: '<?last=1.0.0>; rel="next"' }).end(page);

test.each<[string, Handler]>([
  ["that never ends", (_, response) => Readable.from(forever(Buffer.alloc(MIB))).pipe(response)],
  [
    "that is small only while compressed",
    (_, response) => {
      const parts = Array(limits.MAX_DOWNLOAD_BYTES / MIB + 1).fill(gzipSync(Buffer.alloc(MIB)));
      response.writeHead(200, { "content-encoding": "gzip" }).end(Buffer.concat(parts));
    },
  ],
])("a download %s is refused, and not tried again", async (_, handler) => {
  const { url, requests } = await serve(handler);
  await expect(createRunner().run().download(url)).rejects.toEqual(pastLimit("256 MiB"));
  expect(requests).toHaveLength(1);
});

test("an archive of too many entries is refused", async () => {
  const header = gunzipSync(tarball({ "web/empty": "" })).subarray(0, 512);
  const archive = gzipSync(Buffer.concat(Array(limits.MAX_ARCHIVE_ENTRIES + 1).fill(header)), { level: 1 });
  const { url } = await serve(repositoryOf(archive));
  await expect(createRunner().run().chart(web(url))).rejects.toEqual(pastLimit("100000 files and folders"));
});

test.each([
  ["1000 pages of tags", pagesOf('{"tags":["1.0.0"]}')],
  ["256 MiB", pagesOf(`{"tags":["1.0.0"]}${" ".repeat(16 * MIB)}`)],
])("tags that never end are refused at %s", async (limit, handler) => {
  const { address } = await serve(handler);
  await expect(createRunner().run().chart(web(address, "^1"))).rejects.toEqual(pastLimit(limit));
});

test("an index of too many manifests is refused before any is fetched", async () => {
  const manifests = Array.from({ length: limits.MAX_INDEX_MANIFESTS + 1 }, () => ({
    digest: `sha256:${"0".repeat(64)}`,
  }));
  const { address } = await serve(files({ "/v2/web/manifests/1.0.0": JSON.stringify({ manifests }) }));
  await expect(createRunner().run().chart(web(address))).rejects.toEqual(pastLimit("200 manifests"));
});

test("what a run downloads, unpacks or takes from the cache counts against one limit", async () => {
  const archive = tarball({ "web/Chart.yaml": "name: web", "web/padding": Buffer.alloc(MIB) });
  const [charts, large] = [await serve(repositoryOf(archive)), await serve(files({ "/": Buffer.alloc(MIB) }))];
  const runner = createRunner();
  const nearlySpent = (offline = false) => {
    const host = testHost({ env: runner.env, cacheDir: runner.cacheDir, offline });
    spendBytes(limits.MAX_FETCHED_BYTES - MIB / 2, host);
    return runner.run({ host });
  };
  await expect(nearlySpent().download(large.url)).rejects.toEqual(pastLimit("4 GiB in all"));
  await expect(nearlySpent().chart(web(charts.url))).rejects.toEqual(pastLimit("4 GiB in all"));
  expect(await runner.run().download(large.url)).toHaveLength(MIB);
  await expect(nearlySpent(true).download(large.url)).rejects.toEqual(pastLimit("4 GiB in all"));
});

test("one run's downloads do not leave the cache past its limit", async () => {
  const cacheDir = temporaryFolder();
  const store = openStore(testHost({ cacheDir, offline: false }), { maxBytes: 3500 });
  for (const name of "abcdefgh") {
    await store.fixed({ key: [name], subject: name }, async () => ({ bytes: Buffer.alloc(1000), credentialed: false }));
  }
  expect(Object.keys(readFiles(cacheDir))).toHaveLength(3);
});

test("a stored plan past the limit is refused unread", async () => {
  const folder = writeFiles(temporaryFolder(), { "plan.json": "" });
  fs.truncateSync(`${folder}/plan.json`, limits.MAX_PLAN_BYTES + 1);
  await expect(readStoredPlan(folder, "HEAD")).rejects.toThrow(`over ${limits.MAX_PLAN_BYTES} bytes`);
});
