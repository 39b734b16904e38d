import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { INVALID_FILE, UNPARSABLE_FILE, valueFile } from "../plan/support.ts";
import { wetdiff } from "../support/cli.ts";
import { readFiles, temporaryFolder, writeFiles } from "../support/files.ts";
import { createPullRequest, createRepository } from "../support/repository.ts";
import { rootConfig } from "../support/review.ts";
import { CLI, createChartChange, EDIT, PLAIN } from "./support.ts";

const COLOUR = /\u001b\[[\d;]+m/; // oxlint-disable-line no-control-regex
const passing = createPullRequest(PLAIN, EDIT);
const failing = createPullRequest(PLAIN, { "apps/web-staging/map.yaml": INVALID_FILE });
const run = (cwd: string, line: string, env = {}) =>
  wetdiff([...line.split(" "), "--offline"], { cwd, env: { FORCE_COLOR: undefined, ...env } });

test.concurrent.for([
  ["diff", 1, /invalid-object/],
  ["diff --format markdown", 1, /^```diff$/m],
  ["diff --format json", 1, /"verdict": "blocked"/],
  ["diff --format html", 1, /^<!doctype html>/i],
  ["diff --format sarif", 1, /"ruleId": ?"invalid-object"/],
  ["diff --fail-on never", 0, /invalid-object/],
  ["diff --allow invalid-object:web-*", 0, /invalid-object/],
  ["check", 1, /apps\/web-staging\/map\.yaml:\d+/],
  ["check --format markdown", 1, /\[.*invalid-object.*\]\(/],
  ["check --format json --ref main", 0, /"verdict": "passed"/],
  ["check --format sarif", 1, /"ruleId": ?"invalid-object"/],
  ["render --env staging", 0, /^---\n# main\/web-staging \(staging\)\napiVersion: v1\n/],
  ["render --format markdown", 0, /^```yaml\n/],
  ["render --format json", 0, /"status":"rendered"/],
  ["compare production staging", 0, /\+.*note: not valid/],
  ["compare production staging --format markdown", 0, /^```diff$/m],
  ["compare production staging --format json", 0, /"status": "different"/],
] as const)("%s exits %i, with its report on stdout alone", async ([line, code, report], { expect }) => {
  const result = await run(failing, line);
  expect(result).toMatchObject({ code, stdout: expect.stringMatching(report), stderr: "" });
  expect(result.stdout).not.toMatch(COLOUR);
});

test("diff reads the working tree by default, and leaves the repository as it was", async () => {
  const repo = writeFiles(createRepository(PLAIN), { "apps/web-staging/new.yaml": valueFile("1", { name: "new" }) });
  const before = readFiles(repo);
  const { code, json } = await run(path.join(repo, "apps"), "diff --format json --fail-on diff");
  expect(json.applications[1]).toMatchObject({ name: "web-staging", resources: [{ name: "new", change: "added" }] });
  expect([code, json.workingTree]).toEqual([1, true]);
  expect(readFiles(repo)).toEqual(before);
});

test("compare fails when it could not render one of its environments", async () => {
  const repo = createRepository({ ...PLAIN, "apps/web-staging/map.yaml": UNPARSABLE_FILE });
  expect(await run(repo, "compare staging production")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("render-failed"),
  });
});

test("--timings tells the stages, and why each Application was rendered", async () => {
  const { stderr, json } = await run(createChartChange(), "diff --timings --format json");
  expect(stderr).toMatch(/^ {2}helm +2 +\d+ ms$/m);
  expect(stderr).toMatch(/shop: .+/);
  expect(stderr).not.toContain("web-production");
  expect(json.verdict).toBe("passed");
});

test("merge joins shards into the report of one run, and refuses a set that lacks one", async () => {
  const [one, two, whole] = await Promise.all(
    ["--format json --shard 1/2", "--format json --shard 2/2", "--format markdown"].map((flags) =>
      run(failing, `diff ${flags}`),
    ),
  );
  const folder = writeFiles(temporaryFolder(), { "1.json": one.stdout, "2.json": two.stdout });
  expect(await run(folder, "merge 2.json 1.json --format markdown")).toMatchObject({ code: 1, stdout: whole.stdout });
  expect(await run(folder, "merge 2.json")).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("1/2 is missing"),
  });
});

describe("on a terminal", () => {
  async function onTerminal(repo: string, env = {}) {
    const command = ["sh", "-c", '"$NODE" "$CLI" diff --offline --no-cache'];
    const args = process.platform === "darwin" ? ["-q", "/dev/null", ...command] : ["-qec", command[2], "/dev/null"];
    const variables = { PATH: process.env.PATH, TERM: "xterm-256color", NODE: process.execPath, CLI, ...env };
    return (await promisify(execFile)("script", args, { cwd: repo, env: variables })).stdout;
  }

  test("the report is coloured, after a progress bar that is erased", async () => {
    const plugins = [
      {
        metadata: { name: "slow" },
        spec: { discover: { fileName: "map.yaml" }, generate: { command: ["sh", "-c", "sleep 0.4; cat map.yaml"] } },
      },
    ];
    const config = rootConfig({ plugins });
    const drawn = (await onTerminal(createPullRequest({ ...PLAIN, ".wetdiff.yaml": config }, EDIT))).split(
      "\r\u001b[K",
    );
    expect(drawn.at(-2)).toMatch(/^[█░]{24} \d+\/\d+/);
    expect(drawn.at(-1)).toMatch(COLOUR);
    expect(drawn.at(-1)).not.toMatch(/[█░]/);
  });

  test("NO_COLOR turns colour off, and FORCE_COLOR turns it on elsewhere", async () => {
    expect(await onTerminal(passing, { NO_COLOR: "1" })).not.toMatch(COLOUR);
    expect((await run(passing, "diff", { FORCE_COLOR: "1" })).stdout).toMatch(COLOUR);
  });
});

describe("bad input gets one message and exit 2", () => {
  const empty = writeFiles(temporaryFolder(), { "cut.json": '{"schemaVersion": 1,' });

  test.concurrent.for([
    ["diff --base nowhere", passing, /"nowhere" names no commit .* Check its spelling/],
    ["diff --target-branch trunk", passing, /no branch trunk here\. Fetch it/],
    ["diff", empty, /not a git repository.* name one with --repo/],
    ["check --repo cut.json", empty, /There is no folder cut\.json/],
    ["diff --config absent.yaml", passing, /absent\.yaml cannot be read/],
    ["render", createRepository({ ...PLAIN, ".wetdiff.yaml": "\nrulez: {}" }), /\.wetdiff\.yaml:2: .*rulez/],
    ["diff", createRepository({ "README.md": "" }), /No Argo CD Application or ApplicationSet was found/],
    ["diff --shard 3/2", passing, /is not I\/N/],
    ["diff --allow nonsense", passing, /nonsense/],
    ["diff --format pdf", passing, /Allowed choices are text, markdown/],
    ["render --check", passing, /name it with --out/],
    ["compare staging qa", passing, /qa.*production/],
    ["merge cut.json", empty, /cut\.json is not JSON/],
  ] as const)("%s", async ([line, cwd, message], { expect }) => {
    const { code, stdout, stderr } = await run(cwd, line);
    expect({ code, stdout, lines: stderr.trim().split("\n") }).toEqual({
      code: 2,
      stdout: "",
      lines: [expect.stringMatching(message)],
    });
  });

  test("without git", async () => {
    const stderr = "wetdiff: git was not found. Install git and put it on PATH.\n";
    expect(await run(passing, "diff", { PATH: empty })).toMatchObject({ code: 2, stdout: "", stderr });
  });

  test("without helm, though the other Applications are still reported", async () => {
    const { code, stdout, stderr } = await run(createChartChange(), `diff --helm ${path.join(empty, "helm")}`);
    expect(code).toBe(2);
    expect(stdout + stderr).toContain(path.join(empty, "helm"));
    expect(stdout).toContain("web-staging");
  });
});
