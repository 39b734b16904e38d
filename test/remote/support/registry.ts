import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { hash } from "node:crypto";
import fs from "node:fs";
import http from "node:http";
import { temporaryFolder, writeFiles } from "../../support/files.ts";
import { chartArchive } from "./archives.ts";
import { BASIC, USER } from "./http.ts";
import { registryLogin } from "./runner.ts";
import { afterEachFile } from "../../support/file-end.ts";

const BCRYPTED_PASSWORD = "$2y$04$abcdefghijklmnopqrstuufbu7IbsAKnz0sK.RhkuQd5ApLvLcZVy";

const registries: ChildProcess[] = [];
afterEachFile(() => registries.splice(0).forEach((registry) => registry.kill()));

/** The real registry of the Distribution project, behind a password. */
export async function startRegistry() {
  const root = temporaryFolder();
  const config = {
    version: "0.1",
    storage: { inmemory: {} },
    http: { addr: "127.0.0.1:0" },
    auth: { htpasswd: { realm: "test", path: `${root}/htpasswd` } },
  };
  writeFiles(root, { htpasswd: `${USER}:${BCRYPTED_PASSWORD}\n`, "config.yml": JSON.stringify(config) });
  const child = spawn("docker-registry", ["serve", `${root}/config.yml`], { stdio: ["ignore", "ignore", "pipe"] });
  registries.push(child);
  const address = await new Promise<string>((resolve, reject) => {
    child.on("error", reject).on("exit", () => reject(new Error("docker-registry ended")));
    child.stderr.on("data", (log) => {
      const listening = /listening on ([\d.:]+)/.exec(String(log));
      if (listening) resolve(listening[1]);
    });
  });

  async function put(url: string, body: Buffer, type: string) {
    const response = await fetch(url, { method: "PUT", body, headers: { authorization: BASIC, "content-type": type } });
    if (!response.ok) throw new Error(await response.text());
    return response.headers.get("docker-content-digest");
  }

  async function upload(name: string, mediaType: string, bytes: Buffer) {
    const options = { method: "POST", headers: { authorization: BASIC } };
    const { headers } = await fetch(`http://${address}/v2/${name}/blobs/uploads/`, options);
    const url = `${headers.get("location")}&digest=sha256:${hash("sha256", bytes)}`;
    return { mediaType, size: bytes.length, digest: await put(url, bytes, "application/octet-stream") };
  }

  return {
    address,

    pushChart(folder: string, name: string, version: string) {
      const HOME = writeFiles(temporaryFolder(), registryLogin(address, "logins.json"));
      fs.writeFileSync(`${HOME}/chart.tgz`, chartArchive(name, version));
      const env = { PATH: process.env.PATH, HOME, HELM_REGISTRY_CONFIG: `${HOME}/logins.json` };
      execFileSync("helm", ["push", `${HOME}/chart.tgz`, `oci://${address}/${folder}`, "--plain-http"], {
        env,
        stdio: "pipe",
      });
    },

    /** Gives the manifest's digest. */
    async pushArtifact(
      name: string,
      tag: string,
      layers: Buffer[],
      type = "application/vnd.oci.image.layer.v1.tar+gzip",
    ) {
      const manifest = {
        schemaVersion: 2,
        mediaType: "application/vnd.oci.image.manifest.v1+json",
        config: await upload(name, "application/vnd.oci.empty.v1+json", Buffer.from("{}")),
        layers: await Promise.all(layers.map((layer) => upload(name, type, layer))),
      };
      return put(
        `http://${address}/v2/${name}/manifests/${tag}`,
        Buffer.from(JSON.stringify(manifest)),
        manifest.mediaType,
      );
    },

    /** Tags an index of the manifests that have these tags. */
    async pushIndex(name: string, tag: string, members: string[]) {
      const mediaType = "application/vnd.oci.image.manifest.v1+json";
      const describe = async (member: string) => {
        const options = { method: "HEAD", headers: { authorization: BASIC, accept: mediaType } };
        const { headers } = await fetch(`http://${address}/v2/${name}/manifests/${member}`, options);
        return { mediaType, digest: headers.get("docker-content-digest"), size: Number(headers.get("content-length")) };
      };
      const manifests = await Promise.all(members.map(describe));
      const index = { schemaVersion: 2, mediaType: "application/vnd.oci.image.index.v1+json", manifests };
      await put(`http://${address}/v2/${name}/manifests/${tag}`, Buffer.from(JSON.stringify(index)), index.mediaType);
    },

    /** Passes a request on, for a server in front that counts requests or has logins of its own. */
    forward(
      request: http.IncomingMessage,
      response: http.ServerResponse,
      authorization = request.headers.authorization,
    ) {
      const headers = { ...request.headers, ...(authorization && { authorization }) };
      http.get(`http://${address}${request.url}`, { headers }, (answer) => {
        answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      });
    },
  };
}
