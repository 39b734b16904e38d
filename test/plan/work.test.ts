import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { renderApplications } from "../../src/commands/render.ts";
import { dumpYaml, parseManifests } from "../../src/kubernetes/yaml/index.ts";
import { applicationSpec, argoObject } from "../support/argocd.ts";
import { type Files, temporaryFolder, writeFiles } from "../support/files.ts";
import { commit, createPullRequest, createRepository, git, REPO_URL } from "../support/repository.ts";
import { application, chart, configMap, rootConfig, stream } from "../support/review.ts";
import { blockers, essence, outcomes, plan, valueFile, warmCache } from "./support.ts";

/** Records each renderer process, and each Application whose objects are asked for. */
function watchWork() {
  const [processes, rendered] = [[] as string[], new Set<string>()];
  const task = (stage: string, subject: string) => {
    if (["helm", "kustomize"].includes(stage)) processes.push(subject);
    return () => {};
  };
  return { processes, rendered, observer: { task, rendered: (id: string) => void rendered.add(id) } };
}

describe.each(["a config", "no config"])("a file that is added or deleted, with %s", async (setup) => {
  const valueFiles = ["/overrides/optional.yaml", "/layers/*.yaml"];
  const teams = argoObject("ApplicationSet", "teams", {
    generators: [{ git: { repoURL: REPO_URL, revision: "HEAD", files: [{ path: "teams/*/team.json" }] } }],
    template: {
      metadata: { name: "{{team}}" },
      spec: applicationSpec("{{team}}", { source: { repoURL: REPO_URL, path: "plain" } }),
    },
  });
  const parentIn = (name: string) => stream(application("parent", { path: `parents/${name}` }));
  const instances = ["east", "west"].map((name) => ({ name, roots: [{ path: `clusters/${name}` }] }));
  const repo = createRepository({
    ...(setup === "a config" && { ".wetdiff.yaml": JSON.stringify({ instances }) }),
    "clusters/east/parent.yaml": parentIn("east"),
    "clusters/west/parent.yaml": parentIn("west"),
    "parents/east/web.yaml": stream(
      application("web", { path: "chart", source: { helm: { valueFiles, ignoreMissingValueFiles: true } } }),
    ),
    "parents/west/all.yaml": stream(
      teams,
      application("web", {
        path: "overlay",
        source: { kustomize: { components: ["../extra"], ignoreMissingComponents: true } },
      }),
    ),
    ...chart("chart", { "map.yaml": valueFile("{{ .Values.own }} {{ len (.Files.Glob `conf/**`) }}") }, { own: "1" }),
    "chart/Chart.yaml": `{ apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{ name: shop, version: 1.0.0, repository: "file://../library" }] }`,
    ...chart("library", { "map.yaml": stream(configMap("library", {})) }),
    "layers/a.yaml": "other: 1",
    "overlay/kustomization.yaml": "resources: [../base]\n",
    "base/kustomization.yaml": "resources: [map.yaml]\n",
    "base/map.yaml": valueFile("1"),
    "teams/red/team.json": '{ "team": "red" }',
    "teams/blue/notes.txt": "",
    "plain/map.yaml": valueFile("1"),
  });
  const cacheDir = await warmCache(repo);
  const more = stream(configMap("more", {}));

  // The last column says whether the change can be seen to make no new root, which a run with no config needs.
  test.each<[string, Files, string[], boolean]>([
    ["a document", { "docs/new.md": "" }, [], true],
    ["a manifest that nothing reads", { "spare/map.yaml": more }, [], true],
    ["a template", { "chart/templates/more.yaml": more }, ["east"], true],
    ["a dependency's template", { "library/templates/more.yaml": more }, ["east"], true],
    ["a dependency's template, deleted", { "library/templates/map.yaml": null }, ["east"], true],
    ["a file that a chart's glob matches", { "chart/conf/new.txt": "" }, ["east"], true],
    ["an optional values file", { "overrides/optional.yaml": "own: 2" }, ["east"], false],
    ["a values file that a glob matches", { "layers/b.yaml": "own: 2" }, ["east"], false],
    ["a second kustomization in a base", { "base/kustomization.yml": "resources: []" }, ["west"], false],
    [
      "an optional component",
      {
        "extra/kustomization.yaml": "{ apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, namePrefix: x- }",
      },
      ["west"],
      false,
    ],
    ["a base's resource, deleted", { "base/map.yaml": null }, ["west"], true],
    ["a generator's file that does not parse", { "teams/blue/team.json": "{" }, ["west"], false],
    ["a plain manifest", { "plain/more.yaml": more }, ["west"], true],
  ])("%s reaches only the instances that would read it", async (_, files, touched, keepsRoots) => {
    git(repo, "checkout", "--quiet", "--detach", "main");
    const head = commit(repo, files);
    const { rendered, observer } = watchWork();
    const warm = await plan(repo, { head, cacheDir, observer });
    expect(essence(warm)).toEqual(essence(await plan(repo, { head, cacheDir, all: true })));
    const changed = warm.applications.filter(({ status }) => status !== "unchanged");
    expect([...new Set(changed.map(({ instance }) => instance))]).toEqual(touched);
    const loaded = ["east", "west"].filter((name) => rendered.has(`${name}/argocd/parent`));
    expect(loaded).toEqual(setup === "a config" || keepsRoots ? touched : ["east", "west"]);
  });
});

