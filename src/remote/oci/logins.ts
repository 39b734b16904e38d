import path from "node:path";
import { parseJson } from "../../kubernetes/yaml/index.ts";
import type { Host } from "../../model/host.ts";
import { type Json, objectAt, stringAt } from "../../support/json.ts";
import { MAX_SILENCE_MS } from "../../support/limits.ts";
import { memoize } from "../../support/memo.ts";
import { runProcess } from "../../system/process.ts";
import { helmConfigHome, homeOf, readLogins } from "../helm/logins.ts";
import { basicAuthorization } from "../transport/http.ts";
import { canonicalRegistry, DOCKER_HUB } from "./address.ts";

/** An `Authorization` header, or an OAuth refresh token to trade for one. */
export type RegistryLogin = { readonly authorization: string } | { readonly identityToken: string };

const logins = new WeakMap<Host, Map<string, Promise<RegistryLogin | undefined>>>();

/** What `helm registry login`, or else `docker login`, has stored for exactly this registry. */
export function registryLogin(registry: string, host: Host): Promise<RegistryLogin | undefined> {
  const { env } = host;
  const known = memoize(logins, host, () => new Map<string, Promise<RegistryLogin | undefined>>());
  return memoize(known, registry, async () => {
    const helm = env.HELM_REGISTRY_CONFIG || path.join(helmConfigHome(env), "registry", "config.json");
    const docker = path.join(env.DOCKER_CONFIG || path.join(homeOf(env), ".docker"), "config.json");
    for (const file of [helm, docker]) {
      const config = await readLogins(file, parseJson);
      const login = (await fromHelper(config, registry, host)) ?? fromFile(config, registry);
      if (login) return login;
    }
    return undefined;
  });
}

async function fromHelper(config: Json, registry: string, host: Host): Promise<RegistryLogin | undefined> {
  const own = entryFor(config, "credHelpers", registry);
  const helper = own ?? stringAt(config, "credsStore");
  if (typeof helper !== "string" || helper === "") return undefined;
  const login = await askHelper(helper, registry, host);
  const isNamed = own !== undefined || entryFor(config, "auths", registry) !== undefined;
  // A pull request chooses the registry, so a helper that answers for any serves only those that the file names.
  return login && !isNamed && (await askHelper(helper, "no-such-host.invalid", host)) ? undefined : login;
}

async function askHelper(helper: string, registry: string, host: Host): Promise<RegistryLogin | undefined> {
  const finished = await runProcess(`docker-credential-${helper}`, ["get"], {
    input: registry === DOCKER_HUB ? "https://index.docker.io/v1/" : registry,
    cwd: host.scratch,
    env: host.env,
    signal: host.signal,
    timeoutMs: MAX_SILENCE_MS,
  });
  // A helper that holds nothing for the registry exits with 1.
  if (finished.code !== 0) return undefined;
  const answer = jsonOrNull(finished.stdout);
  const [username, secret] = [stringAt(answer, "Username") ?? "", stringAt(answer, "Secret")];
  if (!secret) return undefined;
  return username === "<token>" ? { identityToken: secret } : { authorization: basicAuthorization(username, secret) };
}

function fromFile(config: Json, registry: string): RegistryLogin | undefined {
  const field = (name: string): string | undefined => stringAt(entryFor(config, "auths", registry), name);
  const [identityToken, registryToken] = [field("identitytoken"), field("registrytoken")];
  const [auth, password] = [field("auth"), field("password")];
  if (identityToken) return { identityToken };
  if (registryToken) return { authorization: `Bearer ${registryToken}` };
  if (auth) return { authorization: `Basic ${auth}` };
  return password ? { authorization: basicAuthorization(field("username") ?? "", password) } : undefined;
}

/** Keys are hosts, or in older files whole URLs. */
function entryFor(config: Json, section: string, registry: string): Json | undefined {
  const hostOf = (key: string): string => canonicalRegistry(key.replace(/^https?:\/\//, "").replace(/\/.*/, ""));
  return Object.entries(objectAt(config, section)).find(([key]) => hostOf(key) === registry)?.[1];
}

/** Parses a reply from a registry or credential helper. Null if it is no JSON: the caller reports the missing field. */
export function jsonOrNull(bytes: Buffer): Json {
  try {
    return parseJson(bytes.toString());
  } catch {
    return null;
  }
}
