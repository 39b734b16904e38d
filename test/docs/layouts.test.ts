import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { renderMarkdown } from "../../src/report/markdown/index.ts";
import {
  blockers,
  essence,
  INVALID_FILE,
  outcomes,
  plan,
  valueFile,
  warmCache,
  withFinalizer,
} from "../plan/support.ts";
import { commit, createPullRequest, createRepository, git, REPO_URL } from "../support/repository.ts";
import { application, chart, deployment, rootConfig, stream } from "../support/review.ts";

const CONTROL = "https://github.com/example/control.git";
const SECTIONS = fs.readFileSync("docs/layouts.md", "utf8").split(/^## /m);

/** The example that a section of the page gives for a file. */
function example(heading: string, file = ".wetdiff.yaml") {
  const blocks = SECTIONS.find((section) => section.startsWith(heading))?.split(/^```\w*\n/m);
  return { [file]: blocks!.find((block) => block.startsWith(`# ${file}\n`))! };
}

const mapped = (files: Record<string, string>) => ({
  repoMap: [{ url: CONTROL, directory: createRepository(files, CONTROL) }],
});
const editOf = (file: string, more = {}) =>
  createPullRequest({ [file]: valueFile("1"), ...more }, { [file]: valueFile("2") });

describe("two repositories", () => {
  const control = { "argocd/web.yaml": stream(application("web")) };

  test("the config names the Applications' repository", async () => {
    const repo = editOf("apps/web/all.yaml", example("The Applications are in"));
    expect(outcomes(await plan(repo, mapped(control)))).toEqual({ web: "changed" });
  });

  test("discovery searches a mapped repository, cold and warm, and joins its roots to those here", async () => {
    const parent = application("root", { path: "argocd", source: { repoURL: CONTROL } });
    const options = mapped({ ...control, "root.yaml": stream(parent) });
    const repo = editOf("apps/web/all.yaml", { "api.yaml": stream(application("api")), "apps/api/none.yaml": "" });
    const cold = await plan(repo, options);
    expect(outcomes(cold)).toEqual({ api: "unchanged", root: "unchanged", web: "changed" });
    expect(new Set(cold.applications.map(({ instance }) => instance))).toEqual(new Set(["argocd"]));
    expect(essence(await plan(repo, { ...options, cacheDir: await warmCache(repo, options) }))).toEqual(essence(cold));

    commit(repo, { "new.yaml": stream(application("new", { path: "apps/api" })) });
    expect(outcomes(await plan(repo, options))).toEqual({ ...outcomes(cold), new: "added" });
  });

  test("a mapped repository's Applications are left out if they deploy nothing from here", async () => {
    const other = application("other", { source: { repoURL: CONTROL } });
    const repo = editOf("apps/web/all.yaml", control);
    expect(outcomes(await plan(repo, mapped({ "fleet.yaml": `# fleet\n${stream(other)}` })))).toEqual({
      web: "changed",
    });
  });

  test("a finding about manifests in another repository links to their file", async () => {
    const options = mapped({ "good/all.yaml": valueFile("1"), "bad/all.yaml": INVALID_FILE });
    const at = (path: string) => ({ "web.yaml": stream(application("web", { path, source: { repoURL: CONTROL } })) });
    const result = await plan(createPullRequest(at("good"), at("bad")), options);
    const revision = git(options.repoMap[0].directory, "rev-parse", "HEAD");
    const url = `https://github.com/example/control/blob/${revision}/bad/all.yaml#L`;
    expect(result.findings).toMatchObject([
      { rule: "invalid-object", file: "web.yaml", url: expect.stringContaining(url) },
    ]);
    expect(renderMarkdown(result)).toContain(`](${url}`);
  });

  test("in a chart's own repository, only an Application that follows the branch changes", async () => {
    const following = (name: string, targetRevision: string) =>
      application(name, { path: "chart", source: { targetRevision } });
    const version = (value: string) => chart("chart", { "all.yaml": valueFile(value) });
    const repo = createPullRequest(version("1"), version("2"));
    git(repo, "tag", "v1.0.0", "main");
    const options = mapped({ "apps.yaml": stream(following("dev", "main"), following("prod", "v1.0.0")) });
    expect(outcomes(await plan(repo, options))).toEqual({ dev: "changed", prod: "unchanged" });
  });

  test("a remote chart's values file here is known to be read, even offline", async () => {
    const base = { ...example("A remote chart"), "bootstrap/apps.yaml": "applications: {}" };
    const { files, findings } = await plan(createPullRequest(base, { "bootstrap/apps.yaml": "projects: {}" }));
    expect(files).toMatchObject([{ path: "bootstrap/apps.yaml", state: "read" }]);
    expect(findings).toMatchObject([{ rule: "not-evaluated", new: true }]);
  });
});

describe("promotion tools", () => {
  const dry = { "src/uat/kustomization.yaml": "resources: [all.yaml]" };
  const onStage = stream(application("web", { path: ".", source: { targetRevision: "stage/uat" } }));

  /** Adds a branch that holds only this file, and a branch `promote` that edits it. */
  function withRenderedBranch(repo: string, file: string, edited = valueFile("2")) {
    git(repo, "switch", "--quiet", "--orphan", "stage/uat");
    commit(repo, { [file]: valueFile("1") });
    git(repo, "switch", "--quiet", "--create", "promote");
    commit(repo, { [file]: edited });
    return repo;
  }
  const promotion = { targetBranch: "stage/uat", base: "stage/uat", head: "promote" };
  const triggers = ({ applications }: Awaited<ReturnType<typeof plan>>) =>
    applications.map(({ sync }) => sync?.trigger);

  test("a pull request into a rendered branch has the default branch's Applications", async () => {
    const files = {
      "argocd/web.yaml": onStage,
      "argocd/api.yaml": stream(application("api")),
      "apps/api/all.yaml": valueFile("1"),
    };
    const result = await plan(withRenderedBranch(createRepository(files), "all.yaml", INVALID_FILE), promotion);
    expect(outcomes(result)).toEqual({ api: "unchanged", web: "changed" });
    expect(blockers(result)).toEqual(["invalid-object web"]);
  });

  test("it has that branch's config too, which the pull request cannot replace", async () => {
    const files = {
      "argocd/web.yaml": onStage,
      ".wetdiff.yaml": rootConfig({ rules: { "invalid-object": "warning" } }),
    };
    const repo = withRenderedBranch(createRepository(files), "all.yaml", INVALID_FILE);
    commit(repo, { ".wetdiff.yaml": "exclude: { applications: [web] }" });
    const { findings } = await plan(repo, promotion);
    expect(findings).toContainEqual(
      expect.objectContaining({ rule: "invalid-object", severity: "warning", instance: "main" }),
    );
  });

  test("an edit that a Kargo Stage builds into a branch is previewed", async () => {
    const files = { ...dry, ...example("A promotion tool", "kargo/uat.yaml"), "argocd/web.yaml": onStage };
    const repo = withRenderedBranch(editOf("src/uat/all.yaml", files), "all.yaml");
    const cold = await plan(repo, { head: "pull-request" });
    expect([outcomes(cold), cold.unreadFiles]).toEqual([{ web: "unchanged, then stage/uat" }, []]);
    expect(essence(await plan(repo, { head: "pull-request", cacheDir: await warmCache(repo) }))).toEqual(essence(cold));
  });

  test("a task that renders a chart into a folder is previewed for each Stage that reads the edit", async () => {
    const kargo = (kind: string, name: string, spec: object) => ({
      apiVersion: "kargo.akuity.io/v1alpha1",
      kind,
      metadata: { name, namespace: "shop" },
      spec,
    });
    const config = {
      path: "./src/chart",
      valuesFiles: ["./src/values/${{ vars.name }}.yaml"],
      setValues: [{ key: "tag", value: "${{ imageFrom('web').Tag }}" }],
      outPath: "./src/${{ vars.out }}/${{ vars.name }}/all.yaml",
    };
    const clone = { uses: "git-clone", config: { repoURL: REPO_URL, checkout: [{ branch: "main", path: "./src" }] } };
    const task = kargo("PromotionTask", "render", {
      vars: [{ name: "out", value: "rendered" }],
      steps: [clone, { uses: "helm-template", config }],
    });
    const steps = [{ task: { name: "render" }, vars: [{ name: "name", value: "${{ ctx.stage }}" }] }];
    const ofStage = (name: string) => {
      const app = application(name, { path: `rendered/${name}` });
      Object.assign(app.metadata, { annotations: { "kargo.akuity.io/authorized-stage": `shop:${name}` } });
      return {
        [`${name}.yaml`]: stream(app, kargo("Stage", name, { promotionTemplate: { spec: { steps } } })),
        [`values/${name}.yaml`]: "value: one",
        [`rendered/${name}/all.yaml`]: valueFile("one"),
      };
    };
    const files = {
      "task.yaml": stream(task),
      ...chart("chart", { "all.yaml": valueFile("{{ .Values.value }}") }),
      ...ofStage("dev"),
      ...ofStage("prod"),
    };
    const result = await plan(createPullRequest(files, { "values/prod.yaml": "value: two" }));
    expect(outcomes(result)).toEqual({ dev: "unchanged", prod: "unchanged, then prod" });
    expect(renderMarkdown(result)).toMatch(/^\+ *value: two$/m);
  });

  test("with hydrateTo a dry edit waits, and the promotion syncs on merge", async () => {
    const files = { ...dry, ...example("A promotion tool", "argocd/web.yaml") };
    const repo = withRenderedBranch(editOf("src/uat/all.yaml", files), "web/manifest.yaml");
    const edit = await plan(repo, { head: "pull-request" });
    expect(renderMarkdown(edit)).toContain("waits for a promotion");
    expect([...triggers(edit), ...triggers(await plan(repo, promotion))]).toEqual(["promotion", "automatic"]);
  });

  test("only the Application whose revision its set leaves alone waits for a promotion", async () => {
    const { metadata, spec } = application("{{name}}", { path: "apps/web" });
    const set = {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "ApplicationSet",
      metadata: { name: "web", namespace: "argocd" },
      spec: {
        ignoreApplicationDifferences: [{ name: "prod", jsonPointers: ["/spec/source/targetRevision"] }],
        generators: [{ list: { elements: [{ name: "dev" }, { name: "prod" }] } }],
        template: { metadata, spec },
      },
    };
    expect(triggers(await plan(editOf("apps/web/all.yaml", { "set.yaml": stream(set) })))).toEqual([
      "automatic",
      "promotion",
    ]);
  });

  test("Image Updater's write-back file changes the image", async () => {
    const base = {
      "web.yaml": stream(application("web")),
      "apps/web/kustomization.yaml": "resources: [all.yaml]",
      "apps/web/all.yaml": stream(deployment("web", { container: { image: "registry.example.com/web:1.0.0" } })),
    };
    const result = await plan(
      createPullRequest(base, example("Argo CD Image Updater", "apps/web/.argocd-source-web.yaml")),
    );
    expect(result.applications[0].resources[0].versions).toMatchObject([{ from: "1.0.0", to: "2.0.0" }]);
  });
});

describe("environments", () => {
  async function environmentsOf(folders: string[], config = {}) {
    const files = folders.flatMap((folder) => {
      const app = application(folder, { path: `apps/${folder}/web` });
      return [
        [`${folder}-app/app.yaml`, stream({ ...app, metadata: { name: folder } })],
        [`apps/${folder}/web/all.yaml`, valueFile("1")],
      ];
    });
    return (await plan(createPullRequest({ ...Object.fromEntries(files), ...config }, {}))).environments;
  }

  test("a folder called development is an environment only among environments", async () => {
    const subjects = ["development", "media", "home"];
    expect(await environmentsOf(subjects)).toEqual(["in-cluster"]);
    expect(await environmentsOf(subjects, example("Subjects"))).toEqual(["tools", "in-cluster"]);
    expect(await environmentsOf([...subjects, "production"])).toEqual(["development", "in-cluster", "production"]);
  });

  test("a cluster whose Applications nearly all name one environment is that environment", async () => {
    const environmentsAt = async (overlays: string[]) => {
      const apps = overlays.map((overlay, at) => ({
        ...application("web", { path: `apps/web${at}/${overlay}` }),
        metadata: { name: `web${at}` },
      }));
      return (await plan(createPullRequest({ "all.yaml": stream(...apps) }, {}))).environments;
    };
    const mostly = [...Array(4).fill("production"), "prod", "base"];
    expect(await environmentsAt(mostly)).toEqual(["production"]);
    expect(await environmentsAt([...mostly, "dev", "dev"])).toEqual(["dev", "in-cluster", "prod", "production"]);
  });

  test("a parked folder deploys nothing, unless there is no app-of-apps to leave it out", async () => {
    const files = {
      "live/web.yaml": stream(application("web")),
      "backup/wiki.yaml": stream(withFinalizer(application("wiki"))),
      "apps/web/all.yaml": valueFile("1"),
      "apps/wiki/all.yaml": valueFile("1"),
    };
    const root = { "root.yaml": stream(application("root", { path: "live" })) };
    const deletion = { "backup/wiki.yaml": null };
    expect(outcomes(await plan(createPullRequest({ ...files, ...root }, deletion)))).toEqual({
      root: "unchanged",
      web: "unchanged",
    });
    expect(blockers(await plan(createPullRequest(files, deletion)))).toEqual(["application-deleted wiki"]);
  });

  test("a root that fails without Terraform's values is passed over until the config gives them", async () => {
    const parent = application("parent", { source: { helm: { values: "environment: {{ .Values.environment }}" } } });
    const files = {
      "bootstrap/Chart.yaml": "{ apiVersion: v2, name: bootstrap, version: 1.0.0 }",
      "bootstrap/templates/parent.yaml": stream(parent),
      ...chart("apps/parent", {
        "child.yaml": `# {{ required "no environment" .Values.environment }}\n${stream(application("child", { path: "apps/web" }))}`,
      }),
      "web.yaml": stream(application("web")),
    };
    const bare = await plan(editOf("apps/web/all.yaml", files));
    expect([outcomes(bare), bare.findings]).toEqual([{ web: "changed" }, []]);
    const given = await plan(editOf("apps/web/all.yaml", { ...files, ...example("Terraform") }));
    expect(outcomes(given)).toEqual({ parent: "unchanged", child: "changed" });
  });
});
