import http from "node:http";
import { answerApi } from "./api.ts";
import { serveGit } from "./git-server.ts";
import { Hub, listen, type Reply, TOKEN } from "./hub.ts";
import { answerResults } from "./results.ts";

export async function startHub() {
  const hub = new Hub();
  hub.url = await listen(http.createServer((request, response) => void serve(hub, request, response)));
  return hub;
}

async function serve(hub: Hub, request: http.IncomingMessage, response: http.ServerResponse) {
  const [url, body] = [new URL(request.url!, hub.url), Buffer.concat(await request.toArray())];
  const line = `${request.method} ${url.pathname}`;
  hub.requests.push(line);
  await hub.beforeRequest?.(line);
  const fault = hub.faults.find(({ on, times }) => on.test(line) && times !== 0);
  if (fault?.times) fault.times--;
  const real = fault && !fault.stored ? undefined : answer(hub, request, url, body);
  if (fault?.hangUp) return request.socket.destroy();
  const reply = fault ? { status: 502, body: { message: "Bad Gateway" }, ...fault } : real!;
  const bytes = Buffer.isBuffer(reply.body) ? reply.body : Buffer.from(JSON.stringify(reply.body) ?? "");
  const headers = { "content-type": "application/json", "content-length": bytes.length, ...reply.headers };
  await hub.beforeAnswer?.(body.length + bytes.length);
  return response.writeHead(reply.status, headers).end(bytes);
}

function answer(hub: Hub, request: http.IncomingMessage, url: URL, body: Buffer): Reply {
  if (/^\/(twirp|blobs)\//.test(url.pathname)) return answerResults(hub, request.method!, url, body);
  if (url.pathname.startsWith("/mirror/")) {
    const file = hub.mirror.get(url.pathname.slice("/mirror".length));
    return { status: file ? 200 : 404, body: file };
  }
  const basic = Buffer.from(`x-access-token:${TOKEN}`).toString("base64");
  if (![TOKEN, basic].some((secret) => request.headers.authorization?.endsWith(secret))) {
    return { status: 401, headers: { "www-authenticate": "Basic" }, body: { message: "Bad credentials" } };
  }
  if (url.pathname.startsWith("/example/fleet")) return serveGit(hub.repository, request, url, body);
  if (url.pathname.startsWith("/example/other")) return serveGit(hub.otherRepository, request, url, body);
  const sent = JSON.parse(body.toString() || "{}");
  if (request.method !== "GET")
    hub.writes.push({ line: `${request.method} ${url.pathname}`, body: structuredClone(sent) });
  return answerApi(hub, request.method!, url, sent);
}
