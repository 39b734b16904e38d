import type http from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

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
  reviewComments: Hub["comments"] = [];
  checkRuns: { id: number; name: string; head_sha: string; conclusion: string; annotations: Annotation[] }[] = [];
  caches: { key: string; version: string; ref: string }[] = [];
  /** The uploaded artifacts and caches, by name. */
  blobs = new Map<string, Buffer>();
  /** The ref of the run under way, which scopes its use of the cache. */
  runRef = "";
  faults: Fault[] = [];
  /** Awaited before a request (`METHOD /path`) takes effect, and before its answer of so many bytes is sent. */
  beforeRequest?: (line: string) => unknown;
  beforeAnswer?: (bytes: number) => unknown;
  /** What is served to anyone under /mirror, by path. */
  mirror = new Map<string, Buffer>();
  requests: string[] = [];
  /** The API's requests other than GET. */
  writes: { line: string; body: unknown }[] = [];

  /** The same server, by a name that is reserved for loopback. */
  get namedUrl() {
    return this.url.replace("127.0.0.1", "github.localhost");
  }

  /** Resolves once such a request has arrived. */
  async hasBeenAsked(line: RegExp) {
    while (!this.requests.some((each) => line.test(each))) await sleep(10);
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
