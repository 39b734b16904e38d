import { randomUUID } from "node:crypto";
import * as core from "@actions/core";

/** Logs text that holds users' words. The runner obeys `::name::` and `##[name]` in a log, unless told to stop. */
export function logUntrusted(text: string): void {
  const resume = randomUUID();
  core.info(`::stop-commands::${resume}\n${text}\n::${resume}::`);
}
