import { describe, expect, test } from "vitest";
import { inPromotionOrder } from "../../src/fleet/environments.ts";
import { versionOfChart } from "../../src/fleet/installation.ts";
import { atRef } from "../../src/commands/at-ref.ts";
import type { Files } from "../support/files.ts";
import { createRepository, REPO_URL } from "../support/repository.ts";
import { configMap, stream } from "../support/review.ts";
import { app, clusterSecret, list, OFFLINE, set, WORKLOAD } from "../discovery/support.ts";

const ARGO_HELM = "https://argoproj.github.io/argo-helm";
const IN_ARGOCD = { spec: { destination: { server: "https://kubernetes.default.svc", namespace: "argocd" } } };

function instanceOf(files: Files) {
  const repo = createRepository({ ...WORKLOAD, "apps/web.yaml": app("web"), ...files });
  return atRef({ repo, ...OFFLINE }, { renders: false }, async ({ instances }) => instances[0]!);
}

describe("what the instance knows", () => {
  test("clusters, repositories, projects and settings that stand alone", async () => {
    const inArgoCd = { namespace: "argocd" };
    const labels = { "argocd.argoproj.io/secret-type": "repository" };
    const instance = await instanceOf({
      "sets/all.yaml": set("all", { clusters: { selector: { matchLabels: { env: "prod" } } } }, "web-{{name}}"),
      "setup/tokyo.yaml": stream(clusterSecret("tokyo", { env: "prod" })),
      "setup/repository.yaml": stream({
        apiVersion: "v1",
        kind: "Secret",
        metadata: { name: "r", labels },
        stringData: { url: REPO_URL },
      }),
      "setup/project.yaml": stream({
        apiVersion: "argoproj.io/v1alpha1",
        kind: "AppProject",
        metadata: { name: "shop" },
        spec: {},
      }),
      "setup/settings.yaml": stream(
        configMap("argocd-cm", { "kustomize.buildOptions": "--enable-helm" }, inArgoCd),
        configMap("argocd-cmd-params-cm", { "application.namespaces": "team-*" }, inArgoCd),
      ),
    });
    expect(instance.applications.map(({ name }) => name).sort()).toEqual(["web", "web-tokyo"]);
    expect(instance).toMatchObject({
      repositories: [{ url: REPO_URL }],
      projects: [{ name: "shop" }],
      settings: {
        values: { "kustomize.buildOptions": "--enable-helm" },
        parameters: { "application.namespaces": "team-*" },
      },
    });
  });

  test("the argo-cd chart's values and version, without fetching it", async () => {
    const valuesObject = {
      configs: { cm: { "exec.enabled": true }, params: { "applicationsetcontroller.policy": "create-update" } },
    };
    const source = {
      repoURL: ARGO_HELM,
      path: undefined,
      chart: "argo-cd",
      targetRevision: "8.3.0",
      helm: { valuesObject },
    };
    const { settings } = await instanceOf({ "apps/argocd.yaml": app("argocd", source, IN_ARGOCD) });
    expect(settings).toMatchObject({
      version: "3.1",
      values: { "exec.enabled": "true" },
      parameters: { "applicationsetcontroller.policy": "create-update" },
    });
  });

  test("the values of that chart where a root kustomization inflates it", async () => {
    const helmCharts = [{ name: "argo-cd", repo: ARGO_HELM, version: "9.1.0", valuesFile: "values.yaml" }];
    const { settings } = await instanceOf({
      "install/kustomization.yaml": JSON.stringify({ resources: ["api.yaml"], helmCharts }),
      "install/api.yaml": app("api"),
      "install/values.yaml": "configs: {cm: {kustomize.buildOptions: --enable-helm}}\n",
    });
    expect(settings).toMatchObject({ version: "3.2", values: { "kustomize.buildOptions": "--enable-helm" } });
  });

  test("an ArgoCD resource", async () => {
    const spec = { version: "v3.0.5", kustomizeBuildOptions: "--enable-helm", sourceNamespaces: ["a", "b"] };
    const resource = { apiVersion: "argoproj.io/v1beta1", kind: "ArgoCD", metadata: { name: "argocd" }, spec };
    expect((await instanceOf({ "setup/argocd.yaml": stream(resource) })).settings).toMatchObject({
      version: "3.0",
      values: { "kustomize.buildOptions": "--enable-helm" },
      parameters: { "application.namespaces": "a,b" },
    });
  });

  test("with no clusters, a generator gives in-cluster and asks for the rest", async () => {
    const { instances, listing } = await list({ "sets/all.yaml": set("all", { clusters: {} }, "web-{{name}}") });
    expect(instances).toEqual({ argocd: ["web-in-cluster"] });
    expect(listing.findings).toMatchObject([
      { rule: "not-evaluated", message: expect.stringContaining("clusters:\n") },
    ]);
  });

  // From the history of charts/argo-cd/Chart.yaml in argoproj/argo-helm.
  test.each([
    ["7.9.1", "2.14"],
    ["8.0.0", "3.0"],
    ["8.2.7", "3.0"],
    ["9.0.6", "3.1"],
    ["9.3.7", "3.2"],
    ["9.5.11", "3.3"],
    ["9.5.12", "3.4"],
    ["10.1.1", "3.4"],
    ["11.0.0", undefined],
    ["8.*", undefined],
  ])("chart %s installs %s", (chart, release) => expect(versionOfChart(chart)).toBe(release));
});

