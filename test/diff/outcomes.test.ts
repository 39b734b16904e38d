import { expect, test } from "vitest";
import { application, configMap, deployment, review, reviewObjects, stream } from "../support/review.ts";

const UNPARSABLE = "apiVersion: v1\nkind: ConfigMap\nmetadata: [";
const listed = (app) => app.resources.map(({ change, kind, name }) => `${change} ${kind}/${name}`);
const manifests = (name, objects = [deployment(name)]) => ({ [`apps/${name}/all.yaml`]: stream(...objects) });

test("every Application ends with a stated outcome", async () => {
  const remote = application("remote", { source: { repoURL: "https://git.invalid/other.git" } });
  const stays = [application("same"), application("edited"), application("broken"), application("repaired"), remote];
  const { plan, app, markdown } = await review(
    {
      "argocd/apps.yaml": stream(...stays, application("gone")),
      ...Object.assign({}, ...["same", "edited", "broken", "gone"].map((name) => manifests(name))),
    },
    {
      "argocd/apps.yaml": stream(...stays, application("new")),
      ...manifests("edited", [deployment("edited", { replicas: 3 })]),
      ...manifests("repaired"),
      ...manifests("new"),
      "apps/broken/all.yaml": UNPARSABLE,
    },
  );
  expect(Object.fromEntries(plan.applications.map(({ name, status }) => [name, status]))).toEqual({
    same: "unchanged",
    edited: "changed",
    broken: "failed",
    repaired: "changed",
    remote: "skipped",
    gone: "removed",
    new: "added",
  });
  expect([app("broken"), app("gone"), app("new")].map(listed)).toEqual([
    [],
    ["removed Deployment/gone"],
    ["added Deployment/new"],
  ]);
  expect(app("edited").causes).toEqual(["apps/edited/all.yaml"]);
  expect(markdown).toMatch(/1 Application does not render;[^]*Not from this change: 1 not evaluated \(`remote`\)/);
});

test("a file of Applications that no longer parses removes none of them", async () => {
  const { app } = await review(
    { "argocd/web.yaml": stream(application("web")), ...manifests("web") },
    { "argocd/web.yaml": UNPARSABLE },
  );
  expect(app("web")).toMatchObject({ status: "failed", resources: [] });
  expect(app("web").specDiff).toBeUndefined();
});

test("an edit of the Application alone is shown, though its objects stay", async () => {
  const { app, markdown } = await review(
    { "argocd/web.yaml": stream(application("web")), ...manifests("web") },
    {
      "argocd/web.yaml": stream(
        application("web", { spec: { syncPolicy: { automated: { prune: true, selfHeal: true } } } }),
      ),
    },
  );
  expect(app("web").status).toBe("unchanged");
  expect(app("web").specDiff).toContain("+      selfHeal: true");
  expect(markdown).toContain("@@ Application/web › spec.syncPolicy.automated @@\n+selfHeal: true");
});

test("on another cluster, every object is a new one", async () => {
  const on = (name) => stream(application("web", { spec: { destination: { name, namespace: "web" } } }));
  const clusters = ["oslo", "lima"].map((name) => ({ name, server: `https://${name}.example.com` }));
  const { app } = await review(
    { "argocd/web.yaml": on("oslo"), ...manifests("web") },
    { "argocd/web.yaml": on("lima") },
    { clusters },
  );
  expect(listed(app("web"))).toEqual(["added Deployment/web", "removed Deployment/web"]);
});

test("the order of keys and documents is no change", async () => {
  const [a, b] = [configMap("a", { x: "1", y: "2" }), configMap("b", {})];
  const { app } = await reviewObjects([a, b], [b, configMap("a", { y: "2", x: "1" })]);
  expect(app("web").status).toBe("unchanged");
});

test("hunks name the container, the variable and the port, and a list's order counts", async () => {
  const [level, zone] = [
    { name: "LEVEL", value: "info" },
    { name: "ZONE", value: "a" },
  ];
  const ports = (containerPort) => [{ name: "http", containerPort }];
  const { app } = await reviewObjects(
    [deployment("web", { container: { args: ["a", "b"], env: [level, zone], ports: ports(80) } })],
    [
      deployment("web", {
        container: { args: ["b", "a"], env: [zone, { ...level, value: "debug" }], ports: ports(81) },
      }),
    ],
  );
  expect(app("web").resources[0].hunks).toMatchObject([
    { place: "containers[main].args" },
    { place: "containers[main].env (order)" },
    { place: "containers[main].env[LEVEL]", lines: ["-value: info", "+value: debug"] },
    { place: "containers[main].ports[http]", lines: ["-containerPort: 80", "+containerPort: 81"] },
  ]);
});

test("keys such as __proto__ are keys like any other", async () => {
  const withKeys = (value) => configMap("odd", JSON.parse(`{"__proto__": "${value}", "constructor": "${value}"}`));
  const { app } = await reviewObjects([withKeys("a")], [withKeys("b")]);
  expect(app("web").resources[0].hunks.map(({ lines }) => lines[1])).toEqual(["+__proto__: b", "+constructor: b"]);
});
