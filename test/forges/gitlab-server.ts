// A GitLab with one project and its merge request 7. It refuses any route or attribute that is not listed here. They are
// taken from GitLab's lib/api/notes.rb and lib/api/discussions.rb, from which its OpenAPI description is generated. The
// job token's reach is that of doc/ci/jobs/ci_job_token.md.
import type http from "node:http";
import type https from "node:https";
import * as z from "zod";
import { serveGit } from "../action/support/git-server.ts";
import type { Reply } from "../action/support/hub.ts";
import { serve } from "../remote/support/http.ts";
import { git } from "../support/repository.ts";

export const [ACCESS_TOKEN, JOB_TOKEN, BOT_ID] = ["glpat-loopback", "job-loopback", 42];

export const JOB_LOGIN = `gitlab-ci-token:${JOB_TOKEN}`;

const Sha = z.string().regex(/^[0-9a-f]{40}$/);
const NewNote = z.strictObject({ body: z.string().min(1).max(1_000_000) });
const NewThread = NewNote.extend({
  position: z.strictObject({
    base_sha: Sha,
    start_sha: Sha,
    head_sha: Sha,
    position_type: z.literal("text"),
    old_path: z.string(),
    new_path: z.string(),
    new_line: z.int(),
  }),
});
const ListQuery = z.strictObject({
  sort: z.enum(["asc", "desc"]).default("desc"),
  page: z.coerce.number().default(1),
  per_page: z.coerce.number().max(100).default(20),
});

export class GitLab {
  url = "";
  /** The folder that is served. Its branch `change` is the merge request's. */
  repository = "";
  /** Another project, which only this git login may read. */
  other = { repository: "", login: JOB_LOGIN };
  mergeRequest = { description: null as string | null, labels: [] as string[], target_branch: "main" };
  notes: { id: number; body: string; author: { id: number }; position?: { new_path: string; new_line: number } }[] = [];
  lastId = 1000;

  get ownComments() {
    return this.notes.filter(({ author, position }) => author.id === BOT_ID && !position).map(({ body }) => body);
  }
}

export async function startGitLab(tls?: https.ServerOptions) {
  const lab = new GitLab();
  const respond = async (request: http.IncomingMessage, response: http.ServerResponse) => {
    const [url, bytes] = [new URL(request.url!, lab.url), Buffer.concat(await request.toArray())];
    const { status, headers, body } = (url.pathname.startsWith("/api/v4/") ? answer : answerGit)(
      lab,
      request,
      url,
      bytes,
    );
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
  };
  lab.url = (await serve(respond, { tls })).url;
  return lab;
}

function answerGit(lab: GitLab, request: http.IncomingMessage, url: URL, bytes: Buffer): Reply {
  const { repository, login } = url.pathname.startsWith("/example/other")
    ? lab.other
    : { repository: lab.repository, login: JOB_LOGIN };
  if (request.headers.authorization?.endsWith(` ${btoa(login)}`)) return serveGit(repository, request, url, bytes);
  return { status: 401, headers: { "www-authenticate": 'Basic realm="GitLab"' } };
}

function answer(lab: GitLab, { method, headers }: http.IncomingMessage, url: URL, bytes: Buffer): Reply {
  const route = `${method} ${url.pathname.replace("/api/v4", "").replace("/projects/5/merge_requests/7", "MR")}`;
  const isJobsRead = headers["job-token"] === JOB_TOKEN && ["GET MR", "GET MR/notes"].includes(route);
  if (!isJobsRead && headers.authorization !== `Bearer ${ACCESS_TOKEN}`) {
    return { status: 401, body: { message: "401 Unauthorized" } };
  }
  try {
    return answerRoute(lab, route, url, JSON.parse(bytes.toString() || "{}"));
  } catch (error) {
    return { status: 400, body: { message: String(error) } };
  }
}

function answerRoute(lab: GitLab, route: string, url: URL, sent: unknown): Reply {
  if (route === "GET /user") return { status: 200, body: { id: BOT_ID } };
  if (route === "GET MR") {
    const [start_sha, sha] = git(lab.repository, "rev-parse", lab.mergeRequest.target_branch, "change").split("\n");
    const diff_refs = { base_sha: git(lab.repository, "merge-base", start_sha, sha), start_sha, head_sha: sha };
    return { status: 200, body: { iid: 7, ...lab.mergeRequest, sha, diff_refs } };
  }
  if (route === "GET MR/notes") {
    const { sort, page, per_page: size } = ListQuery.parse(Object.fromEntries(url.searchParams));
    const notes = sort === "asc" ? lab.notes : lab.notes.toReversed();
    url.searchParams.set("page", String(page + 1));
    const headers = page * size < notes.length ? { link: `<${url.href}>; rel="next"` } : undefined;
    return { status: 200, headers, body: notes.slice((page - 1) * size, page * size) };
  }
  if (route === "POST MR/notes" || route === "POST MR/discussions") {
    const fields = (route.endsWith("notes") ? NewNote : NewThread).parse(sent);
    lab.notes.push({ ...fields, id: ++lab.lastId, author: { id: BOT_ID } });
    return { status: 201, body: lab.notes.at(-1) };
  }
  const note = lab.notes.find(({ id }) => route.endsWith(` MR/notes/${id}`));
  if (!note) return { status: 404, body: { message: "404 Not found" } };
  if (note.author.id !== BOT_ID) return { status: 403, body: { message: "403 Forbidden" } };
  if (route.startsWith("PUT")) return { status: 200, body: Object.assign(note, NewNote.parse(sent)) };
  lab.notes.splice(lab.notes.indexOf(note), 1);
  return { status: 204 };
}
