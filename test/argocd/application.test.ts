// The expected values come from reading Argo CD's pkg/apis, util/argo and util/db at v3.5.1.
import { describe, expect, test } from "vitest";
import { argoKindOf, decodeApplication, instanceName, sourcesOf } from "../../src/argocd/application.ts";
import { clusterFromSecret, findCluster, IN_CLUSTER } from "../../src/argocd/clusters.ts";
import { matchesNamespaceList } from "../../src/argocd/permissions.ts";
import { syncWindowsOf } from "../../src/argocd/projects.ts";
import { repositoryFromSecret } from "../../src/argocd/repositories.ts";
import { isAutomated, prunesAutomatically, syncOption, syncWave } from "../../src/argocd/sync-options.ts";
import { defaultKubeVersion, isAtLeast } from "../../src/argocd/version.ts";
import { applicationOf, argoObject, cluster, LOCAL, settingsOf } from "../support/argocd.ts";

const annotated = (annotations) => ({ metadata: { annotations } });

describe("an Application", () => {
  test("gets its defaults, and loses unknown, null and empty fields", () => {
    const source = {
      repoURL: "r",
      chart: null,
      typo: 1,
      helm: { valueFiles: [] },
      directory: { recurse: false, jsonnet: {} },
      plugin: {},
    };
    const object = { metadata: { name: "a", uid: "1" }, spec: { source, syncPolicy: { syncOptions: [] } }, status: {} };
    const { metadata, spec } = decodeApplication(object, "apps");
    expect(metadata).toEqual({ name: "a", namespace: "apps" });
    expect(spec).toEqual({ project: "default", destination: {}, source: { repoURL: "r", plugin: {} } });
    expect(source.helm).toEqual({ valueFiles: [] });
  });

  test("keeps empty values that mean something", () => {
    const source = { kustomize: { replicas: [{ name: "a", count: 0 }] }, helm: { valuesObject: { a: null, b: "" } } };
    const spec = { source, syncPolicy: { automated: { enabled: false } }, revisionHistoryLimit: 0 };
    expect(applicationOf(spec).spec).toMatchObject(spec);
  });

  test("is refused with the field that has the wrong type", () => {
    expect(() => applicationOf({ sources: [{ targetRevision: 1.2 }] })).toThrow(
      "spec.sources[0].targetRevision must be a string, but is a number (put it in quotes).",
    );
    expect(() => decodeApplication({ spec: {} }, "argocd")).toThrow("metadata.name");
  });

  test("renders its hydrator before its sources, and those before its source", () => {
    const paths = (spec) => sourcesOf(applicationOf(spec)).map(({ specPath }) => specPath.join("."));
    expect(paths({ sources: [] })).toEqual(["spec.source"]);
    expect(paths({ sources: [{}, {}] })).toEqual(["spec.sources.0", "spec.sources.1"]);
    expect(paths({ sources: [{}], sourceHydrator: { drySource: {} } })).toEqual(["spec.sourceHydrator.drySource"]);
  });

  test("is tracked under its namespace outside the control plane's", () => {
    expect(
      [{}, { namespace: "team" }].map((metadata) => instanceName(applicationOf({}, metadata), settingsOf())),
    ).toEqual(["shop", "team_shop"]);
  });

  test("is told from other groups' kinds of that name", () => {
    expect(argoKindOf({ apiVersion: "app.k8s.io/v1beta1", kind: "Application" })).toBeUndefined();
    expect(argoKindOf(argoObject("AppProject", "a", {}))).toBe("AppProject");
  });
});

test("versions compare as numbers", () => {
  expect([isAtLeast("2.14", "2.9"), isAtLeast("2.14", "3.0"), isAtLeast("v3.1.2", "3.1")]).toEqual([true, false, true]);
  expect(defaultKubeVersion("3.4")).toBe("1.35");
});

