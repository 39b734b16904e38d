import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { wetdiff } from "../support/cli.ts";
import { type Files, temporaryFolder } from "../support/files.ts";
import { commit, createPullRequest, createRepository, git, REPO_URL } from "../support/repository.ts";
import { chartRepository, tarball } from "./support/archives.ts";
import { gitBackend } from "./support/git-server.ts";
import { files, PASSWORD, serve } from "./support/http.ts";
import { startRegistry } from "./support/registry.ts";
import { createRunner, gitLogin, helmLogin, registryLogin } from "./support/runner.ts";

const configMap = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: ${name} }\n`;

function applications(sources: Record<string, object>): Files {
  const destination = { server: "https://kubernetes.default.svc", namespace: "shop" };
  const fileOf = (name: string, source: object) =>
    JSON.stringify({
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Application",
      metadata: { name, namespace: "argocd" },
      spec: { project: "default", destination, source },
    });
  return Object.fromEntries(
    Object.entries(sources).map(([name, source]) => [`argocd/${name}.yaml`, fileOf(name, source)]),
  );
}

/** The mirror is a server that has nothing, so that no renderer is ever sought at its official host. */
async function run(command: string, cwd: string, runner = createRunner()) {
  const env = { WETDIFF_DOWNLOAD_MIRROR: (await serve(files({}))).url, ...runner.env };
  return wetdiff([command, "--format", "json", "--cache-dir", runner.cacheDir], { cwd, env });
}

/** Each Application's objects, as their names and data, or else why it has none. */
function rendered({ json }) {
  const describe = ({ metadata, data = {} }) => [metadata.name, ...Object.values<string>(data).sort()].join(" ");
  return Object.fromEntries(
    json.applications.map(({ name, objects, reason }) => [name, reason ?? objects.map(describe).sort()]),
  );
}

test("a private chart, OCI chart and git repository render, and a second run downloads none of them again", async () => {
  const other = createRepository({ "app/config.yaml": configMap("from-git") });
  const registry = await startRegistry();
  registry.pushChart("charts", "from-oci", "2.0.0");
  const servers = {
    git: await serve(gitBackend({ other }), { password: true }),
    helm: await serve(files(chartRepository("from-helm", ["1.0.0"])), { password: true }),
    oci: await serve((request, response) => registry.forward(request, response)),
  };
  const fleet = createRepository(
    applications({
      git: { repoURL: `${servers.git.url}/other.git`, path: "app", targetRevision: git(other, "rev-parse", "HEAD") },
      helm: { repoURL: servers.helm.url, chart: "from-helm", targetRevision: "1.0.0" },
      oci: { repoURL: `${servers.oci.address}/charts`, chart: "from-oci", targetRevision: "2.0.0" },
    }),
  );
  const runner = createRunner({
    ...gitLogin(servers.git.url),
    ...helmLogin(servers.helm.url),
    ...registryLogin(servers.oci.address),
  });
  const expected = { git: ["from-git"], helm: ["from-helm 1.0.0 grey"], oci: ["from-oci 2.0.0 grey"] };

  const first = await run("render", fleet, runner);
  expect(rendered(first)).toEqual(expected);
  expect(first.stdout + first.stderr).not.toContain(PASSWORD);
  for (const server of Object.values(servers)) expect(server.asked()).not.toEqual([]);
  expect(fs.readdirSync(runner.cacheDir).sort()).toEqual(["private", "renderers"]);

  expect(rendered(await run("render", fleet, runner))).toEqual(expected);
  for (const server of Object.values(servers)) expect(server.asked()).toEqual([]);
});

test("what was learnt with a login stays private when a later run, which needs none, adds to it", async () => {
  const { url } = await serve(files(chartRepository("secret", ["1.0.0"])), { password: true });
  const local = (name: string) => ({ repoURL: REPO_URL, path: name });
  const repo = createPullRequest(
    {
      ...applications({
        own: local("own"),
        web: local("web"),
        secret: { repoURL: url, chart: "secret", targetRevision: "1.0.0" },
      }),
      ".wetdiff.yaml": JSON.stringify({
        instances: [
          { name: "closed", roots: [{ path: "argocd/own.yaml" }, { path: "argocd/secret.yaml" }] },
          { name: "open", roots: [{ path: "argocd/web.yaml" }] },
        ],
      }),
      "own/config.yaml": configMap("own"),
      "web/config.yaml": configMap("web"),
      "notes.txt": "1",
    },
    { "web/config.yaml": configMap("site") },
  );
  const runner = createRunner(helmLogin(url));
  expect((await run("diff", repo, runner)).code).toBe(0);
  commit(repo, { "web/config.yaml": configMap("web"), "notes.txt": "2" });
  expect((await run("diff", repo, runner)).code).toBe(0);
  expect(fs.readdirSync(runner.cacheDir).sort()).toEqual(["private", "renderers"]);
});

test("a chart's remote dependency, a remote kustomize base and a values file by URL render", async () => {
  const bases = createRepository({
    "base/kustomization.yaml": "resources: [config.yaml]\n",
    "base/config.yaml": configMap("from-base"),
  });
  const gitServer = await serve(gitBackend({ bases }), { password: true });
  const { url } = await serve(
    files({
      ...chartRepository("cache", ["1.0.0", "1.4.0"]),
      "/values.yaml": "cache: { colour: red }\n",
      "/extra.yaml": configMap("from-url"),
    }),
  );
  const fleet = createRepository({
    ...applications({
      chart: { repoURL: REPO_URL, path: "chart", helm: { valueFiles: [`${url}/values.yaml`] } },
      overlay: { repoURL: REPO_URL, path: "overlay" },
    }),
    "chart/Chart.yaml": `apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies: [{ name: cache, version: ^1, repository: "${url}" }]\n`,
    "overlay/kustomization.yaml": `resources:\n- ${gitServer.url}/bases.git//base?ref=main\n- ${url}/extra.yaml\n`,
  });
  expect(rendered(await run("render", fleet, createRunner(gitLogin(gitServer.url))))).toEqual({
    chart: ["cache 1.4.0 red"],
    overlay: ["from-base", "from-url"],
  });
});

