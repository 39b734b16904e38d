import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { parseConfig } from "../../src/config/parse.ts";
import { readInventory } from "../../src/fleet/inventory.ts";
import { listApplications } from "../../src/commands/apps.ts";
import { renderListing } from "../../src/report/listing.ts";
import { wetdiff } from "../support/cli.ts";
import { temporaryFolder, writeFiles } from "../support/files.ts";
import { createRepository } from "../support/repository.ts";
import { app, appsChart, clusterSecret, list, OFFLINE, set, WORKLOAD } from "./support.ts";

const WORKFLOW = ".github/workflows/wetdiff.yaml";
const TREE = {
  "root.yaml": app("root", { path: "apps" }),
  "apps/shops.yaml": set("shops", { list: { elements: [{ env: "prod" }] } }, "shop-{{env}}"),
  "tests/app.yaml": app("decoy"),
};

function read(...names: string[]) {
  return fs.readFileSync(path.join(...names), "utf8");
}

function init(repo: string, ...flags: string[]) {
  return wetdiff(["init", "--repo", repo, "--offline", ...flags]);
}

describe("apps", () => {
  test("draws the tree with files and lines, and what it passed over", async () => {
    const { code, stdout } = await wetdiff(["apps", "--repo", createRepository({ ...WORKLOAD, ...TREE }), "--offline"]);
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /root\.yaml\n {2}└─ root \[in-cluster\] {2}root\.yaml:6\n {5}└─ shops \(set\) {2}apps\/shops\.yaml:6\n {8}└─ shop-prod \[prod\] {2}apps\/shops\.yaml:\d+\n/,
    );
    expect(stdout).toContain("test data or vendored code\n    tests/app.yaml");
  });

  test("prints a path's control characters as text", async () => {
    const { listing } = await list({ "apps/\u001B[2Jweb.yaml": app("web") });
    expect(renderListing(listing, { markdown: false, colour: false })).not.toContain("\u001B");
  });
});

describe("init", () => {
  test("writes the example workflow, and a config that gives the same Applications", async () => {
    const repo = createRepository({
      ...WORKLOAD,
      ...appsChart("charts/fleet"),
      "envs/dev/values.yaml": "apps: [web]\n",
      "envs/prod/values.yaml": "apps: [web, api]\n",
      "clusters/on/web.yaml": app("web"),
      "clusters/on/api.yaml": app("api"),
    });
    const before = await listApplications({ repo, ...OFFLINE });
    expect((await init(repo)).code).toBe(0);
    expect(read(repo, WORKFLOW)).toBe(read("examples/workflows/wetdiff.yaml"));
    const after = await listApplications({ repo, ...OFFLINE });
    const facts = ({ applications }: typeof before) => applications.map((each) => ({ ...each, parent: undefined }));
    expect(facts(after)).toHaveLength(5);
    expect(facts(after)).toEqual(facts(before));
    expect(after.instances.flatMap(({ roots }) => roots)).toEqual(["charts/fleet", "clusters/on", "charts/fleet"]);
  });

  test("overwrites only with --force, and then keeps what the config said", async () => {
    const config = "rules: {shared-resource: warning}\n";
    const repo = createRepository({ ...WORKLOAD, ...TREE, ".wetdiff.yml": config, [WORKFLOW]: "mine\n" });
    expect((await init(repo)).stdout).toContain("Kept .wetdiff.yml");
    expect([read(repo, ".wetdiff.yml"), read(repo, WORKFLOW)]).toEqual([config, "mine\n"]);
    await init(repo, "--force");
    expect(await parseConfig(read(repo, ".wetdiff.yml"), "config")).toMatchObject({
      rules: { "shared-resource": "warning" },
      instances: [{ roots: [{ path: "root.yaml" }] }],
    });
  });

  test("takes the clusters from `argocd cluster list`, with no credential", async () => {
    const cluster = {
      name: "tokyo",
      server: "https://admin:hunter2@tokyo.example.com",
      config: { bearerToken: "hunter2" },
      labels: { env: "prod" },
      annotations: { "api-token": "hunter2", repo: "https://bot:hunter2@git.example.com/a.git" },
      info: { serverVersion: "1.33" },
    };
    const folder = writeFiles(temporaryFolder(), { "clusters.json": JSON.stringify([cluster]) });
    const { stdout } = await init(
      createRepository({ ...WORKLOAD, ...TREE }),
      "--stdout",
      "--clusters",
      path.join(folder, "clusters.json"),
    );
    expect(stdout).not.toContain("hunter2");
    expect((await parseConfig(stdout, "config")).clusters).toEqual([
      {
        name: "tokyo",
        server: "https://tokyo.example.com",
        labels: { env: "prod" },
        annotations: { repo: "https://git.example.com/a.git" },
        kubeVersion: "1.33",
      },
    ]);
  });

  test("takes them from `kubectl get secret`, with no credential", () => {
    const { metadata, stringData, ...secret } = clusterSecret("tokyo", { env: "prod" });
    const data = Object.entries({ ...stringData, config: "hunter2" }).map(([key, value]) => [key, btoa(value)]);
    const annotations = { "kubectl.kubernetes.io/last-applied-configuration": "hunter2" };
    const items = [{ ...secret, metadata: { ...metadata, annotations }, data: Object.fromEntries(data) }];
    const clusters = readInventory(JSON.stringify({ kind: "List", items }), "secrets.yaml");
    expect(clusters).toEqual([{ name: "tokyo", server: "https://tokyo.example.com", labels: metadata.labels }]);
  });

  test("refuses an inventory with no cluster, naming the commands that give one", () => {
    expect(() => readInventory("[]", "clusters.json")).toThrow(/clusters\.json lists no cluster.*argocd cluster list/);
  });
});