describe("sync options", () => {
  test("an object overrides its Application, which can turn Replace on for good, and Force not at all", () => {
    const application = applicationOf({
      syncPolicy: { syncOptions: ["ServerSideApply=true", "Replace=true", "Prune=false", "Force=true"] },
    });
    const object = annotated({ "argocd.argoproj.io/sync-options": "ServerSideApply=false, Replace=false" });
    const values = ["ServerSideApply", "Replace", "Prune", "Force"].map((name) =>
      syncOption(name, application, object),
    );
    expect(values).toEqual(["false", "true", "false", undefined]);
  });

  test.each([
    [undefined, false, false],
    [{}, true, false],
    [{ prune: true }, true, true],
    [{ prune: true, enabled: false }, false, false],
  ])("automated: %j", (automated, syncs, prunes) => {
    const application = applicationOf({ syncPolicy: { automated } });
    expect([isAutomated(application), prunesAutomatically(application)]).toEqual([syncs, prunes]);
  });

  test("a wave that is no integer falls back to Helm's weight", () => {
    const waves = ["-2", "1.5"].map((wave) =>
      syncWave(annotated({ "argocd.argoproj.io/sync-wave": wave, "helm.sh/hook-weight": "3" })),
    );
    expect(waves).toEqual([-2, 3]);
  });
});

describe("clusters and repositories", () => {
  const secret = (type, fields) => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { labels: { "argocd.argoproj.io/secret-type": type } },
    ...fields,
  });
  const clusters = [
    cluster("eu", { server: "https://eu/" }),
    cluster("twin"),
    cluster("twin", { server: "https://other" }),
  ];

  test("are read from Secrets, where stringData wins, without their credentials", () => {
    const fields = {
      data: { name: btoa("old"), server: btoa("https://eu") },
      stringData: { name: "eu", namespaces: "a, b", config: "hush" },
    };
    expect(clusterFromSecret(secret("cluster", fields))).toMatchObject({
      name: "eu",
      server: "https://eu",
      namespaces: ["a", "b"],
    });
    expect(clusterFromSecret(secret("repository", fields))).toBeUndefined();
    const stringData = { url: "r", project: "p", enableOCI: "true", password: "hush" };
    expect(repositoryFromSecret(secret("repository", { stringData }))).toEqual({
      url: "r",
      project: "p",
      enableOCI: true,
      plainHttp: false,
    });
  });

  test.each([
    [{ server: "https://eu" }, clusters[0]],
    [{ name: "eu" }, clusters[0]],
    [{ name: "in-cluster" }, IN_CLUSTER],
    [{ server: LOCAL }, IN_CLUSTER],
    [{ name: "eu", server: "https://eu" }, { problem: expect.stringContaining("both name and server") }],
    [{}, { problem: expect.stringContaining("server missing") }],
    [{ name: "twin" }, { problem: expect.stringContaining("same name") }],
    [{ name: "us" }, { problem: expect.stringContaining("no clusters with this name"), unlisted: true }],
  ])("the destination %j", (destination, expected) => {
    expect(findCluster(destination, clusters, settingsOf())).toEqual(expected);
  });

  test("the local cluster can be disabled", () => {
    expect(
      findCluster({ server: LOCAL }, [], settingsOf({ values: { "cluster.inClusterEnabled": "false" } })),
    ).toHaveProperty("problem");
  });
});

describe("projects", () => {
  test.each([
    ["team-*", true],
    ["/^(?!kube-)/", true],
    ["/^other/", false],
    ["/(/", false],
  ])("the namespace entry %s", (entry, matches) => {
    expect(matchesNamespaceList([entry], "team-a")).toBe(matches);
  });

  test("a sync window applies by any of its lists, or with andOperator by all", () => {
    const lists = { applications: ["sh*"], namespaces: ["other"] };
    const syncWindows = [
      { schedule: "any", ...lists },
      { schedule: "all", ...lists, andOperator: true },
      { schedule: "none" },
    ];
    const projects = [
      { namespace: "argocd", name: "default", object: argoObject("AppProject", "default", { syncWindows }) },
    ];
    const instance = { settings: settingsOf(), projects, clusters: [], repositories: [] };
    expect(
      syncWindowsOf({ name: "shop", manifest: applicationOf(), instance }).map(({ schedule }) => schedule),
    ).toEqual(["any"]);
  });
});
