import { describe, expect, test } from "vitest";
import { app, appsChart, change, kustomization, set } from "./support.ts";

const APP_OF_APPS = {
  "root.yaml": app("root", { path: "apps" }),
  "apps/web.yaml": app("web"),
  "apps/api.yaml": app("api"),
};
const CHART = {
  ...appsChart("fleet"),
  "fleet/values-dev.yaml": "apps: [web]\n",
  "fleet/values-prod.yaml": "apps: [web]\n",
};
const BROKEN = "kind: [\n";

function cluster(folder: string) {
  return { [`${folder}/web.yaml`]: app("web"), [`${folder}/api.yaml`]: app("api") };
}

function removed(files: object) {
  return Object.fromEntries(Object.keys(files).map((path) => [path, null]));
}

describe("pairing", () => {
  test("roots that all move stay with their instances", async () => {
    const before = { ...cluster("envs/dev"), "envs/dev/debug.yaml": app("debug"), ...cluster("envs/prod") };
    const after = { ...cluster("clusters/dev"), "clusters/dev/debug.yaml": app("debug"), ...cluster("clusters/prod") };
    const { statuses, rules } = await change(before, { ...removed(before), ...after });
    expect(Object.keys(statuses)).toEqual(["dev/api", "dev/debug", "dev/web", "prod/api", "prod/web"]);
    expect(new Set(Object.values(statuses))).toEqual(new Set(["unchanged"]));
    expect(rules).toEqual([]);
  });

  test("a renamed values file is the same instance", async () => {
    const { statuses } = await change(CHART, {
      "fleet/values-dev.yaml": null,
      "fleet/values-staging.yaml": "apps: [web]\n",
    });
    expect(statuses).toEqual({ "prod/web": "unchanged", "staging/web": "unchanged" });
  });

  test("a shared values file that appears changes each instance, and adds none", async () => {
    const { plan } = await change(CHART, { "fleet/values-common.yaml": "project: shop\n" });
    expect(plan.applications.map(({ instance, specDiff }) => [instance, specDiff?.includes("shop")])).toEqual([
      ["dev", true],
      ["prod", true],
    ]);
  });

  test.each(["tests", "archive"])("a new kustomization in %s takes over nothing", async (folder) => {
    const base = {
      ...cluster("apps"),
      "apps/kustomization.yaml": kustomization("web.yaml"),
      "more/db.yaml": app("db"),
    };
    const { statuses, rules } = await change(base, {
      [`${folder}/kustomization.yaml`]: kustomization("../apps", "../more/db.yaml"),
    });
    expect(statuses).toEqual({ "argocd/db": "unchanged", "argocd/web": "unchanged" });
    expect(rules).toEqual([]);
  });

  test("a new environment whose values do not parse fails the run", async () => {
    const { plan, rules } = await change(CHART, { "fleet/values-staging.yaml": "apps: [web\n" });
    expect([plan.verdict, rules]).toEqual(["blocked", ["render-failed"]]);
  });

  test("a new parent takes over the files that were roots", async () => {
    const { statuses } = await change(cluster("apps"), { "root.yaml": app("root", { path: "apps" }) });
    expect(statuses).toEqual({ "argocd/api": "unchanged", "argocd/root": "added", "argocd/web": "unchanged" });
  });

  test("a new kustomization takes over the files that were roots", async () => {
    const { statuses } = await change(cluster("apps"), {
      "apps/kustomization.yaml": kustomization("web.yaml", "api.yaml"),
    });
    expect(statuses).toEqual({ "argocd/api": "unchanged", "argocd/web": "unchanged" });
  });

  test("a removed environment's Applications are removed, and the other keeps its name", async () => {
    const { statuses } = await change(
      { ...cluster("envs/dev"), ...cluster("envs/prod") },
      removed(cluster("envs/dev")),
    );
    expect(statuses).toEqual({
      "dev/api": "removed",
      "dev/web": "removed",
      "prod/api": "unchanged",
      "prod/web": "unchanged",
    });
  });

  test("a removed values file is no longer checked, and deletes nothing", async () => {
    const { plan, statuses } = await change(CHART, { "fleet/values-dev.yaml": null });
    expect(statuses).toEqual({ "dev/web": "skipped", "prod/web": "unchanged" });
    expect(plan.findings).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining("no longer checked") }),
    );
  });
});

describe("a root that the change breaks", () => {
  test.each([
    ["a file", { "apps/web.yaml": app("web") }, { "apps/web.yaml": `apiVersion: v1\nmetadata: {}\n${BROKEN}` }],
    ["an app-of-apps", APP_OF_APPS, { "root.yaml": `apiVersion: v1\nmetadata: {}\n${BROKEN}` }],
    [
      "a kustomization",
      { ...cluster("k"), "k/kustomization.yaml": kustomization("web.yaml", "api.yaml") },
      { "k/kustomization.yaml": BROKEN },
    ],
    ["a chart's values", CHART, { "fleet/values-prod.yaml": BROKEN }],
    ["a chart's template", CHART, { "fleet/templates/apps.yaml": "{{ end }}" }],
  ])("%s fails the run, and deletes nothing", async (_, base, head) => {
    const { plan, statuses, rules } = await change(base, head);
    expect(plan.verdict).toBe("blocked");
    expect(rules).toEqual(["render-failed"]);
    expect(Object.values(statuses)).not.toContain("removed");
  });
});

