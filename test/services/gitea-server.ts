import { execFileSync, spawn } from "node:child_process";
import net from "node:net";
import path from "node:path";
import { vi } from "vitest";
import { afterEachFile } from "../support/file-end.ts";
import { temporaryFolder, writeFiles } from "../support/files.ts";

/** A real Gitea on loopback, with the users `example`, who owns the repositories, and `robot`. */
export async function startGitea() {
  const [folder, port] = [temporaryFolder(), await freePort()];
  const url = `http://127.0.0.1:${port}`;
  const settings = `
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
`;
  writeFiles(folder, { "app.ini": settings });
  const flags = ["--work-path", folder, "--config", path.join(folder, "app.ini")];
  const env = { PATH: process.env.PATH, HOME: folder };
  const gitea = (...args: string[]) => execFileSync("gitea", [...flags, ...args], { env, encoding: "utf8" });
  gitea("migrate");
  for (const name of ["example", "robot"]) {
    const login = ["--username", name, "--email", `${name}@example.com`, "--random-password"];
    gitea("admin", "user", "create", ...login, "--must-change-password=false");
  }
  const tokenOf = (name: string, scopes: string) => {
    const options = ["--username", name, "--token-name", scopes, "--scopes", scopes, "--raw"];
    return /[0-9a-f]{40}/.exec(gitea("admin", "user", "generate-access-token", ...options))![0];
  };
  const tokens = {
    owner: tokenOf("example", "all"),
    robot: tokenOf("robot", "read:repository,write:issue,read:user"),
    nameless: tokenOf("robot", "read:repository,write:issue"),
  };
  const server = spawn("gitea", [...flags, "web"], { env, stdio: "ignore" });
  afterEachFile(() => server.kill("SIGKILL"));

  /** A request of the owner's. */
  async function api(method: string, route: string, body?: object) {
    const headers = { authorization: `token ${tokens.owner}`, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1${route}`, {
      method,
      headers,
      ...(body && { body: JSON.stringify(body) }),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${route}: ${response.status} ${text}`);
    return JSON.parse(text || "null");
  }
  await vi.waitFor(() => api("GET", "/version"), { timeout: 60_000, interval: 250 });
  return { url, tokens, api };
}

async function freePort() {
  const probe = net.createServer();
  await new Promise<void>((resolve) => probe.listen(0, "127.0.0.1", resolve));
  const { port } = probe.address() as net.AddressInfo;
  await new Promise((resolve) => probe.close(resolve));
  return port;
}
