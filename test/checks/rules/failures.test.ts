import { describe, expect, test } from "vitest";
import { renderApplications } from "../../../src/commands/render.ts";
import { renderMarkdown } from "../../../src/report/markdown/index.ts";
import type { Files } from "../../support/files.ts";
import { application, config, configMap, findingsOf, like, planOf, set, yaml } from "../fleet.ts";
import { createRepository, REPO_URL } from "../../support/repository.ts";

const web = { "argocd/web.yaml": yaml(application("web")), "apps/web/map.yaml": yaml(configMap("web")) };
const edit = (name: string) => ({ [`apps/${name}/map.yaml`]: yaml(configMap(name, { mode: "off" })) });
const source = { repoURL: REPO_URL, targetRevision: "main", path: "apps/shop" };
const needsPlugin = {
  "argocd/shop.yaml": yaml(application("shop", { source: { ...source, plugin: { name: "stencil" } } })),
  "apps/shop/map.yaml": yaml(configMap("shop")),
};

test("an untouched Application that cannot render is listed as old", async () => {
  const base = { ...web, "argocd/gone.yaml": yaml(application("gone")) };
  expect(await findingsOf("render-failed")(base, edit("web"))).toEqual(like(/^old error gone: /));
});

test("an untouched Application that we cannot evaluate is a notice", async () => {
  expect(await findingsOf("not-evaluated")({ ...web, ...needsPlugin }, edit("web"))).toEqual(
    like(/^old notice shop: .*stencil/),
  );
});

test("a touched one leaves the run incomplete under any --fail-on, unless the config excuses it", async () => {
  expect((await planOf(needsPlugin, edit("shop"), { failOn: "never" })).verdict).toBe("incomplete");
  expect(
    (await planOf({ ...needsPlugin, ...config({ rules: { "not-evaluated": "warning" } }) }, edit("shop"))).verdict,
  ).toBe("passed");
});

test("a base that we cannot evaluate does not block the move away from it", async () => {
  const findings = await findingsOf("not-evaluated")(needsPlugin, { "argocd/shop.yaml": yaml(application("shop")) });
  expect(findings).toEqual(like(/^warning shop: The base was not evaluated/));
});

test("a set whose generator has no fixture fails the run only when it is edited, and not offline", async () => {
  const previews = (repo: string) => ({
    "argocd/set.yaml": yaml(
      set("previews", [], { generators: [{ pullRequest: { github: { owner: "example", repo } } }] }),
    ),
  });
  const base = { ...web, ...previews("one") };
  expect((await planOf(base, previews("two"), { offline: false })).verdict).toBe("incomplete");
  expect((await planOf(base, edit("web"), { offline: false })).verdict).toBe("passed");
  expect((await planOf(base, previews("two"), { failOn: "warning" })).verdict).toBe("passed");
});

test("an Application that Argo CD cannot decode blocks, and is no deletion", async () => {
  const { verdict, findings } = await planOf(web, {
    "argocd/web.yaml": yaml(application("web", { syncPolicy: { automated: { prune: "yes please" } } })),
  });
  expect(verdict).toBe("blocked");
  expect(findings.map(({ rule }) => rule)).not.toContain("application-deleted");
  expect(findings[0]).toMatchObject({ file: "argocd/web.yaml", message: expect.stringContaining("prune") });
});

const mistyped = { syncPolicy: { automated: { prune: "yes please" } } };

test.each([
  ["an Application in a root", { "argocd/cart.yaml": yaml(application("cart", mistyped)) }],
  ["an Application in a parent", { "apps/web/cart.yaml": yaml(application("cart", mistyped)) }],
  ["a set in a root", { "argocd/set.yaml": yaml(set("carts", ["cart"], { template: mistyped })) }],
  ["a set in a parent", { "apps/web/set.yaml": yaml(set("carts", ["cart"], { template: mistyped })) }],
])("a field of the wrong type in %s is one finding", async (_, head) => {
  const { findings } = await planOf(web, head);
  expect(findings.map(({ rule, message }) => `${rule}: ${message}`)).toEqual(like(/-failed: .*prune/));
});