test("with no config, each environment's root chart is rendered once, as with one", async () => {
  const child = { ...application("web"), metadata: { name: "web", namespace: "{{ .Values.argoNamespace }}" } };
  const template = `# {{ .Release.Namespace }}\n${stream({ ...child, spec: { ...child.spec, project: "{{ .Values.env }}" } })}`;
  const base = {
    ...chart("fleet", { "web.yaml": `{{ if .Values.env }}\n${template}{{ end }}` }),
    "fleet/values.yaml": "argoNamespace: gitops\n",
    "fleet/values-staging.yaml": "env: staging\n",
    "fleet/values-production.yaml": "env: production\n",
    "apps/web/map.yaml": valueFile("1"),
  };
  const { processes, observer } = watchWork();
  const { applications } = await plan(createPullRequest(base, { "apps/web/map.yaml": valueFile("2") }), { observer });
  expect(applications).toMatchObject(Array(2).fill({ namespace: "gitops", status: "changed" }));
  // The third is with the chart's defaults, which may be an environment too.
  expect(processes).toEqual(["fleet", "fleet", "fleet"]);
});

test("an operator whose CRD gives Argo CD as an example is no parent, and no neighbour is rendered for it", async () => {
  const crd = (name: string, description: string) =>
    `apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: { name: ${name} }\nspec:\n  description: ${description}\n`;
  const repo = createPullRequest(
    {
      ".wetdiff.yaml": rootConfig(),
      "argocd/all.yaml": stream(...["web", "operator", "other"].map((name) => application(name))),
      ...chart("apps/operator", {
        "crd.yaml": crd("a.example.com", 'The target (e.g., "v1", or "argoproj.io/v1alpha1" for an Application)'),
        "map.yaml": stream(configMap("apis", { all: "{{ len .Capabilities.APIVersions }}" })),
      }),
      "apps/operator/values.yaml": '# - apiGroup: "argoproj.io"\n',
      ...chart("apps/other", { "crd.yaml": crd("b.example.com", "none") }),
      "apps/web/kustomization.yaml": "resources: [map.yaml]\n",
      "apps/web/map.yaml": valueFile("1"),
    },
    { "apps/web/map.yaml": valueFile("2") },
  );
  const { processes, observer } = watchWork();
  expect(outcomes(await plan(repo, { observer }))).toEqual({
    web: "changed",
    operator: "unchanged",
    other: "unchanged",
  });
  expect(processes).toEqual(["web", "web"]);
});

describe("a chart that copies its context with deepCopy", () => {
  const render = async (files: Files) => {
    const repo = createRepository({ "argocd/web.yaml": stream(application("web")), ...files });
    return (await renderApplications({ repo, offline: true, env: process.env })).applications[0];
  };
  const chartWith = (actions: string) => ({
    ...chart("apps/web", { "map.yaml": `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: copy }\n${actions}` }),
    "apps/web/values.yaml": "own: { deep: 1 }\nlists: [[1], [2]]\nword: a\n",
    "apps/web/conf.txt": "content",
  });

  test("renders as in Helm itself", async () => {
    const files = chartWith(`
{{- $copy := merge (deepCopy .) (dict "more" 1) }}{{ $_ := set $copy.Values.own "deep" 2 }}
data:
  values: "{{ $copy.Values.own.deep }} {{ .Values.own.deep }} {{ $copy.more }} {{ .more }}"
  files: "{{ $copy.Files.Get "conf.txt" }} {{ .Files.Get "conf.txt" }}"
  type: "{{ typeOf (deepCopy $) }} {{ keys (deepCopy $) | sortAlpha }}"
  others: "{{ range .Values.lists }}{{ (deepCopy .) }}{{ end }}{{ with .Values.own }}{{ (deepCopy .) }}{{ end }}"
`);
    const folder = temporaryFolder();
    writeFiles(folder, files);
    const [own] = parseManifests(execFileSync("helm", ["template", "apps/web"], { cwd: folder, encoding: "utf8" }));
    expect(own.object.data).toMatchObject({ values: "2 1 1 ", files: "content content" });
    expect((await render(files)).objects[0].data).toEqual(own.object.data);
  });

  test("can merge a subchart's files into the copy alone", async () => {
    const actions =
      '{{ $_ := mergeOverwrite (deepCopy .) .Subcharts.sub }}\ndata: { files: "{{ len (.Files.Glob `*.txt`) }}" }';
    const subchart = {
      "apps/web/charts/sub/Chart.yaml": "{ apiVersion: v2, name: sub, version: 1.0.0 }",
      "apps/web/charts/sub/other.txt": "",
    };
    expect((await render({ ...chartWith(actions), ...subchart })).objects[0].data).toEqual({ files: "1" });
  });

  test("fails in the words of its own template", async () => {
    const { reason } = await render(chartWith(`{{ .Files.Get "conf.txt" }}{{ include "absent" (deepCopy .) }}`));
    expect(reason).toContain('include "absent" (deepCopy .)');
  });
});

