import fs from "node:fs";
import path from "node:path";
import { inflateRawSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import type { Binaries, Fetched } from "../../src/model/sources.ts";
import { openCache } from "../../src/render/run/cache.ts";
import { createQueue } from "../../src/render/run/queue.ts";
import { type Files, temporaryFolder, writeFiles } from "../support/files.ts";
import { testHost } from "../support/snapshot.ts";
import { chart, faultOf, objectsOf, testRenderer, treeOf } from "./support.ts";

const entriesIn = (folder: string) =>
  (fs.readdirSync(folder, { recursive: true }) as string[]).filter((name) =>
    fs.statSync(path.join(folder, name)).isFile(),
  );

/** One whole run: its objects or its fault, and the processes that it took. */
async function run(
  cacheDir: string,
  files: Files,
  { binaries, ...fetched }: Partial<Fetched> & { binaries?: Binaries } = {},
) {
  const renderer = testRenderer({ cacheDir, binaries });
  const preparation = await (await renderer.side(files, fetched)).prepare({ path: "app" });
  const result = await objectsOf(preparation).catch((error) => error);
  const volatile = [...(await preparation.volatile()).values()].map(({ paths }) => paths);
  await renderer.close();
  return { result, volatile, processes: renderer.tasks.length };
}

/** A stand-in for Helm that runs this script. */
function brokenHelm(script: string): Binaries {
  const program = path.join(writeFiles(temporaryFolder(), { helm: `#!/bin/sh\n${script}\n` }), "helm");
  fs.chmodSync(program, 0o755);
  return { find: async (name) => ({ name, path: program, version: "4.2.0", expected: "4.2.0" }), used: () => [] };
}

const files = chart("app", "password: hunter2");

describe("the cache", () => {
  it.each([
    ["objects", files, 1],
    ["a refusal", chart("app", "a: {{ nope }}"), 1],
    ["random values, with their paths", chart("app", "a: x{{ randAlpha 16 }}"), 3],
  ])("gives a second run %s", async (_, given, processes) => {
    const cacheDir = temporaryFolder();
    const first = await run(cacheDir, given);
    expect(first.processes).toBe(processes);
    expect(await run(cacheDir, given)).toEqual({ ...first, processes: 0 });
  });

  it("takes an entry that is damaged, or that belongs to another key, for a miss", async () => {
    const [cacheDir, other] = [temporaryFolder(), temporaryFolder()];
    const first = await run(cacheDir, files);
    await run(other, chart("app", "a: planted"));
    const entry = path.join(cacheDir, entriesIn(cacheDir)[0] ?? "");
    for (const content of [
      "",
      fs.readFileSync(entry).subarray(0, -1),
      fs.readFileSync(path.join(other, entriesIn(other)[0] ?? "")),
    ]) {
      fs.writeFileSync(entry, content);
      expect(await run(cacheDir, files)).toEqual(first);
    }
  });

  it("cannot be read without the inputs, and keeps apart what took a credential", async () => {
    const cacheDir = temporaryFolder();
    await run(cacheDir, files, { credentialed: true });
    const [name = ""] = entriesIn(cacheDir);
    expect(name.split(path.sep)[0]).toBe("private");
    const entry = fs.readFileSync(path.join(cacheDir, name));
    for (let start = 0; start < entry.length; start++) {
      const text = await Promise.resolve()
        .then(() => inflateRawSync(entry.subarray(start)))
        .catch(() => entry);
      expect(text.includes("hunter2")).toBe(false);
    }
  });

  it("drops the least recently used entries past its size", async () => {
    const host = testHost({ cacheDir: temporaryFolder() });
    const cache = openCache(host, 50);
    cache.write("old", "shared", "a");
    await cache.close();
    fs.utimesSync(path.join(host.cacheDir, entriesIn(host.cacheDir)[0] ?? ""), 0, 0);
    cache.write("new", "shared", "b");
    await cache.close();
    expect([cache.read("old", "shared"), cache.read("new", "shared")]).toEqual([undefined, "b"]);
  });

  it("costs nothing but time when it cannot be written", async () => {
    const notAFolder = path.join(writeFiles(temporaryFolder(), { file: "" }), "file");
    expect((await run(notAFolder, files)).result).toHaveLength(1);
  });

  it.each([
    ["is killed midway", "echo 'kind: A'; kill -9 $$", "system"],
    ["finds the disk full", "echo 'write: no space left on device' >&2; exit 1", "system"],
    ["prints without end", "exec /bin/cat /dev/zero", "limit"],
  ])("holds nothing of a renderer that %s", async (_, script, reason) => {
    const cacheDir = temporaryFolder();
    expect((await run(cacheDir, files, { binaries: brokenHelm(script) })).result).toMatchObject({ reason });
    expect(entriesIn(cacheDir)).toEqual([]);
  });
});

it("knows that a render took a credential, even if only a dependency did", async () => {
  const side = await testRenderer().side(
    chart("app", "a: b", "dependencies: [{ name: db, version: 1.0.0, repository: 'oci://example.com' }]"),
  );
  const fetched = {
    snapshot: await treeOf({ "Chart.yaml": "name: db\nversion: 1.0.0" }),
    revision: "1.0.0",
    credentialed: true,
  };
  const preparation = await side.prepare({ path: "app" }, { sources: { ...side.sources, chart: async () => fetched } });
  expect(preparation).toMatchObject({ credentialed: true, sources: [{ fetched: { credentialed: false } }] });
});

it("is not evaluated when its files cannot be written", async () => {
  const renderer = testRenderer();
  const preparation = await (await renderer.side(files)).prepare({ path: "app" });
  fs.rmSync(renderer.host.scratch, { recursive: true });
  const fault = await faultOf(preparation);
  expect(fault).toMatchObject({ reason: "system" });
  expect(fault.message).not.toContain(renderer.host.scratch);
});

it("runs one process for equal keys, whose objects are the very same", async () => {
  const { side, tasks } = testRenderer();
  const sides = await Promise.all([side(files), side({ ...files, "README.md": "" })]);
  const [first, second] = await Promise.all(sides.map((each) => objectsOf(each.prepare({ path: "app" }))));
  expect(first?.[0]).toBe(second?.[0]);
  expect(tasks).toEqual(["helm"]);
});

it("starts the costliest work first, and no more at once than it may", async () => {
  const queue = createQueue(2);
  const started: number[] = [];
  let [running, most] = [0, 0];
  const work = async (cost: number) => {
    started.push(cost);
    most = Math.max(most, ++running);
    await new Promise(setImmediate);
    running--;
  };
  await Promise.all([1, 4, 2, 5, 3].map((cost) => queue(cost, () => work(cost))));
  expect({ started, most }).toEqual({ started: [5, 4, 3, 2, 1], most: 2 });
});
