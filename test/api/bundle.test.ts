import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { run } from "../../scripts/setup/run.mjs";
import { DIST, wetdiff } from "../support/cli.ts";
import { temporaryFolder, writeFiles } from "../support/files.ts";
import { createPullRequest } from "../support/repository.ts";
import { application, configMap, stream } from "../support/review.ts";

const example = /```ts\n([^]*?)```/.exec(fs.readFileSync("docs/api.md", "utf8"))![1];

/** A project whose only package is the bundle under test. */
const project = writeFiles(temporaryFolder(), { "package.json": '{ "type": "module" }', "example.ts": example });
fs.cpSync(DIST, path.join(project, "node_modules/wetdiff/dist"), { recursive: true });
fs.cpSync("package.json", path.join(project, "node_modules/wetdiff/package.json"));

const settings = (colour: string) => ({ "apps/web/all.yaml": stream(configMap("settings", { colour })) });
const pullRequest = (colour: string) =>
  createPullRequest({ "argocd/web.yaml": stream(application("web")), ...settings("red") }, settings(colour));

/** The compiler's complaints. */
async function compile(config: object) {
  writeFiles(project, { "tsconfig.json": JSON.stringify(config) });
  return run(path.resolve("node_modules/.bin/tsc"), [], { cwd: project }).catch(
    (error) => error.stdout || error.message,
  );
}

test("the manual's example type-checks with no other package, and prints the CLI's comment", async () => {
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", types: [] };
  expect(await compile({ compilerOptions, files: ["example.ts"] })).toBe("");
  const cwd = pullRequest("green");
  const printed = await run(process.execPath, [path.join(project, "example.js")], { cwd });
  expect(printed).toContain("+colour: green");
  expect(printed.trim()).toBe((await wetdiff(["diff", "--offline", "--format", "markdown"], { cwd })).stdout.trim());
});

test("the declarations say what the sources say", async () => {
  writeFiles(project, {
    "same.ts": `
      import type * as Declared from "wetdiff";
      import type * as Source from ${JSON.stringify(path.resolve("src/index.ts"))};
      type Full<T> = T extends AbortSignal ? T : T extends object ? { [K in keyof T]-?: Full<T[K]> } : T;
      declare const declared: [typeof Declared, Full<Declared.Plan>, Full<Declared.PlanOptions>];
      declare const source: [typeof Source, Full<Source.Plan>, Full<Source.PlanOptions>];
      export const both: [typeof source, typeof declared] = [declared, source];`,
  });
  const ambient = fs.readdirSync("src", { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".d.ts"));
  const config = {
    extends: path.resolve("tsconfig.json"),
    compilerOptions: { typeRoots: [path.resolve("node_modules/@types")] },
    include: ["same.ts", ...ambient.map((name) => path.resolve("src", name))],
  };
  expect(await compile(config)).toBe("");
});

test("importing it prints nothing, starts nothing and installs no handler", async () => {
  const script = `
    const state = () => JSON.stringify([process.eventNames(), process.exitCode, process.env]);
    const before = state();
    await import("wetdiff");
    const running = process.getActiveResourcesInfo().filter((name) => /Timeout|Process|TCP/.test(name));
    console.log(state() === before, running);`;
  expect(await run(process.execPath, ["--input-type=module", "--eval", script], { cwd: project })).toBe("true []\n");
});

test("two runs at once keep apart, each format renders, and bad options are UsageErrors", async () => {
  const api = await import(pathToFileURL(path.join(project, "node_modules/wetdiff/dist/index.js")).href);
  const [green, blue] = ["green", "blue"].map((colour) => ({ repo: pullRequest(colour), offline: true }));
  const [one, other] = await Promise.all([api.planChange(green), api.planChange(blue)]);
  expect(api.renderText(one)).toContain("colour: green");
  expect(api.renderText(other)).toContain("colour: blue");
  expect(api.renderHtml(one)).toMatch(/^<!doctype html>/i);
  expect(JSON.parse(api.renderSarif(one)).version).toBe("2.1.0");
  expect(api.parsePlan(JSON.stringify(one), "plan.json")).toEqual(one);
  for (const bad of [{ base: "no-such-ref" }, { concurrency: 0 }, { shard: { index: 3, count: 2 } }])
    await expect(api.planChange({ ...green, ...bad })).rejects.toBeInstanceOf(api.UsageError);
});
