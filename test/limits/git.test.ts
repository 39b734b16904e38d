import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import { test } from "vitest";
import * as limits from "../../src/support/limits.ts";
import { findProgram } from "../../src/system/programs.ts";
import { gitBackend } from "../remote/support/git-server.ts";
import { serve } from "../remote/support/http.ts";
import { createRunner } from "../remote/support/runner.ts";
import { temporaryFolder } from "../support/files.ts";
import { createRepository, git } from "../support/repository.ts";
import { testHost } from "../support/snapshot.ts";
import { forever, pastLimit, times } from "./support.ts";

const feed = (cwd: string, lines: string[], ...args: string[]) =>
  execFileSync("git", args, { cwd, input: `${lines.join("\n")}\n`, encoding: "utf8" }).trim();

/** A few objects that stand for 10 ** levels files. */
function multiplyingRepository(levels: number, name = "") {
  const directory = createRepository({ file: "x" });
  let [kind, id] = ["100644 blob", git(directory, "rev-parse", "HEAD:file")];
  for (let level = 0; level < levels; level++) {
    id = feed(
      directory,
      times(10, (index) => `${kind} ${id}\t${name}${index}`),
      "mktree",
    );
    kind = "040000 tree";
  }
  git(directory, "update-ref", "HEAD", git(directory, "commit-tree", "-m", "Multiply", id));
  return directory;
}

/** The faults of a repository that has `inner` as a submodule this many times, and what was asked of `inner`. */
async function mountMany(count: number, inner: string) {
  const { url, requests } = await serve(gitBackend({ inner }));
  const sections = times(count, (index) => `[submodule "m${index}"]\npath = m${index}\nurl = ${url}/inner.git\n`);
  const [top, commit] = [createRepository({ ".gitmodules": sections.join("") }), git(inner, "rev-parse", "HEAD")];
  feed(
    top,
    times(count, (index) => `160000 ${commit}\tm${index}`),
    "update-index",
    "--index-info",
  );
  git(top, "commit", "--quiet", "--message", "Add submodules");
  const server = await serve(gitBackend({ top }));
  const { missingSubmodules } = await createRunner().run().git(`${server.url}/top.git`, "main");
  return { faults: [...missingSubmodules.values()], requests };
}

test.concurrent("a silent server is waited for once, however many repositories it has", async ({ expect }) => {
  // The wait is curl's, so the real git is started with a thirtieth of it.
  const folder = temporaryFolder();
  const script = `GIT_HTTP_LOW_SPEED_TIME=$((GIT_HTTP_LOW_SPEED_TIME / 30)) exec "${findProgram("git", process.env)}" "$@"`;
  fs.writeFileSync(`${folder}/git`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const { url, requests } = await serve(() => {});
  const sources = createRunner({}, { PATH: folder + path.delimiter + process.env.PATH }).run();
  await expect(sources.git(`${url}/a.git`, "main")).rejects.toEqual(pastLimit("30 s", "network"));
  requests.length = 0;
  await expect(sources.git(`${url}/b.git`, "main")).rejects.toEqual(pastLimit("30 s", "network"));
  expect(requests).toEqual([]);
});

test.concurrent("a pack that never ends is stopped, and leaves nothing on the disk", async ({ expect }) => {
  const directory = createRepository({ file: "x" });
  const backend = gitBackend({ other: directory }, { protocol: "version=0" });
  const line = (text: string) => Buffer.from((text.length + 4).toString(16).padStart(4, "0") + text, "latin1");
  const { url, requests } = await serve((request, response) => {
    if (request.method === "GET") return backend(request, response);
    response.writeHead(200, { "content-type": "application/x-git-upload-pack-result" }).write("0000");
    // The first POST only asks where history is cut.
    if (requests.length === 2) return response.end();
    // One blob of 4 GiB, in uncompressed blocks.
    response.write(
      Buffer.concat([line("NAK\n"), line("\x01PACK\0\0\0\x02\0\0\0\x01\xb0\x80\x80\x80\x80\x01\x78\x01")]),
    );
    return Readable.from(forever(line(`\x01\0\0\xf0\xff\x0f${"a".repeat(0xf000)}`))).pipe(response);
  });
  const runner = createRunner();
  const host = testHost({ env: runner.env, offline: false });
  const fetching = runner.run({ host }).git(`${url}/other.git`, git(directory, "rev-parse", "HEAD"));
  await expect(fetching).rejects.toEqual(pastLimit("256 MiB"));
  expect(fs.readdirSync(host.scratch)).toEqual([]);
});

test.concurrent("a commit whose trees multiply into a billion files is refused", async ({ expect }) => {
  const { url } = await serve(gitBackend({ other: multiplyingRepository(9, "x".repeat(100)) }));
  await expect(createRunner().run().git(`${url}/other.git`, "main")).rejects.toEqual(pastLimit("128 MiB of output"));
});

test.concurrent("too many submodules are refused before any is fetched", async ({ expect }) => {
  const { faults, requests } = await mountMany(limits.MAX_SUBMODULES + 1, createRepository({ file: "x" }));
  expect(faults).toEqual(times(limits.MAX_SUBMODULES + 1, () => pastLimit("500 submodules")));
  expect(requests).toEqual([]);
});

test.concurrent("submodules that hold too many files in all are refused", async ({ expect }) => {
  const { faults } = await mountMany(100, multiplyingRepository(4));
  // Each holds 11,110 files and folders, so 90 fit.
  expect(faults).toEqual(times(10, () => pastLimit("1000000 files in submodules")));
});
