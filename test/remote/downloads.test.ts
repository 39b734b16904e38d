import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { RefusedError } from "../../src/support/errors.ts";
import { isMetadataAddress } from "../../src/remote/transport/addresses.ts";
import { openStore } from "../../src/remote/transport/store.ts";
import { temporaryFolder } from "../support/files.ts";
import { testHost } from "../support/snapshot.ts";
import { BASIC, files, PASSWORD, redirectTo, serve, USER } from "./support/http.ts";
import { createRunner } from "./support/runner.ts";

const download = async (url: string, runner = createRunner()) => String(await runner.run().download(url));

describe("a file named by URL", () => {
  test("is fetched once per run, again only when it has changed, and offline from the cache", async () => {
    let content = "one";
    const sent: string[] = [];
    const server = await serve((request, response) => {
      if (request.headers["if-none-match"] === `"${content}"`) return response.writeHead(304).end();
      sent.push(content);
      response.writeHead(200, { etag: `"${content}"`, "content-encoding": "gzip" }).end(gzipSync(content));
    });
    const runner = createRunner();
    await expect(runner.run({ offline: true }).download(server.url)).rejects.toMatchObject({ reason: "offline" });
    const run = runner.run();
    await Promise.all([run.download(server.url), run.download(server.url)]);
    expect(server.asked()).toHaveLength(1);
    expect(await download(server.url, runner)).toBe("one");
    content = "two";
    expect(String(await runner.run({ offline: true }).download(server.url))).toBe("one");
    expect(await download(server.url, runner)).toBe("two");
    expect(sent).toEqual(["one", "two"]);
  });

  test("is tried again after a 503 and after a broken connection", async () => {
    const server = await serve((_, response) => {
      if (server.requests.length === 1) response.writeHead(503).end();
      else if (server.requests.length === 2)
        response.writeHead(200, { "content-length": 9 }).write("par", () => response.destroy());
      else response.end("whole");
    });
    expect(await download(server.url)).toBe("whole");
  });

  test.each([
    [404, {}, expect.any(RefusedError)],
    [403, {}, expect.objectContaining({ reason: "credentials" })],
    [400, {}, expect.objectContaining({ reason: "network" })],
    [429, { "retry-after": "3600" }, expect.objectContaining({ reason: "network" })],
  ])("is asked for once on a %d %j", async (status, headers, fault) => {
    const server = await serve((_, response) => response.writeHead(status, headers).end());
    await expect(download(server.url)).rejects.toEqual(fault);
    expect(server.asked()).toHaveLength(1);
  });

  test("keeps a password in its URL from the host of a redirect, and out of errors", async () => {
    const other = await serve(files({}));
    const server = await serve(redirectTo(other.url), { password: true });
    const error = await download(`http://${USER}:${PASSWORD}@${server.address}/a?token=${PASSWORD}`).catch(
      (each) => each,
    );
    expect(error.message).toBe(`${server.url}/a not found`);
    expect([server, other].map(({ requests }) => requests[0].authorization)).toEqual([BASIC, undefined]);
  });

  test("cannot be a local file, directly or by a redirect, nor redirect for ever", async () => {
    const local = `file://${temporaryFolder()}`;
    for (const url of [`${local}/a`, "/a", (await serve(redirectTo(local))).url]) {
      await expect(download(url)).rejects.toThrow("is not an http:// or https:// URL");
    }
    await expect(download((await serve(redirectTo(""))).url)).rejects.toThrow("limit of 10 redirects");
  });

  test("goes through the proxy, unless it is on loopback or in NO_PROXY", async () => {
    const [proxy, server] = [
      await serve((_, response) => response.end("proxied")),
      await serve(files({ "/": "direct" })),
    ];
    // The same server, by an address that does not look like loopback.
    const far = `http://[::ffff:7f00:1]:${server.port}/`;
    const runner = createRunner({}, { http_proxy: proxy.address });
    expect(await download(far, runner)).toBe("proxied");
    expect(proxy.asked()).toEqual([far]);
    expect(await download(server.url, runner)).toBe("direct");
    expect(await download(far, createRunner({}, { HTTP_PROXY: proxy.url, NO_PROXY: "*" }))).toBe("direct");
  });
});

test("link-local addresses count as a cloud's metadata service, and private ones do not", () => {
  expect(["169.254.7.7", "[::ffff:a9fe:707]", "[fe80::7]"].map(isMetadataAddress)).toEqual([true, true, true]);
  expect(["10.0.0.1", "127.0.0.1", "example.com"].map(isMetadataAddress)).toEqual([false, false, false]);
});

describe("the cache", () => {
  /** One run's view of an entry: what the cache holds, or else `content`. */
  async function obtain(cacheDir: string, name: string, content: string, maxBytes?: number) {
    const store = openStore(testHost({ cacheDir, offline: false }), { maxBytes });
    const fetch = async () => ({ bytes: Buffer.from(content), credentialed: false });
    return String((await store.fixed({ key: [name], subject: name }, fetch)).bytes);
  }
  const entriesOf = (cacheDir: string) =>
    fs.readdirSync(`${cacheDir}/downloads`).map((name) => path.join(cacheDir, "downloads", name));

  test("takes a damaged entry for a miss", async () => {
    const cacheDir = temporaryFolder();
    await obtain(cacheDir, "a", "first");
    expect(await obtain(cacheDir, "a", "second")).toBe("first");
    fs.appendFileSync(entriesOf(cacheDir)[0], "!");
    expect(await obtain(cacheDir, "a", "third")).toBe("third");
  });

  test("holds one whole entry after concurrent runs", async () => {
    const cacheDir = temporaryFolder();
    await Promise.all([..."abcdef"].map((letter) => obtain(cacheDir, "a", letter.repeat(2 ** 20))));
    expect(entriesOf(cacheDir)).toHaveLength(1);
    expect(new Set(await obtain(cacheDir, "a", "missed")).size).toBe(1);
  });

  test("drops the least recently used entries when it is full", async () => {
    const cacheDir = temporaryFolder();
    for (const name of ["used", "idle"]) await obtain(cacheDir, name, "cached");
    for (const file of entriesOf(cacheDir)) fs.utimesSync(file, 1, 1);
    await obtain(cacheDir, "used", "");
    await obtain(cacheDir, "new", "", 150);
    expect([await obtain(cacheDir, "used", "missed"), await obtain(cacheDir, "idle", "missed")]).toEqual([
      "cached",
      "missed",
    ]);
  });

  test("costs a run nothing when it cannot be written", async () => {
    const file = path.join(temporaryFolder(), "file");
    fs.writeFileSync(file, "");
    expect(await obtain(file, "a", "fetched")).toBe("fetched");
  });
});
