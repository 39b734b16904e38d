import { execFile, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { parseManifests } from "../../../src/kubernetes/yaml/index.ts";
import { RefusedError } from "../../../src/support/errors.ts";
import { type Files, temporaryFolder, writeFiles } from "../../support/files.ts";
import {
  application,
  chart,
  chartRepository,
  configMap,
  faultOf,
  objectsOf,
  packed,
  prepare,
  serve,
  testRenderer,
} from "../support.ts";

const needing = (...dependencies: object[]) => chart("app", "a: b", `dependencies: ${JSON.stringify(dependencies)}\n`);
const local = { name: "lib", version: "1.x", repository: "file://../lib" };
const lib = chart("lib", `files: {{ range $name, $_ := .Files.Glob "*.md" }}{{ $name }} {{ end }}end`);
const archive = (files: Files, folder: string) => ({ base64: packed(files, folder).toString("base64") });

function helm(cwd: string, ...args: string[]) {
  const home = temporaryFolder();
  return spawnSync("helm", args, { cwd, encoding: "utf8", env: { PATH: process.env.PATH, HOME: home } });
}

/** What Argo CD does: template, and only if a dependency is missing, build and try again. Undefined for a failure. */
function asArgoWould(files: Files) {
  const folder = path.join(writeFiles(temporaryFolder(), files), "app");
  const template = () => helm(folder, "template", ".", "--name-template", "web");
  let result = template();
  if (result.stderr.includes("but missing in charts")) {
    result = helm(folder, "dependency", "build");
    if (result.status === 0) result = template();
  }
  return result.status === 0 ? parseManifests(result.stdout).map(({ object }) => object) : undefined;
}

function lockOf(files: Files, name = "Chart.lock") {
  const folder = path.join(writeFiles(temporaryFolder(), files), "app");
  helm(folder, "dependency", "update");
  return { [`app/${name}`]: fs.readFileSync(path.join(folder, name), "utf8") };
}

describe("dependencies come out as helm dependency build leaves them", () => {
  const rich = {
    ...local,
    version: ">=1.0.0 <2",
    alias: "other",
    condition: "other.on",
    tags: ["a&b"],
    "import-values": [{ parent: "p", child: "c" }],
  };
  const lock = lockOf({ ...needing(rich), ...lib });
  const legacy = {
    ...lib,
    "app/Chart.yaml": "apiVersion: v1\nname: app\nversion: 1.0.0",
    "app/requirements.yaml": JSON.stringify({ dependencies: [local] }),
  };
  const stale = archive(chart("stale", "a: b"), "stale");

  it.each<[string, boolean, Files]>([
    ["under two aliases", true, { ...needing({ ...local, alias: "a" }, { ...local, alias: "b" }), ...lib }],
    [
      "with its own ignore file, and not its parent's",
      true,
      {
        ...needing(local),
        ...lib,
        "app/.helmignore": "*.md",
        "lib/.helmignore": "b.md",
        "lib/a.md": "",
        "lib/b.md": "",
      },
    ],
    [
      "without its own missing dependencies",
      true,
      {
        ...needing(local),
        ...chart("lib", "a: b", "dependencies: [{ name: deep, version: 1.0.0, repository: file://../deep }]"),
        ...chart("deep", "a: b"),
      },
    ],
    ["with a lock", true, { ...needing(rich), ...lib, ...lock }],
    ["from requirements.yaml", true, { ...legacy, ...lockOf(legacy, "requirements.lock") }],
    ["in place of other archives", true, { ...needing(local), ...lib, "app/charts/stale-1.0.0.tgz": stale }],
    ["not at all when vendored", true, { ...needing({ ...local, name: "stale" }), "app/charts/any.tgz": stale }],
    [
      "beside one with no repository",
      true,
      { ...needing(local, { name: "own", version: "1.0.0" }), ...lib, ...chart("app/charts/own", "a: b") },
    ],
    ["with a lock that is out of date", false, { ...needing(local), ...lib, ...lock }],
    [
      "at another version than the lock's",
      false,
      { ...needing(rich), ...lib, ...lock, "lib/Chart.yaml": "apiVersion: v2\nname: lib\nversion: 1.1.0" },
    ],
    ["at a version outside the range", false, { ...needing({ ...local, version: "2.x" }), ...lib }],
    ["with no version", false, { ...needing({ ...local, version: undefined }), ...lib }],
    ["under another name", false, { ...needing({ ...local, name: "wrong" }), ...lib }],
    ["from a missing folder", false, needing(local)],
    ["with no repository and no folder", false, needing({ name: "own", version: "1.0.0" })],
    ["when archives are ignored", false, { ...needing(local), ...lib, "app/.helmignore": "*.tgz" }],
    [
      "with a negated ignore rule",
      true,
      { ...lib, ...chart("app", "a: b"), "app/templates/b.txt": configMap("b"), "app/.helmignore": "!*[ls]" },
    ],
    ["with a double star to ignore", false, { ...chart("app", "a: b"), "app/.helmignore": "**/a" }],
    ["through symlinks", true, { ...needing(local), ...lib, "app/charts/lib": { link: "../../lib" } }],
    ["with a dangling symlink", false, { ...chart("app", "a: b"), "app/gone": { link: "nowhere" } }],
  ])("%s", async (_, succeeds, files) => {
    const expected = asArgoWould(files);
    expect(expected !== undefined).toBe(succeeds);
    const preparation = prepare(files, { path: "app" });
    if (expected) expect(await objectsOf(preparation)).toEqual(expected);
    else expect(await faultOf(preparation)).toBeInstanceOf(RefusedError);
  });
});

describe("what is remote is fetched by us, and never by Helm", () => {
  const repository = chartRepository("db", ["1.0.0", "1.2.0", "2.0.0"]);
  const online = () => testRenderer({ offline: false });
  const versionsOf = async (preparation: Parameters<typeof objectsOf>[0]) =>
    (await objectsOf(preparation)).flatMap(({ data }) => data.version ?? []);

  it("a dependency, by URL or by the name of its repository", async () => {
    const { url, requests } = await serve(repository);
    const side = await online().side(
      needing(
        { name: "db", version: "1.x", repository: url, alias: "a" },
        { name: "db", version: "2.0.0", repository: "@charts", alias: "b" },
      ),
    );
    const preparation = await side.prepare({ path: "app" }, { repositories: [{ url, name: "charts" }] });
    expect(new Set(await versionsOf(preparation))).toEqual(new Set(["1.2.0", "2.0.0"]));
    expect((await preparation.render()).map(({ file }) => file)).toContain("app/Chart.yaml");
    expect(requests.join()).not.toMatch(/Helm|Go-http/);
  });

  it("a dependency at its locked version", async () => {
    const bodies = { ...repository, ...chartRepository("db", ["1.0.0"]) };
    const { url } = await serve(bodies);
    const files = needing({ name: "db", version: "1.x", repository: url });
    const folder = path.join(writeFiles(temporaryFolder(), files), "app");
    await promisify(execFile)("helm", ["dependency", "update"], {
      cwd: folder,
      env: { PATH: process.env.PATH, HOME: temporaryFolder() },
    });
    Object.assign(bodies, repository);
    const side = await online().side({
      ...files,
      "app/Chart.lock": fs.readFileSync(path.join(folder, "Chart.lock"), "utf8"),
    });
    expect(await versionsOf(side.prepare({ path: "app" }))).toEqual(["1.0.0"]);
  });

  it("a chart, whose revision is its version, and a value file", async () => {
    const { url, requests } = await serve({ ...repository, "/values.yaml": "a: from-url" });
    const side = await online().side(chart("app", "a: {{ .Values.a }}"));
    expect(await versionsOf(side.prepare({ repoURL: url, chart: "db", targetRevision: "^1" }))).toEqual(["1.2.0"]);
    const objects = await objectsOf(side.prepare({ path: "app", helm: { valueFiles: [`${url}/values.yaml`] } }));
    expect(objects).toMatchObject([{ data: { a: "from-url" } }]);
    expect(requests.join()).not.toMatch(/Helm|Go-http/);
  });

  it("a schema's references", async () => {
    const { url, requests } = await serve({
      "/a.json": JSON.stringify({ definitions: { count: { $ref: "b.json" } } }),
      "/b.json": JSON.stringify({ type: "integer" }),
    });
    const schema = { properties: { count: { $ref: `${url}/a.json#/definitions/count` } } };
    const side = await online().side({ ...chart("app", "a: b"), "app/values.schema.json": JSON.stringify(schema) });
    expect(await objectsOf(side.prepare({ path: "app", helm: { values: "count: 1" } }))).toHaveLength(1);
    expect((await faultOf(side.prepare({ path: "app", helm: { values: "count: many" } }))).message).toContain(
      "want integer",
    );
    expect(requests.map((request) => request.split(" ").at(-1))).toEqual(["/a.json", "/b.json"]);
  });

  it("and offline, an edit to a remote chart's values still affects it", async () => {
    const sources = [
      {
        repoURL: "https://charts.example.com",
        chart: "db",
        targetRevision: "1.0.0",
        helm: { valueFiles: ["$here/db.yaml"] },
      },
      { ref: "here" },
    ];
    const [before, after] = await Promise.all(
      ["a: 1", "a: 2"].map(async (text) =>
        (await testRenderer().side({ "db.yaml": text })).prepareApplication(application({ sources })),
      ),
    );
    expect(before).toMatchObject({ fault: { reason: "offline" }, inputs: ["db.yaml"] });
    expect(after?.key).not.toBe(before?.key);
  });
});
