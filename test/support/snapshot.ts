import { openRepository } from "../../src/git/repository.ts";
import { type HostOptions, openHost } from "../../src/system/host.ts";
import type { Files } from "./files.ts";
import { createRepository, git } from "./repository.ts";
import { afterEachFile } from "./file-end.ts";

const hosts: { close(): void }[] = [];
afterEachFile(() => hosts.splice(0).forEach((host) => host.close()));

/** A host that is closed when the test file ends. */
export function testHost(options: Partial<HostOptions> = {}) {
  const host = openHost({ env: process.env, offline: true, ...options });
  hosts.push(host);
  return host;
}

/** A snapshot of a real commit that holds these files. */
export async function snapshotOf(files: Files, host = testHost()) {
  const directory = createRepository(files);
  const repository = await openRepository(directory, host);
  return repository.snapshot(git(directory, "rev-parse", "HEAD"));
}
