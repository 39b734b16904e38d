import { execFileSync } from "node:child_process";
import type http from "node:http";
import { gunzipSync } from "node:zlib";
import type { Reply } from "./hub.ts";

/** Git's smart HTTP protocol, for fetches. Like GitHub, it serves any commit by its id. */
export function serveGit(repository: string, request: http.IncomingMessage, url: URL, body: Buffer): Reply {
  const isGreeting = url.pathname.endsWith("/info/refs");
  const args = ["upload-pack", "--stateless-rpc", ...(isGreeting ? ["--advertise-refs"] : []), repository];
  const env = { PATH: process.env.PATH, GIT_PROTOCOL: String(request.headers["git-protocol"] ?? "") };
  const input = request.headers["content-encoding"] === "gzip" ? gunzipSync(body) : body;
  let output: Buffer;
  try {
    const options = { env, input, stdio: "pipe", maxBuffer: Infinity } as const;
    output = execFileSync(
      "git",
      ["-c", "uploadpack.allowAnySHA1InWant=true", "-c", "uploadpack.allowFilter=true", ...args],
      options,
    );
  } catch (error) {
    output = (error as { stdout: Buffer }).stdout;
  }
  return {
    status: 200,
    headers: { "content-type": `application/x-git-upload-pack-${isGreeting ? "advertisement" : "result"}` },
    body: Buffer.concat([Buffer.from(isGreeting ? "001e# service=git-upload-pack\n0000" : ""), output]),
  };
}
