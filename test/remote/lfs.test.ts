import { hash } from "node:crypto";
import { json } from "node:stream/consumers";
import { beforeEach, expect, test } from "vitest";
import { outcomes, plan, valueFile } from "../plan/support.ts";
import { temporaryFolder, writeFiles } from "../support/files.ts";
import { createPullRequest, createRepository } from "../support/repository.ts";
import { application, stream } from "../support/review.ts";
import { gitBackend } from "./support/git-server.ts";
import { type Handler, serve } from "./support/http.ts";

let before: string;
let after: string;
// What a file parses to is remembered by its id, so each test has files of its own.
beforeEach(({ task }) => {
  [before, after] = ["before", "after"].map((value) => `# ${task.id}\n${valueFile(value)}`);
});

const oidOf = (content: string) => hash("sha256", content);
const pointerTo = (content: string) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${oidOf(content)}\nsize ${content.length}\n`;

/** Speaks the batch API, and serves each content under the SHA-256 of its key. */
function lfsServer(contents: Record<string, string>, token?: string): Handler {
  const stored = new Map(Object.entries(contents).map(([key, content]) => [oidOf(key), content]));
  return async (request, response) => {
    const { url, headers } = request;
    if (url.startsWith("/objects/")) {
      return response.writeHead(headers.authorization === "Signed" ? 200 : 403).end(stored.get(url.slice(9)));
    }
    if (url !== "/fleet.git/info/lfs/objects/batch") return response.writeHead(404).end();
    if (token && headers.authorization !== `Basic ${btoa(`x-access-token:${token}`)}`)
      return response.writeHead(401).end();
    const [{ oid }] = ((await json(request)) as { objects: { oid: string }[] }).objects;
    const download = { href: `http://${headers.host}/objects/${oid}`, header: { Authorization: "Signed" } };
    const answer = stored.has(oid) ? { actions: { download } } : { error: { code: 404, message: "No such object" } };
    return response.end(JSON.stringify({ objects: [{ oid, ...answer }] }));
  };
}

async function editInLfs(handler: Handler) {
  const server = await serve(handler);
  const repoURL = `${server.url}/fleet`;
  const repo = createPullRequest(
    { "argocd/web.yaml": stream(application("web", { source: { repoURL } })), "apps/web/all.yaml": pointerTo(before) },
    { "apps/web/all.yaml": pointerTo(after) },
  );
  return { server, repo, run: (options = {}) => plan(repo, { repoUrls: [repoURL], offline: false, ...options }) };
}

const both = () => ({ [before]: before, [after]: after });
const diffOf = ({ applications }) => applications[0].resources[0].diff;
const EDIT = /-  value: before\n\+  value: after/;

test("a manifest in Git LFS is fetched, and then comes from the cache", async () => {
  const { run, server } = await editInLfs(lfsServer(both()));
  const cacheDir = temporaryFolder();
  expect(diffOf(await run({ cacheDir }))).toMatch(EDIT);
  server.asked();
  expect(diffOf(await run({ cacheDir, offline: true }))).toMatch(EDIT);
  expect(server.asked()).toEqual([]);
});

test("the token goes to its own server alone", async () => {
  const { run, server } = await editInLfs(lfsServer(both(), "t0ken"));
  expect((await run({ gitToken: { serverUrl: `${server.url}/other`, token: "t0ken" } })).verdict).toBe("incomplete");
  expect(server.requests.filter(({ authorization }) => authorization)).toEqual([]);
  expect(diffOf(await run({ gitToken: { serverUrl: server.url, token: "t0ken" } }))).toMatch(EDIT);
});

test("what `git lfs fetch` has stored needs no server", async () => {
  const { run, repo } = await editInLfs(lfsServer({}));
  for (const content of [before, after]) {
    const oid = oidOf(content);
    writeFiles(repo, { [`.git/lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`]: content });
  }
  expect(diffOf(await run({ offline: true }))).toMatch(EDIT);
  expect(diffOf(await run({ offline: true, head: undefined }))).toMatch(EDIT);
});

test.each([
  ["lacks it", () => ({ [before]: before }), "No such object"],
  ["gives other content", () => ({ [before]: before, [after]: before }), "does not match"],
])("where the server %s, the Application is not evaluated", async (_, contents, cause) => {
  const result = await (await editInLfs(lfsServer(contents()))).run();
  expect([result.verdict, outcomes(result)]).toEqual(["incomplete", { web: "skipped" }]);
  expect(result.applications[0].reason).toMatch(new RegExp(`apps/web/all.yaml is in Git LFS.*${cause}`));
});

test("offline, it is skipped and never unchanged", async () => {
  const result = await (await editInLfs(lfsServer(both()))).run({ offline: true });
  expect(outcomes(result)).toEqual({ web: "skipped" });
});

test("another repository's files come from its own server", async () => {
  const other = createRepository({ "old/all.yaml": pointerTo(before), "new/all.yaml": pointerTo(after) });
  const [lfs, backend] = [lfsServer(both()), gitBackend({ "fleet.git": other })];
  const server = await serve((request, response) => (/objects\//.test(request.url) ? lfs : backend)(request, response));
  const at = (path: string) => ({
    "argocd/web.yaml": stream(application("web", { path, source: { repoURL: `${server.url}/fleet.git` } })),
  });
  const repo = createPullRequest(at("old"), at("new"));
  expect(diffOf(await plan(repo, { offline: false, repoUrls: ["https://git.invalid/own"] }))).toMatch(EDIT);
});
