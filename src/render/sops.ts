// Files that SOPS encrypted. wetdiff has no key, so the ciphertext stands in for each value.

import { dumpYaml, parseYaml } from "../kubernetes/yaml/index.ts";
import { unlessFault } from "../support/errors.ts";
import { isObject, type Json, type JsonObject } from "../support/json.ts";
import { type Input, inputFrom, textOf } from "./inputs.ts";

const CIPHERTEXT = /^ENC\[AES256_GCM,data:([^,]*),.*,type:(\w+)\]$/;

export function isCiphertext(value: unknown): boolean {
  return typeof value === "string" && value.startsWith("ENC[");
}

/** Decrypting removes the `sops` key, which changes with every edit to the file. */
export function withoutSopsKey(document: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(document).filter(([key]) => key !== "sops"));
}

/** The type and the length in bytes of the value behind a ciphertext. SOPS hides neither. */
export function plaintextShapeOf(value: Json): { readonly type: string; readonly length: number } | undefined {
  const [, data = "", type] = CIPHERTEXT.exec(typeof value === "string" ? value : "") ?? [];
  return type ? { type, length: Buffer.byteLength(data, "base64") } : undefined;
}

/** A copy in which `replace` gives each value that is no map or list. */
export function replacingScalars(value: Json, replace: (scalar: Json) => Json): Json {
  if (Array.isArray(value)) return value.map((item) => replacingScalars(item, replace));
  if (!isObject(value)) return replace(value);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, replacingScalars(item ?? null, replace)]));
}

/** The length of a boolean tells its value. As ciphertext, it would always count as true. */
function withPlainBoolean(value: Json): Json {
  const shape = plaintextShapeOf(value);
  return shape?.type === "bool" ? shape.length === "true".length : value;
}

/** A values file as `sops --decrypt` would print it, but with its ciphertext. Any other file is given back as it is. */
export async function asIfDecrypted(file: Input): Promise<Input> {
  const text = await textOf(file);
  const document = unlessFault(() => parseYaml(text));
  if (!isObject(document) || !isObject(document.sops)) return file;
  return {
    ...inputFrom(file.path, dumpYaml(replacingScalars(withoutSopsKey(document), withPlainBoolean))),
    fetched: file.fetched,
  };
}