describe("a new Application among others that only a number tells apart", () => {
  const tenant = (number: number, path = "chart") => stream(application(`tenant-${number}`, { path }));
  const map = (namespace: string, value: string) => valueFile(value, { namespace });
  const base = {
    ".wetdiff.yaml": rootConfig(),
    ...Object.fromEntries([1, 2, 170, 117].map((number) => [`argocd/${number}.yaml`, tenant(number)])),
    ...chart("chart", { "map.yaml": map("{{ .Release.Name }}", "1") }),
  };
  const added = { "argocd/17.yaml": tenant(17) };

  test("renders only the one that it is shown as a copy of", async () => {
    const { processes, observer } = watchWork();
    expect(outcomes(await plan(createPullRequest(base, added), { observer }))["tenant-17"]).toBe("added");
    expect(processes).toEqual(["tenant-17", "tenant-1"]);
  });

  const template = (name: string, before = "", after = "") =>
    chart("other", { "map.yaml": `${before}\n${map(`tenant-${name}`, "2")}${after}` }, { a: 1, b: 7, v: "1.7" });
  test.each<[string, Files]>([
    ["spells it", { "other/map.yaml": map("tenant-17", "2") }],
    ["counts up to it", template("{{ . }}", "{{ range until 20 }}\n---", "{{ end }}")],
    ["has it in octal", { ...template("{{ .Values.a }}"), "other/values.yaml": "a: 021" }],
    ["adds it up", template("{{ add 10 .Values.b }}")],
    ["joins its digits", template("{{ .Values.a }}{{ .Values.b }}")],
    ["puts a value after a digit", template("1{{ .Values.b }}")],
    ["ranges over a number", template("{{ $i }}", "{{ range $i := 20 }}\n---", "{{ end }}")],
    ["takes a dot out of it", template("{{ replace `.` `` .Values.v }}")],
    [
      "computes it in Jsonnet",
      {
        "other/main.jsonnet":
          "{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', namespace: 'tenant-' + (9 + 8) } }",
      },
    ],
  ])("still finds one that %s", async (_, files) => {
    const repo = createPullRequest({ ...base, "argocd/other.yaml": tenant(3, "other"), ...files }, added);
    expect(blockers(await plan(repo))).toContain("shared-resource tenant-17");
  });
});

test("words that most Applications have are no reason to render others for their Secrets", async () => {
  const data = { resource: "serviceaccounts/token", pull: "IfNotPresent", image: "quay.io/team-a/web" };
  const rules = [{ apiGroups: [""], resources: [data.resource], verbs: ["create"] }];
  const role = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "Role", metadata: { name: "mail" }, rules };
  const repo = createPullRequest(
    {
      ".wetdiff.yaml": rootConfig(),
      "argocd/all.yaml": stream(application("web"), application("mail")),
      "apps/web/map.yaml": valueFile("1"),
      "apps/mail/kustomization.yaml": "resources: [role.yaml]\nsecretGenerator: [{ name: mail, envs: [mail.env] }]",
      "apps/mail/mail.env": "PULL=IfNotPresent\nOWNER=team-a\n",
      "apps/mail/role.yaml": dumpYaml(role),
    },
    { "apps/web/map.yaml": stream(configMap("settings", data)) },
  );
  const { processes, observer } = watchWork();
  expect(outcomes(await plan(repo, { observer }))).toEqual({ web: "changed", mail: "unchanged" });
  expect(processes).toEqual([]);
});
