import { execFile, execFileSync, spawn } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { Agent, fetch } from "undici";

export interface Reply {
  readonly status: number;
  readonly body: { message?: string; [key: string]: unknown };
}

export interface Cluster {
  readonly kubeVersion: string;
  request(method: string, url: string, body?: string, contentType?: string): Promise<Reply>;
  /** kubectl's complaint, or undefined if it has none. */
  kubectl(args: string[], input: string): Promise<string | undefined>;
  stop(): void;
}

const PACKAGES = { "kube-apiserver": "kubernetes-server", etcd: "etcd", kubectl: "kubernetes-client" };
const TOOLS = path.join(import.meta.dirname, "../../.tools/apiserver");
const START_ATTEMPTS = 600;

/** These judge by what else a cluster holds, or would call out to the addresses that an object names. */
const UNUSED_ADMISSION = [
  "DefaultIngressClass DefaultStorageClass LimitRanger MutatingAdmissionWebhook PersistentVolumeClaimResize Priority",
  "ResourceQuota RuntimeClass ServiceAccount StorageObjectInUseProtection ValidatingAdmissionPolicy ValidatingAdmissionWebhook",
].flatMap((line) => line.split(" "));

/** A real API server and its etcd, with no nodes or controllers, listening on loopback only. */
export async function startCluster(): Promise<Cluster> {
  const env = { ...process.env, PATH: [process.env.PATH, path.join(TOOLS, "bin")].join(path.delimiter) };
  installMissing(env.PATH);
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "wetdiff-apiserver-"));
  const file = (name: string, content: string | Buffer): string => {
    fs.writeFileSync(path.join(folder, name), content);
    return path.join(folder, name);
  };
  const [etcd, peer, port] = [await freePort(), await freePort(), await freePort()];
  const token = randomUUID();
  const key = file(
    "key.pem",
    generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "sec1", format: "pem" }),
  );
  const start = (program: string, flags: Record<string, string | number>) =>
    spawn(
      program,
      Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
      { env, stdio: "ignore" },
    );
  const children = [
    start("etcd", {
      "data-dir": path.join(folder, "etcd"),
      "listen-client-urls": `http://127.0.0.1:${etcd}`,
      "advertise-client-urls": `http://127.0.0.1:${etcd}`,
      "listen-peer-urls": `http://127.0.0.1:${peer}`,
    }),
    start("kube-apiserver", {
      "etcd-servers": `http://127.0.0.1:${etcd}`,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "endpoint-reconciler-type": "none",
      "secure-port": port,
      "cert-dir": folder,
      "token-auth-file": file("tokens.csv", `${token},admin,admin,system:masters\n`),
      "service-account-issuer": "https://127.0.0.1",
      "service-account-key-file": key,
      "service-account-signing-key-file": key,
      "service-cluster-ip-range": "10.96.0.0/12,fd00::/112",
      "allow-privileged": "true",
      "disable-admission-plugins": UNUSED_ADMISSION.join(),
    }),
  ];
  const stop = (): void => {
    for (const child of children) child.kill("SIGKILL");
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  process.once("exit", stop);
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(2));

  const server = `https://127.0.0.1:${port}`;
  const certificate = path.join(folder, "apiserver.crt");
  let dispatcher: Agent | undefined;
  const request: Cluster["request"] = async (method, url, body, contentType = "application/json") => {
    const headers = { authorization: `Bearer ${token}`, "content-type": contentType };
    const response = await fetch(server + url, { method, body, headers, dispatcher });
    const text = await response.text();
    return { status: response.status, body: text.startsWith("{") ? JSON.parse(text) : { message: text } };
  };
  const isReady = async (): Promise<boolean> => {
    dispatcher = new Agent({ connect: { ca: fs.readFileSync(certificate) } });
    return (await request("GET", "/readyz")).status === 200;
  };
  for (let attempt = 0; !(await isReady().catch(() => false)); attempt++) {
    const hasFailed = attempt === START_ATTEMPTS || children.some((child) => child.exitCode !== null);
    if (hasFailed) throw new Error("kube-apiserver or etcd did not start. Run each by hand to see why.");
    await setTimeout(200);
  }

  const connection = [
    `--kubeconfig=${file("kubeconfig", "")}`,
    `--cache-dir=${folder}`,
    `--server=${server}`,
    `--token=${token}`,
    `--certificate-authority=${certificate}`,
  ];
  const kubectl: Cluster["kubectl"] = (args, input) =>
    new Promise((resolve) => {
      const child = execFile("kubectl", [...connection, ...args], { env }, (error, _, stderr) =>
        resolve(error ? stderr : undefined),
      );
      child.stdin?.end(input);
    });
  return { kubeVersion: String((await request("GET", "/version")).body.gitVersion), request, kubectl, stop };
}

function installMissing(searchPath: string): void {
  const isInstalled = (program: string): boolean =>
    searchPath.split(path.delimiter).some((folder) => fs.existsSync(path.join(folder, program)));
  const missing = Object.entries(PACKAGES).flatMap(([program, name]) => (isInstalled(program) ? [] : name));
  if (missing.length === 0) return;
  const command = fs.existsSync(TOOLS) ? "install" : "create";
  execFileSync("micromamba", [command, "--yes", "--quiet", "--prefix", TOOLS, "--channel", "conda-forge", ...missing], {
    stdio: "inherit",
  });
}

function freePort(): Promise<number> {
  return new Promise((resolve) => {
    const probe = net.createServer().listen(0, "127.0.0.1", () => {
      const { port } = probe.address() as net.AddressInfo;
      probe.close(() => resolve(port));
    });
  });
}
