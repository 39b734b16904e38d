import { describe, expect, test } from "vitest";
import { pullRequest } from "./support/events.ts";
import { application, commitToMain, configMap, FAULT, openPullRequest } from "./support/fleet.ts";
import { runAction } from "./support/runner.ts";

const faults = (count: number) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`staging/bad-${n}.yaml`, configMap(`bad-${n}`, "", `not valid ${n}`)]),
  );

describe.concurrent("annotations", () => {
  test("stand on the head commit's line, though main has added lines above it", async () => {
    const hub = await openPullRequest(FAULT);
    commitToMain(hub, { "production/map.yaml": `# One\n# Two\n# Three\n${configMap("map", "first")}` });
    await runAction(hub, pullRequest(hub));
    expect(hub.checkRuns).toMatchObject([
      {
        head_sha: hub.pullRequest.head.sha,
        conclusion: "failure",
        annotations: [{ path: "production/map.yaml", start_line: 6, annotation_level: "failure" }],
      },
    ]);
  });

  test("one fault in forty Applications is one annotation that names them", async () => {
    const names = Array.from({ length: 39 }, (_, n) => `copy-${n}`);
    const hub = await openPullRequest(FAULT, (own) => ({
      "argocd/copies.yaml": names.map((name) => application(own, name, "production", "production")).join(""),
    }));
    await runAction(hub, pullRequest(hub));
    const { annotations } = hub.checkRuns[0];
    expect(annotations).toMatchObject([{ title: "invalid-object in 40 Applications" }]);
    for (const name of names) expect(annotations[0].message).toContain(name);
  });

  test("all 120 arrive once each, though GitHub stores some writes and still answers 502", async () => {
    const hub = await openPullRequest(faults(120));
    hub.faults.push(
      { on: /POST .*check-runs/, times: 1, stored: true },
      { on: /PATCH .*check-runs/, times: 1, stored: true },
      { on: /PATCH .*check-runs/, times: 1 },
    );
    await runAction(hub, pullRequest(hub));
    expect(hub.checkRuns).toHaveLength(1);
    expect(hub.checkRuns[0].annotations.map(({ path }) => path).sort()).toEqual(Object.keys(faults(120)).sort());
  });

  test("a read-only token gets as many workflow commands as the runner shows, and the missing permissions are named", async () => {
    const hub = await openPullRequest(faults(12));
    hub.permissions.clear();
    const run = await runAction(hub, pullRequest(hub));
    const errors = run.commands.filter(({ name }) => name === "error");
    expect(run.code).toBe(1);
    expect(errors).toHaveLength(10);
    expect(errors.filter(({ properties }) => /file=staging\/bad-\d+\.yaml,line=6/.test(properties))).toHaveLength(9);
    for (const permission of ["pull-requests: write", "checks: write"]) expect(run.summary).toContain(permission);
  });

  test("users' text never commands the runner", async () => {
    const attack = "x\n::notice::obeyed\r ##[notice]obeyed %0A::notice::obeyed";
    const hub = await openPullRequest({
      "staging/a,b::c ##[notice]obeyed.yaml": configMap("odd", attack, attack),
      "production/map.yaml": `kind: [\n${attack}`,
    });
    hub.permissions.clear();
    const run = await runAction(hub, pullRequest(hub));
    expect(run.log).toContain("obeyed");
    expect(run.commands.filter(({ name }) => !["add-mask", "debug", "error", "warning"].includes(name))).toEqual([]);
  });
});
