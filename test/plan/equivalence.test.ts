import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Plan } from "../../src/model/plan.ts";
import { applicationSpec, argoObject } from "../support/argocd.ts";
import type { Files } from "../support/files.ts";
import { commit, createRepository, git, REPO_URL } from "../support/repository.ts";
import { application, chart, configMap, stream } from "../support/review.ts";
import { essence, INVALID_FILE, plan, planInShards, RUNS, SEED, valueFile, warmCache } from "./support.ts";

const helm = (name: string, value = "$ARGOCD_APP_NAME") =>
  stream(application(name, { path: "chart", source: { helm: { parameters: [{ name: "given", value }] } } }));
const overlay = (prefix: string) => `resources: [../../base]\nnamePrefix: ${prefix}-\n`;
const teams = argoObject("ApplicationSet", "teams", {
  generators: [{ git: { repoURL: REPO_URL, revision: "HEAD", directories: [{ path: "teams/*" }] } }],
  template: {
    metadata: { name: "{{path.basename}}" },
    spec: applicationSpec("{{path.basename}}", { source: { repoURL: REPO_URL, path: "{{path}}" } }),
  },
});
const jsonnet = application("report", { path: "report", source: { directory: { jsonnet: { libs: ["lib"] } } } });

/** Two instances, which share a chart and a name. */
const FLEET: Files = {
  ".wetdiff.yaml": JSON.stringify({ instances: ["east", "west"].map((name) => ({ name, roots: [{ path: name }] })) }),
  "east/web.yaml": helm("web"),
  "east/teams.yaml": stream(teams),
  "west/web.yaml": helm("web", "west"),
  "west/stamped.yaml": helm("stamped", "$ARGOCD_APP_REVISION"),
  "west/parent.yaml": stream(application("parent", { path: "children" })),
  "children/report.yaml": stream(jsonnet),
  ...chart("chart", { "map.yaml": valueFile("{{ .Values.given }} {{ .Values.own }}") }, { own: "one" }),
  "base/kustomization.yaml": "resources: [map.yaml]\n",
  "base/map.yaml": valueFile("1"),
  "teams/red/kustomization.yaml": overlay("red"),
  "teams/blue/map.yaml": valueFile("1"),
  "report/main.jsonnet": "import 'map.libsonnet'",
  "lib/map.libsonnet": JSON.stringify(configMap("report", { value: "1" })),
};

const EDITS: Files[] = [
  { "chart/values.yaml": "own: two" },
  { "chart/templates/added.yaml": stream(configMap("added", {})) },
  { "chart/templates/map.yaml": null },
  { "base/map.yaml": valueFile("2") },
  { "base/map.yaml": INVALID_FILE },
  { "base/map.yaml": null },
  { "teams/red/kustomization.yaml": overlay("pink") },
  { "teams/green/kustomization.yaml": overlay("green") },
  { "teams/blue": null },
  { "lib/map.libsonnet": JSON.stringify(configMap("report", { value: "2" })) },
  { "report/map.libsonnet": JSON.stringify(configMap("nearer", {})) },
  { "children/report.yaml": "" },
  {
    "children/twin.yaml": stream(
      application("twin", { path: "chart", spec: { destination: jsonnet.spec.destination } }),
    ),
  },
  { "east/web.yaml": helm("web", "east") },
  { "east/cart.yaml": helm("cart") },
  { "west/web.yaml": null },
  { "README.md": "Nothing reads this." },
];

const repo = createRepository(FLEET);
const warmed = await warmCache(repo);

const changes = ({ applications }: Plan, names: Record<string, string> = {}) =>
  applications.map(({ instance, name, status, resources }) => ({
    id: `${instance}/${name}`,
    status: names[status] ?? status,
    resources: resources.map((resource) => `${resource.name} ${names[resource.change] ?? resource.change}`).sort(),
  }));

const samples = fc.sample(fc.shuffledSubarray(EDITS, { minLength: 2, maxLength: 5 }), { seed: SEED, numRuns: RUNS });

describe.each(samples.map((edits) => Object.assign({}, ...edits) as Files))("random edits %#", (edits) => {
  git(repo, "checkout", "--quiet", "--detach", "main");
  const head = commit(repo, edits);

  test(`of ${Object.keys(edits).join(", ")} give one plan, however it is made`, async () => {
    const [cold, warm] = await Promise.all([plan(repo, { head }), plan(repo, { head, cacheDir: warmed })]);
    expect(changes(cold)).toContainEqual(expect.objectContaining({ id: "west/stamped", status: "changed" }));
    expect(essence(warm)).toEqual(essence(cold));
    expect(essence(await planInShards(repo, 3, { head, cacheDir: warmed }))).toEqual(essence(cold));
    expect(essence(await plan(repo, { head, all: true, cacheDir: warmed }))).toEqual(essence(cold));

    // A break and its repair are not mirror images.
    const broken = new Set(changes(cold).flatMap(({ id, status }) => (status === "failed" ? id : [])));
    const swapped = await plan(repo, { base: head, head: "main", cacheDir: warmed });
    expect(changes(swapped, { added: "removed", removed: "added" }).filter(({ id }) => !broken.has(id))).toEqual(
      changes(cold).filter(({ id }) => !broken.has(id)),
    );
  });

  test("change nothing against themselves", async () => {
    const result = await plan(repo, { base: head, head, all: true, cacheDir: warmed });
    expect(result.applications.filter((app) => app.resources.length > 0 || app.specDiff)).toEqual([]);
    expect(result.findings.filter((finding) => finding.new)).toEqual([]);
    expect(result.verdict).toBe("passed");
  });
});
