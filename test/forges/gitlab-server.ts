// A GitLab with one project and its merge request 7. The routes, attributes, page sizes and the job token's reach are
// those of GitLab's REST reference: api/notes, api/discussions, api/merge_requests and ci/jobs/ci_job_token.
import http from "node:http";
import * as z from "zod";
import { serveGit } from "../action/support/git-server.ts";
import { listen, type Reply } from "../action/support/hub.ts";
import { git } from "../support/repository.ts";

export const [ACCESS_TOKEN, JOB_TOKEN, BOT_ID] = ["glpat-loopback", "job-loopback", 42];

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
  mergeRequest = { description: null as string | null, labels: [] as string[], target_branch: "main" };
  notes: { id: number; body: string; author: { id: number }; position?: { new_path: string; new_line: number } }[] = [];
  lastId = 1000;

  get ownComments() {
    return this.notes.filter(({ author, position }) => author.id === BOT_ID && !position).map(({ body }) => body);
  }
}

export async function startGitLab() {
  const lab = new GitLab();
  const serve = async (request: http.IncomingMessage, response: http.ServerResponse) => {
    const [url, bytes] = [new URL(request.url!, lab.url), Buffer.concat(await request.toArray())];
    const isApi = url.pathname.startsWith("/api/v4/");
    const { status, headers, body } = isApi
      ? answer(lab, request, url, bytes)
      : serveGit(lab.repository, request, url, bytes);
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
  };
  lab.url = await listen(http.createServer((request, response) => void serve(request, response)));
  return lab;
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
