import { describe, expect, it } from "vitest";
import { listApplications } from "../../src/commands/apps.ts";
import type { Files } from "../support/files.ts";
import { commit, createPullRequest, git, REPO_URL } from "../support/repository.ts";
import { application, chart, configMap, deployment, secret, stream } from "../support/review.ts";
import { blockers, essence, INVALID_FILE, outcomes, plan, valueFile, warmCache } from "./support.ts";

const SPOKES = { clusters: { selector: { matchLabels: { role: "spoke" } } } };
const CHART = chart(
  "charts/web",
  { "settings.yaml": stream(configMap("settings", { value: "{{ .Values.value }}" })) },
  { value: "default" },
);

function set(source: object, { generator = SPOKES as object, spec = {}, template = {}, go = false } = {}) {
  const field = (name: string) => (go ? `{{.${name}}}` : `{{${name}}}`);
  const object = {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "ApplicationSet",
    metadata: { name: "web", namespace: "argocd" },
    spec: {
      ...(go && { goTemplate: true, goTemplateOptions: ["missingkey=error"] }),
      generators: [generator],
      template: {
        metadata: { name: `web-${field("name")}` },
        spec: {
          project: "default",
          source: { repoURL: REPO_URL, targetRevision: "main", ...source },
          destination: { server: field("server"), namespace: "web" },
          syncPolicy: { automated: { prune: true } },
          ...template,
        },
      },
      ...spec,
    },
  };
  return { "argocd/web.yaml": stream(object) };
}

function clusterSecret(name: string, server: string, labels = {}) {
  const metadata = { namespace: "argocd", labels: { "argocd.argoproj.io/secret-type": "cluster", ...labels } };
  return { [`argocd/${name}.yaml`]: stream(secret(name, { stringData: { name, server } }, metadata)) };
}

const TOOLS = { "argocd/tools.yaml": stream(application("tools")), "apps/tools/a.yaml": valueFile("1") };

async function review(base: Files, head: Files) {
  const repo = createPullRequest({ ...TOOLS, ...base }, head);
  const result = await plan(repo);
  const { tools: _, ...apps } = outcomes(result);
  return { repo, result, apps, blocking: blockers(result), config: result.assumptions?.[0]?.config };
}

const FIXED = { ...set({ path: "apps/web" }), "apps/web/a.yaml": valueFile("1") };
const BY_NAME = {
  ...set({ path: "clusters/{{name}}" }),
  "clusters/tokyo/a.yaml": valueFile("1"),
  "clusters/paris/a.yaml": valueFile("1"),
  "clusters/base/a.yaml": valueFile("1"),
};

