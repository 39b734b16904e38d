import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { beforeAll, beforeEach, describe, expect, test } from "vitest";
import { temporaryFolder } from "../support/files.ts";
import { commit, git } from "../support/repository.ts";
import { pullRequest, push, type Trigger } from "./support/events.ts";
import { application, configMap, EDIT, openPullRequest, privateApplication } from "./support/fleet.ts";
import { type Hub, TOKEN } from "./support/hub.ts";
import { runAction } from "./support/runner.ts";

const NAMES = Array.from({ length: 14 }, (_, n) => `app-${n}`);
const WIDE_EDIT = { "base/map.yaml": configMap("map", "second") };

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

  /** A kustomize whose builds wait for the shell command, and are counted. */
  function slowKustomize(wait: string) {
    const folder = temporaryFolder();
    const script = `#!/bin/sh\nPATH='${process.env.PATH}'\nif [ "$1" = build ]; then echo >> ${folder}/builds; ${wait}; fi\nexec kustomize "$@"\n`;
    fs.writeFileSync(`${folder}/slow`, script, { mode: 0o755 });
    return { path: `${folder}/slow`, builds: () => fs.readFileSync(`${folder}/builds`, "utf8").length };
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
    Object.assign(hub, { caches: [...saved], requests: [] }).permissions.add("actions");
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

  test("a small pull request does not restore it", async () => {
    expect((await propose(EDIT)).outputs["has-diff"]).toBe("true");
    expect(hub.requests.filter((line) => /twirp|blobs|caches/.test(line))).toEqual([]);
  });

  test("a slow one restores it while it plans, gets the plan of a run without it, and saves nothing", async () => {
    const planOf = ({ outputs }) => JSON.parse(fs.readFileSync(outputs["json-report"], "utf8")).applications;
    const RUNNER_TEMP = temporaryFolder();
    const isRestored = `[ $(ls ${RUNNER_TEMP}/wetdiff-cache/renders | wc -l) -ge ${NAMES.length} ]`;
    const kustomize = slowKustomize(`until ${isRestored}; do sleep 0.1; done`);
    const warm = planOf(await propose(WIDE_EDIT, { kustomize: kustomize.path, concurrency: "1" }, { RUNNER_TEMP }));
    expect([restores(), hub.caches]).toEqual([1, saved]);
    // The head's renders, and at most the three of the base's that had begun.
    expect(kustomize.builds()).toBeLessThanOrEqual(NAMES.length + 3);

    hub.permissions.delete("actions");
    const cold = await run(pullRequest(hub), { kustomize: slowKustomize("sleep 0.1").path, concurrency: "1" });
    expect(restores()).toBe(1);
    expect(cold.log).toContain("actions: read");
    expect(planOf(cold)).toEqual(warm);
    expect(warm.filter(({ status }) => status === "changed")).toHaveLength(NAMES.length);
  });

  test("an entry that the pull request has planted is never restored", async () => {
    hub.caches.push({ ...saved[0], ref: "refs/pull/7/merge" });
    const { code, log } = await propose(WIDE_EDIT, { kustomize: slowKustomize("sleep 0.1").path, concurrency: "1" });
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
