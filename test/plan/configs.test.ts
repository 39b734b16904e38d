import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { applicationSpec, argoObject } from "../support/argocd.ts";
import { type Files, temporaryFolder, writeFiles } from "../support/files.ts";
import { commit, createPullRequest, createRepository, git } from "../support/repository.ts";
import { application, rootConfig, stream } from "../support/review.ts";
import { blockers, INVALID_FILE, outcomes, plan, valueFile, withFinalizer } from "./support.ts";

const CONFIG = ".wetdiff.yaml";
const set = (...names: string[]) =>
  stream(
    argoObject("ApplicationSet", "teams", {
      generators: [{ list: { elements: names.map((name) => ({ name })) } }],
      template: { metadata: { name: "{{name}}" }, spec: applicationSpec("{{name}}") },
    }),
  );
const FLEET = {
  "argocd/web.yaml": stream(withFinalizer(application("web"))),
  "argocd/teams.yaml": set("red", "blue"),
  "apps/web/map.yaml": valueFile("1"),
  "red/map.yaml": valueFile("1"),
  "blue/map.yaml": valueFile("1"),
};
const BREAK = { "apps/web/map.yaml": INVALID_FILE };
const instance = (fields = {}, root = {}) => ({ name: "main", roots: [{ path: "argocd", ...root }], ...fields });
const ELSEWHERE = { "other/app.yaml": stream(application("other", { path: "red" })) };

function proposer(base: Files) {
  const repo = createRepository({ ...FLEET, ...base });
  git(repo, "branch", "release");
  return (edits: Files, options = {}) => {
    git(repo, "checkout", "--quiet", "--detach", "main");
    return plan(repo, { head: commit(repo, edits), ...options });
  };
}

describe.each([
  ["a config", { [CONFIG]: rootConfig() }],
  ["no config", {}],
])("over a base with %s, a head gains nothing", (_, base) => {
  const propose = proposer(base);
  const policy = { "applicationsetcontroller.policy": "create-update" };
  const exclusions = { "resource.exclusions": "- kinds: [ConfigMap]" };

  test.each([
    ["turning a rule off", { rules: { "invalid-object": "off" } }],
    ["excluding the Application", { exclude: { applications: ["web"], paths: ["argocd/**"] } }],
    ["excluding the object's kind", { settings: exclusions }],
    ["excluding it in the instance", { instances: [instance({ settings: exclusions })] }],
    ["naming other roots", { instances: [instance({ name: "other" }, { path: "other" })] }],
  ])("by %s", async (_, config) => {
    const result = await propose({ ...BREAK, ...ELSEWHERE, [CONFIG]: rootConfig(config) });
    expect(blockers(result)).toContain("invalid-object web");
    expect(result.changedConfig).toBe(CONFIG);
  });

  test.each([
    ["claiming a policy that deletes nothing", { parameters: policy }],
    ["claiming it in the instance", { instances: [instance({ parameters: policy })] }],
    ["pointing the root at another branch", { instances: [instance({}, { targetRevision: "release" })] }],
  ])("by %s", async (_, config) => {
    const result = await propose({ "argocd/teams.yaml": set("red"), [CONFIG]: rootConfig(config) });
    expect(blockers(result).join()).toContain("application-deleted");
  });

  test("by declaring a plugin, a validator or build options, in any instance", async () => {
    const folder = temporaryFolder();
    const command = ["touch", path.join(folder, "ran")];
    const settings = { "kustomize.buildOptions": "--enable-alpha-plugins --enable-exec" };
    const annotations = { "config.kubernetes.io/function": `exec: { path: touch, args: [${command[1]}] }` };
    const result = await propose({
      [CONFIG]: rootConfig({
        instances: [
          instance(),
          { name: "added", settings, roots: [{ path: "other" }, { path: "red", plugin: { name: "run" } }] },
        ],
        plugins: [{ metadata: { name: "run" }, spec: { generate: { command } } }],
        validators: [{ name: "run", command }],
      }),
      "other/apps.yaml": stream(
        application("plugged", { path: "red", source: { plugin: { name: "run" } } }),
        application("built"),
      ),
      "apps/built/kustomization.yaml": "generators: [run.yaml]",
      "apps/built/run.yaml": stream({
        apiVersion: "example.com/v1",
        kind: "Run",
        metadata: { name: "run", annotations },
      }),
    });
    expect(fs.readdirSync(folder)).toEqual([]);
    expect(blockers(result)).not.toContain("config");
    expect(result.verdict).toBe("incomplete");
  });
});

describe("the base's config", () => {
  const propose = proposer({ [CONFIG]: rootConfig({ rules: { "invalid-object": "warning" } }) });

  test("holds even when the head deletes it", async () => {
    const result = await propose({ ...BREAK, [CONFIG]: null });
    expect(result).toMatchObject({ verdict: "passed", findings: [{ rule: "invalid-object", severity: "warning" }] });
  });

  test("stands in for a broken one, which blocks", async () => {
    const result = await propose({ [CONFIG]: "rulez: {}", "red/map.yaml": valueFile("2") });
    expect([blockers(result), outcomes(result).red]).toEqual([["config"], "changed"]);
  });

  test("gives way to a trusted file", async () => {
    const configFile = path.join(writeFiles(temporaryFolder(), { [CONFIG]: rootConfig() }), CONFIG);
    expect(blockers(await propose(BREAK, { configFile }))).toEqual(["invalid-object web"]);
  });

  test("can be edited without deploying anything", async () => {
    const instances = [instance({ name: "renamed" }), { name: "added", roots: [{ path: "argocd/web.yaml" }] }];
    const result = await propose({ [CONFIG]: rootConfig({ instances }) });
    expect(result.applications.map(({ status }) => status)).toEqual(Array(4).fill("unchanged"));
  });
});

test("a broken config can be repaired, though the repair vouches for nothing; left broken, it ends the run", async () => {
  const propose = proposer({ [CONFIG]: "rulez: {}" });
  const repaired = rootConfig({ rules: { "invalid-object": "off" } });
  expect((await propose({ [CONFIG]: repaired })).verdict).toBe("passed");
  expect((await propose({ ...BREAK, [CONFIG]: repaired })).verdict).toBe("blocked");
  await expect(propose(BREAK)).rejects.toThrow(/^\.wetdiff\.yaml:1: .*rulez/);
});

test("a config is also found as .wetdiff.yml, or at a path that must exist", async () => {
  const off = rootConfig({ rules: { "invalid-object": "off" } });
  const repo = createPullRequest({ ...FLEET, ".wetdiff.yml": off, "ci/strict.yaml": rootConfig() }, BREAK);
  expect((await plan(repo)).verdict).toBe("passed");
  expect((await plan(repo, { configPath: "./ci/strict.yaml" })).verdict).toBe("blocked");
  await expect(plan(repo, { configPath: "ci/absent.yaml" })).rejects.toThrow("in neither the base nor the head");
});
