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
  const temporary = temporaryFolder();
  let hub: Hub;
  let saved: Hub["caches"];
  const restores = () => hub.requests.filter((line) => line.startsWith("GET /blobs/")).length;

  /** With the login of a runner that may read the hub's other repository. */
  function run(trigger: Trigger) {
    const login = path.join(temporaryFolder(), "gitconfig");
    fs.writeFileSync(
      login,
      `[credential]\nhelper = "!f() { echo username=x-access-token; echo password=${TOKEN}; }; f"\n`,
    );
    return runAction(hub, trigger, {
      cloud: true,
      temporary,
      inputs: { "upload-report": "false" },
      env: { GIT_CONFIG_GLOBAL: login },
    });
  }

  function propose(edits: Record<string, string>) {
    git(hub.repository, "checkout", "--quiet", "-B", "change", "main");
    commit(hub.repository, edits);
    return run(pullRequest(hub));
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
    await run(push(hub));
    saved = hub.caches;
  });

  beforeEach(() => {
    Object.assign(hub, { caches: [...saved], requests: [] }).permissions.add("actions");
  });

  test("a push saves the renders of what it did not change, and nothing that took a credential", () => {
    expect(saved).toMatchObject([{ ref: "refs/heads/main" }]);
    expect(fs.existsSync(path.join(temporary, "wetdiff-cache"))).toBe(true);
    const archive = path.join(temporaryFolder(), "archive");
    fs.writeFileSync(archive, hub.blobs.get(saved[0].key)!);
    const names = execFileSync("tar", ["-tPf", archive], { encoding: "utf8" }).split("\n");
    expect(names.length).toBeGreaterThan(NAMES.length);
    expect(names.filter((name) => name.includes("private"))).toEqual([]);
    expect(execFileSync("tar", ["-xOPf", archive], { encoding: "latin1" })).not.toContain("members-only");
  });

  test("a push that adds no render saves nothing", async () => {
    git(hub.repository, "checkout", "--quiet", "-B", "change", "main");
    commit(hub.repository, { "README.md": "More notes\n" });
    await run(push(hub));
    expect([restores(), hub.caches]).toEqual([1, saved]);
  });

  test("a small pull request does not restore it", async () => {
    expect((await propose(EDIT)).outputs["has-diff"]).toBe("true");
    expect(hub.requests.filter((line) => /twirp|blobs|caches/.test(line))).toEqual([]);
  });

  test("a large one restores it, gets the plan of a run without it, and saves nothing", async () => {
    const planOf = ({ outputs }) => JSON.parse(fs.readFileSync(outputs["json-report"], "utf8")).applications;
    const warm = planOf(await propose(WIDE_EDIT));
    expect([restores(), hub.caches]).toEqual([1, saved]);

    hub.permissions.delete("actions");
    const cold = await run(pullRequest(hub));
    expect(restores()).toBe(1);
    expect(cold.log).toContain("actions: read");
    expect(planOf(cold)).toEqual(warm);
    expect(warm.filter(({ status }) => status === "changed")).toHaveLength(NAMES.length);
  });

  test("an entry that the pull request has planted is never restored", async () => {
    hub.caches.push({ ...saved[0], ref: "refs/pull/7/merge" });
    const { code, log } = await propose(WIDE_EDIT);
    expect([code, restores()]).toEqual([0, 0]);
    expect(log).toContain("this pull request has saved an entry");
  });
});