describe("a source that does not depend on the cluster", () => {
  it("is evaluated for a stand-in, which the plan states", async () => {
    const { result, apps, config } = await review(FIXED, { "apps/web/a.yaml": valueFile("2") });
    expect([result.verdict, apps]).toEqual(["passed", { "web-any-cluster": "changed" }]);
    expect(config).toBe('clusters:\n  - name: "NAME"\n    server: "https://HOST"\n    labels: { role: "spoke" }');
  });

  it("blocks as usual, though git holds the hub's own Secret", async () => {
    const hub = clusterSecret("hub", "https://kubernetes.default.svc", { role: "hub" });
    const { blocking } = await review({ ...FIXED, ...hub }, { "apps/web/a.yaml": INVALID_FILE });
    expect(blocking).toEqual(["invalid-object web-any-cluster"]);
  });

  it("needs no stand-in beside in-cluster", async () => {
    const base = { ...FIXED, ...set({ path: "apps/web" }, { generator: { clusters: {} } }) };
    expect((await review(base, { "apps/web/a.yaml": valueFile("2") })).apps).toEqual({ "web-in-cluster": "changed" });
  });

  it("keeps its stand-in when the selector is edited", async () => {
    const generator = { clusters: { selector: { matchLabels: { role: "edge" } } } };
    const { apps, blocking, result } = await review(FIXED, set({ path: "apps/web" }, { generator }));
    expect([apps, blocking]).toEqual([{ "web-any-cluster": "unchanged" }, []]);
    expect(result.findings).toContainEqual(
      expect.objectContaining({ severity: "warning", new: true, message: expect.stringContaining("gain or lose") }),
    );
  });

  it("blocks the deletion of its set", async () => {
    const { blocking } = await review(FIXED, { "argocd/web.yaml": null, "apps/web/a.yaml": null });
    expect(blocking).toEqual(["application-deleted web-any-cluster"]);
  });

  it("is evaluated for the clusters that a post selector names", async () => {
    const selector = { matchExpressions: [{ key: "name", operator: "In", values: ["tokyo", "paris"] }] };
    const base = { ...FIXED, ...set({ path: "apps/web" }, { generator: { ...SPOKES, selector } }) };
    const { apps } = await review(base, { "apps/web/a.yaml": valueFile("2") });
    expect(apps).toEqual({ "web-paris": "changed", "web-tokyo": "changed" });
  });

  it("takes the local cluster to have the labels without which the base does not expand", async () => {
    const template = { destination: { server: "{{.server}}", namespace: "{{.metadata.labels.team}}" } };
    const base = { ...FIXED, ...set({ path: "apps/web" }, { generator: { clusters: {} }, go: true, template }) };
    expect((await review(base, { "apps/web/a.yaml": INVALID_FILE })).blocking).toEqual([
      "invalid-object web-any-cluster",
    ]);
  });

  it("is incomplete for an update that fails only where the object is live", async () => {
    const edited = deployment("web");
    edited.spec.selector.matchLabels.app = edited.spec.template.metadata.labels.app = "other";
    const base = { ...FIXED, "apps/web/a.yaml": stream(deployment("web")) };
    const { blocking } = await review(base, { "apps/web/a.yaml": stream(edited) });
    expect(blocking).toEqual(["not-evaluated web-any-cluster"]);
  });

  it("is not refused by a project for its made-up server", async () => {
    const project = {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "AppProject",
      metadata: { name: "shop", namespace: "argocd" },
      spec: { sourceRepos: ["*"], destinations: [{ server: "https://tokyo.example.com", namespace: "*" }] },
    };
    const head = { ...FIXED, ...set({ path: "apps/web" }, { template: { project: "shop" } }) };
    const { apps, blocking } = await review({ "argocd/project.yaml": stream(project) }, head);
    expect([apps, blocking]).toEqual([{ "web-any-cluster": "added" }, []]);
  });

  it("does not delete the Applications of the list that it replaces", async () => {
    const generator = { list: { elements: [{ name: "tokyo", server: "https://tokyo.example.com" }] } };
    expect((await review({ ...FIXED, ...set({ path: "apps/web" }, { generator }) }, FIXED)).blocking).toEqual([]);
  });
});

describe("clusters that the paths name", () => {
  it("come from folders, less those that clusters share", async () => {
    const { apps, blocking } = await review(BY_NAME, { "clusters/tokyo/a.yaml": INVALID_FILE });
    expect(apps).toEqual({ "web-paris": "unchanged", "web-tokyo": "changed" });
    expect(blocking).toEqual(["invalid-object web-tokyo"]);
  });

  it("are on both sides when the change adds or deletes a folder", async () => {
    const head = { "clusters/tokyo/a.yaml": null, "clusters/osaka/a.yaml": valueFile("1") };
    const { apps, blocking, result } = await review(BY_NAME, head);
    expect(apps).toEqual({ "web-osaka": "changed", "web-paris": "unchanged", "web-tokyo": "failed" });
    expect(blocking).toEqual([]);
    expect(result.findings).toContainEqual(expect.objectContaining({ rule: "render-failed", severity: "warning" }));
  });

  it("read every value file, by name and by label, without a cluster for each pair", async () => {
    const valueFiles = ["/envs/{{.metadata.labels.env}}.yaml", "/clusters/{{.name}}/values.yaml"];
    const base = {
      ...CHART,
      ...set({ path: "charts/web", helm: { valueFiles } }, { go: true }),
      ...Object.fromEntries(["dev", "prod", "qa"].map((env) => [`envs/${env}.yaml`, `value: ${env}`])),
      "clusters/prod-tokyo/values.yaml": "{}",
      "clusters/paris/values.yaml": "{}",
    };
    const { apps } = await review(base, {
      "envs/prod.yaml": "value: a",
      "envs/qa.yaml": "value: b",
      "envs/aaa.yaml": "{}",
    });
    expect(apps).toMatchObject({ "web-prod-tokyo": "changed", "web-paris": "unchanged" });
  });

  it("do not include an environment for the defaults that every cluster reads", async () => {
    const valueFiles = ["default", "{{metadata.labels.env}}"].map(
      (env) => `/{{metadata.annotations.base}}envs/${env}.yaml`,
    );
    const source = { path: "charts/web", helm: { valueFiles, ignoreMissingValueFiles: true } };
    const base = { ...CHART, ...set(source), "envs/default.yaml": "value: a", "envs/prod.yaml": "value: b" };
    const { apps } = await review(base, { "envs/prod.yaml": "value: c" });
    expect(apps).toEqual({ "web-any-cluster": "unchanged", "web-any-prod": "changed" });
  });

  it("come from a git generator's files in a matrix", async () => {
    const files = { git: { repoURL: REPO_URL, revision: "main", files: [{ path: "clusters/{{name}}/*.json" }] } };
    const base = {
      ...set({ path: "apps/{{app}}" }, { generator: { matrix: { generators: [SPOKES, files] } } }),
      "clusters/tokyo/web.json": '{"app": "web"}',
      "apps/web/a.yaml": valueFile("1"),
    };
    expect((await review(base, { "apps/web/a.yaml": valueFile("2") })).apps).toEqual({ "web-tokyo": "changed" });
  });

  it("give the same plan from a warm cache", async () => {
    const { repo, result } = await review(BY_NAME, { "clusters/tokyo/a.yaml": valueFile("2") });
    const cacheDir = await warmCache(repo);
    for (const _ of ["first", "second"]) expect(essence(await plan(repo, { cacheDir }))).toEqual(essence(result));
  });

  it("are not listed as Applications", async () => {
    const repo = createPullRequest({ ...TOOLS, ...BY_NAME }, {});
    const { applications } = await listApplications({ repo, offline: true, env: process.env });
    expect(applications.map(({ name }) => name)).toEqual(["tools"]);
  });
});

