import { describe, expect, test } from "vitest";
import { MAY_CONCERN_ARGO_CD, NAMES_CRD } from "../../src/queries/prefilters.ts";
import { atRef } from "../../src/commands/at-ref.ts";
import { app, change, set, WORKLOAD } from "../discovery/support.ts";
import { createPullRequest, createRepository, REPO_URL } from "../support/repository.ts";
import { chart } from "../support/review.ts";
import { encodedParent, PARENTS } from "./parents.ts";
import { blockers, outcomes, plan, valueFile } from "./support.ts";

const CHILDREN = ["web", "api"].map((name) => ({ name, path: `apps/${name}` }));
const WORKLOADS = { "apps/web/map.yaml": valueFile("1"), "apps/api/map.yaml": valueFile("1") };
const ROOT = { "root.yaml": app("root", { path: "parent" }) };

describe.each(Object.entries(PARENTS))("a parent that builds its children with %s", (_, parentOf) => {
  test.each([
    ["under an Application", ROOT],
    ["as a root", {}],
  ])("has them edited and deleted, %s", async (_, root) => {
    const { statuses, rules } = await change(
      { ...root, ...WORKLOADS, ...parentOf("parent", CHILDREN) },
      { "apps/web/map.yaml": valueFile("2"), ...parentOf("parent", CHILDREN.slice(0, 1)) },
    );
    expect(statuses).toMatchObject({ "argocd/web": "changed", "argocd/api": "removed" });
    expect(rules).toContain("application-deleted");
  });
});

describe("a parent that no search can find", () => {
  const base = { ...ROOT, ...WORKLOADS, ...encodedParent("parent", CHILDREN) };
  const repo = createPullRequest(base, encodedParent("parent", []));

  test("fails the run once it is rendered, even at base alone", async () => {
    const result = await plan(repo);
    expect(result.verdict).toBe("incomplete");
    expect(result.findings).toContainEqual(
      expect.objectContaining({ application: "root", message: expect.stringContaining("renders Application web") }),
    );
  });

  test("is followed with --all", async () => {
    const result = await plan(repo, { all: true });
    expect(outcomes(result)).toEqual({ root: "changed", web: "removed", api: "removed" });
    expect(result.findings.map(({ rule }) => rule)).toContain("application-deleted");
  });

  test("is followed once it has the comment that the finding asks for", async () => {
    const marked = { ...base, "parent/templates/note.yaml": "# argoproj.io/v1alpha1\n" };
    const result = await plan(createPullRequest(marked, { "apps/web/map.yaml": valueFile("2") }));
    expect(result.verdict).toBe("passed");
    expect(outcomes(result).web).toBe("changed");
  });

  test("fails the run when it is rendered only as a neighbour", async () => {
    const neighbour = { ...base, "parent/templates/map.yaml": valueFile("1", { name: "shared", namespace: "shop" }) };
    const files = { ...neighbour, "shop.yaml": app("shop"), ...WORKLOAD };
    const result = await plan(createPullRequest(files, { "workload/new.yaml": valueFile("1", { name: "shared" }) }));
    expect(blockers(result)).toContain("not-evaluated root");
  });
});

test("a CRD that no search can find fails the run", async () => {
  const crd = btoa(
    "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a.example.com}",
  );
  const base = { ...ROOT, ...chart("parent", { "crd.yaml": `{{ b64dec "${crd}" }}` }) };
  const result = await plan(createPullRequest(base, { "parent/templates/map.yaml": valueFile("1") }));
  expect(blockers(result)).toContain("not-evaluated root");
});

test("--all does not fail a chart that needs its cluster's CRD", async () => {
  const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: tariffs.example.com }
spec: { group: example.com, names: { kind: Tariff, plural: tariffs }, scope: Namespaced, versions: [{ name: v1, served: true }] }`;
  const guard = '{{ if not (.Capabilities.APIVersions.Has "example.com/v1") }}{{ fail "Install the CRD" }}{{ end }}';
  const base = {
    ...ROOT,
    ...chart("parent", { "guard.yaml": guard }),
    "crds.yaml": app("crds", { path: "crds" }),
    "crds/crd.yaml": crd,
  };
  const result = await plan(createPullRequest(base, { "parent/templates/map.yaml": valueFile("1") }), { all: true });
  expect(outcomes(result)).toEqual({ crds: "unchanged", root: "changed" });
});

test.each([
  "apiVersion: argoproj.io/v1alpha1\nkind: Rollout\n",
  "kind: WorkflowTemplate\r\napiVersion: 'argoproj.io/v1alpha1'\r\n",
  '{"apiVersion": "argoproj.io/v1alpha1", "kind": "Sensor"}',
  "target:\n  group: argoproj.io\n  version: v1alpha1\n  kind: Rollout\n",
  'rules:\n  - apiGroups:\n      - apps\n      - "argoproj.io"\n      - apiextensions.k8s.io\n',
  "annotations: { argocd.argoproj.io/sync-wave: '1' }\nimage: quay.io/argoproj/argoexec:v3\n",
])("an ordinary workload is not worth a render: %j", (text) => {
  expect(text).not.toMatch(MAY_CONCERN_ARGO_CD);
  expect(text).not.toMatch(NAMES_CRD);
});

test("what discovery passes over lists what it would read, if it may be live", async () => {
  const repo = createRepository({
    ...WORKLOAD,
    "apps/web.yaml": app("web"),
    "apps/kustomization.yaml": "resources:\n- web.yaml\n# - off.yaml\n",
    "apps/off.yaml": app("off"),
    "archive/shop.yaml": app("shop", { path: "./shop/", helm: { valueFiles: ["../values/shop.yaml"] } }),
    "archive/remote.yaml": app("remote", { repoURL: "https://git.example.com/other.git" }),
    "tests/set.yaml": set("teams", { git: { repoURL: REPO_URL, directories: [{ path: "teams/*" }] } }, "team", {
      path: "{{path}}",
    }),
    "terraform/cart.yaml": app("cart", { repoURL: "${url}", path: "cart/${env}" }),
  });
  const options = { repo, ref: "main", offline: true, env: process.env };
  const passedOver = await atRef(options, { renders: false }, async ({ fleet }) => fleet.discovery.passedOver);
  expect(Object.fromEntries(passedOver.map(({ path, reads }) => [path, reads]))).toEqual({
    "archive/shop.yaml": ["shop", "values/shop.yaml"],
    "terraform/cart.yaml": ["cart/*"],
    "tests/set.yaml": ["teams/*"],
  });
});
