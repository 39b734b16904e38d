import { RefusedError } from "../../support/errors.ts";
import { shownUrl } from "../transport/failures.ts";
import { httpUrl } from "../transport/http.ts";

/** One way to reach a repository. */
export interface Route {
  readonly url: string;
  /** Whether the runner's logins may be used, which makes what is fetched private. */
  readonly credentialed: boolean;
  /** Whether the job's token is sent, which overrides the runner's logins. */
  readonly withToken?: boolean;
}

// Neither a user nor a host may start with a dash, which ssh would take for an option.
const USER = String.raw`(?:\w[\w.+~-]*@)`;
const HOST = String.raw`(?<host>\w[\w.-]*|\[[\da-f:]+\])`;
const PATH = String.raw`(?<path>[^-:\s\p{Cc}][^\p{Cc}]*)`;
const SSH_URL = new RegExp(`^ssh://${USER}?${HOST}(?<port>:\\d+)?/${PATH}$`, "iu");
/** A lone letter before the colon is a Windows drive. */
const SCP_FORM = new RegExp(`^(?![a-z]:)${USER}?${HOST}:(?!//)${PATH}$`, "iu");
const SLASH_FORM = new RegExp(`^${USER}${HOST}/${PATH}$`, "iu");
const GIT_URL = new RegExp(`^git://${HOST}(?::\\d+)?/${PATH}$`, "iu");

/** The ways to try, in order. Refuses whatever git would read as a local path, a helper to run or an option. */
export function routesTo(repoURL: string): Route[] {
  const url = repoURL.trim();
  if (/^https?:\/\//i.test(url)) return overHttp(httpUrl(url));
  if (GIT_URL.test(url)) return [{ url, credentialed: false }];
  const { host, port, path = "" } = (SSH_URL.exec(url) ?? SCP_FORM.exec(url) ?? SLASH_FORM.exec(url))?.groups ?? {};
  if (!host) throw new RefusedError(`${shownUrl(url)} is not the HTTPS or SSH URL of a git repository`);
  const ssh = { url: SLASH_FORM.test(url) ? `ssh://${url}` : url, credentialed: true };
  // Argo CD has a deploy key, where a runner often has only a token, or needs nothing.
  return port ? [ssh] : [ssh, ...overHttp(httpUrl(`https://${host}/${path.replace(/^\//, "")}`))];
}

/** The scheme, host and port. */
export function serverOf({ url }: Route): string {
  const parsed = url.includes("://") ? URL.parse(url) : null;
  return parsed ? `${parsed.protocol}//${parsed.host}` : url.replace(/:[^\]]*$/, "");
}

/** Git gets the URL as we parsed it, so that the two cannot disagree about its host. */
function overHttp({ href, username }: URL): Route[] {
  const withLogins = { url: href, credentialed: true };
  return username ? [withLogins] : [{ url: href, credentialed: false }, withLogins];
}