test("a syntax error in an imported Jsonnet file is placed there, and not at the import", async () => {
  const library = (fields: string) => ({ "apps/web/data.libsonnet": `{\n  mode: 'on',\n${fields}}\n` });
  const program = "{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'more' }, data: import 'data.libsonnet' }";
  const { findings } = await planOf(
    { ...web, "apps/web/more.jsonnet": program, ...library("") },
    library("  mode: 'off',\n"),
  );
  expect(findings).toMatchObject([
    {
      file: "apps/web/data.libsonnet",
      line: 3,
      message: expect.stringContaining("data.libsonnet: Duplicate field: mode"),
    },
  ]);
});

describe("a change to files that no known Application reads", () => {
  const provided = (path: string, repoURL = "{{url}}") => ({
    "argocd/parent.yaml": yaml(
      set("parent", [], {
        generators: [{ scmProvider: { github: { organization: "example" } } }],
        template: { source: { repoURL, path } },
      }),
    ),
  });
  const child = { "apps/shop/map.yaml": yaml(configMap("shop")), "apps/shop/kustomization.yaml": "resources: []" };
  const run = (base: Files, head: Files, more = {}) =>
    planOf({ ...web, ...child, ...base }, head, { offline: false, ...more });

  test.each<[string, Files]>([
    ["an edit", edit("shop")],
    ["a deletion", { "apps/shop/map.yaml": null }],
    [
      "a script that a kustomization names",
      {
        "apps/shop/run.sh": "true",
        "apps/shop/kustomization.yaml": "configMapGenerator: [{ name: a, files: [run.sh] }]",
      },
    ],
    ["an override of its images", { "apps/shop/.argocd-source-shop.yaml": "kustomize: { images: [shop:2] }" }],
  ])("is incomplete beside a parent that was not evaluated: %s", async (_, head) => {
    const { verdict, findings } = await run(provided("apps/{{repository}}"), head);
    expect(verdict).toBe("incomplete");
    expect(findings).toMatchObject([
      { rule: "not-evaluated", application: "parent", message: expect.stringContaining(Object.keys(head).sort()[0]) },
    ]);
  });

  test("counts an Application that deploys to Argo CD's namespace as a parent, and can be accepted", async () => {
    const elsewhere = { repoURL: "https://example.com/other.git", path: "parent", plugin: { name: "stencil" } };
    const destination = { name: "in-cluster", namespace: "argocd" };
    const base = { "argocd/parent.yaml": yaml(application("parent", { source: elsewhere, destination })) };
    const repoMap = [{ url: elsewhere.repoURL, directory: createRepository({ "parent/children.txt": "shop" }) }];
    const more = { offline: true, repoMap };
    const plan = await run(base, edit("shop"), more);
    expect(plan.verdict).toBe("incomplete");
    expect(renderMarkdown(plan)).not.toContain("Not from this change");
    const allow = [{ rule: "not-evaluated", glob: "parent" }];
    expect((await run(base, edit("shop"), { ...more, allow })).verdict).toBe("passed");
  });

  test("passes when the parent's Applications cannot read this repository, or offline, or for a README", async () => {
    expect((await run(provided("deploy"), edit("shop"))).verdict).toBe("passed");
    expect((await run(provided("apps/{{repository}}"), edit("shop"), { offline: true })).verdict).toBe("passed");
    expect((await run(provided("apps/{{repository}}"), { "apps/shop/README.md": "Hello" })).verdict).toBe("passed");
  });

  test.each<[string, Files]>([
    ["the template of a chart's README", { "apps/site/README.md.gotmpl": "Hello" }],
    ["a chart's licence", { "apps/site/LICENSE": "None" }],
    ["a chart's unit test", { "apps/site/tests/values_test.yaml": "suite: site" }],
    ["its snapshot", { "apps/site/tests/__snapshot__/map_test.yaml.snap": "none: {}" }],
    ["a script that a kustomization which is built does not read", { "apps/web/run.sh": "true" }],
    ["an edit of one, for which a summary stands in for the walk", { "apps/web/check.sh": "true" }],
  ])("passes for %s", async (_, head) => {
    const packages = {
      "apps/site/Chart.yaml": "{ apiVersion: v2, name: site, version: 1.0.0 }",
      "apps/web/kustomization.yaml": "resources: [map.yaml]",
      "apps/web/check.sh": "false",
    };
    expect((await run({ ...packages, ...provided("apps/{{repository}}") }, head)).verdict).toBe("passed");
  });

  test("is incomplete beside a set that names this repository by another of its URLs", async () => {
    const mirror = "https://mirror.example.com/fleet.git";
    const base = { ...provided("apps/{{repository}}", mirror), ...config({ repoUrls: [mirror] }) };
    expect((await run(base, edit("shop"))).verdict).toBe("incomplete");
    const fromFork = { repoUrls: ["https://example.com/fork.git", REPO_URL] };
    expect((await run(provided("apps/{{repository}}", REPO_URL), edit("shop"), fromFork)).verdict).toBe("incomplete");
  });

  test("passes outside the folders that a set's template names and leads to", async () => {
    const { verdict, findings } = await run(provided("apps/{{repository}}"), {
      "samples/map.yaml": yaml(configMap("a")),
    });
    expect([verdict, findings]).toMatchObject(["passed", [{ rule: "not-evaluated", severity: "notice", new: false }]]);
  });

  test("is a warning beside a parent that Argo CD refuses already", async () => {
    const broken = { "argocd/parent.yaml": yaml(set("parent", [], { generators: [{ matrix: { generators: [] } }] })) };
    expect(await findingsOf("not-evaluated")({ ...web, ...child, ...broken }, edit("shop"))).toEqual(
      like(/^warning parent: No evaluated Application reads apps\/shop\/map.yaml/),
    );
  });
});

