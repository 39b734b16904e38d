import dns from "node:dns";
import fs from "node:fs";
import type { LookupFunction } from "node:net";
import { rootCertificates } from "node:tls";
import { Agent, type buildConnector, type Dispatcher, EnvHttpProxyAgent } from "undici";
import type { Environment, Host } from "../../model/host.ts";
import { MAX_SILENCE_MS } from "../../support/limits.ts";
import { memoize } from "../../support/memo.ts";
import { isLoopback, isMetadataAddress } from "./addresses.ts";

/** A Helm repository's TLS settings. */
export interface TlsFiles {
  readonly caFile?: string;
  readonly certFile?: string;
  readonly keyFile?: string;
  readonly insecure?: boolean;
}

const CONNECTIONS_PER_SERVER = 8;
/** Node takes 16 KiB, which some servers' cookies and policies pass. */
const HEADER_BYTES = 2 ** 20;
const pools = new WeakMap<Host, Map<string, Dispatcher>>();

/** The run's pool of connections for a URL: through the proxy that the environment names, but never for loopback. */
export function connectionsFor(url: URL, tls: TlsFiles, host: Host): Dispatcher {
  const isDirect = isLoopback(url.hostname);
  const pool = memoize(pools, host, () => new Map<string, Dispatcher>());
  return memoize(pool, JSON.stringify([isDirect, tls]), () => {
    const dispatcher = isDirect ? new Agent(agentOptions(tls, host.env)) : proxiedAgent(tls, host);
    host.signal.addEventListener("abort", () => void dispatcher.destroy());
    return dispatcher;
  });
}

function proxiedAgent(tls: TlsFiles, { env }: Host): Dispatcher {
  const proxy = (value = ""): string => (value === "" || value.includes("://") ? value : `http://${value}`);
  const options = agentOptions(tls, env);
  return new EnvHttpProxyAgent({
    ...options,
    requestTls: options.connect,
    // Plain HTTP goes to the proxy as a request, since most proxies tunnel only to port 443.
    proxyTunnel: false,
    httpProxy: proxy(env.HTTP_PROXY || env.http_proxy),
    httpsProxy: proxy(env.HTTPS_PROXY || env.https_proxy),
    noProxy: env.NO_PROXY || env.no_proxy || "",
  });
}

function agentOptions(
  tls: TlsFiles,
  env: Environment,
): Omit<Agent.Options, "connect"> & { connect: buildConnector.BuildOptions } {
  const read = (file: string | undefined): Buffer | undefined => (file ? fs.readFileSync(file) : undefined);
  return {
    connections: CONNECTIONS_PER_SERVER,
    maxHeaderSize: HEADER_BYTES,
    headersTimeout: MAX_SILENCE_MS,
    bodyTimeout: MAX_SILENCE_MS,
    connect: {
      lookup: guardedLookup,
      ca: read(tls.caFile) ?? authoritiesIn(env),
      cert: read(tls.certFile),
      key: read(tls.keyFile),
      rejectUnauthorized: !tls.insecure,
    },
  };
}

/** Helm trusts the file that SSL_CERT_FILE names, and Node does not. Undefined leaves Node's own choice. */
function authoritiesIn({ SSL_CERT_FILE, NODE_EXTRA_CA_CERTS }: Environment): string[] | undefined {
  if (!SSL_CERT_FILE) return undefined;
  const files = [SSL_CERT_FILE, NODE_EXTRA_CA_CERTS ?? ""].filter((file) => fs.existsSync(file));
  return [...rootCertificates, ...files.map((file) => fs.readFileSync(file, "utf8"))];
}

const guardedLookup: LookupFunction = (hostname, options, done) => {
  dns.lookup(hostname, options, (error, found, family) => {
    const addresses = Array.isArray(found) ? found.map(({ address }) => address) : [found];
    const isBarred = !error && addresses.some(isMetadataAddress);
    done(isBarred ? new Error(`${hostname} is a cloud's metadata service`) : error, found, family);
  });
};
