import fs from "node:fs";
import path from "node:path";
import { downloadRelease } from "./download.mjs";
import { installPackages } from "./packages.mjs";
import { run, which } from "./run.mjs";

/**
 * In order of preference. Each is named for the key of a program that holds its `source`.
 * `install` fills the empty folder, and gives the path of the program.
 */
export const INSTALLERS = {
  conda: {
    canInstall: () => which("micromamba"),
    async install(source, { folder, binary }) {
      const prefix = path.join(folder, "env");
      await run("micromamba", ["create", "--yes", "--prefix", prefix, "--channel", "conda-forge", source]);
      return path.join(prefix, "bin", binary);
    },
  },
  go: {
    canInstall: () => which("go"),
    async install(source, { folder, binary }) {
      await run("go", ["install", source], { env: { ...process.env, GOBIN: folder, CGO_ENABLED: "0" } });
      return path.join(folder, binary);
    },
  },
  // Unpacked and not installed: that needs no root, and starts no service.
  aptUnpack: {
    canInstall: aptOffers,
    async install(source, { folder, binary }) {
      await run("apt-get", ["download", source], { cwd: folder });
      await run("dpkg-deb", ["--extract", fs.readdirSync(folder)[0], "."], { cwd: folder });
      return path.join(folder, "usr/bin", binary);
    },
  },
  aptInstall: {
    canInstall: (source) => isRoot() && aptOffers(source),
    async install(source, { binary }) {
      const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
      await run("apt-get", ["install", "--yes", "--no-install-recommends", source], { env });
      return path.join("/usr/bin", binary);
    },
  },
  // wetdiff's own download, which knows the official archives and their digests.
  renderer: {
    canInstall: () => true,
    async install(_, { folder, binary }) {
      await installPackages();
      const { tsImport } = await import("tsx/esm/api");
      const load = (file) => tsImport(`../../src/${file}`, import.meta.url);
      const host = (await load("system/host.ts")).openHost({ env: { ...process.env, PATH: "" }, cacheDir: folder });
      try {
        const { DEFAULT_ARGOCD_VERSION } = await load("argocd/version.ts");
        const binaries = (await load("remote/binaries.ts")).openBinaries({ host });
        return (await binaries.find(binary, DEFAULT_ARGOCD_VERSION)).path;
      } finally {
        host.close();
      }
    },
  },
  playwright: {
    canInstall: () => true,
    async install() {
      await run(process.execPath, ["node_modules/playwright-core/cli.js", "install", "--no-shell", "chromium"]);
      return (await import("playwright-core")).chromium.executablePath();
    },
  },
  download: {
    canInstall: () => true,
    install: (source, target) => downloadRelease({ ...target, ...source, into: target.folder }),
  },
};

let aptUpdate;

async function aptOffers(name) {
  if (!which("apt-get")) return false;
  if (isRoot()) await (aptUpdate ??= run("apt-get", ["update"]).catch(() => {}));
  return /Candidate: \d/.test(await run("apt-cache", ["policy", name], { env: { ...process.env, LC_ALL: "C" } }));
}

function isRoot() {
  return process.getuid?.() === 0;
}
