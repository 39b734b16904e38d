import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { PROJECT_URL } from "../../src/support/project.ts";
import { temporaryFolder } from "../support/files.ts";
import { commit, createRepository, git } from "../support/repository.ts";

const SLUG = new URL(PROJECT_URL).pathname.slice(1);
const read = (file: string) => fs.readFileSync(file, "utf8");

test("one command moves every link and workflow to another slug, and leaves a release's fixtures", () => {
  const mentioning = (cwd: string) => git(cwd, "grep", "-lF", SLUG, "--", ".", ":!dist").split("\n");
  const files = mentioning(".");
  const cwd = createRepository(Object.fromEntries(files.map((file) => [file, read(file)])));
  execFileSync(process.execPath, [path.resolve("scripts/slug.mjs"), "someone/plan.action"], { cwd });
  const left = files.filter((file) => read(`${cwd}/${file}`).includes(SLUG));
  expect(left.filter((file) => !file.startsWith("test/released/"))).toEqual([]);
  expect(git(cwd, "diff", "--name-only", "--", "test/released")).toBe("");
  expect(read(`${cwd}/src/support/project.ts`)).toContain('PROJECT_SLUG = "someone/plan.action"');
  expect(read(`${cwd}/README.md`)).toContain("uses: someone/plan.action@v1");
});

test("the Release workflow tags the version and moves v1, but not from a fork's stale slug, a branch, or twice", () => {
  const manifest = (version: string) => ({ "package.json": JSON.stringify({ name: "wetdiff", version }) });
  const cwd = createRepository({ ...manifest("1.2.3"), "src/support/project.ts": read("src/support/project.ts") });
  const [origin, programs] = [temporaryFolder(), temporaryFolder()];
  git(origin, "init", "--quiet", "--bare");
  git(cwd, "remote", "set-url", "origin", origin);
  for (const name of ["gh", "npm"]) fs.writeFileSync(`${programs}/${name}`, "#!/bin/sh\n", { mode: 0o755 });
  const steps: { run?: string }[] = parse(read(".github/workflows/release.yaml")).jobs.release.steps;
  const script = steps.flatMap(({ run }) => run ?? []).join("\n");
  const release = (GITHUB_REF = "refs/heads/main", GITHUB_REPOSITORY = SLUG) => {
    const env = { PATH: `${programs}:${process.env.PATH}`, DEFAULT_BRANCH: "main", GITHUB_REF, GITHUB_REPOSITORY };
    return spawnSync("bash", ["-ec", script], { cwd, env }).status;
  };

  expect([release("refs/heads/other"), release(undefined, "someone/fork"), git(origin, "tag")]).toEqual([1, 1, ""]);
  expect(release()).toBe(0);
  const first = git(cwd, "rev-parse", "HEAD");
  commit(cwd, { "README.md": "Notes\n" });
  expect([release(), git(origin, "rev-parse", "v1")]).toEqual([1, first]);
  const second = commit(cwd, manifest("1.3.0"));
  expect(release()).toBe(0);
  expect(git(origin, "rev-parse", "v1.2.3", "v1.3.0", "v1").split("\n")).toEqual([first, second, second]);
});
