import { describe, expect, test } from "vitest";
import { dumpYaml } from "../../src/kubernetes/yaml/index.ts";
import { MAX_APP_OF_APPS_DEPTH } from "../../src/support/limits.ts";
import { helmThat } from "../support/helm.ts";
import { createPullRequest } from "../support/repository.ts";
import { application, chart, review, stream } from "../support/review.ts";
import { blockers, outcomes, plan, UNPARSABLE_FILE, valueFile, withFinalizer } from "./support.ts";

const inArgocd = { destination: { server: "https://kubernetes.default.svc", namespace: "argocd" } };
const parent = (name: string) => withFinalizer(application(name, { spec: inArgocd }));

describe("app-of-apps", () => {
  const leaf = (value: string) =>
    stream(withFinalizer(application("leaf", { source: { helm: { parameters: [{ name: "value", value }] } } })));
  const base = {
    "argocd/top.yaml": stream(parent("top")),
    "apps/top/middle.yaml": stream(parent("middle")),
    "apps/middle/leaf.yaml": leaf("one"),
    "apps/middle/sibling.yaml": stream(application("sibling")),
    "apps/sibling/map.yaml": valueFile("1"),
    ...chart("apps/leaf", { "map.yaml": valueFile("{{ .Values.value }}") }),
  };

  test("a parent's edit reaches that child and no other", async () => {
    const { plan, app } = await review(base, { "apps/middle/leaf.yaml": leaf("two") });
    expect(outcomes(plan)).toEqual({ top: "unchanged", middle: "changed", leaf: "changed", sibling: "unchanged" });
    expect(app("leaf").resources[0].diff).toContain("+  value: two");
  });

  test.each([
    "kind: &k Application",
    "kind: !!str Application",
    "kind: # of Argo CD\n  Application",
    "kind: >-\n  Application",
    "x: &k Application\nkind: *k",
  ])("a child is found however YAML spells its kind: %j", async (spelling) => {
    const child = dumpYaml(application("sibling")).replace(/^kind: Application$/m, spelling);
    expect(child).toContain(spelling);
    const files = { "argocd/top.yaml": stream(parent("top")), "apps/top/child.yaml": child };
    const map = (value: string) => ({ "apps/sibling/map.yaml": valueFile(value) });
    const config = { ".wetdiff.yaml": "instances: [{ name: main, roots: [{ path: argocd }] }]" };
    const { plan } = await review({ ...config, ...files, ...map("1") }, map("2"));
    expect(outcomes(plan)).toEqual({ top: "unchanged", sibling: "changed" });
  });

  test("a deletion cascades to grandchildren", async () => {
    const { plan } = await review(base, { "argocd/top.yaml": "" });
    expect(new Set(Object.values(outcomes(plan)))).toEqual(new Set(["removed"]));
    expect(plan.verdict).toBe("blocked");
  });

  test("the children of a parent that fails are unknown, not deleted", async () => {
    const { plan } = await review(base, { "apps/top/middle.yaml": UNPARSABLE_FILE });
    expect(blockers(plan)).toEqual(["render-failed top"]);
    for (const name of ["middle", "leaf", "sibling"]) expect(outcomes(plan)[name]).toMatch(/failed|skipped/);
  });

  test("a parent may render itself", async () => {
    const root = { "argocd/root.yaml": stream(application("root", { path: "argocd", spec: inArgocd })) };
    const { plan } = await review({ ...base, ...root }, { "apps/sibling/map.yaml": valueFile("2") });
    expect([plan.verdict, plan.applications.length, outcomes(plan).sibling]).toEqual(["passed", 5, "changed"]);
  });

  test("a chain past the limit is not evaluated, and names the limit", async () => {
    const links = Array.from({ length: MAX_APP_OF_APPS_DEPTH + 2 }, (_, level) => [
      level === 0 ? "argocd/chain.yaml" : `apps/level-${level - 1}/next.yaml`,
      stream(parent(`level-${level}`)),
    ]);
    const { plan } = await review(base, Object.fromEntries(links));
    expect(plan.verdict).toBe("incomplete");
    expect(plan.findings[0].message).toContain(`limit of ${MAX_APP_OF_APPS_DEPTH} levels`);
  });
});

const crd = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "widgets.example.com" },
  spec: {
    group: "example.com",
    scope: "Namespaced",
    names: { kind: "Widget", plural: "widgets" },
    versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }],
  },
};

test("a CRD reaches the charts that ask for its API on that cluster, and no others", async () => {
  const destination = { server: "https://tokyo.example.com", namespace: "web" };
  const base = {
    "argocd/all.yaml": stream(
      application("crds"),
      application("web"),
      application("far", { path: "apps/web", spec: { destination } }),
    ),
    "apps/crds/map.yaml": valueFile("1"),
    ...chart("apps/web", { "map.yaml": valueFile("{{ .Capabilities.APIVersions.Has `example.com/v1/Widget` }}") }),
  };
  const { plan, app } = await review(base, { "apps/crds/crd.yaml": stream(crd) });
  expect(outcomes(plan)).toEqual({ crds: "changed", web: "changed", far: "unchanged" });
  expect(app("web").resources[0].diff).toContain('+  value: "true"');
});

test("a CRD whose render is killed is not taken for absent", async () => {
  const widget = (size: number) =>
    stream({ apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "own" }, size });
  const repo = createPullRequest(
    {
      "argocd/all.yaml": stream(application("crds"), application("web")),
      ...chart("apps/crds", { "crd.yaml": stream(crd) }),
      "apps/web/widget.yaml": widget(1),
    },
    { "apps/web/widget.yaml": widget(2) },
  );
  await expect(plan(repo, { binaries: { helm: helmThat("kill -KILL $$").file } })).rejects.toThrow("helm was killed");
});
