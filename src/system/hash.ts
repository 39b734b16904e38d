import { hash } from "node:crypto";
import { toJsonText } from "../support/json.ts";

/** The SHA-256 of a value's JSON, in hex. Used for cache keys. */
export function hashOf(value: unknown): string {
  return hash("sha256", toJsonText(value));
}
