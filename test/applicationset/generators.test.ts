// What the recorded cases leave out. The expected values come from reading Argo CD's applicationset/ code at v3.5.1.
import { describe, expect, test } from "vitest";
import { MAX_APPLICATIONS_PER_SET } from "../../src/support/limits.ts";
import { applicationSpec, cluster, expand, LOCAL, settingsOf, sourcesOf } from "../support/argocd.ts";
import { REPO_URL } from "../support/repository.ts";

const list = (...elements) => ({ list: { elements } });
const git = (fields) => ({ git: { repoURL: REPO_URL, revision: "HEAD", ...fields } });
const matrix = (...generators) => ({ matrix: { generators } });
const merge = (mergeKeys, ...generators) => ({ merge: { mergeKeys, generators } });
const flat = (...generators) => ({ generators });
const go = (...generators) => ({ goTemplate: true, generators });
const at = (version, parameters = {}) => ({ settings: settingsOf({ version, parameters }) });
const clusters = [
  cluster("eu", { labels: { env: "prod" } }),
  cluster("US_1", { labels: { env: "dev" }, project: "retail" }),
];

describe("list", () => {
  test("an element with no parameters leaves the template unrendered and without a finalizer", async () => {
    const { objects } = await expand("{{ .app }}", go(list({})));
    expect(objects.map(({ metadata }) => metadata)).toEqual([{ name: "{{ .app }}", namespace: "argocd" }]);
  });

  test("a flat element that holds a number is refused at that field", async () => {
    const { fault } = await expand("{{app}}", flat(list({ app: "a" }, { app: "b", port: 80 })));
    expect(fault).toMatchObject({ path: ["spec", "generators", 0, "list", "elements", 1, "port"] });
  });

  test("keys that JavaScript objects inherit are ordinary parameters", async () => {
    const element = JSON.parse('{"__proto__": "a", "app": "b"}');
    expect(
      (await expand("{{__proto__}}-{{constructor}}", flat(matrix(list(element), list({ x: "y" }))))).names,
    ).toEqual(["a-{{constructor}}"]);
  });

  test("duplicates are all given, each with its generator and parameters", async () => {
    const { applications } = await expand("same", flat(list({ n: "1" }), list({ n: "2" })));
    expect(applications).toMatchObject([
      { generator: 0, parameters: { n: "1" } },
      { generator: 1, parameters: { n: "2" } },
    ]);
  });
});

describe("clusters", () => {
  test.each([
    ["3.3", ["in-cluster", "eu", "us-1"]],
    ["3.4", ["eu", "us-1", "in-cluster"]],
  ])("the local cluster's place in %s", async (version, names) => {
    expect((await expand("{{nameNormalized}}", flat({ clusters: {} }), { clusters, ...at(version) })).names).toEqual(
      names,
    );
  });

  test("cluster.inClusterEnabled is ignored", async () => {
    const settings = settingsOf({ values: { "cluster.inClusterEnabled": "false" } });
    expect((await expand("{{name}}", flat({ clusters: {} }), { settings })).names).toEqual(["in-cluster"]);
  });

  test("a cluster from the config has the secret-type label, and its project", async () => {
    const selector = { matchLabels: { "argocd.argoproj.io/secret-type": "cluster" } };
    expect((await expand("{{name}}:{{project}}", flat({ clusters: { selector } }), { clusters })).names).toEqual([
      "eu:",
      "US_1:retail",
    ]);
  });

  test("labels are a map of strings, which dict functions refuse", async () => {
    const spec = go({ clusters: { selector: { matchLabels: { env: "prod" } } } });
    expect((await expand('[{{ index .metadata.labels "x" }}]', spec, { clusters })).names).toEqual(["[]"]);
    expect((await expand('{{ hasKey .metadata.labels "x" }}', spec, { clusters })).fault).toBeDefined();
  });

  test("with none known it yields in-cluster, unless it has a selector", async () => {
    expect((await expand("{{server}}", flat({ clusters: {} }))).names).toEqual([LOCAL]);
    const narrow = await expand("{{name}}", flat({ clusters: { selector: { matchLabels: { env: "prod" } } } }));
    expect(narrow.names).toEqual([]);
  });
});

