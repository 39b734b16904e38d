import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { UNPARSABLE_FILE, valueFile } from "../plan/support.ts";
import { wetdiff } from "../support/cli.ts";
import { type Files, readFiles, temporaryFolder, writeFiles } from "../support/files.ts";
import { createRepository } from "../support/repository.ts";
import { application, configMap, secret, stream } from "../support/review.ts";
import { EDIT, PLAIN } from "./support.ts";

const STAGING = "staging/web-staging/configmap-settings.yaml";
const PRODUCTION = "production/web-production/configmap-settings.yaml";

function openTree(files: Files = {}) {
  const [repo, out] = [createRepository({ ...PLAIN, ...files }), temporaryFolder()];
  const render = (...flags: string[]) => wetdiff(["render", "--offline", "--out", out, ...flags], { cwd: repo });
  return { repo, out, render, names: () => Object.keys(readFiles(out)) };
}

test.concurrent("the tree has a file for each object, and --check tells when it is out of date", async () => {
  const { repo, out, render, names } = openTree();
  expect((await render()).code).toBe(0);
  expect(names()).toEqual([PRODUCTION, STAGING]);
  writeFiles(out, { [PRODUCTION]: readFiles(out)[PRODUCTION].replaceAll("\n", "\r\n") });
  expect(await render("--check")).toMatchObject({ code: 0, stdout: expect.stringContaining("up to date") });
  writeFiles(repo, EDIT);
  const before = readFiles(out);
  expect(await render("--check")).toMatchObject({ code: 1, stdout: expect.stringContaining(`\n  ${STAGING}\n`) });
  expect(readFiles(out)).toEqual(before);
});

test.concurrent("only stale files of its own are removed, and none under a filter", async () => {
  const { repo, out, render, names } = openTree();
  await render();
  writeFiles(out, { "README.md": "Ours", "staging/web-staging/kustomization.yaml": "resources: []" });
  writeFiles(repo, { "argocd/web.yaml": stream(application("web-production")) });
  await render("--env", "production");
  expect(names()).toContain(STAGING);
  await render();
  expect(names()).toEqual(["README.md", PRODUCTION, "staging/web-staging/kustomization.yaml"]);
});

test.concurrent("what a failed Application or its children rendered is kept", async () => {
  const { repo, out, render, names } = openTree({
    "argocd/parent.yaml": stream(application("parent")),
    "apps/parent/child.yaml": stream(application("child")),
    "apps/child/map.yaml": valueFile("1"),
  });
  await render();
  const before = readFiles(out);
  expect(names()).toContain("production/child/configmap-settings.yaml");
  writeFiles(repo, { "apps/parent/child.yaml": UNPARSABLE_FILE });
  expect(await render()).toMatchObject({ code: 1, stderr: expect.stringContaining("render-failed") });
  expect(readFiles(out)).toEqual(before);
});

test.concurrent("someone else's file or symlink is never written through", async () => {
  const { out, render } = openTree();
  writeFiles(out, { [STAGING]: "Ours" });
  expect(await render()).toMatchObject({ code: 2, stderr: expect.stringContaining("was not written by wetdiff") });
  expect(readFiles(out)).toEqual({ [STAGING]: "Ours" });
  const outside = temporaryFolder();
  writeFiles(out, { staging: { link: outside } });
  expect(await render()).toMatchObject({ code: 2, stderr: expect.stringContaining("is a symlink") });
  expect(fs.readdirSync(outside)).toEqual([]);
});

test.concurrent("objects whose names clash or hold a path each get a file in their folder", async () => {
  const maps = [
    ["a", "b"],
    ["a", "c"],
    ["a-b", "d"],
    ["A", "c"],
    ["../../../up", "e"],
  ].map(([name, namespace]) => configMap(name, {}, { namespace }));
  const { render, names } = openTree({ "apps/web-staging/map.yaml": stream(...maps) });
  await render("--env", "staging");
  expect(new Set(names().map((name) => name.toLowerCase())).size).toBe(maps.length);
  expect(new Set(names().map((name) => path.dirname(name)))).toEqual(new Set(["staging/web-staging"]));
});

test.concurrent("a Secret with data needs a choice, and is masked on stdout", async () => {
  const password = "correct-horse-battery";
  const { repo, out, render, names } = openTree({
    "apps/web-staging/secret.yaml": stream(secret("login", { stringData: { password } })),
  });
  const file = "staging/web-staging/secret-login.yaml";
  expect(await render()).toMatchObject({ code: 2, stderr: expect.stringContaining("Choose --secrets") });
  expect(names()).toEqual([]);
  await render("--secrets", "include");
  expect(readFiles(out)[file]).toContain(password);
  await render("--secrets", "mask");
  expect(readFiles(out)[file]).not.toContain(password);
  await render("--secrets", "omit");
  expect(names()).not.toContain(file);
  const { stdout } = await wetdiff(["render", "--offline"], { cwd: repo });
  expect([stdout.includes("password"), stdout.includes(password)]).toEqual([true, false]);
});

test.concurrent("a tree inside the repository is not taken for more Applications", async () => {
  const repo = createRepository({
    "argocd/parent.yaml": stream(application("parent")),
    "apps/parent/child.yaml": stream(application("child")),
    "apps/child/map.yaml": valueFile("1"),
  });
  const render = (...flags: string[]) => wetdiff(["render", "--offline", "--out", "rendered", ...flags], { cwd: repo });
  await render();
  expect(await render("--check")).toMatchObject({ code: 0, stdout: "rendered is up to date.\n" });
});
