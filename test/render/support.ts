import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { onTestFinished } from "vitest";
import { decodeApplication } from "../../src/argocd/application.ts";
import type { Plugin } from "../../src/config/plugins.ts";
import { openRepository } from "../../src/git/repository.ts";
import { builtInApiVersions } from "../../src/kubernetes/api-versions.ts";
import type { Settings } from "../../src/model/argocd.ts";
import { RefusedError } from "../../src/support/errors.ts";
import type { JsonObject } from "../../src/support/json.ts";
import { once } from "../../src/support/memo.ts";
import type { Preparation } from "../../src/model/rendering.ts";
import type { Snapshot } from "../../src/model/snapshot.ts";
import type { Binaries, Fetched, Sources } from "../../src/model/sources.ts";
import { openBinaries } from "../../src/remote/binaries.ts";
import { openRemoteSources } from "../../src/remote/sources.ts";
import { openRenderer, type RenderRequest } from "../../src/render/renderer.ts";
import { repositoryIdentity } from "../../src/argocd/repository-url.ts";
import type { HostOptions } from "../../src/system/host.ts";
import { afterEachFile } from "../support/file-end.ts";
import { type Files, temporaryFolder, writeFiles } from "../support/files.ts";
import { createRepository, git, REPO_URL } from "../support/repository.ts";
import { testHost } from "../support/snapshot.ts";

const API_VERSIONS = builtInApiVersions("1.34");
let onPath = openBinaries({ host: testHost() });
/** The renderers on PATH stand in for those of every version of Argo CD. */
const realBinaries: Binaries = { ...onPath, find: (name) => onPath.find(name, "3.5") };

const newStore = () => once(() => openRepository(createRepository({}), testHost()));
let store = newStore();
// Their hosts and folders end with a test file, and the next file shares this module.
afterEachFile(() => {
  store = newStore();
  onPath = openBinaries({ host: testHost() });
});

/** A snapshot of a real git tree. All are kept in one repository, which halves the processes that each takes. */
export async function treeOf(files: Files) {
  const repository = await store();
  fs.rmSync(repository.paths.index, { force: true });
  git(repository.directory, "--work-tree", writeFiles(temporaryFolder(), files), "add", "--all", "--force");
  return repository.snapshot(git(repository.directory, "write-tree"));
}

export type RequestOptions = Partial<Omit<RenderRequest, "settings">> & {
  settings?: Record<string, string>;
  parameters?: Record<string, string>;
  version?: string;
};

/** A renderer that records the tasks it starts. Each `side` is a commit that Applications can be prepared against. */
export function testRenderer(
  options: Partial<HostOptions> & { plugins?: Plugin[]; binaries?: Binaries; base?: Snapshot } = {},
) {
  const tasks: string[] = [];
  const observer = { task: (stage: string) => (tasks.push(stage), () => {}) };
  const host = testHost({ observer, ...options });
  const renderer = openRenderer({
    host,
    binaries: options.binaries ?? realBinaries,
    plugins: options.plugins ?? [],
    base: options.base,
  });
  const remote = openRemoteSources({ host, identify: repositoryIdentity });

  /** `others` are further repositories by URL, or by `URL@revision`. Anything else is really fetched. */
  async function side(
    files: Files,
    { others = {}, ...own }: Partial<Fetched> & { others?: Record<string, Files> } = {},
  ) {
    const here: Fetched = {
      snapshot: await treeOf(files),
      revision: "a".repeat(40),
      local: "side",
      credentialed: false,
      ...own,
    };
    const sources: Sources = {
      ...remote,
      async git(url, revision) {
        const other = others[`${url}@${revision}`] ?? others[url];
        if (other) return { snapshot: await treeOf(other), revision: `${revision}-commit`, credentialed: false };
        if (repositoryIdentity(url) === repositoryIdentity(REPO_URL)) return here;
        if (Object.keys(others).length > 0) throw new RefusedError(`${url} has no ${revision}`);
        return remote.git(url, revision);
      },
    };
    const prepareApplication = (
      manifest: JsonObject,
      { settings = {}, parameters = {}, version = "3.5", ...rest }: RequestOptions = {},
    ) =>
      renderer.prepare({
        application: decodeApplication(manifest, "argocd"),
        settings: { version, namespace: "argocd", values: settings, parameters } satisfies Settings,
        sources,
        repositories: [],
        kubeVersion: "1.34.0",
        apiVersions: API_VERSIONS,
        trustedBuildOptions: async () => [settings["kustomize.buildOptions"] ?? ""],
        ...rest,
      });
    const prepare = (source: JsonObject, request?: RequestOptions) =>
      prepareApplication(application({ source }), request);
    return { prepare, prepareApplication, sources };
  }
  return { host, tasks, side, close: () => renderer.close() };
}

