// The programs that the demo and the tests run, and where each can be had. installers.mjs reads the sources.

const os = process.platform;
const arch = process.arch === "x64" ? "amd64" : process.arch;
const release = (slug, tag) => `https://github.com/${slug}/releases/download/${tag}`;

/** One found on PATH serves if what it prints for `probe` matches `fits`. */
export const RENDERERS = [
  { name: "helm", probe: ["version", "--short"], fits: /^v4\.2\./, conda: "kubernetes-helm=4.2.0", renderer: true },
  { name: "kustomize", probe: ["version"], fits: /^v5\.8\./, conda: "kustomize=5.8.1", renderer: true },
  {
    name: "jsonnet",
    probe: ["--version"],
    fits: /Go implementation\) v0\.22\./,
    go: "github.com/google/go-jsonnet/cmd/jsonnet@v0.22.0",
    renderer: true,
  },
];

export const CHROMIUM = {
  name: "chromium",
  aliases: ["chromium-browser", "google-chrome"],
  aptInstall: "chromium",
  playwright: true,
};

export const TEST_PROGRAMS = [
  CHROMIUM,
  {
    // GitHub runs the Action on Node 24, whichever Node runs the tests.
    name: "node24",
    binary: "node",
    probe: ["--version"],
    fits: /^v24\./,
    conda: "nodejs=24",
    download: {
      folder: "https://nodejs.org/dist/v24.16.0",
      archive: `node-v24.16.0-${os}-${process.arch}.tar.gz`,
      checksums: "SHASUMS256.txt",
    },
  },
  {
    name: "actionlint",
    conda: "actionlint=1.7.12",
    download: {
      folder: release("rhysd/actionlint", "v1.7.12"),
      archive: `actionlint_1.7.12_${os}_${arch}.tar.gz`,
      checksums: "actionlint_1.7.12_checksums.txt",
    },
  },
  {
    name: "conftest",
    conda: "conftest=0.68.0",
    download: {
      folder: release("open-policy-agent/conftest", "v0.68.0"),
      archive: `conftest_0.68.0_${os === "darwin" ? "Darwin" : "Linux"}_${arch.replace("amd64", "x86_64")}.tar.gz`,
      checksums: "checksums.txt",
    },
  },
  {
    // The tests compare wetdiff's stand-in for helmfile with it.
    name: "helmfile",
    probe: ["--version"],
    fits: /version v?1\.5\./,
    conda: "helmfile=1.5.2",
    download: {
      folder: release("helmfile/helmfile", "v1.5.2"),
      archive: `helmfile_1.5.2_${os}_${arch}.tar.gz`,
      checksums: "helmfile_1.5.2_checksums.txt",
    },
  },
  {
    name: "kubeconform",
    go: "github.com/yannh/kubeconform/cmd/kubeconform@v0.7.0",
    download: {
      folder: release("yannh/kubeconform", "v0.7.0"),
      archive: `kubeconform-${os}-${arch}.tar.gz`,
      checksums: "CHECKSUMS",
    },
  },
  {
    name: "docker-registry",
    aptUnpack: "docker-registry",
    download: {
      folder: release("distribution/distribution", "v2.8.3"),
      archive: `registry_2.8.3_${os}_${arch}.tar.gz`,
      checksums: `registry_2.8.3_${os}_${arch}.tar.gz.sha256`,
      binary: "registry",
    },
  },
  {
    name: "kpt",
    // Neither conda-forge nor Debian has it, and `go install` would build most of Kubernetes' client.
    download: {
      folder: release("kptdev/kpt", "v1.0.0-beta.56"),
      archive: `kpt_${os}_${arch}-1.0.0-beta.56.tar.gz`,
      checksums: "checksums.txt",
    },
  },
  { name: "openssl", conda: "openssl", aptInstall: "openssl" },
  { name: "envsubst", conda: "gettext-tools", aptUnpack: "gettext-base" },
];

/** The servers, runners and second browser of `npm run test:services`. */
export const SERVICES = [
  { name: "gitea", conda: "gitea=1.25" },
  { name: "act", conda: "act=0.2.87" },
  { name: "firefox", aliases: ["firefox-esr"], aptInstall: "firefox-esr" },
];
