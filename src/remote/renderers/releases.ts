import { isAtLeast } from "../../argocd/version.ts";
import type { ToolName } from "../../model/sources.ts";

export interface Platform {
  readonly os: NodeJS.Platform;
  readonly arch: NodeJS.Architecture;
}

/** One official archive. */
export interface Release {
  /** The folder that holds it and its checksums, less `https://`. */
  readonly location: string;
  readonly archive: string;
  readonly checksums: string;
}

type Versions = Readonly<Record<ToolName, string>>;

/** From Argo CD's hack/tool-versions.sh and go.mod, newest first. */
const SHIPPED: readonly (Versions & { readonly since: string })[] = [
  { since: "3.5", helm: "4.2.1", kustomize: "5.8.1", jsonnet: "0.22.0" },
  { since: "3.3", helm: "3.19.4", kustomize: "5.8.1", jsonnet: "0.21.0" },
  { since: "3.1", helm: "3.18.4", kustomize: "5.7.0", jsonnet: "0.21.0" },
  { since: "3.0", helm: "3.17.1", kustomize: "5.6.0", jsonnet: "0.20.0" },
];
const OLDEST = { since: "2.14", helm: "3.16.3", kustomize: "5.4.3", jsonnet: "0.20.0" };

export function shippedVersion(name: ToolName, argocdVersion: string): string {
  return (SHIPPED.find(({ since }) => isAtLeast(argocdVersion, since)) ?? OLDEST)[name];
}

/** Each version of a tool that an Argo CD ships, newest first, with the first Argo CD that ships it. */
export function shippedVersions(name: ToolName): Map<string, string> {
  return new Map([...SHIPPED, OLDEST].map((versions) => [versions[name], versions.since]));
}

export function releaseOf(name: ToolName, version: string, platform: Platform): Release {
  const os = platform.os === "win32" ? "windows" : platform.os;
  const arch = platform.arch === "x64" ? "amd64" : platform.arch;
  const extension = os === "windows" ? "zip" : "tar.gz";
  switch (name) {
    case "helm": {
      const archive = `helm-v${version}-${os}-${arch}.${extension}`;
      return { location: "get.helm.sh", archive, checksums: `${archive}.sha256sum` };
    }
    case "kustomize":
      return {
        location: `github.com/kubernetes-sigs/kustomize/releases/download/kustomize/v${version}`,
        archive: `kustomize_v${version}_${os}_${arch}.${extension}`,
        checksums: "checksums.txt",
      };
    case "jsonnet":
      return {
        location: `github.com/google/go-jsonnet/releases/download/v${version}`,
        archive: jsonnetArchive(version, os, arch),
        checksums: "checksums.txt",
      };
  }
}

export function executableName(name: ToolName, platform: Platform): string {
  return platform.os === "win32" ? `${name}.exe` : name;
}

/** go-jsonnet renamed its archives in 0.21, and again in 0.22. */
function jsonnetArchive(version: string, os: string, arch: string): string {
  const older = `${os.charAt(0).toUpperCase()}${os.slice(1)}_${arch === "amd64" ? "x86_64" : arch}`;
  if (version.startsWith("0.20.")) return `go-jsonnet_${version}_${older}.tar.gz`;
  if (version.startsWith("0.21.")) return `go-jsonnet_${older}.tar.gz`;
  return `go-jsonnet_${version}_${os}_${arch}.tar.gz`;
}
