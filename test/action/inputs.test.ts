import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { temporaryFolder } from "../support/files.ts";
import { commit } from "../support/repository.ts";
import { pullRequest } from "./support/events.ts";
import { EDIT, FAULT, openPullRequest, privateApplication } from "./support/fleet.ts";
import { runAction } from "./support/runner.ts";

const read = (file: string) => fs.readFileSync(file, "utf8");

function textUnder(folder: string) {
  const files = fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".yaml"));
  return files.map((name) => read(path.join(folder, name))).join("");
}

describe.concurrent("inputs and outputs", () => {
  test("every report is written, and the HTML one is uploaded and linked", async () => {
    const hub = await openPullRequest(FAULT);
    const { outputs } = await runAction(hub, pullRequest(hub), { cloud: true });
    expect(JSON.parse(read(outputs["json-report"]))).toMatchObject({
      verdict: "blocked",
      head: hub.pullRequest.head.sha,
    });
    expect(JSON.parse(read(outputs["sarif-report"])).runs[0].results).toMatchObject([{ ruleId: "invalid-object" }]);
    expect(read(outputs["markdown-report"])).toContain("invalid-object");
    expect(hub.blobs.get("wetdiff.html")?.toString()).toBe(read(outputs["html-report"]));
    expect(outputs["report-url"]).toMatch(/\/example\/fleet\/actions\/runs\/1\/artifacts\/42$/);
    expect(hub.ownComments[0]).toContain(outputs["report-url"]);
  });

  test.each([
    [{ "fail-on": "never" }, "passed"],
    [{ allow: "hook-order\ninvalid-object:prod*" }, "passed"],
    [{ env: "staging" }, "passed"],
    [{ app: "staging\nproduction", all: "true", concurrency: "1" }, "blocked"],
    [{ "base-ref": "change", "head-ref": "change" }, "passed"],
  ])("%j gives %s", async (inputs, verdict) => {
    const hub = await openPullRequest(FAULT);
    expect((await runAction(hub, pullRequest(hub), { inputs })).outputs.verdict).toBe(verdict);
  });

  test("the config input is read from the base, so a pull request cannot switch a rule off", async () => {
    const hub = await openPullRequest({ ...FAULT, "ci/config.yaml": 'rules: { invalid-object: "off" }\n' });
    const run = await runAction(hub, pullRequest(hub), { inputs: { config: "ci/config.yaml" } });
    expect(run.outputs.verdict).toBe("blocked");
    expect(hub.ownComments[0]).toContain("ci/config.yaml");
  });

  test("with the comment and the check run off, nothing is written to GitHub", async () => {
    const hub = await openPullRequest(FAULT);
    const run = await runAction(hub, pullRequest(hub), { inputs: { comment: "false", "check-run": "False" } });
    expect(hub.requests.filter((line) => /^(POST|PATCH) \/api/.test(line))).toEqual([]);
    expect(run.commands).toContainEqual(
      expect.objectContaining({ name: "error", properties: expect.stringContaining("line=6") }),
    );
  });

  test("both sides' manifests are handed on, with Secrets as asked", async () => {
    const secret = "apiVersion: v1\nkind: Secret\nmetadata: { name: key }\nstringData: { key: hunter2-value }\n";
    const hub = await openPullRequest({ ...EDIT, "staging/secret.yaml": secret });
    const { outputs } = await runAction(hub, pullRequest(hub), { inputs: { manifests: "mask" } });
    expect(textUnder(outputs["base-manifests"])).not.toMatch(/second|Secret/);
    expect(textUnder(outputs["head-manifests"])).toContain("second");
    expect(textUnder(outputs["head-manifests"])).toContain("kind: Secret");
    expect(textUnder(outputs["head-manifests"])).not.toContain("hunter2-value");
  });

  test("writing the head's manifests runs no plugin that only the head declares", async () => {
    const marker = path.join(temporaryFolder(), "ran");
    const plugin = {
      metadata: { name: "mine" },
      spec: { discover: { fileName: "map.yaml" }, generate: { command: ["touch", marker] } },
    };
    const hub = await openPullRequest({ ...EDIT, ".wetdiff.yaml": JSON.stringify({ plugins: [plugin] }) });
    const { outputs } = await runAction(hub, pullRequest(hub), { inputs: { manifests: "omit" } });
    expect(textUnder(outputs["head-manifests"])).toContain("second");
    expect(fs.existsSync(marker)).toBe(false);
  });

  test.each([
    [true, true],
    [false, false],
  ])("when the repository's private is %s, showing a private source's diff is %s", async (isPrivate, isShown) => {
    const hub = await openPullRequest({});
    commit(hub.repository, { "argocd/other.yaml": privateApplication(hub, "members-only") });
    const trigger = pullRequest(hub);
    trigger.payload.repository = { default_branch: "main", private: isPrivate };
    const { outputs } = await runAction(hub, trigger);
    expect(outputs["has-diff"]).toBe("true");
    expect(read(outputs["json-report"]).includes("members-only")).toBe(isShown);
  });
});