describe("this repository's URL", () => {
  const parent = (repoURL: string) => ({
    "root.yaml": app("root", { repoURL, path: "apps" }),
    "apps/web.yaml": app("web", { repoURL }),
  });

  test("any spelling of the remote", async () => {
    const { roots, listing } = await list(parent("git@github.com:Example/fleet"));
    expect(roots).toEqual(["root.yaml"]);
    expect(listing.notes).toEqual([]);
  });

  test("a fork is taken for its upstream, and says so", async () => {
    const { roots, listing } = await list(parent(REPO_URL), "https://github.com/someone/fleet.git");
    expect(roots).toEqual(["root.yaml"]);
    expect(listing.notes).toEqual([expect.stringContaining(`${REPO_URL} is taken to be this repository`)]);
  });

  test("a likely URL is named, not assumed", async () => {
    const { listing } = await list({ "apps/web.yaml": app("web") }, "https://github.com/someone/mirror.git");
    expect(listing.notes).toEqual([]);
    expect(listing.findings).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining(`--repo-url ${REPO_URL}`) }),
    );
  });

  test("a namesake whose folders are not here is another repository", async () => {
    const { listing } = await list(
      { "apps/web.yaml": app("web", { path: "elsewhere" }) },
      "https://github.com/someone/fleet.git",
    );
    expect(listing.notes).toEqual([]);
    expect(listing.findings.map(({ rule }) => rule)).not.toContain("render-failed");
  });
});

describe("environments", () => {
  test("come from the config, a label, the cluster's label, a parameter, a path, then the cluster", async () => {
    const { environments, listing } = await list({
      ".wetdiff.yaml": "environments: [{name: edge, applications: [configured]}]",
      "apps/cluster.yaml": stream(clusterSecret("tokyo", { env: "production" })),
      "apps/a.yaml": app("configured", {}, { metadata: { labels: { env: "qa" } } }),
      "apps/b.yaml": app("labelled", { path: "overlays/prod" }, { metadata: { labels: { stage: "qa" } } }),
      "apps/c.yaml": app("remote", {}, { spec: { destination: { name: "tokyo" } } }),
      "apps/d.yaml": set("set", { list: { elements: [{ env: "blue" }] } }, "generated"),
      "apps/e.yaml": app("overlay", { path: "overlays/staging" }),
      "apps/f.yaml": app("values", { helm: { valueFiles: ["values-dev.yaml"] } }),
      "apps/g.yaml": app("plain"),
    });
    expect(environments).toEqual({
      configured: "edge",
      labelled: "qa",
      remote: "production",
      generated: "blue",
      overlay: "staging",
      values: "dev",
      plain: "in-cluster",
    });
    expect(listing.environments).toEqual(["edge", "dev", "qa", "staging", "blue", "in-cluster", "production"]);
  });

  test("are the instances, where there are several", async () => {
    const labelled = app("web", {}, { metadata: { labels: { env: "all" } } });
    const { listing } = await list({ "clusters/prod/web.yaml": labelled, "clusters/staging/web.yaml": labelled });
    expect(listing.environments).toEqual(["staging", "prod"]);
  });

  test("are put in promotion order by any word of their names", () => {
    const ordered = ["eu-dev", "usdfdev", "integration", "pre-prod", "stage0", "tokyo", "idfprod", "prod-eu"];
    expect(inPromotionOrder(ordered.toReversed())).toEqual(ordered);
  });
});