describe("git", () => {
  const sources = sourcesOf({
    "apps/a/config.yaml": "name: a",
    "apps/a/deep/config.yaml": "name: deep",
    "apps/a-b/config.json": '\uFEFF{\r\n\t"name": "a-b"\r\n}',
    "apps/.hidden/x": "",
    "empty.yaml": "[]",
    "broken/bad.yaml": "a: 1\nb: [",
    "links/file.yaml": { link: "../apps/a/config.yaml" },
    "links/folder": { link: "../apps" },
  });
  const files = (...paths) => git({ files: paths.map((path) => (typeof path === "string" ? { path } : path)) });
  const doublestar = { sources, ...at("3.5", { "applicationsetcontroller.enable.new.git.file.globbing": "true" }) };

  test("directories come depth first, and are the set's inputs", async () => {
    const { names, inputs } = await expand(
      "{{path}}",
      flat(git({ directories: [{ path: "apps/*" }, { path: "apps/*/*" }] })),
      { sources },
    );
    expect(names).toEqual(["apps/a", "apps/a/deep", "apps/a-b"]);
    expect(inputs).toEqual(names);
  });

  test("the repo-server can be told to list hidden directories", async () => {
    const options = { sources, ...at("3.5", { "reposerver.include.hidden.directories": "true" }) };
    expect(
      (await expand("{{path.basename}}", flat(git({ directories: [{ path: "apps/.*" }] })), options)).names,
    ).toEqual([".hidden"]);
  });

  test.each([
    ["apps/*/config.yaml", ["a"]],
    ["apps/**/config.{yaml,json}", ["a-b", "a", "deep"]],
    ["apps/a/**/config.yaml", ["a", "deep"]],
    ["./apps/a/config.yaml", ["a"]],
  ])("the new globbing reads %s", async (pattern, names) => {
    expect((await expand("{{name}}", flat(files(pattern)), doublestar)).names).toEqual(names);
  });

  test("a match that is a directory fails", async () => {
    expect((await expand("x", flat(files("apps/a/*")), doublestar)).names).toContain("apps/a/deep: it is a directory");
    expect((await expand("x", flat(files("links/folder")), { sources })).names).toContain("it is a directory");
  });

  test("a pattern that leaves the repository fails", async () => {
    expect((await expand("x", flat(files("../x")), { sources })).names).toContain("outside the repository");
  });

  test.each([
    ["3.0", ["a", "deep"]],
    ["3.1", ["a"]],
  ])("an excluded file in %s", async (version, names) => {
    const spec = flat(files("apps/*.yaml", { path: "apps/a/deep", exclude: true }));
    expect((await expand("{{name}}", spec, { sources, ...at(version) })).names).toEqual(names);
  });

  test.each([
    ["3.1", ["empty.yaml"]],
    ["3.2", []],
  ])("an empty list in %s", async (version, names) => {
    expect((await expand("{{path.filename}}", flat(files("empty.yaml")), { sources, ...at(version) })).names).toEqual(
      names,
    );
  });

  test("a file that does not parse is named, and stays an input", async () => {
    const { fault, inputs } = await expand("x", flat(files("broken")), { sources });
    expect([fault.file, inputs]).toEqual(["broken/bad.yaml", ["broken/bad.yaml"]]);
  });

  test("a linked file's target is an input too", async () => {
    expect((await expand("x", flat(files("links/*.yaml")), { sources })).inputs).toEqual([
      "links/file.yaml",
      "apps/a/config.yaml",
    ]);
  });

  test("another repository's files are no inputs", async () => {
    const foreign = { git: async () => ({ ...(await sources.git()), local: undefined }) };
    const { names, inputs } = await expand("{{name}}", flat(files("apps/a/config.yaml")), { sources: foreign });
    expect([names, inputs]).toEqual([["a"], []]);
  });

  test("the set's own template must name a project", async () => {
    const generator = git({ directories: [{ path: "apps/*" }], template: { spec: { project: "default" } } });
    const template = { metadata: { name: "x" }, spec: applicationSpec("shop", { project: "" }) };
    expect((await expand("", { generators: [generator], template }, { sources })).names).toContain(
      "error getting project",
    );
  });
});

