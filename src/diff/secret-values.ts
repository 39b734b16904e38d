import { SECRET_TYPE_LABEL } from "../argocd/secrets.ts";
import { dumpYaml } from "../kubernetes/yaml/index.ts";
import { isObject, type Json, type JsonObject, stringAt } from "../model/json.ts";
import { dataFieldsOf } from "./secret-object.ts";

export const CREDENTIAL_KEY = /pass|pwd|secret|token|key|credential|auth|salt|seed|dsn|(?<![a-z])(?:pin|pw)(?![a-z])/i;
/** Such a key only points at a credential. */
const REFERENCE_KEY = /(?:name|file|path|ref|enabled|type|method|mode|user)$/i;
export const KEYWORD = /^(?:true|false|null|none|yes|off|enabled|disabled|default)$/i;
/** A lower-case word, a small number, an address of the local machine: any manifest may hold these by chance. */
const COMMONPLACE = /^(?:[A-Z]?[a-z]{1,11}|[\d.]{1,7}|127\.0\.0\.1|.{1,5})$/s;
const SHORTEST_CREDENTIAL = 4;

/** Argo CD's cluster and repository Secrets keep these beside the credentials, and Applications repeat them. */
const ARGO_PUBLIC_KEYS = new Set(["name", "server", "url", "type", "project", "namespaces"]);

const ASSIGNMENT = /^[-\s]*(?:export )?["']?([\w./-]{1,80})["']?\s*[:=]\s*(?!\/\/)(.*)$/s;
const JSON_MEMBER = /"([\w./-]{1,80})"\s*:\s*"([^"\\]*(?:\\.[^"\\]*)*)"/g;
const URL_PASSWORD = /:\/\/[^\s:/@]{0,200}:([^\s/@]{1,500})@/g;
const BOILERPLATE = /^(?:-----(?:BEGIN|END) |[-\s]*(?:apiVersion|kind|name|namespace):|[a-zA-Z]+:$)/;
/** A shorter line that sets a commonplace value, such as `port: 25`, tells nothing. */
const TELLING_LINE = 16;

/** Every text that would give away one of a Secret's values. `publicNames` stand in the reports anyway. */
export function telltalesOf(secret: JsonObject, publicNames: ReadonlySet<string>): string[] {
  const isArgoRecord = stringAt(secret, "metadata", "labels", SECRET_TYPE_LABEL) !== undefined;
  const isTelling = (key: string, text: string): boolean => {
    if (namesCredential(key)) return text.length >= SHORTEST_CREDENTIAL && !KEYWORD.test(text);
    return text !== "" && !isCommonplace(text) && !publicNames.has(text);
  };
  return dataFieldsOf(secret).flatMap(([field, data]) =>
    leavesOf(field, data).flatMap(([key, written]) => {
      const decoded = field === "stringData" ? undefined : fromBase64(written);
      const value = decoded ?? written;
      const isPublic = isArgoRecord && ARGO_PUBLIC_KEYS.has(key);
      const parts = partsOf(value).filter((part) => isTelling(...part));
      const whole =
        !isPublic && isTelling(key, value.trim()) ? [written, value.trim(), ...base64Forms(value.trim())] : [];
      return [...whole, ...parts.map(([, text]) => text)].flatMap(quotedForms);
    }),
  );
}

export function namesCredential(key: string): boolean {
  return CREDENTIAL_KEY.test(key) && !REFERENCE_KEY.test(key);
}

export function isCommonplace(text: string): boolean {
  return COMMONPLACE.test(text);
}

function leavesOf(key: string, value: Json | undefined): [string, string][] {
  if (value === undefined || value === null) return [];
  if (Array.isArray(value)) return value.flatMap((item) => leavesOf(key, item));
  return isObject(value) ? Object.entries(value).flatMap((entry) => leavesOf(...entry)) : [[key, String(value)]];
}

/** Undefined for bytes that are no text, and for plain text put under `data` by mistake. */
export function fromBase64(written: string): string | undefined {
  if (!/^[A-Za-z0-9+/\s]*={0,2}\s*$/.test(written.trimEnd())) return undefined;
  const text = Buffer.from(written, "base64").toString();
  return text.includes("\uFFFD") ? undefined : text;
}

/** The pieces of a value that can stand elsewhere alone, each with its key: a file's lines, and the credentials in it. */
function partsOf(value: string): [string, string][] {
  const parts: [string, string][] = [];
  for (const [, password = ""] of value.matchAll(URL_PASSWORD)) parts.push(["password", password]);
  const addValue = (key: string, text: string): void => {
    if (CREDENTIAL_KEY.test(key) || looksRandom(text)) parts.push([key, text]);
  };
  for (const [, key = "", text = ""] of value.matchAll(JSON_MEMBER)) addValue(key, text);
  for (const line of value.split(/[\r\n]+/).map((text) => text.trim())) {
    if (BOILERPLATE.test(line)) continue;
    const [, key, text = ""] = ASSIGNMENT.exec(line) ?? [];
    const isAssignment = key !== undefined && /[^=]/.test(text);
    if (isAssignment) addValue(key, text.replace(/^["']|["']?[,;]?$/g, ""));
    const isSetting = isAssignment && line.length < TELLING_LINE && !/\d/.test(key) && isCommonplace(text);
    if (line !== value.trim() && !isSetting) parts.push(["", line]);
  }
  return parts;
}

function looksRandom(text: string): boolean {
  return /^[\w+/=-]{12,}$/.test(text) && /\d/.test(text) && /[a-z]/i.test(text);
}

/** Inside a longer encoded text a value can start at any of three offsets, and its first and last letters vary. */
export function base64Forms(value: string): string[] {
  const bytes = Buffer.from(value);
  const inner = [0, 1, 2].map((skip) =>
    bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3)).toString("base64"),
  );
  return [bytes.toString("base64"), ...inner.filter((text) => text.length >= 8)];
}

/** As it may stand in a field (plain, in JSON, in a URL), and as a diff or a message may then quote that field. */
function quotedForms(text: string): string[] {
  if (/^[\w.-]*$/.test(text)) return [text];
  const inGoJson = inJson(text).replace(/[<>&]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`);
  const inFields = new Set([text, inJson(text), inGoJson, encodeURIComponent(Buffer.from(text).toString())]);
  return [...inFields].flatMap((form) => [form, inJson(form), inYaml(form), form.replaceAll("'", "''")]);
}

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** YAML escapes more than JSON does, though only outside ASCII's printable characters. A leading tab forces quotes. */
function inYaml(text: string): string {
  return /^[ -~\n]*$/.test(text) ? inJson(text) : dumpYaml(`\t${text}`).slice('"\\t'.length, -'"\n'.length);
}
