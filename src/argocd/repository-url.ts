import { memoize } from "../support/memo.ts";
import { sharedCache } from "../support/shared-cache.ts";

// Mirrors Argo CD v3.5.1: util/git/git.go.
// Mirrors Go 1.26: src/net/url/url.go.

const DEFAULT_PORTS = new Map(Object.entries({ http: "80", https: "443", ssh: "22", git: "9418" }));
/** The other hosts and paths under which the large providers serve the same repositories. */
const ALIASES: readonly (readonly [RegExp, string])[] = [
  [/^(?:ssh|altssh|www)\.(github\.com|gitlab\.com|bitbucket\.org)(?::443)?\//, "$1/"],
  [/^(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com\/v3\/([^/]+\/[^/]+)\//, "dev.azure.com/$1/_git/"],
  [/^([^./]+)\.visualstudio\.com\/(?:defaultcollection\/)?/, "dev.azure.com/$1/"],
  // The project may be left out where the repository has its name.
  [/^(dev\.azure\.com\/[^/]+)\/_git\/([^/]+)$/, "$1/$2/_git/$2"],
];
const identities = sharedCache<string, string>();

/** `host/path`: equal for every spelling of one repository, whatever its scheme, user, case, default port, `.git` or provider's alias. */
export function repositoryIdentity(url: string): string {
  return memoize(identities, url, () => {
    const text = url.trim().toLowerCase();
    const [, scheme, rest = text] = /^(?:git\+)?([a-z][a-z0-9+.-]*):\/\/(.*)$/s.exec(text) ?? [];
    const slash = rest.includes("/") ? rest.indexOf("/") : rest.length;
    const authority = rest.slice(rest.lastIndexOf("@", slash) + 1, slash);
    const [, host = authority, afterColon = ""] = /^(\[.*\]|[^:]*):(.*)$/s.exec(authority) ?? [];
    // In the scp form, what follows the colon starts the path.
    const isPort = scheme !== undefined && /^\d+$/.test(afterColon);
    const port = isPort && afterColon !== DEFAULT_PORTS.get(scheme) ? `:${afterColon}` : "";
    const names = `${isPort ? "" : afterColon}${rest.slice(slash)}`.split("/").filter(Boolean);
    const written = [host + port, ...names].join("/").replace(/\/?\.git$/, "");
    return ALIASES.reduce((identity, [alias, usual]) => identity.replace(alias, usual), written);
  });
}

/**
 * Argo CD's own, much weaker, normal form, by which projects and repository Secrets match a URL: SSH never equals HTTPS,
 * and a user, a default port and a final `/` all count. What Go's `url.Parse` refuses becomes "".
 */
export function normalizeGitUrl(url: string): string {
  let text = url.trim().toLowerCase();
  if (/^[^/:]*@[^@]+$/.test(text)) text = `ssh://${text.replace(":", "/")}`;
  return (reprintAsGo(text.replace(/\.git$/, "")) ?? "").replace(/^ssh:\/\//, "");
}

/** What Go prints for a URL that it has parsed; undefined if it does not parse. */
function reprintAsGo(url: string): string | undefined {
  const [, head = "", query = "", fragment = ""] = /^([^?#]*)([^#]*)(?:#(.*))?$/s.exec(url) ?? [];
  if (/[^ -~\u0080-\u{10ffff}]/u.test(head + query)) return undefined;
  const scheme = /^[a-z][a-z0-9+.-]*:/.exec(head)?.[0] ?? "";
  const rest = head.slice(scheme.length);
  const tail = query + (fragment && `#${fragment}`);
  if (scheme && !rest.startsWith("/")) return head + tail;
  if (!scheme && /^[^/]*:/.test(rest)) return undefined;
  const [, authority, path = rest] = /^\/\/([^/]*)(.*)$/s.exec(rest) ?? [];
  const origin = authority === undefined ? "" : reprintAuthority(authority);
  if (origin === undefined || hasBadEscape(path)) return undefined;
  // A path is kept as written only if none of it needs escaping. Otherwise `*` and its like are escaped too.
  const isKept = /^[\w.~$&+,/:;=@!'()*[\]%-]*$/.test(path);
  return scheme + origin + (isKept ? path : escapeAllBut(path, /[\w.~$&+,/:;=@-]/)) + tail;
}

function reprintAuthority(authority: string): string | undefined {
  const at = authority.lastIndexOf("@");
  const [user, host] = [authority.slice(0, Math.max(at, 0)), authority.slice(at + 1)];
  if (!/^[\w.~!$&'()*+,;=:%@-]*$/.test(user) || hasBadEscape(user)) return undefined;
  if (/[ %/?\\^`{|}]/.test(host)) return undefined;
  const isAddress = host.startsWith("[");
  if (isAddress ? !/^\[[\da-f:.]+\](:\d*)?$/.test(host) : !/^[^:[]*(:\d*)?$/.test(host)) return undefined;
  const credentials = user.split(/:(.*)/s, 2).map((part) => escapeAllBut(part, /[\w.~$&+,;=-]/));
  return `//${at < 0 ? "" : `${credentials.join(":")}@`}${escapeAllBut(host, /[!-~]/)}`;
}

function hasBadEscape(text: string): boolean {
  return /%(?![\da-f]{2})/.test(text);
}

/** Decodes the text's escapes, then escapes each byte that is not `plain`. */
function escapeAllBut(text: string, plain: RegExp): string {
  return Buffer.from(text)
    .toString("latin1")
    .replace(/%([\da-f]{2})|./gs, (whole, hex: string | undefined) => {
      const byte = hex ? String.fromCharCode(parseInt(hex, 16)) : whole;
      return plain.test(byte) ? byte : `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
    });
}
