import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { type BinariesOptions, openBinaries } from "../../src/remote/binaries.ts";
import { RECORDED_DIGESTS } from "../../src/remote/renderers/digests.ts";
import { releaseOf, shippedVersion } from "../../src/remote/renderers/releases.ts";
import { temporaryFolder } from "../support/files.ts";
import { testHost } from "../support/snapshot.ts";
import { tarball } from "./support/archives.ts";
import { files, serve } from "./support/http.ts";

const LINUX = { os: "linux", arch: "x64" } as const;
const JSONNET_RELEASE = "/github.com/google/go-jsonnet/releases/download/v0.22.0";
const JSONNET_ARCHIVE = "go-jsonnet_0.22.0_linux_amd64.tar.gz";
const goJsonnet = (version: string) => `Jsonnet commandline interpreter (Go implementation) v${version}`;
const program = (prints: string) => `#!/bin/sh\necho x >> "$0.runs"\necho '${prints}'\nexit\n`;

function folderWith(name: string, content: string) {
  const folder = temporaryFolder();
  fs.writeFileSync(path.join(folder, name), content, { mode: 0o755 });
  return folder;
}

/** Offline, unless it is given a mirror. */
function open(options: Partial<BinariesOptions> & { folders?: string[]; mirror?: string; cacheDir?: string }) {
  const { folders = [], mirror, cacheDir } = options;
  const env = { PATH: folders.join(path.delimiter), WETDIFF_DOWNLOAD_MIRROR: mirror };
  return openBinaries({ platform: LINUX, ...options, host: testHost({ env, cacheDir, offline: !mirror }) });
}

function jsonnetMirror(digest?: string) {
  const archive = tarball({ "README.md": "", jsonnetfmt: "", jsonnet: program(goJsonnet("0.22.0")) });
  const checksums = `${"0".repeat(64)}  other.tar.gz\n${digest ?? hash("sha256", archive)}  ${JSONNET_ARCHIVE}\n`;
  return serve(
    files({ [`${JSONNET_RELEASE}/${JSONNET_ARCHIVE}`]: archive, [`${JSONNET_RELEASE}/checksums.txt`]: checksums }),
  );
}

test("the real renderers are recognised", async () => {
  const binaries = openBinaries({ host: testHost() });
  await Promise.all((["kustomize", "jsonnet", "helm"] as const).map((name) => binaries.find(name, "3.5")));
  const used = binaries.used().map(({ name, version }) => `${name} ${version.replace(/\.\d+$/, "")}`);
  expect(used).toEqual(["helm 4.2", "jsonnet 0.22", "kustomize 5.8"]);
});

test("each Argo CD gets the one on PATH with the major and minor version that it ships", async () => {
  const folders = ["v3.21.4+gabc", "v4.2.4+gabc", "v3.18.0"].map((prints) => folderWith("helm", program(prints)));
  const binaries = open({ folders });
  expect(await binaries.find("helm", "3.5")).toMatchObject({ version: "4.2.4", expected: "4.2.1" });
  expect(await binaries.find("helm", "3.2")).toMatchObject({ path: `${folders[2]}/helm`, expected: "3.18.4" });
});

test("a configured path wins whatever its version, and a wrong one is an error", async () => {
  const folders = [folderWith("helm", program("v4.2.1")), folderWith("helm3", program("v3.9.0"))];
  for (const helm of [`${folders[1]}/helm3`, "helm3"]) {
    expect(await open({ folders, paths: { helm } }).find("helm", "3.5")).toMatchObject({ version: "3.9.0" });
  }
  await expect(open({ folders, paths: { helm: "/absent/helm" } }).find("helm", "3.5")).rejects.toMatchObject({
    reason: "binary",
    message: "/absent/helm is not a working helm",
  });
});

test("a relative folder on PATH, which a pull request could fill, is passed over", async () => {
  const folders = [path.relative(".", folderWith("helm", program("v4.2.1")))];
  await expect(open({ folders }).find("helm", "3.5")).rejects.toMatchObject({ reason: "binary" });
});

test("a warm run starts no process to learn a version, until the file changes", async () => {
  const padding = "#".repeat(2 ** 20);
  const [folder, cacheDir] = [folderWith("helm", program("v4.2.0") + padding), temporaryFolder()];
  const find = () => open({ folders: [folder], cacheDir }).find("helm", "3.5");
  await find();
  expect(await find()).toMatchObject({ version: "4.2.0" });
  expect(fs.readFileSync(`${folder}/helm.runs`, "utf8")).toBe("x\n");
  fs.writeFileSync(`${folder}/helm`, program("v4.2.10") + padding);
  expect(await find()).toMatchObject({ version: "4.2.10" });
});

