import { base64RunsIn, ESCAPINGS, unescape } from "./encodings.ts";
import { type KeyRole, MAY_NAME_CREDENTIAL, roleOfKey } from "./keys.ts";
import { loginsIn } from "./logins.ts";
import {
  hasRandomWord,
  isGeneratedName,
  isName,
  isPlaceholder,
  isPlainLocation,
  isSettingValue,
  isWord,
} from "./shapes.ts";

/**
 * Where a text stands, which decides how much of it is secret. An `entry` of a Secret is, unless it is plainly a
 * setting. In a `file` inside a Secret most lines are settings. In a `spec` only what is named a credential counts.
 */
export type TextOrigin = "entry" | "file" | "spec";

/** No shorter value is searched for. */
export const SHORTEST_VALUE = 4;
const MOST_BASE64_LAYERS = 3;

const ASSIGNMENT = /^(?:export )?["']?([\w./-]{1,80})["']?\s*(?:=|:(?=[\s"']|$))\s*(.*)$/s;
/** `key=value` or `key: value` anywhere in a line. The value is only looked at, since it may hold the next key. */
const PAIR =
  /(?<![\w./-])([\w./-]{1,80})(["']?\s*(?:=>|[:=])\s*)(?=("(?:[^"\\]|\\.){1,2000}"|'(?:[^']|''){1,2000}'|[^\s"',;&\]}]{1,2000}))/g;
const XML_ELEMENT = /<([\w.-]{1,80})>([^<]{1,2000})</g;
/** Credentials that no `key=value` marks, with how sure each pattern is. */
const UNNAMED_CREDENTIALS: readonly [RegExp, KeyRole][] = [
  // A flag, a line of .netrc or redis.conf, an Authorization header.
  [
    /(?:--[\w-]{0,40}(?:token|secret|key|password)|(?:^|login \S+ )password|requirepass|masterauth|\bBearer|\bBasic) +["']?([^\s"':=][^\s"']*)/gi,
    "credential-or-name",
  ],
  // A connection string of ODBC or ADO.NET, in which only a semicolon ends a value.
  [/;\s*(?:password|pwd)=([^;]{1,200});/gi, "credential"],
  // A data source name with no scheme, as the drivers of MySQL and then Oracle take it.
  [/(?<![\w./-])[\w.-]{1,80}:(?!\/\/|\s)(.{1,200})@(?:tcp|unix)\(/g, "credential"],
  [/(?<![\w./-])[\w.-]{1,80}[:/](?!\/)([^\s:]{1,200})@(?!sha256:)(?:\/|[\w.-]+[:/])/g, "credential-or-name"],
];