describe("a typing slip in an Application", () => {
  const slipped = (from: string, to: string) => yaml(application("web")).replace(from, to);

  test.each([
    ["kind: Application", "kind: application", 'the kind "application". Write `kind: Application`'],
    ["kind: Application", "kind: “Application”", 'the kind "\\u201cApplication\\u201d"'],
    ["kind: Application", "kind:\u00a0Application", "a no-break or other unusual space"],
    ["kind: Application", "Kind: Application", "'Kind' is missing"],
    ["argoproj.io/", "agroproj.io/", "Write `apiVersion: argoproj.io/v1alpha1`"],
    ["apiVersion:", "apiversion:", "no apiVersion"],
  ])("blocks in a root, and is no deletion: %s as %s", async (from, to, cause) => {
    const { findings } = await planOf({ ...web, ...config({}) }, { "argocd/web.yaml": slipped(from, to) });
    expect(findings).toMatchObject([
      { rule: "render-failed", blocking: true, file: "argocd/web.yaml", message: expect.stringContaining(cause) },
    ]);
  });

  test("blocks under a parent, and is no deletion", async () => {
    const base = {
      ...web,
      "argocd/web.yaml": yaml(application("parent")),
      "apps/parent/web.yaml": yaml(application("web")),
    };
    const head = { "apps/parent/web.yaml": slipped("kind: Application", "kind: Aplication") };
    const { findings, applications } = await planOf(base, head);
    expect(findings).toMatchObject([{ rule: "render-failed", blocking: true, file: "apps/parent/web.yaml" }]);
    expect(applications.find(({ name }) => name === "web")?.status).toBe("failed");
  });

  test("is told by `render` under a parent and in a kustomized root, as is a file that Argo CD passes over", async () => {
    const repo = createRepository({
      ".wetdiff.yaml": JSON.stringify({ instances: [{ name: "main", roots: [{ path: "argocd" }] }] }),
      "argocd/kustomization.yaml": "resources: [parent.yaml, web.yaml]",
      "argocd/parent.yaml": yaml(application("parent")),
      "argocd/web.yaml": slipped("kind: Application", "kind: Aplication"),
      "apps/parent/child.yaml": slipped("kind: Application", "kind: Application."),
      "apps/parent/map.yaml": yaml(configMap("map")).replace("kind:", "Kind:"),
      "apps/parent/other.yaml": slipped("argoproj.io/v1alpha1", "app.k8s.io/v1beta1"),
      "apps/parent/values.yaml": "replicas: 1",
    });
    const { findings } = await renderApplications({ repo, offline: true, env: process.env });
    expect(findings.map(({ severity, file }) => `${severity} ${file}`).sort()).toEqual([
      "error apps/parent/child.yaml",
      "error argocd/web.yaml",
      "warning apps/parent/map.yaml",
    ]);
  });
});