test("with none that fits it is downloaded, once, and again when the cached one is damaged", async () => {
  const [mirror, cacheDir] = [await jsonnetMirror(), temporaryFolder()];
  const folders = [folderWith("jsonnet", program(goJsonnet("0.20.0")))];
  const find = () => open({ folders, cacheDir, mirror: `${mirror.url}/` }).find("jsonnet", "3.5");
  const binary = await find();
  expect(binary).toMatchObject({ version: "0.22.0", path: expect.stringContaining(cacheDir) });
  expect(mirror.asked()).toHaveLength(2);
  expect(await find()).toEqual(binary);
  expect(await open({ folders, cacheDir }).find("jsonnet", "3.5")).toEqual(binary);
  expect(mirror.asked()).toEqual([]);
  fs.truncateSync(binary.path, 5);
  expect(await find()).toEqual(binary);
  expect(mirror.asked()).toHaveLength(2);
});

test("a download that fails its published checksum is neither kept nor passed over", async () => {
  const [mirror, cacheDir] = [await jsonnetMirror("f".repeat(64)), temporaryFolder()];
  const folders = [folderWith("jsonnet", program(goJsonnet("0.20.0")))];
  await expect(open({ folders, cacheDir, mirror: mirror.url }).find("jsonnet", "3.5")).rejects.toThrow("has SHA-256");
  expect(fs.readdirSync(cacheDir)).toEqual([]);
});

test("a mirror cannot vouch for an archive whose digest Argo CD records", async () => {
  const [name, archive] = ["helm-v4.2.1-linux-amd64.tar.gz", tarball({ "linux-amd64/helm": program("v4.2.1") })];
  const mirror = await serve(
    files({
      [`/get.helm.sh/${name}`]: archive,
      [`/get.helm.sh/${name}.sha256sum`]: `${hash("sha256", archive)}  ${name}`,
    }),
  );
  await expect(open({ mirror: mirror.url }).find("helm", "3.5")).rejects.toThrow(`not ${RECORDED_DIGESTS[name]}`);
});

test("Windows gets helm.exe from a zip file", async () => {
  const [name, archive] = [
    "helm-v4.2.1-windows-amd64.zip",
    zipSync({ "windows-amd64/helm.exe": Buffer.from(program("v4.2.1")) }),
  ];
  const mirror = await serve(
    files({
      [`/get.helm.sh/${name}`]: archive,
      [`/get.helm.sh/${name}.sha256sum`]: `${hash("sha256", archive)} *${name}\r\n`,
    }),
  );
  const binary = await open({ mirror: mirror.url, platform: { os: "win32", arch: "x64" } }).find("helm", "3.5");
  expect([path.basename(binary.path), binary.version]).toEqual(["helm.exe", "4.2.1"]);
});

test("when the download cannot be had, the nearest version on PATH stands in", async () => {
  const folders = ["v3.21.4", "v4.0.1"].map((prints) => folderWith("helm", program(prints)));
  for (const mirror of [undefined, (await serve(files({}))).url]) {
    expect(await open({ folders, mirror }).find("helm", "3.5")).toMatchObject({ version: "4.0.1", expected: "4.2.1" });
  }
});

test("the C++ jsonnet never stands in", async () => {
  const folders = [folderWith("jsonnet", program("Jsonnet commandline interpreter v0.22.0"))];
  await expect(open({ folders }).find("jsonnet", "3.5")).rejects.toMatchObject({
    reason: "binary",
    remedy: expect.stringContaining("Install go-jsonnet 0.22.0"),
  });
});

test("Argo CD records a digest for each helm and kustomize that we download on Linux and macOS", () => {
  const platforms = ["linux", "darwin"].flatMap((os) => ["x64", "arm64"].map((arch) => ({ os, arch })));
  const archives = ["2.14", "3.0", "3.1", "3.2", "3.3", "3.4", "3.5"].flatMap((argocd) =>
    (["helm", "kustomize"] as const).flatMap((name) =>
      platforms.map((platform) => releaseOf(name, shippedVersion(name, argocd), platform).archive),
    ),
  );
  expect(new Set(archives)).toEqual(new Set(Object.keys(RECORDED_DIGESTS)));
});

test("go-jsonnet's archives are named by their version's scheme", () => {
  expect(releaseOf("jsonnet", "0.20.0", LINUX).archive).toBe("go-jsonnet_0.20.0_Linux_x86_64.tar.gz");
  expect(releaseOf("jsonnet", "0.21.0", { os: "darwin", arch: "arm64" }).archive).toBe(
    "go-jsonnet_Darwin_arm64.tar.gz",
  );
});
