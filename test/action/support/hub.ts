import http from "node:http";
import type { AddressInfo } from "node:net";
import { answerApi } from "./api.ts";
import { serveGit } from "./git-server.ts";
import { answerResults } from "./results.ts";

export const TOKEN = "ghs_loopback000000000000000000000000000";
export const BOT = { login: "github-actions[bot]", type: "Bot" };

export interface Reply {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}

/** Answers the next `times` matching requests (`METHOD /path`) so. With `stored`, the request takes effect first. */
export interface Fault extends Partial<Reply> {
  on: RegExp;
  times?: number;
  stored?: boolean;
  hangUp?: boolean;
}

export interface Annotation {
  path: string;
  start_line: number;
  annotation_level: string;
  title: string;
  message: string;
}

/** A GitHub with one repository and its pull request 7. Tests read and edit its state directly. */
export class Hub {
  url = "";
  /** The folders that example/fleet and example/other are served from. */
  repository = "";
  otherRepository = "";
  login = BOT.login;
  permissions = new Set(["actions", "checks", "pull-requests"]);
  pullRequest = { body: "", labels: [] as { name: string }[], head: { sha: "", repo: { full_name: "example/fleet" } } };
  comments: { id: number; body: string; user: { login: string } }[] = [];
  checkRuns: { id: number; name: string; head_sha: string; conclusion: string; annotations: Annotation[] }[] = [];
  caches: { key: string; version: string; ref: string }[] = [];
  /** The uploaded artifacts and caches, by name. */
  blobs = new Map<string, Buffer>();
  /** The ref of the run under way, which scopes its use of the cache. */
  runRef = "";
  faults: Fault[] = [];
  requests: string[] = [];

  /** The same server, by a name that is reserved for loopback. */
  get namedUrl() {
    return this.url.replace("127.0.0.1", "github.localhost");
  }

  /** The texts of the token's own comments. */
  get ownComments() {
    return this.comments.filter(({ user }) => user.login === this.login).map(({ body }) => body);
  }
}

const servers: http.Server[] = [];

export function closeServers() {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
}

export async function listen(server: http.Server) {
  servers.push(server);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export async function startHub() {
  const hub = new Hub();
  hub.url = await listen(http.createServer((request, response) => void serve(hub, request, response)));
  return hub;
}

async function serve(hub: Hub, request: http.IncomingMessage, response: http.ServerResponse) {
  const [url, body] = [new URL(request.url!, hub.url), Buffer.concat(await request.toArray())];
  const line = `${request.method} ${url.pathname}`;
  hub.requests.push(line);
  const fault = hub.faults.find(({ on, times }) => on.test(line) && times !== 0);
  if (fault?.times) fault.times--;
  const real = fault && !fault.stored ? undefined : answer(hub, request, url, body);
  if (fault?.hangUp) return request.socket.destroy();
  const reply = fault ? { status: 502, body: { message: "Bad Gateway" }, ...fault } : real!;
  const bytes = Buffer.isBuffer(reply.body) ? reply.body : Buffer.from(JSON.stringify(reply.body) ?? "");
  const headers = { "content-type": "application/json", "content-length": bytes.length, ...reply.headers };
  return response.writeHead(reply.status, headers).end(bytes);
}

function answer(hub: Hub, request: http.IncomingMessage, url: URL, body: Buffer): Reply {
  if (/^\/(twirp|blobs)\//.test(url.pathname)) return answerResults(hub, request.method!, url, body);
  const basic = Buffer.from(`x-access-token:${TOKEN}`).toString("base64");
  if (![TOKEN, basic].some((secret) => request.headers.authorization?.endsWith(secret))) {
    return { status: 401, headers: { "www-authenticate": "Basic" }, body: { message: "Bad credentials" } };
  }
  if (url.pathname.startsWith("/example/fleet")) return serveGit(hub.repository, request, url, body);
  if (url.pathname.startsWith("/example/other")) return serveGit(hub.otherRepository, request, url, body);
  return answerApi(hub, request.method!, url, body.length > 0 ? JSON.parse(body.toString()) : {});
}
