import { describe, expect, test } from "vitest";
import { OUTDATED_NOTICE } from "../../src/forges/comment.ts";
import { commit } from "../support/repository.ts";
import { pullRequest } from "./support/events.ts";
import { configMap, EDIT, FAULT, openPullRequest } from "./support/fleet.ts";
import { runAction } from "./support/runner.ts";

describe.concurrent("the comment", () => {
  test("is edited in place, past pages of others and a pasted copy, whoever the token is", async () => {
    const hub = Object.assign(await openPullRequest(EDIT), { login: "deploy-user" });
    await runAction(hub, pullRequest(hub));
    const copy = hub.ownComments[0];
    const others = Array.from({ length: 230 }, (_, id) => ({
      id: id + 10,
      body: copy,
      user: { login: id ? "guest" : "github-actions[bot]" },
    }));
    hub.comments.unshift(...others);
    commit(hub.repository, { "production/map.yaml": configMap("map", "third") });
    await runAction(hub, pullRequest(hub));
    expect(hub.ownComments).toEqual([expect.stringContaining("third")]);
    expect(hub.ownComments[0]).toContain("Since the last push");
    expect(others.filter(({ body }) => body !== copy)).toEqual([]);
  });

  test("is not made for a change that deploys nothing, but an old one is cleared", async () => {
    const hub = await openPullRequest({ "README.md": "Notes\n" });
    expect((await runAction(hub, pullRequest(hub))).outputs["has-diff"]).toBe("false");
    expect(hub.comments).toEqual([]);
    commit(hub.repository, EDIT);
    await runAction(hub, pullRequest(hub));
    commit(hub.repository, { "production/map.yaml": configMap("map", "first") });
    await runAction(hub, pullRequest(hub));
    expect(hub.ownComments).toEqual([expect.not.stringContaining("second")]);
  });

  test("is one for each comment-id, even where one id starts another", async () => {
    const hub = await openPullRequest(EDIT);
    for (const id of ["eu --> west", "eu", "eu --> west"])
      await runAction(hub, pullRequest(hub), { inputs: { "comment-id": id } });
    expect(hub.ownComments).toHaveLength(2);
    expect(hub.checkRuns.map(({ name }) => name)).toContain("wetdiff findings (eu)");
  });

  test("is left alone by a slow run for an old commit", async () => {
    const hub = await openPullRequest(EDIT);
    const old = pullRequest(hub);
    commit(hub.repository, FAULT);
    await runAction(hub, pullRequest(hub));
    const newer = hub.ownComments;
    expect((await runAction(hub, old)).outputs.verdict).toBe("passed");
    expect(hub.ownComments).toEqual(newer);
  });

  test("is left alone by a run that started before its writer did", async () => {
    const hub = await openPullRequest(EDIT);
    const body = `<!-- wetdiff id= started=${Date.now() + 3_600_000} -->\nFrom a later run`;
    hub.comments.push({ id: 1, body, user: { login: hub.login } });
    await runAction(hub, pullRequest(hub));
    expect(hub.ownComments).toEqual([body]);
  });

  test("is one again after two runs left two", async () => {
    const hub = await openPullRequest(EDIT);
    const blocked = (id: number) => ({
      id,
      body: "<!-- wetdiff id= started=1 -->\nBlocked",
      user: { login: hub.login },
    });
    hub.comments.push(blocked(1), blocked(2));
    await runAction(hub, pullRequest(hub));
    expect(hub.comments).toMatchObject([{ id: 1, body: expect.stringContaining("second") }]);
  });

  test("is posted while the report is uploaded, and then links to it", async () => {
    const hub = await openPullRequest(EDIT);
    hub.beforeRequest = (line) =>
      (/POST .*comments/.test(line) && hub.hasBeenAsked(/CreateArtifact/)) ||
      (line.endsWith("CreateArtifact") && hub.hasBeenAsked(/POST .*comments/));
    await runAction(hub, pullRequest(hub), { cloud: true });
    expect(hub.ownComments).toEqual([expect.stringContaining("/artifacts/42")]);
  });

  test("is about the newest commit, though an earlier run's write lands after the newest run has ended", async () => {
    const hub = await openPullRequest(FAULT);
    hub.comments.push({ id: 1, body: "<!-- wetdiff id= started=1 -->\nOld", user: { login: hub.login } });
    hub.beforeRequest = async (line) => {
      if (!line.startsWith("PATCH")) return;
      hub.beforeRequest = undefined;
      commit(hub.repository, EDIT);
      await runAction(hub, pullRequest(hub));
    };
    expect((await runAction(hub, pullRequest(hub))).outputs.verdict).toBe("blocked");
    expect(hub.ownComments).toEqual([expect.stringMatching(/wetdiff: passed[^]*second/)]);
    expect(hub.ownComments[0]).not.toContain(OUTDATED_NOTICE);
  });

  test("comes with a suggested change, once, until it is applied", async () => {
    const withValue = (value: string) => ({ "production/map.yaml": configMap("map", "x").replace('"x"', value) });
    const hub = await openPullRequest(withValue("yes"));
    for (let run = 0; run < 2; run++) await runAction(hub, pullRequest(hub));
    const body = expect.stringContaining('```suggestion\n  value: "yes"\n```');
    const place = { commit_id: hub.pullRequest.head.sha, path: "production/map.yaml", line: 8, side: "RIGHT" };
    expect(hub.reviewComments).toMatchObject([{ body, ...place }]);
    commit(hub.repository, withValue('"yes"'));
    await runAction(hub, pullRequest(hub));
    expect(hub.reviewComments).toEqual([]);
  });

  test("fits GitHub's limit in bytes, while the summary holds more", async () => {
    const maps = Array.from({ length: 400 }, (_, index) => configMap(`map-${index}`, `${index} ${"é".repeat(100)}`));
    const hub = await openPullRequest({ "production/more.yaml": maps.join("---\n") });
    const run = await runAction(hub, pullRequest(hub));
    expect(hub.ownComments).toHaveLength(1);
    expect(hub.checkRuns).toHaveLength(1);
    expect(run.summary.length).toBeGreaterThan(hub.ownComments[0].length);
  });
});
