import { hash } from "node:crypto";
import path from "node:path";
import { readTar } from "../../git/tar.ts";
import type { Host } from "../../model/host.ts";
import { NotEvaluatedError } from "../../support/errors.ts";
import { writeAtomically } from "../../system/cache-files.ts";
import { networkFailure, shownUrl } from "../transport/failures.ts";
import { send } from "../transport/http.ts";
import { RECORDED_DIGESTS } from "./digests.ts";
import type { Release } from "./releases.ts";

/** Downloads a release, checks its SHA-256, and writes the program that has the name of `file` there. */
export async function install(release: Release, file: string, host: Host): Promise<void> {
  const mirror = host.env.WETDIFF_DOWNLOAD_MIRROR;
  const folder = mirror ? `${mirror.replace(/\/+$/, "")}/${release.location}` : `https://${release.location}`;
  const url = `${folder}/${release.archive}`;
  const expected = RECORDED_DIGESTS[release.archive] ?? (await publishedDigest(folder, release, host));
  const archive = await download(url, host);
  const actual = hash("sha256", archive);
  if (actual !== expected) {
    throw new NotEvaluatedError(`${shownUrl(url)} has SHA-256 ${actual}, not ${expected}, so it was not run`, {
      reason: "binary",
      remedy: "Check the mirror or proxy that served it, or put the renderer on PATH.",
    });
  }
  const program = await extract(archive, release.archive, path.basename(file));
  if (!program) throw networkFailure(url, `it holds no ${path.basename(file)}`);
  await writeAtomically(file, program, 0o755);
}

async function publishedDigest(folder: string, release: Release, host: Host): Promise<string> {
  const url = `${folder}/${release.checksums}`;
  for (const line of (await download(url, host)).toString().split("\n")) {
    const [digest, name] = line.trim().split(/\s+\*?/);
    if (digest && name === release.archive) return digest;
  }
  throw networkFailure(url, `it does not list ${release.archive}`);
}

async function download(url: string, host: Host): Promise<Buffer> {
  const response = await send(url, {}, host);
  if (response.status !== 200) throw networkFailure(url, `HTTP ${response.status}`);
  return response.body;
}

async function extract(archive: Buffer, archiveName: string, fileName: string): Promise<Buffer | undefined> {
  const isWanted = (name: string): boolean => path.posix.basename(name) === fileName;
  if (!archiveName.endsWith(".zip")) {
    return (await readTar(archive, archiveName)).find((file) => file.kind === "file" && isWanted(file.path))?.content;
  }
  const { unzipSync } = await import("fflate");
  const [content] = Object.values(unzipSync(archive, { filter: ({ name }) => isWanted(name) }));
  return content && Buffer.from(content);
}
