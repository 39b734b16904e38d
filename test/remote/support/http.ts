import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import { afterEachFile } from "../../support/file-end.ts";
import { temporaryFolder } from "../../support/files.ts";

export const [USER, PASSWORD] = ["deploy", "s3cret-pw"];
export const BASIC = `Basic ${btoa(`${USER}:${PASSWORD}`)}`;

export type Handler = (request: http.IncomingMessage, response: http.ServerResponse) => unknown;

const servers: http.Server[] = [];
afterEachFile(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));

/** A loopback server that records what it is asked. With `password`, it demands BASIC. */
export async function serve(handler: Handler, options: { password?: boolean; tls?: https.ServerOptions } = {}) {
  const requests: { url: string; authorization?: string }[] = [];
  const listener: Handler = (request, response) => {
    const { authorization } = request.headers;
    requests.push({ url: request.url, authorization });
    if (!options.password || authorization === BASIC) return handler(request, response);
    response.writeHead(401, { "www-authenticate": 'Basic realm="test"' }).end();
  };
  const server = options.tls ? https.createServer(options.tls, listener) : http.createServer(listener);
  servers.push(server);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address() as { port: number };
  const address = `127.0.0.1:${port}`;
  return {
    port,
    address,
    url: `${options.tls ? "https" : "http"}://${address}`,
    requests,
    /** The paths asked for since the last call. */
    asked: () => requests.splice(0).map(({ url }) => url),
  };
}

/** Serves these bodies by path, as they stand at each request. */
export function files(bodies: Record<string, string | Uint8Array>): Handler {
  return (request, response) => {
    const body = bodies[request.url.replace(/\?.*/, "")];
    response.writeHead(body === undefined ? 404 : 200).end(body);
  };
}

export function redirectTo(origin: string): Handler {
  return (request, response) => response.writeHead(302, { location: origin + request.url }).end();
}

/** A self-signed certificate for loopback, by its address and by its name. */
export function certificate() {
  const folder = temporaryFolder();
  const [certFile, keyFile] = [`${folder}/cert.pem`, `${folder}/key.pem`];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1,DNS:localhost";
  execFileSync("openssl", [...request.split(" "), "-keyout", keyFile, "-out", certFile], { stdio: "pipe" });
  return { certFile, keyFile, cert: fs.readFileSync(certFile), key: fs.readFileSync(keyFile) };
}
