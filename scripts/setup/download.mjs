import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { run } from "./run.mjs";

/** Unpacks a release's archive, once it matches the checksums published beside it, and gives the program's path. */
export async function downloadRelease({ folder, archive, checksums, binary, into }) {
  const [bytes, digests] = await Promise.all([archive, checksums].map((name) => download(`${folder}/${name}`)));
  if (!digests.includes(createHash("sha256").update(bytes).digest("hex"))) {
    throw new Error(`${archive} does not match ${folder}/${checksums}`);
  }
  fs.writeFileSync(path.join(into, archive), bytes);
  await run("tar", ["-xzf", archive], { cwd: into });
  const files = fs.readdirSync(into, { recursive: true }).map((name) => path.join(into, name));
  return files.find((file) => path.basename(file) === binary && fs.statSync(file).isFile());
}

async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}
