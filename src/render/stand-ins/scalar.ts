import { type Json, toJsonText } from "../../support/json.ts";

/** A field that a program takes as a string, though YAML may have made a number of it, as of `version: 1.2`. */
export function asString(value: Json | undefined): string {
  return typeof value === "string" ? value : value === undefined || value === null ? "" : toJsonText(value);
}
