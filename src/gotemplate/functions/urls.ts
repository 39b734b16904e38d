import { fromByteString, hex, toByteString } from "../bytes.ts";
import { fail } from "../errors.ts";
import { fn, type Functions } from "../signature.ts";
import { type Dict, entryOf, typeOf } from "../values.ts";

// Go's net/url, which unlike the URL class normalises nothing: case, ports and `..` all stay.
// Mirrors sprig v3.3.0: url.go.
// Mirrors Go 1.26: src/net/url/url.go.

const PARTS = /^(?:([a-z][a-z\d+.-]*):)?([^?#]*)(?:\?([^#]*))?(?:#([^]*))?$/i;
const HOST = /^(?:\[([^\]]*)\]|([^[]*?))(?::\d*)?$/;

/** The punctuation that each part may hold unescaped. */
const KEPT = { path: "$&+,/:;=@", fragment: "$&+,/:;=?@!()*", user: "$&+,;=", host: "!$&'()*+,;=:[]<>\"" };

export function urlFunctions(): Functions {
  return { urlParse: fn(["string"], parseUrl), urlJoin: fn(["dict"], joinUrl) };
}

export function percentEncode(text: string, kept: string): string {
  return toByteString(text).replace(/[^\w.~-]/g, (byte) =>
    kept.includes(byte) ? byte : `%${hex(byte.charCodeAt(0), 2).toUpperCase()}`,
  );
}

function percentDecode(text: string): string {
  const bytes = toByteString(text).replace(/%([\da-f]{2})?/gi, (_, code?: string) =>
    String.fromCharCode(Number.parseInt(code ?? refuse("invalid URL escape"), 16)),
  );
  return fromByteString(bytes);
}

function refuse(reason: string): never {
  return fail(`unable to parse url: ${reason}`);
}

function parseUrl(url: string): Dict {
  if (/^[^#]*[\0-\x1f\x7f]/.test(url)) refuse("invalid control character in URL");
  const [, scheme = "", rest = "", query = "", fragment = ""] = PARTS.exec(url) ?? [];
  if (!scheme && /^[^/]*:/.test(rest)) refuse("first path segment in URL cannot contain colon");
  const isOpaque = scheme !== "" && !rest.startsWith("/");
  const hasAuthority = rest.startsWith("//") && (scheme !== "" || !rest.startsWith("///"));
  const [, authority = "", path = rest] = (hasAuthority && /^\/\/([^/]*)([^]*)$/.exec(rest)) || [];
  const at = authority.lastIndexOf("@");
  return {
    scheme: scheme.toLowerCase(),
    userinfo: at < 0 ? "" : normaliseUser(authority.slice(0, at)),
    ...parseHost(authority.slice(at + 1), scheme),
    path: isOpaque ? "" : percentDecode(path),
    opaque: isOpaque ? rest : "",
    query,
    fragment: percentDecode(fragment),
  };
}

function parseHost(written: string, scheme: string): Dict {
  const [, address, name] = HOST.exec(written) ?? refuse("invalid host");
  const hasExtraColon = name?.includes(":") && (/^https?$/i.test(scheme) || !/:\d*$/.test(written));
  if (hasExtraColon) refuse("invalid port after host");
  if (/[ \\^`{|}]|%(?!25)[0-7]/.test(written)) refuse("invalid character in host name");
  if (address !== undefined && !/^[\da-f.]*(?::[\da-f.]*){2,}(?:%25.+)?$/i.test(address)) refuse("invalid IP-literal");
  return { host: percentDecode(written), hostname: percentDecode(address ?? name ?? "") };
}

function normaliseUser(userinfo: string): string {
  if (/[^\w.:~!$&'()*+,;=%@-]/.test(userinfo)) refuse("invalid userinfo");
  const [, user = "", password] = /^([^:]*)(?::(.*))?$/.exec(userinfo) ?? [];
  const parts = password === undefined ? [user] : [user, password];
  return parts.map((part) => percentEncode(percentDecode(part), KEPT.user)).join(":");
}

function joinUrl(dict: Dict): string {
  const part = (key: string): string => {
    const value = entryOf(dict, key);
    if (value === undefined) return "";
    return typeof value === "string" ? value : fail(`${key} must be of type string, but is ${typeOf(value)}`);
  };
  const [scheme, query, fragment] = [part("scheme"), part("query"), part("fragment")];
  const user = part("userinfo") && `${normaliseUser(part("userinfo"))}@`;
  const host = percentEncode(part("host"), KEPT.host);
  let path = part("path") === "*" ? "*" : percentEncode(part("path"), KEPT.path);
  if (host && path && !path.startsWith("/")) path = `/${path}`;
  const authority = host || user || (scheme && path) ? `//${user}${host}` : "";
  // A colon in the first segment would be read as the end of a scheme.
  if (!scheme && !authority && /^[^/]*:/.test(path)) path = `./${path}`;
  const tail = (query && `?${query}`) + (fragment && `#${percentEncode(fragment, KEPT.fragment)}`);
  return (scheme && `${scheme}:`) + (part("opaque") || authority + path) + tail;
}
