import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { temporaryFolder } from "../../support/files.ts";
import type { Handler } from "./http.ts";

/** `git http-backend` over these repositories, each at `/NAME.git`. */
export function gitBackend(repositories: Record<string, string>, { protocol = "version=2" } = {}): Handler {
  const root = temporaryFolder();
  for (const [name, directory] of Object.entries(repositories)) {
    fs.symlinkSync(path.join(directory, ".git"), path.join(root, `${name}.git`));
  }
  return async (request, response) => {
    const url = new URL(request.url, "http://server");
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: protocol,
      PATH_INFO: url.pathname,
      QUERY_STRING: url.search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    };
    const backend = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
    request.pipe(backend.stdin.on("error", () => {}));
    const output = await buffer(backend.stdout);
    const end = output.indexOf("\r\n\r\n");
    const lines = output.toString("utf8", 0, end).split("\r\n");
    const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
    response.writeHead(parseInt(Status), headers).end(output.subarray(end + 4));
  };
}