describe("post selectors", () => {
  test.each([
    ["3.3", []],
    ["3.4", ["eu"]],
  ])("cluster labels in Go mode in %s", async (version, names) => {
    const spec = go({ clusters: {}, selector: { matchLabels: { "metadata.labels.env": "prod" } } });
    expect((await expand("{{ .name }}", spec, { clusters, ...at(version) })).names).toEqual(names);
  });

  test.each([
    [{ matchLabels: { "path[0]": "a" } }, "not a valid label key"],
    [{ matchExpressions: [{ key: "a", operator: "In" }] }, "In needs values"],
    [{ matchExpressions: [{ key: "a", operator: "Exists", values: ["x"] }] }, "takes no values"],
    [{ matchExpressions: [{ key: "a", operator: "Like" }] }, "is not one of"],
  ])("%j is refused", async (selector, message) => {
    expect((await expand("x", flat({ ...list(), selector }))).names).toContain(message);
  });

  test.each([
    ["2.14", false, ["a", "b"]],
    ["2.14", true, ["a"]],
    ["3.0", false, ["a"]],
  ])("on an innermost child in %s, with applyNestedSelectors %s", async (version, applyNestedSelectors, names) => {
    const inner = matrix({ ...list({ n: "a" }, { n: "b" }), selector: { matchLabels: { n: "a" } } }, list({ x: "1" }));
    const spec = { ...flat(matrix(inner, list({ y: "1" }))), applyNestedSelectors };
    expect((await expand("{{n}}", spec, at(version))).names).toEqual(names);
  });
});

describe("matrix and merge", () => {
  test.each([
    [matrix(list()), "only two"],
    [matrix(list(), list(), list()), "only two"],
    [merge(["a"], list()), "two or more"],
    [matrix(matrix(matrix(list(), list()), list()), list()), "child generator generated no parameters"],
  ])("%j is refused", async (generator, message) => {
    expect((await expand("x", flat(generator))).names).toContain(message);
  });

  test.each([
    ["3.3", ["<no value>"]],
    ["3.5", ["eu"]],
  ])("a second child's values that use its own parameters in %s", async (version, names) => {
    const child = { clusters: { selector: { matchLabels: { env: "prod" } }, values: { own: "{{ .name }}" } } };
    expect(
      (await expand("{{ .values.own }}", go(matrix(list({ app: "a" }), child)), { clusters, ...at(version) })).names,
    ).toEqual(names);
  });

  test("a second child loses the null entries of its elements", async () => {
    const spec = go(matrix(list({ a: null }), list({ b: null, c: 1 })));
    expect((await expand('{{ hasKey . "a" }} {{ hasKey . "b" }}', spec)).names).toEqual(["true false"]);
  });

  test("the winner's empty values override, but its empty map does not", async () => {
    const base = { id: "1", text: "x", on: true, count: 1, items: [1], gone: 1, map: { a: 1 } };
    const winner = { id: "1", text: "", on: false, count: 0, items: [], gone: null, map: {} };
    const { applications } = await expand("x", go(merge(["id"], list(base), list(winner))));
    expect(applications[0].parameters).toEqual({ ...winner, map: { a: 1 } });
  });

  test("a free-form map cannot be merged onto a generator's values", async () => {
    const spec = go(merge(["name"], { clusters: { values: { a: "1" } } }, list({ name: "eu", values: { a: "2" } })));
    expect((await expand("x", spec, { clusters })).names).toContain("panics");
  });

  test("an element for an unknown cluster is noted; one for a cluster that the selector drops is not", async () => {
    const base = { clusters: { selector: { matchLabels: { env: "prod" } } } };
    const spec = flat(merge(["nameNormalized"], base, list({ nameNormalized: "us-1" }, { nameNormalized: "tokyo" })));
    const { names, requests } = await expand("{{name}}", spec, { clusters });
    expect(names).toEqual(["eu"]);
    expect(requests.unmatched.map(({ keys }) => keys)).toEqual([{ nameNormalized: "tokyo" }]);
  });

  test("too many rows are wetdiff's limit, not the author's fault", async () => {
    const side = (key) =>
      list(
        ...Array.from({ length: Math.ceil(Math.sqrt(MAX_APPLICATIONS_PER_SET)) + 1 }, (_, n) => ({ [key]: `${n}` })),
      );
    expect((await expand("x", flat(matrix(side("a"), side("b"))))).fault).toMatchObject({ reason: "limit" });
  });
});