/** The secret values in a text whose key has this role: the text itself or its lines, and the credentials inside. */
export function secretValuesInText(text: string, role: KeyRole, origin: TextOrigin, depth = 0): string[] {
  const lines = text.trim().split(/\s*[\r\n]\s*/);
  const [first = ""] = lines;
  const isFile = lines.length > 1 || (role !== "credential" && /^[{[]["{]|^[\w.-]+: /.test(first));
  const inner = origin === "spec" ? origin : "file";
  const own = isFile ? lines.flatMap((line) => valuesOfLine(line, role, inner)) : keep(first, role, origin);
  if (origin === "spec" && own.length === 0 && !MAY_NAME_CREDENTIAL.test(text) && !text.includes("@")) return [];

  const parts = lines.flatMap((line) => credentialsInLine(line, inner));
  if (!isFile && origin !== "spec")
    parts.push(...valuesOfLine(first, "unknown", inner).filter((part) => part !== first));
  const found = [...new Set([...own, ...parts])].flatMap(withUnescaped);
  if (depth === MOST_BASE64_LAYERS) return found;
  const decoded = base64RunsIn(origin === "spec" ? found.join(" ") : text).flatMap((run) => {
    // `user:password` is how basic authentication and a registry's `auth` are encoded.
    const password = /^[\w.@$-]+:(\S.*)$/.exec(run.decoded)?.[1];
    if (password !== undefined) return keep(password, "credential", inner);
    return secretValuesInText(run.decoded, run.end - run.start === first.length ? role : "unknown", inner, depth + 1);
  });
  return [...found, ...decoded];
}

/** A value that was read out of a longer text may have been escaped for it. */
function withUnescaped(value: string): string[] {
  const forms = new Set([value, ...ESCAPINGS.map((escaping) => unescape(value, escaping))]);
  return [...forms].filter((form) => form.length >= SHORTEST_VALUE);
}

/** The text, if it is a secret value. */
function keep(text: string, role: KeyRole, origin: TextOrigin): string[] {
  return text.length >= SHORTEST_VALUE && isSecretValue(text, role, origin) && !isPlaceholder(text) ? [text] : [];
}

function isSecretValue(text: string, role: KeyRole, origin: TextOrigin): boolean {
  if (role === "credential") return !isPlainLocation(text);
  if (origin === "spec" && role !== "credential-or-name") return false;
  if (isSettingValue(text) || (origin === "spec" && isGeneratedName(text))) return false;
  if (hasRandomWord(text)) return true;
  if (role === "setting") return origin === "entry" && text.includes("://");
  if (role === "credential-or-name") return origin === "entry" || !(isName(text) || /\s|^[[{]/.test(text));
  if (origin === "entry") return !isWord(text) || text.length >= 12;
  const isSentence = /^\p{L}+(?:,? [\p{L}\d]+){4,}\.?$/u.test(text);
  return isSentence || (/^[\w+=!@#$%^&*-]{12,}$/.test(text) && /\d/.test(text) && /[a-z]/i.test(text) && !isName(text));
}

/** One line of a file. Only the lines of a credential, such as a private key, are secret whatever they hold. */
function valuesOfLine(line: string, fileRole: KeyRole, origin: TextOrigin): string[] {
  if (line.startsWith("-----")) return [];
  const item = line.replace(/^(?:- +)+/, "");
  const [, key, value = ""] = ASSIGNMENT.exec(item) ?? [];
  if (key === undefined || /^=+$/.test(value) || hasRandomWord(key))
    return keep(unquoted(item), fileRole === "credential" ? fileRole : "unknown", origin);
  return keep(unquoted(value), roleOfKey(key), origin);
}

/** What stands in a URL, a connection string, a command line, or JSON or XML on one line. */
function credentialsInLine(line: string, origin: TextOrigin): string[] {
  const found = loginsIn(line).flatMap(({ start, end }) => keep(line.slice(start, end), "credential", origin));
  for (const [, key = "", separator, value = ""] of line.matchAll(PAIR)) {
    const role = roleOfKey(key);
    // A bare colon also parts a host from its port, and the fields of an ARN.
    if (separator !== ":" || role === "credential") found.push(...keep(unquoted(value), role, origin));
  }
  for (const [, key = "", value = ""] of line.matchAll(XML_ELEMENT)) found.push(...keep(value, roleOfKey(key), origin));
  for (const [pattern, role] of UNNAMED_CREDENTIALS)
    for (const [, value = ""] of line.matchAll(pattern)) found.push(...keep(value, role, origin));
  if (origin === "file") found.push(...line.split(/[\s"'`:@/,;&?=()<>[\]{}\\]+/).filter(isToken));
  return found;
}

/** Random enough to be secret with no key to say so. */
function isToken(text: string): boolean {
  const isMixed = /[A-Z]/.test(text) && /[a-z]/.test(text);
  return text.length >= (isMixed ? 10 : 20) && hasRandomWord(text) && !isSettingValue(text.toLowerCase());
}

function unquoted(text: string): string {
  return /^(["'])(.*)\1[,;]?$/s.exec(text)?.[2] ?? text;
}