test("a version that does not exist blocks as the author's fault, and a missing login is ours", async () => {
  const repository = files(chartRepository("web", ["1.0.0", "1.1.0"]));
  const bump = async (to: string, password: boolean) => {
    const { url } = await serve(repository, { password });
    const at = (targetRevision: string) => applications({ web: { repoURL: url, chart: "web", targetRevision } });
    const { code, json } = await run("diff", createPullRequest(at("1.0.0"), at(to)));
    return [code, json.applications[0].status, ...json.findings.map(({ rule }) => rule)];
  };
  expect(await bump("1.1.0", false)).toEqual([0, "changed"]);
  expect(await bump("1.2.0", false)).toEqual([1, "failed", "render-failed"]);
  expect(await bump("1.1.0", true)).toEqual([2, "skipped", "not-evaluated"]);
});

test("a renderer that is not on PATH is downloaded from the mirror, once", async () => {
  const which = (name: string) => execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();
  const release = "/github.com/google/go-jsonnet/releases/download/v0.22.0";
  const name = `go-jsonnet_0.22.0_${process.platform}_${process.arch.replace("x64", "amd64")}.tar.gz`;
  const archive = tarball({ jsonnet: fs.readFileSync(which("jsonnet")) });
  const mirror = await serve(
    files({ [`${release}/${name}`]: archive, [`${release}/checksums.txt`]: `${hash("sha256", archive)}  ${name}\n` }),
  );
  const PATH = temporaryFolder();
  fs.symlinkSync(which("git"), path.join(PATH, "git"));
  const runner = createRunner({}, { PATH, WETDIFF_DOWNLOAD_MIRROR: mirror.url });
  for (const [object, requests] of [
    ["one", 2],
    ["two", 0],
  ] as const) {
    const fleet = createRepository({
      ...applications({ app: { repoURL: REPO_URL, path: "app" } }),
      "app/main.jsonnet": `{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: '${object}' } }`,
    });
    expect(rendered(await run("render", fleet, runner))).toEqual({ app: [object] });
    expect(mirror.asked()).toHaveLength(requests);
  }
});

test("a new dependency that Helm reads through a plugin is not the author's fault", async () => {
  const chart = "apiVersion: v2\nname: shop\nversion: 1.0.0\n";
  const fleet = createPullRequest(
    { ...applications({ shop: { repoURL: REPO_URL, path: "shop" } }), "shop/Chart.yaml": chart },
    { "shop/Chart.yaml": `${chart}dependencies: [{ name: web, version: 1.0.0, repository: "s3://charts/stable" }]\n` },
  );
  const { json } = await run("diff", fleet);
  expect(json).toMatchObject({ verdict: "incomplete", findings: [{ rule: "not-evaluated" }] });
});
