import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { DEFAULT_ARGOCD_VERSION } from "../../../src/argocd/version.ts";
import { releaseOf, shippedVersion } from "../../../src/remote/renderers/releases.ts";
import { findProgram } from "../../../src/system/programs.ts";
import { tarball } from "../../remote/support/archives.ts";
import { temporaryFolder } from "../../support/files.ts";
import type { Hub } from "./hub.ts";

/**
 * The variables of a runner that lacks jsonnet, and downloads it from the hub. No mirror can be made for helm and
 * kustomize, since wetdiff knows the digests of their official archives.
 */
export function withoutJsonnet(hub: Hub) {
  const platform = { os: process.platform, arch: process.arch };
  const release = releaseOf("jsonnet", shippedVersion("jsonnet", DEFAULT_ARGOCD_VERSION), platform);
  const archive = tarball({ jsonnet: fs.readFileSync(findProgram("jsonnet", process.env)!) });
  hub.mirror.set(`/${release.location}/${release.archive}`, archive);
  hub.mirror.set(
    `/${release.location}/${release.checksums}`,
    Buffer.from(`${hash("sha256", archive)}  ${release.archive}\n`),
  );
  const PATH = temporaryFolder();
  for (const name of ["node24", "git", "sh", "tar", "gzip", "zstd", "zstdmt", "unzstd", "helm", "kustomize"]) {
    const file = findProgram(name, process.env);
    if (file) fs.symlinkSync(file, path.join(PATH, name));
  }
  return { PATH, WETDIFF_DOWNLOAD_MIRROR: `${hub.url}/mirror` };
}
