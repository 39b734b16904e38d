import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { readFiles, temporaryFolder } from "../support/files.ts";
import { commit, git } from "../support/repository.ts";
import { pullRequest, push, type Trigger } from "./support/events.ts";
import { application, configMap, EDIT, openPullRequest, privateApplication } from "./support/fleet.ts";
import { type Hub, TOKEN } from "./support/hub.ts";
import { withoutJsonnet } from "./support/renderers.ts";
import { runAction } from "./support/runner.ts";

const NAMES = Array.from({ length: 14 }, (_, n) => `app-${n}`);
const WIDE_EDIT = { "base/map.yaml": configMap("map", "second") };

/** On a busy machine a restore could outlast the plan's wait for it. Holding an answer back until this rules that out. */
const hasBeenRestored = (temporary: string) =>
  vi.waitUntil(() => fs.existsSync(`${temporary}/wetdiff-cache/downloads`), 60_000);

describe("the Actions cache", () => {
  let hub: Hub;
  let firstLog: string;
  let saved: Hub["caches"];
  const restores = () => hub.requests.filter((line) => line.startsWith("GET /blobs/")).length;

  function entryOf({ key }: { key: string }) {
    const archive = path.join(temporaryFolder(), "archive");
    fs.writeFileSync(archive, hub.blobs.get(key)!);
    return { archive, names: execFileSync("tar", ["-tPf", archive], { encoding: "utf8" }).trim().split("\n") };
  }

  /** A kustomize whose builds are counted. */
  function countedKustomize() {
    const folder = temporaryFolder();
    const script = `#!/bin/sh\nPATH='${process.env.PATH}'\nif [ "$1" = build ]; then echo >> ${folder}/builds; fi\nexec kustomize "$@"\n`;
    fs.writeFileSync(`${folder}/counted`, script, { mode: 0o755 });
    return { path: `${folder}/counted`, builds: () => fs.readFileSync(`${folder}/builds`, "utf8").length };
  }

  /** With the login of a runner that may read the hub's other repository. */
  function run(trigger: Trigger, inputs = {}, env = {}) {
    const login = path.join(temporaryFolder(), "gitconfig");
    fs.writeFileSync(
      login,
      `[credential]\nhelper = "!f() { echo username=x-access-token; echo password=${TOKEN}; }; f"\n`,
    );
    return runAction(hub, trigger, {
      cloud: true,
      inputs: { "upload-report": "false", ...inputs },
      env: { GIT_CONFIG_GLOBAL: login, ...env },
    });
  }

  function propose(edits: Record<string, string>, inputs = {}, env = {}) {
    git(hub.repository, "checkout", "--quiet", "-B", "change", "main");
    commit(hub.repository, edits);
    return run(pullRequest(hub), inputs, env);
  }

  beforeAll(async () => {
    hub = await openPullRequest({ "README.md": "Notes\n" }, (own) => ({
      "argocd/wide.yaml": NAMES.map((name) => application(own, name, name, "staging")).join(""),
      "argocd/other.yaml": privateApplication(own, "members-only"),
      "base/kustomization.yaml": "resources: [map.yaml]\n",
      "base/map.yaml": configMap("map", "first"),
      ...Object.fromEntries(
        NAMES.map((name) => [`${name}/kustomization.yaml`, `resources: [../base]\nnamePrefix: ${name}-\n`]),
      ),
    }));
    firstLog = (await run(push(hub))).log;
    saved = hub.caches;
  });

  beforeEach(() => {
    Object.assign(hub, { caches: [...saved], requests: [], beforeRequest: undefined }).permissions.add("actions");
  });

  test("a push saves the renders of what it did not change, and nothing that took a credential", () => {
    expect(saved).toMatchObject([{ ref: "refs/heads/main" }]);
    expect(firstLog).toContain("The cache has no entry");
    const { archive, names } = entryOf(saved[0]);
    expect(names.length).toBeGreaterThan(NAMES.length);
    expect(names.filter((name) => !/^(renders|downloads)\//.test(name))).toEqual([]);
    expect(execFileSync("tar", ["-xOPf", archive], { encoding: "latin1" })).not.toContain("members-only");
  });

  test("a push on a runner with other folders restores it, and saves nothing if it adds no render", async () => {
    git(hub.repository, "checkout", "--quiet", "-B", "change", "main");
    commit(hub.repository, { "README.md": "More notes\n" });
    await run(push(hub));
    expect([restores(), hub.caches]).toEqual([1, saved]);
  });

  test("a pull request takes the base's renders from it, gets the plan of a run without it, and saves nothing", async () => {
    const planOf = ({ outputs }) => JSON.parse(fs.readFileSync(outputs["json-report"], "utf8")).applications;
    const [RUNNER_TEMP, kustomize] = [temporaryFolder(), countedKustomize()];
    hub.beforeRequest = (line) => line.endsWith("/pulls/7") && hasBeenRestored(RUNNER_TEMP);
    const warm = planOf(await propose(WIDE_EDIT, { kustomize: kustomize.path }, { RUNNER_TEMP }));
    expect([restores(), hub.caches, kustomize.builds()]).toEqual([1, saved, NAMES.length]);

    hub.permissions.delete("actions");
    const cold = await run(pullRequest(hub));
    expect(restores()).toBe(1);
    expect(cold.log).toContain("actions: read");
    expect(planOf(cold)).toEqual(warm);
    expect(warm.filter(({ status }) => status === "changed")).toHaveLength(NAMES.length);
  });

  test("the cache, the base, the description and a renderer are asked for before any of them is answered", async () => {
    const requests = [/GET \/blobs\//, /upload-pack/, /pulls\/7$/, /mirror/];
    hub.beforeRequest = (line) =>
      requests.some((each) => each.test(line)) && Promise.all(requests.map((each) => hub.hasBeenAsked(each)));
    const map = "{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'more' } }";
    const { outputs } = await propose({ "staging/more.jsonnet": map }, {}, withoutJsonnet(hub));
    expect(outputs).toMatchObject({ verdict: "passed", "changed-environments": '["staging"]' });
    expect(hub.requests.filter((line) => line.endsWith(".tar.gz"))).toHaveLength(1);
  });

  test("a restore that never ends holds neither the plan nor the step", async () => {
    hub.beforeRequest = (line) => line.startsWith("GET /blobs/") && new Promise(() => {});
    expect((await propose(EDIT)).outputs["has-diff"]).toBe("true");
  });

  test("an entry that the pull request has planted is never restored", async () => {
    hub.caches.push({ ...saved[0], ref: "refs/pull/7/merge" });
    const { code, log } = await propose(EDIT);
    expect([code, restores()]).toEqual([0, 0]);
    expect(log).toContain("this pull request has saved an entry");
  });

  test("an entry drops the renders that the branch no longer needs", async () => {
    git(hub.repository, "checkout", "--quiet", "-B", "change", "main");
    commit(hub.repository, WIDE_EDIT);
    push(hub);
    commit(hub.repository, { "README.md": "Other notes\n" });
    await run(push(hub));
    const [before, after] = hub.caches.map((entry) => entryOf(entry).names.filter((name) => !name.endsWith("/")));
    expect(after).toHaveLength(before.length);
    expect(after).not.toEqual(before);
  });
});

test("a pull request finds the instances that a push stored, with the clusters that it assumes", async () => {
  const hub = await openPullRequest({ "README.md": "Notes\n" }, ({ url }) => ({
    "argocd/set.yaml": `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: { name: agent, namespace: argocd }
spec:
  generators: [{ clusters: { selector: { matchLabels: { agent: "true" } } } }]
  template:
    metadata: { name: "agent-{{name}}" }
    spec:
      project: default
      source: { repoURL: "${url}/example/fleet.git", path: "agents/{{name}}" }
      destination: { server: "{{server}}", namespace: agent }
`,
    "agents/tokyo/map.yaml": configMap("map", "first"),
  }));
  async function cacheAfter(trigger: Trigger, RUNNER_TEMP: string) {
    await runAction(hub, trigger, { cloud: true, inputs: { "upload-report": "false" }, env: { RUNNER_TEMP } });
    return readFiles(`${RUNNER_TEMP}/wetdiff-cache/renders`);
  }
  const pushed = await cacheAfter(push(hub), temporaryFolder());
  commit(hub.repository, { "README.md": "More notes\n" });
  const temporary = temporaryFolder();
  hub.beforeRequest = (line) => line.endsWith("/pulls/7") && hasBeenRestored(temporary);
  // A run that loaded an instance would have stored it anew.
  expect(await cacheAfter(pullRequest(hub), temporary)).toEqual(pushed);
  expect(pushed).not.toEqual({});
});
