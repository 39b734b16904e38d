import { expect, test } from "vitest";
import { renderMarkdown } from "../../src/report/markdown/index.ts";
import { git } from "../support/repository.ts";
import { application, configMap, deployment, review, reviewObjects, stream } from "../support/review.ts";

const role = (rules) => ({
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "Role",
  metadata: { name: "reader" },
  rules,
});
const rule = (resources, verbs) => ({ apiGroups: [""], resources, verbs });
const hook = (image) => ({
  apiVersion: "batch/v1",
  kind: "Job",
  metadata: { name: "migrate", annotations: { "argocd.argoproj.io/hook": "PreSync" } },
  spec: { template: { spec: { restartPolicy: "Never", containers: [{ name: "main", image }] } } },
});

test("a new image restarts pods, runs the unchanged hook, and is flagged when major", async () => {
  const at = (tag) => [deployment("web", { container: { image: `web:${tag}` } }), hook("migrate:1")];
  const { markdown } = await reviewObjects(at("1.9.0"), at("2.0.0"));
  expect(markdown).toContain("| `web` | `1.9.0` | `2.0.0` **major** |");
  expect(markdown).toContain("**Pods restart:** `Deployment/web`");
  expect(markdown).toContain("**A hook runs:** `Job/migrate` at `PreSync`");
  expect(markdown).toContain("syncs on merge");
});

test("a build's number, a date or a digest is no major version", async () => {
  const at = (tags) => tags.map((tag, index) => deployment(`web-${index}`, { container: { image: `web:${tag}` } }));
  const { markdown } = await reviewObjects(
    at(["v92", "2026.12.1", "1a2b3c4", "15-alpine"]),
    at(["v93", "2027.1.1", "2b3c4d5", "16-alpine"]),
  );
  expect(markdown.match(/\S+ \*\*major/g)).toEqual(["`16-alpine` **major"]);
});

test("scaling restarts nothing, and zero is said in words", async () => {
  const { markdown } = await reviewObjects(
    [deployment("a"), deployment("b")],
    [deployment("a", { replicas: 0 }), deployment("b", { replicas: 9 })],
  );
  expect(markdown).toContain("**Replicas go to zero:** `Deployment/a`\n");
  expect(markdown).not.toContain("restart");
});

test("RBAC widens only by what no old rule allowed", async () => {
  const before = role([rule(["pods"], ["*"]), rule(["secrets"], ["get"])]);
  const wider = await reviewObjects([before], [role([rule(["pods", "secrets"], ["get", "delete"])])]);
  expect(wider.app("web").resources[0].effects).toEqual([{ type: "access", detail: "allows delete on secrets" }]);
  const narrower = await reviewObjects([before], [role([rule(["pods"], ["get"])])]);
  expect(narrower.markdown).not.toContain("RBAC");
});

test("a checksum with no visible cause is pointed out", async () => {
  const at = (digit) => [deployment("web", { pod: { annotations: { "checksum/secret": digit.repeat(40) } } })];
  expect((await reviewObjects(at("a"), at("b"))).markdown).toContain("though no ConfigMap or Secret here changes");
});

test("without automated sync the change waits, and what goes is not pruned", async () => {
  const { markdown } = await reviewObjects([configMap("a", {}), configMap("b", {})], [configMap("a", {})], {
    spec: { syncPolicy: {} },
  });
  expect(markdown).toContain("waits for a manual sync");
  expect(markdown).toContain(
    "`ConfigMap/b` from `web` in `production`, because its Application does not prune automatically",
  );
});

test("a change to hooks alone starts no sync", async () => {
  expect((await reviewObjects([hook("migrate:1")], [hook("migrate:2")])).markdown).toContain("only hooks change");
});

test("a project's sync window is named", async () => {
  const project = {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "AppProject",
    metadata: { name: "default", namespace: "argocd" },
    spec: {
      sourceRepos: ["*"],
      destinations: [{ server: "*", namespace: "*" }],
      syncWindows: [{ kind: "deny", schedule: "0 22 * * *", duration: "8h", applications: ["*"] }],
    },
  };
  const { markdown } = await review(
    { "argocd/all.yaml": stream(project, application("web")), "apps/web/a.yaml": stream(deployment("web")) },
    { "apps/web/a.yaml": stream(deployment("web", { replicas: 3 })) },
  );
  expect(markdown).toContain("sync window");
  expect(markdown).toContain("`deny 0 22 * * * for 8h`");
});

test("a promotion's consequences say what they wait for", async () => {
  const { repo, run } = await review(
    {
      "argocd/web.yaml": stream(application("web", { source: { targetRevision: "release" } })),
      "apps/web/a.yaml": stream(deployment("web")),
    },
    { "apps/web/a.yaml": stream(deployment("web", { replicas: 0 })) },
  );
  git(repo, "branch", "release", "main");
  expect(renderMarkdown(await run())).toContain(
    "**Replicas go to zero:** `Deployment/web` (`web` in `production` when promoted to `release`)",
  );
});

test("a Job runs when it is new, unless it is suspended", async () => {
  const job = (name, suspend) => ({ ...hook("a:1"), metadata: { name }, spec: { ...hook("a:1").spec, suspend } });
  const { markdown } = await reviewObjects(
    [job("old", false)],
    [job("old", false), job("new", false), job("held", true)],
  );
  expect(markdown).toContain("**A Job runs:** `Job/new`\n");
});

test("of many wider Roles the sweeping come first, and the rest are collapsed under one label", async () => {
  const roles = ["pods", "services", "events", "endpoints", "secrets"].map((name) => ({
    ...role([rule([name], ["get"])]),
    metadata: { name },
  }));
  const { markdown } = await reviewObjects([deployment("web")], [deployment("web"), ...roles]);
  expect(markdown.match(/\*\*RBAC widens:\*\* \S+/g)).toEqual([
    "**RBAC widens:** `Role/secrets`",
    "**RBAC widens:** `Role/endpoints`",
  ]);
  expect(markdown).toContain("- `Role/services` allows get on services");
});
