import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../support/files.ts";

const config = JSON.parse(fs.readFileSync(".oxlintrc.json", "utf8"));

test("the linter lets imports point down only, and only the Action use its toolkit", () => {
  const allowed = {
    "src/plan/a.ts": "../git/x.ts",
    "src/action/a.ts": "@actions/core",
    "src/render/helm/a.ts": "../plugin/x.ts",
  };
  const refused = {
    "src/git/up.ts": "../plan/x.ts",
    "src/report/html/beside.ts": "../../github/x.ts",
    "src/cli/toolkit.ts": "@actions/core",
  };
  const files = Object.entries({ ...allowed, ...refused }).map(([file, target]) => [
    file,
    `export { x } from "${target}";\n`,
  ]);
  const cwd = writeFiles(temporaryFolder(), {
    ...Object.fromEntries(files),
    ".oxlintrc.json": JSON.stringify({ ...config, options: {} }),
  });
  const { stdout } = spawnSync(path.resolve("node_modules/.bin/oxlint"), ["--format", "json"], {
    cwd,
    encoding: "utf8",
  });
  expect(
    JSON.parse(stdout)
      .diagnostics.map(({ filename }) => filename)
      .sort(),
  ).toEqual(Object.keys(refused).sort());
});

test("every folder of src has its layer", () => {
  const covered = config.overrides.flatMap(({ files }) => files);
  const folders = fs.readdirSync("src").filter((name) => !name.endsWith(".ts"));
  expect(folders.filter((folder) => !covered.includes(`src/${folder}/**`))).toEqual([]);
});