describe("a merge", () => {
  const merged = (...names: string[]) => {
    const elements = names.map((name) => ({ name, "values.folder": name }));
    const generators = [{ clusters: { ...SPOKES.clusters, values: { folder: "default" } } }, { list: { elements } }];
    return set({ path: "web/{{values.folder}}" }, { generator: { merge: { mergeKeys: ["name"], generators } } });
  };
  const base = {
    ...merged("tokyo", "elsewhere"),
    "web/default/a.yaml": valueFile("1"),
    "web/tokyo/a.yaml": valueFile("1"),
  };

  it("gives the clusters that its elements name, where their folders exist", async () => {
    const { apps } = await review(base, { "web/tokyo/a.yaml": valueFile("2") });
    expect(apps).toEqual({ "web-any-cluster": "unchanged", "web-tokyo": "changed" });
  });

  it("with listed clusters, warns only of a file that another element's cluster would read", async () => {
    const clusters = [{ name: "paris", server: "https://paris.example.com", labels: { role: "spoke" } }];
    const warnings = async (file: string, config: object = { clusters }) => {
      const listed = { ...base, ".wetdiff.yaml": JSON.stringify(config) };
      const { result } = await review(listed, { [file]: valueFile("2") });
      return result.findings.filter((each) => each.new && each.severity === "warning").map(({ message }) => message);
    };
    expect(await warnings("web/tokyo/a.yaml")).toEqual([expect.stringContaining('name "tokyo"')]);
    expect(await warnings("web/parked/a.yaml")).toEqual([]);
    const instances = [
      { name: "west", roots: [{ path: "argocd" }], clusters },
      {
        name: "east",
        roots: [{ path: "argocd/tools.yaml" }],
        clusters: [{ name: "tokyo", server: "https://tokyo.example.com" }],
      },
    ];
    expect(await warnings("web/tokyo/a.yaml", { instances })).toEqual([]);
  });

  it("does not block a prune on a cluster that only the head names", async () => {
    const namespace = stream({ apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } });
    const head = { ...merged("tokyo", "elsewhere", "osaka"), "web/osaka/a.yaml": valueFile("1") };
    const { result } = await review({ ...base, "web/default/namespace.yaml": namespace }, head);
    expect(result.verdict).toBe("passed");
    expect(result.findings).toContainEqual(expect.objectContaining({ rule: "destructive-prune", severity: "warning" }));
  });

  it("gives a stand-in for each cluster generator that overrides", async () => {
    const overridden = (folder: string) => {
      const production = { clusters: { selector: { matchLabels: { env: "prod" } }, values: { folder } } };
      const generators = [{ clusters: { ...SPOKES.clusters, values: { folder: "default" } } }, production];
      return set({ path: "web/{{values.folder}}" }, { generator: { merge: { mergeKeys: ["server"], generators } } });
    };
    const { apps } = await review({ ...base, ...overridden("tokyo") }, { "web/tokyo/a.yaml": valueFile("2") });
    expect(apps).toEqual({ "web-any-cluster": "unchanged", "web-any-prod": "changed" });
  });

  it("shows a new element as a change from the default, with a warning", async () => {
    const head = { ...merged("tokyo", "elsewhere", "osaka"), "web/osaka/a.yaml": valueFile("2") };
    const { apps, result } = await review(base, head);
    expect([result.verdict, apps["web-osaka"]]).toEqual(["passed", "changed"]);
    expect(result.findings.filter((each) => each.new && each.message.includes('name "osaka"'))).toHaveLength(1);
  });
});