describe("what the change orphans is deleted, and does not become a root", () => {
  test.each([
    ["its parent is deleted", APP_OF_APPS, { "root.yaml": null }],
    ["its parent points elsewhere", APP_OF_APPS, { "root.yaml": app("root") }],
    ["it is moved from under its parent", APP_OF_APPS, { "apps/web.yaml": null, "parked/web.yaml": app("web") }],
    ["it is moved to an archive", cluster("apps"), { "apps/web.yaml": null, "archive/web.yaml": app("web") }],
    ["its file is commented out", cluster("apps"), { "apps/web.yaml": app("web").replace(/^/gm, "# ") }],
    [
      "its kustomization stops listing it",
      { ...cluster("k"), "k/kustomization.yaml": kustomization("web.yaml") },
      { "k/kustomization.yaml": kustomization() },
    ],
    [
      "its chart's parent is deleted",
      { "apps/teams.yaml": app("teams", { path: "teams" }), ...appsChart("teams", "apps: [web]") },
      { "apps/teams.yaml": null },
    ],
    ["its chart's values are emptied", appsChart("fleet", "apps: [web]"), { "fleet/values.yaml": "" }],
  ])("%s", async (_, base, head) => {
    const { statuses, rules } = await change(base, head);
    expect(statuses["argocd/web"]).toBe("removed");
    expect(rules).toContain("application-deleted");
  });
});

describe("a copy that keeps its name is a duplicate", () => {
  const copy = (name: string) => app(name, { path: "." });
  const sets = (name: string) => set(name, { list: { elements: [{ name: "web" }] } }, "{{name}}");
  test.each([
    ["beside the original", { "apps/web-prod.yaml": app("web") }, { "apps/web-staging.yaml": copy("web") }],
    ["in another team's folder", cluster("teams/a"), { "teams/b/web.yaml": copy("web") }],
    [
      "with its environment's name",
      { "envs/prod/web.yaml": app("web-prod") },
      { "envs/staging/web.yaml": copy("web-prod") },
    ],
    [
      "in an instance that has several environments",
      { "envs/dev/a.yaml": app("a"), "envs/prod/b.yaml": app("b") },
      { "envs/qa/b.yaml": copy("b") },
    ],
    [
      "within one of several instances",
      { ...cluster("envs/dev"), ...cluster("envs/prod") },
      { "envs/prod/web2.yaml": copy("web") },
    ],
    ["of a set", { "sets/a.yaml": sets("a") }, { "sets/b.yaml": sets("b") }],
    ["under an app-of-apps", APP_OF_APPS, { "apps/web2.yaml": copy("web") }],
  ])("%s", async (_, base, head) => {
    const { plan, rules } = await change(base, head);
    expect(rules).toContain("duplicate-application");
    expect(plan.verdict).toBe("blocked");
  });
});

describe("a new environment is no duplicate", () => {
  const overlays = {
    "base/kustomization.yaml": kustomization("web.yaml"),
    "base/web.yaml": app("web"),
    "overlays/prod/kustomization.yaml": kustomization("../../base"),
  };
  test.each([
    ["a folder", cluster("envs/prod"), cluster("envs/qa"), "qa/web"],
    ["a folder that names no stage", cluster("sites/paris"), cluster("sites/berlin"), "berlin/web"],
    [
      "a small one beside several",
      { ...cluster("sites/paris"), ...cluster("sites/berlin") },
      { "sites/rome/web.yaml": app("web") },
      "rome/web",
    ],
    ["a values file", CHART, { "fleet/values-qa.yaml": "apps: [web]\n" }, "qa/web"],
    ["an overlay", overlays, { "overlays/qa/kustomization.yaml": kustomization("../../base") }, "qa/web"],
    [
      "an app-of-apps",
      { "root-prod.yaml": app("root", { path: "prod" }), ...cluster("prod") },
      { "root-qa.yaml": app("root", { path: "qa" }), ...cluster("qa") },
      "qa/web",
    ],
  ])("%s", async (_, base, head, added) => {
    const { statuses, rules } = await change(base, head);
    expect(statuses[added]).toBe("added");
    expect(Object.values(statuses)).not.toContain("removed");
    expect(rules).toEqual([]);
  });
});

test("a root that can no longer be evaluated is not replaced by its unpatched parts", async () => {
  const overlay = (...more: string[]) => JSON.stringify({ resources: ["web.yaml", ...more], nameSuffix: "-prod" });
  const base = { "k/web.yaml": app("web"), "k/kustomization.yaml": overlay() };
  const head = { "k/kustomization.yaml": overlay("https://git.example.com/catalog.git//a?ref=v1"), "k/README.md": "" };
  expect((await change(base, head)).statuses).toEqual({ "argocd/web-prod": "skipped" });
});

test("a chart that the change repairs becomes a root", async () => {
  const base = { "apps/api.yaml": app("api"), ...appsChart("fleet", BROKEN) };
  const { statuses } = await change(base, { "fleet/values.yaml": "apps: [web]\n" });
  expect(statuses).toEqual({ "argocd/api": "unchanged", "argocd/web": "added" });
});
