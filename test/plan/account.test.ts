import { describe, expect, it } from "vitest";
import { wetdiff } from "../support/cli.ts";
import { createPullRequest, REPO_URL } from "../support/repository.ts";
import { application, configMap, occurrences, review, stream } from "../support/review.ts";
import { plan, planInShards, valueFile, warmCache } from "./support.ts";

const WEB = { "argocd/web.yaml": stream(application("web")), "apps/web/all.yaml": valueFile("1") };
const statesOf = ({ files = [] }) => Object.fromEntries(files.map(({ path, state }) => [path, state]));

/** A set that asks a service, so that its Applications are unknown. */
function previews(source: object, namespace = "previews") {
  const { spec } = application("preview", { source });
  return stream({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "ApplicationSet",
    metadata: { name: "previews", namespace: "argocd" },
    spec: {
      generators: [{ pullRequest: { github: { owner: "example", repo: "shop" } } }],
      template: {
        metadata: { name: "preview-{{number}}" },
        spec: { ...spec, destination: { ...spec.destination, namespace } },
      },
    },
  });
}

describe("the state of each changed file", () => {
  it("tells what is read from what nothing reads, for added, edited and deleted files", async () => {
    const { plan: result, markdown } = await review(
      { ...WEB, "apps/web/old.yaml": stream(configMap("old", {})), "notes.txt": "a" },
      {
        "apps/web/all.yaml": valueFile("2"),
        "apps/web/old.yaml": null,
        "notes.txt": "b",
        "aps/web.yaml": valueFile("1"),
      },
    );
    expect(statesOf(result)).toEqual({
      "apps/web/all.yaml": "read",
      "apps/web/old.yaml": "read",
      "aps/web.yaml": "unread",
      "notes.txt": "unread",
    });
    expect(result.unreadFiles).toEqual(["aps/web.yaml"]);
    expect(markdown).toContain("**wetdiff: passed**");
  });

  it("is no plain pass when --offline skips a reader, in every shard and with a warm cache too", async () => {
    const { source, ...spec } = application("redis").spec;
    const chart = { repoURL: "https://charts.example.com", chart: "redis", targetRevision: "1.0.0" };
    const sources = [
      { ...chart, helm: { valueFiles: ["$git/redis.yaml"] } },
      { repoURL: source.repoURL, ref: "git" },
    ];
    const redis = stream({ ...application("redis"), spec: { ...spec, sources } });
    const {
      repo,
      plan: result,
      markdown,
    } = await review(
      { ...WEB, "argocd/redis.yaml": redis, "redis.yaml": "replicas: 1" },
      { "redis.yaml": "replicas: 2" },
    );
    expect(result.files).toEqual([{ path: "redis.yaml", state: "unknown", by: ["redis"] }]);
    expect(markdown).toContain("wetdiff: passed, not fully checked");
    expect(markdown).toContain("The changed file could not be fully checked");
    expect(markdown).not.toMatch(/nothing changes/i);
    expect((await planInShards(repo, 3)).files).toEqual(result.files);
    expect((await plan(repo, { cacheDir: await warmCache(repo) })).files).toEqual(result.files);
  });

  const overlays = {
    ...WEB,
    "previews/a/kustomization.yaml": "resources: [../../base]",
    "base/kustomization.yaml": "resources: [all.yaml]",
    "base/all.yaml": valueFile("1"),
    "base/README.md": "a",
    "parked/all.yaml": valueFile("1"),
    "sizes/a.yaml": "size: 1",
  };
  const helm = { valueFiles: ["../sizes/{{branch}}.yaml"] };

  it.each([
    ["a base of its folders", previews({ path: "previews/{{branch}}" }), "base/all.yaml", "unknown"],
    ["a document there", previews({ path: "previews/{{branch}}" }), "base/README.md", "unread"],
    ["a folder that they do not lead to", previews({ path: "previews/{{branch}}" }), "parked/all.yaml", "unread"],
    ["a values file", previews({ path: "chart", helm }), "sizes/a.yaml", "unknown"],
    ["anything, when it makes parents", previews({ path: "previews/a" }, "argocd"), "parked/all.yaml", "unknown"],
    [
      "nothing, from another repository",
      previews({ repoURL: `${REPO_URL}x`, path: "base" }),
      "base/all.yaml",
      "unread",
    ],
    ["a file that an evaluated Application reads", previews({ path: "apps/*" }), "apps/web/all.yaml", "read"],
  ])("of a set with no result: %s", async (_, set, file, state) => {
    const repo = createPullRequest({ ...overlays, "argocd/previews.yaml": set }, { [file]: valueFile("2") });
    const result = await plan(repo, { offline: false });
    expect(statesOf(result)).toEqual({ [file]: state });
    expect(result.verdict).toBe(state === "unknown" ? "incomplete" : "passed");
  });

  it("is incomplete when a set with no result is deleted", async () => {
    const base = { ...overlays, "argocd/previews.yaml": previews({ path: "previews/{{branch}}" }) };
    const result = await plan(createPullRequest(base, { "argocd/previews.yaml": null }), { offline: false });
    expect([result.verdict, result.files]).toEqual([
      "incomplete",
      [{ path: "argocd/previews.yaml", state: "unknown", by: ["previews"] }],
    ]);
  });

  it("does not take a folder's name, which a generator reads, for the files in it", async () => {
    const set = JSON.parse(previews({ path: "{{path}}", directory: { include: "all.yaml" } }).replace(/^#.*/, ""));
    set.spec.generators = [{ git: { repoURL: REPO_URL, revision: "main", directories: [{ path: "shops/*" }] } }];
    set.spec.template.metadata.name = "{{path.basename}}";
    const base = { ...WEB, "argocd/shops.yaml": stream(set), "shops/a/all.yaml": valueFile("1") };
    const { plan: result } = await review(base, { "shops/a/more.yaml": valueFile("2") });
    expect(result.unreadFiles).toEqual(["shops/a/more.yaml"]);
  });

  it("says once that parents which are offline may deploy a file", async () => {
    const destination = { server: "https://kubernetes.default.svc", namespace: "argocd" };
    const parents = ["a", "b"].map((name) =>
      application(name, { source: { repoURL: `https://git.example.com/${name}.git` }, spec: { destination } }),
    );
    const base = { ...WEB, "argocd/parents.yaml": stream(...parents) };
    const { plan: result, markdown } = await review(base, { "other/all.yaml": valueFile("1") });
    expect(result.files).toEqual([{ path: "other/all.yaml", state: "unknown", by: ["a", "b"] }]);
    expect(occurrences(markdown, "No evaluated Application reads")).toBe(1);
    expect(JSON.stringify(result.findings)).toContain("https://git.example.com/b.git is not in the cache");
  });

  it("names the versions of kustomize to try for a build that fails on both sides", async () => {
    const kustomization = JSON.stringify({
      resources: ["all.yaml", "policy.yaml"],
      images: [{ name: "a", newTag: "b" }],
    });
    const policy = {
      apiVersion: "policy/v1beta1",
      kind: "PodSecurityPolicy",
      metadata: { name: "a" },
      spec: { volumes: ["secret"] },
    };
    const base = { ...WEB, "apps/web/kustomization.yaml": kustomization, "apps/web/policy.yaml": stream(policy) };
    const { plan: result } = await review(base, { "apps/web/all.yaml": valueFile("2") });
    expect([result.verdict, result.findings[0]?.message]).toEqual([
      "incomplete",
      expect.stringMatching(/ships kustomize 5\.8\.1\..*"2\.14" for 5\.4\.3.*--kustomize/),
    ]);
  });

  it("exits 2 when a plugin that is not declared may read the file, until that is accepted", async () => {
    const tanka = application("tanka", { source: { plugin: { name: "unheard-of" } } });
    const base = { ...WEB, "argocd/tanka.yaml": stream(tanka), "apps/tanka/main.cue": "", "lib/shop.json": "{}" };
    const cwd = createPullRequest(base, { "lib/shop.json": '{"replicas": 2}' });
    const run = await wetdiff(["diff", "--offline", "--format", "json"], { cwd });
    expect([run.code, run.json.files]).toEqual([2, [{ path: "lib/shop.json", state: "unknown", by: ["tanka"] }]]);
    const accepted = await wetdiff(["diff", "--offline", "--allow", "not-evaluated:tanka"], { cwd });
    expect([accepted.code, accepted.stdout]).toEqual([0, expect.stringContaining("passed, not fully checked")]);
  });
});

describe("a file beside a chart that a passed-over Application names", () => {
  async function edit(file: string, helm: object, template = valueFile("1")) {
    const source = { repoURL: REPO_URL, path: "charts/shop", targetRevision: "HEAD" };
    const { plan: result } = await review(
      {
        ".wetdiff.yaml": JSON.stringify({ repoUrls: [REPO_URL] }),
        ...WEB,
        "tests/data/shop.yaml": stream(application("shop-test", { source: { ...source, helm } })),
        "charts/shop/Chart.yaml": "{ apiVersion: v2, name: shop, version: 1.0.0 }",
        "charts/shop/templates/all.yaml": template,
        [`charts/shop/${file}`]: "a: 1",
      },
      { [`charts/shop/${file}`]: "a: 2" },
    );
    return result.verdict;
  }

  it.each([
    ["passed", "secrets.yaml", {}],
    ["passed", "secrets.yaml", { valueFiles: ["values.yaml", "values-${ENV}.yaml"] }],
    ["incomplete", "secrets.yaml", { valueFiles: ["values.yaml", "secrets.yaml"] }],
    ["incomplete", "values-dev.yaml", { valueFiles: ["values-${ENV}.yaml"] }],
    ["incomplete", "secrets.yaml", { valueFiles: ["${FILE}"] }],
    ["incomplete", "secrets.yaml", { fileParameters: [{ name: "a", path: "secrets.yaml" }] }],
  ])("is %s when %s changes, with helm: %j", async (verdict, file, helm) => {
    expect(await edit(file, helm)).toBe(verdict);
  });

  it("is incomplete when the chart can read it through .Files", async () => {
    expect(await edit("secrets.yaml", {}, '{{ .Files.Get "secrets.yaml" }}')).toBe("incomplete");
  });
});

describe("an Application whose kustomization is empty on both sides", () => {
  it("passes with a warning, since kustomize 5.4.3 and 5.8.1 both refuse it", async () => {
    const empty = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n";
    const { plan: result } = await review(
      { "argocd/web.yaml": stream(application("web")), "apps/web/kustomization.yaml": empty },
      { "apps/web/kustomization.yaml": `# Nothing yet\n${empty}` },
    );
    expect(result.verdict).toBe("passed");
    expect(result.findings).toMatchObject([{ rule: "render-failed", severity: "warning" }]);
  });
});

it("a broken Application that cannot be a parent hides no file, with or without --all", async () => {
  const ingress = application("ingress");
  const destination = { ...ingress.spec.destination, namespace: "argocd" };
  const broken = {
    "argocd/ingress.yaml": stream({ ...ingress, spec: { ...ingress.spec, destination } }),
    "apps/ingress/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n",
  };
  const repo = createPullRequest({ ...WEB, ...broken }, { "spare/map.yaml": valueFile("1") });
  for (const all of [false, true]) expect(statesOf(await plan(repo, { all }))).toEqual({ "spare/map.yaml": "unread" });
});
