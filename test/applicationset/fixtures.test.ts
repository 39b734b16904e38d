// The expected values come from reading Argo CD's generators and their services at v3.5.1.
import { describe, expect, test } from "vitest";
import { GeneratorFixture } from "../../src/config/generators.ts";
import { parseYaml } from "../../src/kubernetes/yaml/index.ts";
import { cluster, expand, settingsOf } from "../support/argocd.ts";

const answer = (generator, items, more = {}) =>
  GeneratorFixture.parse({ applicationSet: "app*", generator, items, ...more });

test.each([
  { pullRequest: { github: { owner: "example" } } },
  { scmProvider: { github: { organization: "example" } } },
  { plugin: { configMapRef: { name: "inventory" } } },
  { clusterDecisionResource: { configMapRef: "placement", name: "web" } },
])("%j is not evaluated until the config that its remedy prints is pasted", async (generator) => {
  const { fault } = await expand("x", { generators: [generator] });
  expect(fault.reason).toBe("fixture");
  const fixtures = parseYaml(fault.remedy.replace(/.*\n/, "")).generators.map((item) => GeneratorFixture.parse(item));
  expect((await expand("x", { generators: [generator] }, { fixtures, clusters: [cluster("NAME")] })).names).toEqual([
    "x",
  ]);
});

describe("pullRequest", () => {
  const fixtures = [
    answer("pullRequest", [
      {
        number: 7,
        branch: "Feat/Größe_&.v2",
        target_branch: "main",
        title: "Sizes",
        head_sha: "0123456789",
        labels: ["preview"],
      },
      { number: 8, branch: `fix/${"abcdefghi-".repeat(6)}`, target_branch: "release/1.0", title: "WIP" },
    ]),
  ];
  const run = (name, fields = {}, { goTemplate = false, version = "3.5" } = {}) =>
    expand(
      name,
      { goTemplate, generators: [{ pullRequest: { github: {}, ...fields } }] },
      { fixtures, settings: settingsOf({ version }) },
    );

  test("derives slugs and short commits", async () => {
    expect((await run("{{branch_slug}} {{target_branch_slug}} {{head_short_sha}} {{head_short_sha_7}}")).names).toEqual(
      ["feat-grosse-and-v2 main 01234567 0123456", "fix-abcdefghi-abcdefghi-abcdefghi-abcdefghi release-1-0  "],
    );
  });

  test("labels exist only in Go mode, and the provider's labels select", async () => {
    const github = { labels: ["preview"] };
    expect((await run("{{labels}}", { github })).names).toEqual(["{{labels}}"]);
    expect((await run("{{ .labels }}", { github }, { goTemplate: true })).names).toEqual(["[preview]"]);
  });

  test.each([
    [[{ branchMatch: "(?i)^feat" }], ["7"]],
    [[{ branchMatch: "Feat", targetBranchMatch: "release" }], []],
    [
      [{ branchMatch: "Feat" }, { titleMatch: "WIP" }],
      ["7", "8"],
    ],
  ])("filters %j", async (filters, names) => {
    expect((await run("{{number}}", { filters })).names).toEqual(names);
  });

  test("an expression that RE2 lacks is refused", async () => {
    expect((await run("x", { filters: [{ branchMatch: "(?!a)" }] })).fault.path.slice(-3)).toEqual([
      "filters",
      0,
      "branchMatch",
    ]);
  });

  test("2.14 has neither titleMatch nor values", async () => {
    const fields = { filters: [{ titleMatch: "WIP" }], values: { a: "{{number}}" } };
    expect((await run("{{values.a}}", fields)).names).toEqual(["8"]);
    expect((await run("{{values.a}}", fields, { version: "2.14" })).names).toEqual(["{{values.a}}", "{{values.a}}"]);
  });
});

describe("scmProvider", () => {
  const fixtures = [
    answer("scmProvider", [
      {
        repository: "web",
        url: "u",
        branch: "Team/A",
        repository_id: 12345678,
        labels: ["a", "b"],
        paths: ["deploy/app.yaml"],
      },
      { repository: "api", url: "u", branch: "main", paths: ["deployment"] },
    ]),
  ];
  const run = (name, filters, goTemplate = false) =>
    expand(name, { goTemplate, generators: [{ scmProvider: { github: {}, filters } }] }, { fixtures });

  test("derives its parameters", async () => {
    const filters = [{ labelMatch: "b" }];
    expect((await run("{{ .branchNormalized }} {{ .labels }} {{ .repository_id }}", filters, true)).names).toEqual([
      "team-a a,b 12345678",
    ]);
    expect((await run("{{repository_id}}", filters)).names).toEqual(["{{repository_id}}"]);
  });

  test.each([
    [[{ pathsExist: ["deploy/"] }], ["web"]],
    [[{ pathsDoNotExist: ["deploy"] }], ["api"]],
    [
      [{ repositoryMatch: "web" }, { repositoryMatch: "api" }],
      ["web", "api"],
    ],
    [[{ repositoryMatch: "web" }, { branchMatch: "main" }], []],
  ])("filters %j", async (filters, names) => {
    expect((await run("{{repository}}", filters)).names).toEqual(names);
  });
});

test("a plugin's answer is flattened, and can depend on its input", async () => {
  const fixtures = ["a", "b"].map((team) =>
    answer("plugin", [{ db: { host: `${team}.db` } }], { match: { input: { parameters: { team } } } }),
  );
  const plugin = { input: { parameters: { team: "{{team}}" } }, values: { url: "tcp://{{db.host}}" } };
  const generators = [{ matrix: { generators: [{ list: { elements: [{ team: "a" }, { team: "b" }] } }, { plugin }] } }];
  expect((await expand("{{values.url}}", { generators }, { fixtures })).names).toEqual(["tcp://a.db", "tcp://b.db"]);
});

describe("clusterDecisionResource", () => {
  const fixtures = [
    answer("clusterDecisionResource", [{ id: "eu", score: 1000000 }, { id: "tokyo" }], { matchKey: "id" }),
  ];
  const run = (fields) =>
    expand(
      "{{server}} {{score}} {{values.raw}}",
      { generators: [{ clusterDecisionResource: fields }] },
      { fixtures, clusters: [cluster("eu")] },
    );

  test("gives the known clusters, with values left unrendered", async () => {
    const { names, gaps } = await run({ name: "web", values: { raw: "{{name}}" } });
    expect(names).toEqual(["https://eu.example.com 1000000 {{name}}"]);
    expect(gaps[0].message).toContain("tokyo");
  });

  test.each([{ configMapRef: "x" }, { name: "web", labelSelector: { matchLabels: { a: "b" } } }])(
    "%j is refused",
    async (fields) => {
      expect((await run(fields)).names).toContain("either a name or a labelSelector");
    },
  );
});
