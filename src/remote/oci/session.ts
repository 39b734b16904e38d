import { isIP } from "node:net";
import type { Host } from "../../model/host.ts";
import { listAt, stringAt } from "../../support/json.ts";
import { isLoopback } from "../transport/addresses.ts";
import { isRateLimited, loginFailure } from "../transport/failures.ts";
import { type HttpRequest, type HttpResponse, httpUrl, send } from "../transport/http.ts";
import type { RepositoryAddress } from "./address.ts";
import { jsonOrNull, registryLogin, type RegistryLogin } from "./logins.ts";

/** A few requests to one repository, made within the life of one token. */
export interface RegistrySession {
  /** Takes an address relative to `/v2/NAME/`. */
  get(address: string, headers?: HttpRequest["headers"]): Promise<HttpResponse>;
  /** Whether the runner's login has been needed so far. */
  credentialed(): boolean;
}

interface Challenge {
  readonly scheme: string;
  readonly parameters: ReadonlyMap<string, string>;
}

/** Some registries hide a private repository behind a 404. */
const DENIALS = new Set([401, 403, 404]);

const BASIC: Challenge = { scheme: "basic", parameters: new Map() };

/** Asks anonymously first, so that a public chart counts as public even on a runner that is logged in. */
export async function openSession(address: RepositoryAddress, host: Host): Promise<RegistrySession> {
  const base = httpUrl(`${await schemeOf(address, host)}://${address.registry}/v2/${address.name}/`);
  const scope = `repository:${address.name}:pull`;
  let authorization: string | undefined;
  let challenge: Challenge | undefined;
  let isLoggedIn = false;
  let isPublic = false;

  async function logIn(asked: Challenge): Promise<string | undefined> {
    const login = isSafeForLogin(base) ? await registryLogin(address.registry, host) : undefined;
    if (!login) return undefined;
    isLoggedIn = true;
    const header = "authorization" in login ? login.authorization : undefined;
    const isReady = asked.scheme !== "bearer" || header?.startsWith("Bearer ");
    return isReady ? header : tokenFor(asked, { base, scope, host, login });
  }

  const escalations = [
    async (asked: Challenge) => (asked.scheme === "bearer" ? tokenFor(asked, { base, scope, host }) : undefined),
    logIn,
  ];

  /**
   * Docker Hub and ECR Public limit anonymous pulls. A limit can also hide a private repository's refusal, so the result
   * stays public only if the tags can be listed anonymously.
   */
  async function getPastRateLimit(relative: string, headers?: HttpRequest["headers"]): Promise<HttpResponse> {
    try {
      return await get(relative, headers);
    } catch (error) {
      if (isLoggedIn || !isRateLimited(error)) throw error;
      const anonymous = { origin: base.origin, authorization };
      const stronger = await logIn(challenge ?? (await rootChallenge(base, host)) ?? BASIC);
      if (stronger === undefined) throw error;
      const tags = await send(httpUrl("tags/list?n=1", base).href, { access: anonymous }, host).catch(() => undefined);
      isPublic = tags?.status === 200 && listAt(jsonOrNull(tags.body), "tags").length > 0;
      authorization = stronger;
      escalations.length = 0;
      return get(relative, headers);
    }
  }

  async function get(relative: string, headers?: HttpRequest["headers"]): Promise<HttpResponse> {
    const access = { origin: base.origin, authorization };
    const response = await send(httpUrl(relative, base).href, { headers, access }, host);
    if (!DENIALS.has(response.status)) return response;
    if (response.url.origin !== base.origin) return getRedirected(response, headers);
    challenge = parseChallenge(response.header("www-authenticate")) ?? challenge;
    if (!challenge) return response;
    for (let escalate = escalations.shift(); escalate; escalate = escalations.shift()) {
      const stronger = await escalate(challenge);
      if (stronger === undefined) continue;
      authorization = stronger;
      return get(relative, headers);
    }
    return response;
  }

  /** A registry's name may be a front for another, which gets a token of its own, and never the login. */
  async function getRedirected(denial: HttpResponse, headers: HttpRequest["headers"]): Promise<HttpResponse> {
    const { url } = denial;
    const asked = parseChallenge(denial.header("www-authenticate"));
    const token = asked?.scheme === "bearer" && (await tokenFor(asked, { base: url, scope, host }));
    return token ? send(url.href, { headers, access: { origin: url.origin, authorization: token } }, host) : denial;
  }

  return { get: getPastRateLimit, credentialed: () => isLoggedIn && !isPublic };
}