/** The Application `web`. Its sources are in this repository unless they name another. */
export function application({
  source,
  sources,
  ...spec
}: { source?: JsonObject; sources?: JsonObject[] } & JsonObject) {
  const here = (given: JsonObject) => ({ repoURL: REPO_URL, targetRevision: "HEAD", ...given });
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name: "web" },
    spec: { destination: { namespace: "shop" }, source: source && here(source), sources: sources?.map(here), ...spec },
  };
}

export async function prepare(files: Files, source: JsonObject, request?: RequestOptions) {
  return (await testRenderer().side(files)).prepare(source, request);
}

export async function objectsOf(preparation: Preparation | Promise<Preparation>) {
  return (await (await preparation).render()).map(({ object }) => object as ReturnType<typeof JSON.parse>);
}

export async function namesOf(preparation: Preparation | Promise<Preparation>) {
  return (await objectsOf(preparation)).map((object) => object.metadata.name);
}

/** The error that a render rejects with. */
export async function faultOf(preparation: Preparation | Promise<Preparation>) {
  const objects = await (await preparation).render().catch((error) => error);
  if (!(objects instanceof Error)) throw new Error(`it rendered ${JSON.stringify(objects)}`);
  return objects as Error & { file?: string; line?: number; reason?: string };
}

export function configMap(name: string, data = "{}") {
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata: ${data}\n`;
}

/** A chart whose one ConfigMap has this `data`, which is a template. */
export function chart(folder: string, data: string, metadata = "") {
  const name = folder.split("/").at(-1);
  return {
    [`${folder}/Chart.yaml`]: `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${metadata}`,
    [`${folder}/templates/settings.yaml`]: configMap("{{ .Chart.Name }}", `\n  ${data}`),
  };
}

/** A chart's archive, as `helm package` makes it. */
export function packed(files: Files, folder: string) {
  const destination = temporaryFolder();
  execFileSync("helm", [
    "package",
    path.join(writeFiles(temporaryFolder(), files), folder),
    "--destination",
    destination,
  ]);
  return fs.readFileSync(path.join(destination, fs.readdirSync(destination)[0] ?? ""));
}

/** Serves these bodies by path on loopback until the test ends, and records what is asked for. */
export async function serve(bodies: Record<string, string | Buffer>) {
  const requests: string[] = [];
  const server = http.createServer(({ url = "", headers }, response) => {
    requests.push(`${headers["user-agent"]?.split("/")[0]} ${url}`);
    response.writeHead(url in bodies ? 200 : 404).end(bodies[url]);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}

/** A Helm repository with one chart, at these versions. Its ConfigMap shows the version. */
export function chartRepository(name: string, versions: string[]) {
  const archives = versions.map((version) => {
    const files = { ...chart(name, "version: {{ .Chart.Version }}"), [`${name}/values.yaml`]: "{}" };
    const metadata = { [`${name}/Chart.yaml`]: `apiVersion: v2\nname: ${name}\nversion: ${version}\n` };
    return [`/${version}.tgz`, packed({ ...files, ...metadata }, name)];
  });
  const entries = versions.map((version) => ({ apiVersion: "v2", name, version, urls: [`${version}.tgz`] }));
  return {
    ...Object.fromEntries(archives),
    "/index.yaml": JSON.stringify({ apiVersion: "v1", entries: { [name]: entries } }),
  };
}
