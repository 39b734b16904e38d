// Files that SOPS encrypted. wetdiff has no key, so the ciphertext stands in for each value.

import { dumpYaml, parseYaml } from "../kubernetes/yaml/index.ts";
import { unlessFault } from "../support/errors.ts";
import { isObject, type JsonObject } from "../support/json.ts";
import { type Input, inputFrom, textOf } from "./inputs.ts";

export function isCiphertext(value: unknown): boolean {
  return typeof value === "string" && value.startsWith("ENC[");
}

/** Decrypting removes the `sops` key, which changes with every edit to the file. */
export function withoutSopsKey(document: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(document).filter(([key]) => key !== "sops"));
}

/** A values file as `sops --decrypt` would print it, but with its ciphertext. Any other file is given back as it is. */
export async function asIfDecrypted(file: Input): Promise<Input> {
  const text = await textOf(file);
  const document = unlessFault(() => parseYaml(text));
  if (!isObject(document) || !isObject(document.sops)) return file;
  return { ...inputFrom(file.path, dumpYaml(withoutSopsKey(document))), fetched: file.fetched };
}