describe("what nothing tells", () => {
  const annotation = (key: string) => `{{ index .metadata.annotations "example.com/${key}" }}`;

  it("is inferred for a repository, a revision and a base path in annotations", async () => {
    const source = {
      repoURL: annotation("url"),
      targetRevision: annotation("revision"),
      path: `${annotation("base")}addons/web`,
    };
    const base = { ...set(source, { go: true }), "gitops/addons/web/a.yaml": valueFile("1") };
    const { blocking, config } = await review(base, { "gitops/addons/web/a.yaml": INVALID_FILE });
    expect(blocking).toEqual([expect.stringMatching(/^invalid-object web-any-/)]);
    expect(config).toContain('example.com/base: "gitops/"');
  });

  it("leaves the run incomplete, until the printed lines are pasted and filled in", async () => {
    const source = { repoURL: annotation("url"), path: annotation("path"), targetRevision: "main" };
    const template = { destination: { server: "{{.server}}", namespace: "{{.metadata.labels.team}}" } };
    const { repo, result } = await review(
      { ...FIXED, ...set(source, { go: true, template }) },
      { "apps/web/a.yaml": valueFile("2") },
    );
    expect(result.verdict).toBe("incomplete");

    const message = result.findings.find(({ blocking }) => blocking)?.message ?? "";
    const filled = /^clusters:(?:\n {2}.*)+/m
      .exec(message)![0]
      .replace("NAME", "tokyo")
      .replace('url: "VALUE"', `url: "${REPO_URL}"`)
      .replace('path: "VALUE"', 'path: "apps/web"')
      .replace('team: "VALUE"', 'team: "shop"');
    git(repo, "checkout", "--quiet", "pull-request");
    commit(repo, { ".wetdiff.yaml": filled });
    const settled = await plan(repo);
    expect([settled.verdict, outcomes(settled)["web-tokyo"], settled.assumptions ?? []]).toEqual([
      "passed",
      "changed",
      [],
    ]);
  });

  it("leaves the removal of such a set incomplete", async () => {
    const base = set({ repoURL: annotation("url"), path: annotation("path") }, { go: true });
    expect((await review(base, { "argocd/web.yaml": null })).blocking).toEqual(["not-evaluated web"]);
  });

  it("does not blame the author for a render that a made-up value fails", async () => {
    const source = { path: "charts/web", helm: { parameters: [{ name: "value", value: "{{metadata.labels.size}}" }] } };
    const schema = JSON.stringify({ properties: { value: { enum: ["default", "large"] } } });
    const { blocking } = await review({ ...CHART, "charts/web/values.schema.json": schema }, set(source));
    expect(blocking).toEqual(["not-evaluated web-any-cluster"]);
  });

  it("is incomplete for a folder that only another branch of the template reads", async () => {
    const path = 'apps/{{ if eq .metadata.labels.size "large" }}large{{ else }}web{{ end }}';
    const base = { ...FIXED, ...set({ path }, { go: true }), "apps/large/a.yaml": valueFile("1") };
    expect((await review(base, { "apps/large/a.yaml": valueFile("2") })).result.verdict).toBe("incomplete");
  });

  it("is incomplete for what a parent's children may read under the cluster's real name", async () => {
    const child = application("child", { path: "per-cluster/{{ .Values.value }}" });
    const source = { path: "charts/parent", helm: { parameters: [{ name: "value", value: "{{name}}" }] } };
    const base = {
      ...chart("charts/parent", { "child.yaml": stream(child) }, { value: "" }),
      ...set(source, { template: { destination: { name: "in-cluster", namespace: "argocd" } } }),
      "per-cluster/tokyo/a.yaml": valueFile("1"),
    };
    expect((await review(base, { "per-cluster/tokyo/a.yaml": valueFile("2") })).result.verdict).toBe("incomplete");
  });
});

describe("known clusters", () => {
  it.each([
    ["the config", { ".wetdiff.yaml": "clusters: [{ name: tokyo, server: 'https://t', labels: { role: spoke } }]" }],
    ["Secrets in git", clusterSecret("tokyo", "https://t", { role: "spoke" })],
  ])("in %s leave nothing to assume", async (_, known) => {
    const { apps, config } = await review({ ...BY_NAME, ...known }, { "clusters/tokyo/a.yaml": valueFile("2") });
    expect([apps, config]).toEqual([{ "web-tokyo": "changed" }, undefined]);
  });
});
