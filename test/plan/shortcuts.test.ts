import { expect, test } from "vitest";
import { mergePlans } from "../../src/commands/merge.ts";
import { temporaryFolder, writeFiles } from "../support/files.ts";
import { helmThat } from "../support/helm.ts";
import { createPullRequest, REPO_URL } from "../support/repository.ts";
import { application, chart, rootConfig, stream } from "../support/review.ts";
import { blockers, INVALID_FILE, outcomes, plan, valueFile, warmCache } from "./support.ts";

const WEB = { "argocd/web.yaml": stream(application("web")), "apps/web/map.yaml": valueFile("1") };

test("an instance that the change leaves alone is taken from the cache, and nothing of it is rendered", async () => {
  const instances = ["argocd", "other"].map((path) => ({ name: path, roots: [{ path }] }));
  const repo = createPullRequest(
    {
      ...WEB,
      ".wetdiff.yaml": JSON.stringify({ instances }),
      "other/parent.yaml": stream(application("parent")),
      "apps/parent/child.yaml": stream(application("child")),
      "apps/child/map.yaml": valueFile("1"),
    },
    { "apps/web/map.yaml": valueFile("2") },
  );
  const rendered = new Set<string>();
  const observer = { task: () => () => {}, rendered: (id: string) => void rendered.add(id) };
  const warm = await plan(repo, { cacheDir: await warmCache(repo), observer });
  expect(outcomes(warm)).toEqual({ web: "changed", parent: "unchanged", child: "unchanged" });
  expect([...rendered]).toEqual(["argocd/argocd/web"]);
});

test("a fault that may pass is not remembered", async () => {
  const repo = createPullRequest(
    {
      ...WEB,
      "argocd/parent.yaml": stream(application("parent")),
      ...chart("apps/parent", { "child.yaml": stream(application("child", { path: "apps/web" })) }),
      "notes.txt": "1",
    },
    { "notes.txt": "2" },
  );
  const { file, folder } = helmThat("exec cat /dev/zero");
  const options = { cacheDir: temporaryFolder(), binaries: { helm: file } };
  expect(outcomes(await plan(repo, options))).toEqual({ parent: "skipped", web: "unchanged" });
  writeFiles(folder, { mended: "" });
  expect(outcomes(await plan(repo, options))).toEqual({ parent: "unchanged", child: "unchanged", web: "unchanged" });
});

test("an edit that makes a plugin's command accept a source is seen, though no renderer read the file", async () => {
  const command = (script: string) => ({ command: ["sh", "-c", script] });
  const spec = {
    discover: { find: command("grep yes ../../switch.txt") },
    generate: command(`echo '${valueFile("2")}'`),
  };
  const repo = createPullRequest(
    {
      ...WEB,
      ".wetdiff.yaml": rootConfig({ plugins: [{ metadata: { name: "switched" }, spec }] }),
      "switch.txt": "no",
    },
    { "switch.txt": "yes" },
  );
  expect(outcomes(await plan(repo))).toEqual({ web: "changed" });
});

test("an edit that gives a chart's remote dependency its first source makes a root of the chart", async () => {
  const dependency = "{ name: parent, version: 1.0.0, repository: https://charts.example.com }";
  const repo = createPullRequest(
    {
      ...WEB,
      "boot/Chart.yaml": `apiVersion: v2\nname: boot\nversion: 1.0.0\ndependencies:\n  - ${dependency}\n`,
      "boot/values.yaml": "parent:\n  sources: []\n",
    },
    { "boot/values.yaml": `parent:\n  sources:\n    - repoURL: ${REPO_URL}\n` },
  );
  const { findings, unreadFiles } = await plan(repo);
  expect(findings).toMatchObject([{ rule: "not-evaluated", message: expect.stringContaining("boot") }]);
  expect(unreadFiles).toEqual([]);
});

test("shards join whether or not each had the cache", async () => {
  const repo = createPullRequest({ ...WEB, "notes.txt": "1" }, { "notes.txt": "2" });
  const cacheDir = await warmCache(repo);
  const shards = [
    await plan(repo, { shard: { index: 1, count: 2 }, cacheDir }),
    await plan(repo, { shard: { index: 2, count: 2 } }),
  ];
  expect(outcomes(mergePlans(shards))).toEqual({ web: "unchanged" });
});

test("an Application that moves to another environment is still judged in the one that it leaves", async () => {
  const config = "rules:\n  invalid-object: [{ severity: warning, environments: [staging] }]\n";
  const repo = createPullRequest(
    { ...WEB, ".wetdiff.yaml": config },
    { "argocd/web.yaml": stream(application("web", { env: "staging" })), "apps/web/map.yaml": INVALID_FILE },
  );
  expect(blockers(await plan(repo))).toEqual(["invalid-object web"]);
  expect(blockers(await plan(repo, { environments: ["production"] }))).toEqual(["invalid-object web"]);
});

test("a kustomization that comes to include Applications is searched again", async () => {
  const overlay = (...resources: string[]) => JSON.stringify({ nameSuffix: "-prod", resources });
  const repo = createPullRequest(
    {
      "fleet/base/kustomization.yaml": "resources: [web.yaml]\n",
      "fleet/base/web.yaml": WEB["argocd/web.yaml"],
      "fleet/overlays/dev/kustomization.yaml": "resources: [../../base]\n",
      "fleet/overlays/prod/kustomization.yaml": overlay("map.yaml"),
      "fleet/overlays/prod/map.yaml": valueFile("1"),
      "apps/web/map.yaml": valueFile("1"),
    },
    { "fleet/overlays/prod/kustomization.yaml": overlay("map.yaml", "../../base") },
  );
  expect(outcomes(await plan(repo))).toEqual({ web: "unchanged", "web-prod": "added" });
});

test("a parent whose template chooses the kind is rendered for its children", async () => {
  const { metadata, spec } = application("web");
  const template = `apiVersion: argoproj.io/v1alpha1\nkind: {{ print "App" "lication" }}\nmetadata: ${JSON.stringify(metadata)}\nspec: ${JSON.stringify(spec)}\n`;
  const repo = createPullRequest(
    {
      ".wetdiff.yaml": rootConfig(),
      "argocd/parent.yaml": stream(application("parent")),
      "apps/parent/Chart.yaml": "apiVersion: v2\nname: parent\nversion: 1.0.0\n",
      "apps/parent/templates/child.yaml": template,
      "apps/web/map.yaml": valueFile("1"),
    },
    { "apps/web/map.yaml": valueFile("2") },
  );
  expect(outcomes(await plan(repo))).toEqual({ parent: "unchanged", web: "changed" });
});
