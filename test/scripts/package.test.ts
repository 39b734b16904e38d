import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { createExampleRepository } from "../../scripts/demo/repository.mjs";
import { run } from "../../scripts/setup/run.mjs";
import { DIST } from "../support/cli.ts";
import { temporaryFolder } from "../support/files.ts";
import { release } from "../support/release.ts";

const npm = (cwd: string, ...args: string[]) =>
  run("npm", [...args, "--offline", "--cache", temporaryFolder()], { cwd });

function bundleIn(folder: string) {
  const names = fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => path.extname(name));
  return new Map(names.map((name) => [name, fs.readFileSync(path.join(folder, name), "utf8")]));
}

describe.concurrent("installing", () => {
  test.each([
    ["a packed tarball", async (folder: string) => path.join(folder, (await npm(folder, "pack", "--silent")).trim())],
    ["a git URL", async (folder: string) => `git+${pathToFileURL(folder).href}`],
  ])("%s gives a wetdiff that works outside the checkout, with no other package", async (_, sourceOf) => {
    const [prefix, example] = [temporaryFolder(), temporaryFolder()];
    await npm(prefix, "install", "--global", "--prefix", prefix, await sourceOf(release()));
    createExampleRepository(example);
    expect(await run(path.join(prefix, "bin/wetdiff"), ["diff", "--no-cache"], { cwd: example })).toContain("2.4.0");
  });
});

describe("the bundle", () => {
  test("is the same from any folder, names no path of this machine, and carries its packages' licences", async () => {
    const folder = temporaryFolder();
    await run(process.execPath, [path.resolve("scripts/build.mjs"), "out"], { cwd: folder });
    const [built, tested] = [bundleIn(path.join(folder, "out")), bundleIn(DIST)];
    expect([...built.keys()]).toEqual([...tested.keys()]);
    expect(
      [...built]
        .filter(([name, text]) => text !== tested.get(name) || text.includes(process.cwd()))
        .map(([name]) => name),
    ).toEqual([]);
    expect(built.get("THIRD-PARTY-NOTICES.txt")).toMatch(/^yaml [\d.]+ \(ISC\)\n\nCopyright/m);
  });

  test("keeps the Actions toolkit from the CLI, and its cache and artifact clients from the Action's start", () => {
    const bundle = bundleIn(DIST);
    function textReachedFrom(entry: RegExp, imports: RegExp) {
      const names = new Set([...bundle.keys()].filter((name) => entry.test(name)));
      for (const name of names) {
        for (const [, target] of bundle.get(name)!.replaceAll("\\\n", "").matchAll(imports))
          names.add(path.join(path.dirname(name), target));
      }
      return [...names].map((name) => bundle.get(name)?.replaceAll("\\\n", "")).join("");
    }
    const [anyImport, staticImport] = [/(?:from|import\(?)\s*"(\.[^"]+\.js)"/g, /(?:from|import)\s*"(\.[^"]+\.js)"/g];
    const has = (text: string) =>
      ["GITHUB_OUTPUT", "CreateCacheEntry", "FinalizeArtifact"].filter((word) => text.includes(word));
    expect(has(textReachedFrom(/^action\.js/, anyImport))).toHaveLength(3);
    expect(has(textReachedFrom(/^action\.js|^chunks\/run-/, staticImport))).toEqual(["GITHUB_OUTPUT"]);
    expect(has(textReachedFrom(/^cli\.js/, anyImport))).toEqual([]);
  });
});
