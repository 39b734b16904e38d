import { expect, test } from "vitest";
import { applicationSpec, argoObject } from "../support/argocd.ts";
import { wetdiff } from "../support/cli.ts";
import { createRepository, REPO_URL } from "../support/repository.ts";

const list = (...elements) => ({ list: { elements } });
const git = (fields) => ({ git: { repoURL: REPO_URL, revision: "HEAD", ...fields } });
const prod = { clusters: { selector: { matchLabels: { env: "prod" } } } };
const config = {
  clusters: [{ name: "eu", server: "https://eu.example.com", labels: { env: "prod" } }],
  generators: [
    { applicationSet: "apps", generator: "pullRequest", items: [{ number: 7, branch: "feat/x" }] },
    { applicationSet: "apps", generator: "scmProvider", items: [{ repository: "web", url: REPO_URL, branch: "main" }] },
    { applicationSet: "apps", generator: "plugin", items: [{ team: "red" }] },
    { applicationSet: "apps", generator: "clusterDecisionResource", items: [{ clusterName: "eu" }] },
  ],
};

async function apps(generator, name, settings = config) {
  const template = { metadata: { name }, spec: applicationSpec("apps/web") };
  const repository = createRepository({
    ".wetdiff.yaml": JSON.stringify({ ...settings, instances: [{ name: "main", roots: [{ path: "argocd" }] }] }),
    "argocd/set.json": JSON.stringify(
      argoObject("ApplicationSet", "apps", { goTemplate: true, generators: [generator], template }),
    ),
    "apps/web/README": "",
    "teams/blue.yaml": "team: blue\r\n",
  });
  return (await wetdiff(["apps", "--repo", repository, "--format", "json", "--offline"])).json;
}

test.concurrent.each([
  ["list", list({ app: "a" }), "{{ .app }}", "a"],
  ["clusters", prod, "{{ .name }}-{{ .metadata.labels.env }}", "eu-prod"],
  ["git directories", git({ directories: [{ path: "apps/*" }] }), "{{ .path.basename }}", "web"],
  ["git files", git({ files: [{ path: "teams/*.yaml" }] }), "{{ .team }}", "blue"],
  ["matrix", { matrix: { generators: [prod, list({ app: "in-{{ .name }}" })] } }, "{{ .app }}", "in-eu"],
  [
    "merge",
    { merge: { mergeKeys: ["name"], generators: [prod, list({ name: "eu", tier: "gold" })] } },
    "{{ .tier }}",
    "gold",
  ],
  ["pullRequest", { pullRequest: { github: {} } }, "{{ .branch_slug }}-{{ .number }}", "feat-x-7"],
  ["scmProvider", { scmProvider: { github: {} } }, "{{ .repository }}", "web"],
  ["plugin", { plugin: { configMapRef: { name: "teams" } } }, "{{ .team }}", "red"],
  ["clusterDecisionResource", { clusterDecisionResource: { name: "placement" } }, "{{ .name }}", "eu"],
])("wetdiff apps lists what the %s generator makes", async (_, generator, template, name) => {
  expect((await apps(generator, template)).applications.map((application) => application.name)).toEqual([name]);
});

test.concurrent.each([
  [{ pullRequest: { github: { owner: "example", repo: "web" } } }, "generator: pullRequest"],
  [prod, "clusters:"],
])("%j is not evaluated without config, and says what to paste", async (generator, remedy) => {
  const { findings } = await apps(generator, "x", {});
  expect(findings).toEqual([
    expect.objectContaining({ rule: "not-evaluated", message: expect.stringContaining(remedy) }),
  ]);
});
