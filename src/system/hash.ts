import { createHash } from "node:crypto";
import { toJsonText } from "../support/json.ts";

/** The SHA-256 of a value's JSON, in hex. Used for cache keys. */
export function hashOf(value: unknown): string {
  return createHash("sha256").update(toJsonText(value)).digest("hex");
}