/** How the registry asks for a login at `/v2/`, an address that a pull request has no part in. */
async function rootChallenge(base: URL, host: Host): Promise<Challenge | undefined> {
  const response = await send(httpUrl("/v2/", base).href, {}, host).catch(() => undefined);
  return response?.url.origin === base.origin ? parseChallenge(response.header("www-authenticate")) : undefined;
}

async function tokenFor(
  { parameters }: Challenge,
  { base, scope, host, login }: { base: URL; scope: string; host: Host; login?: RegistryLogin },
): Promise<string | undefined> {
  const realm = httpUrl(parameters.get("realm") ?? "");
  if (login && !isOwnRealm(realm, base) && !(await vouchesFor(realm, base, host))) {
    const cause = `it wants its login sent to ${realm.origin}, which is not part of its own site`;
    throw loginFailure(base.origin, cause, "Serve the registry and its tokens over HTTPS.");
  }
  const service = parameters.get("service");
  // A registry may know the repository by another name than the one in its URL.
  const scopes = (parameters.get("scope") || scope).split(" ");
  let request: HttpRequest;
  if (login && "identityToken" in login) {
    const grant = { grant_type: "refresh_token", refresh_token: login.identityToken, client_id: "wetdiff" };
    const form = new URLSearchParams({ ...grant, ...(service && { service }), scope: scopes.join(" ") });
    request = { body: { type: "application/x-www-form-urlencoded", text: form.toString() } };
  } else {
    if (service) realm.searchParams.set("service", service);
    for (const each of scopes) realm.searchParams.append("scope", each);
    request = { access: { origin: realm.origin, authorization: login?.authorization } };
  }
  const response = await send(realm.href, request, host);
  const answer = response.status === 200 ? jsonOrNull(response.body) : null;
  const token = stringAt(answer, "token") || stringAt(answer, "access_token");
  return token ? `Bearer ${token}` : undefined;
}

function parseChallenge(header = ""): Challenge | undefined {
  const scheme = (/\bbearer\b/i.exec(header) ?? /\bbasic\b/i.exec(header))?.[0].toLowerCase();
  const pairs = [...header.matchAll(/\b(\w+)=(?:"([^"]*)"|([^\s,]*))/g)];
  const parameters = new Map(pairs.map(([, name = "", quoted, bare = ""]) => [name.toLowerCase(), quoted ?? bare]));
  return scheme ? { scheme, parameters } : undefined;
}

/** Tokens often come from a sibling host, as auth.docker.io's do for registry-1.docker.io. */
function isOwnRealm(realm: URL, registry: URL): boolean {
  const siteOf = ({ hostname }: URL): string => (isIP(hostname) ? hostname : hostname.split(".").slice(-2).join("."));
  return siteOf(realm) === siteOf(registry) && (realm.protocol === "https:" || registry.protocol === "http:");
}

/** A token service on another domain, such as Scaleway's, gets the login if the registry's root names it, all over TLS. */
async function vouchesFor(realm: URL, registry: URL, host: Host): Promise<boolean> {
  if (realm.protocol !== "https:" || registry.protocol !== "https:") return false;
  const named = (await rootChallenge(registry, host))?.parameters.get("realm");
  return URL.parse(named ?? "")?.origin === realm.origin;
}

/** A pull request can turn plain HTTP on, so a login for a host's usual TLS port never goes out over it. */
function isSafeForLogin({ protocol, port, hostname }: URL): boolean {
  return protocol === "https:" || isLoopback(hostname) || !["", "443"].includes(port);
}

/** Like Docker and Helm 3, we let a registry on loopback go without TLS. */
async function schemeOf({ registry, plainHttp }: RepositoryAddress, host: Host): Promise<string> {
  if (plainHttp) return "http";
  const root = httpUrl(`https://${registry}/v2/`);
  if (!isLoopback(root.hostname)) return "https";
  return send(root.href, {}, host).then(
    () => "https",
    () => "http",
  );
}
