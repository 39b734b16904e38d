import fs from "node:fs";
import path from "node:path";
import type { Host } from "../../model/host.ts";
import type { ToolName } from "../../model/sources.ts";
import { memoize } from "../../support/memo.ts";
import { writeAtomically } from "../../system/cache-files.ts";
import { hashOf } from "../../system/hash.ts";
import { runProcess } from "../../system/process.ts";
import { findProgram, isExecutable } from "../../system/programs.ts";

const PROBES: Record<ToolName, { args: string[]; version: RegExp }> = {
  helm: { args: ["version", "--short"], version: /^v?(\d+\.\d+(?:\.\d+)?)/m },
  kustomize: { args: ["version"], version: /^(?:\{Version:)?(?:kustomize\/)?v?(\d+\.\d+\.\d+)/m },
  // The C++ jsonnet prints numbers and errors differently from the Go one that Argo CD embeds.
  jsonnet: { args: ["--version"], version: /\(Go implementation\) v?(\d+\.\d+\.\d+)/ },
};
const PROBE_TIMEOUT_MS = 30_000;
/** Anything smaller than a Go program is a wrapper. */
const SMALLEST_PROGRAM_BYTES = 2 ** 20;

const lookups = new WeakMap<Host, Map<string, Promise<string | undefined>>>();

/** The version of a renderer, or undefined if the file is not that renderer. A warm run starts no process for it. */
export async function versionOf(name: ToolName, file: string, host: Host): Promise<string | undefined> {
  if (!isExecutable(file)) return undefined;
  const note = noteFor(name, file, host);
  if (note === undefined) return probe(name, file, host);
  const byNote = memoize(lookups, host, () => new Map<string, Promise<string | undefined>>());
  return memoize(byNote, note, async () => {
    const noted = await fs.promises.readFile(note, "utf8").catch(() => "");
    if (/^[\d.]+\n$/.test(noted)) return noted.trim();
    const version = await probe(name, file, host);
    if (version) await writeAtomically(note, `${version}\n`).catch(() => undefined);
    return version;
  });
}

/** Starts to look up a program on PATH that may be needed soon, if the answer can be kept. */
export function lookAhead(name: ToolName, host: Host): void {
  const file = findProgram(name, host.env);
  if (file && noteFor(name, file, host)) versionOf(name, file, host).catch(() => undefined);
}

/** Where the cache keeps a program's version. None for a version manager's shim, which stays the same as that changes. */
function noteFor(name: ToolName, file: string, host: Host): string | undefined {
  const real = fs.realpathSync(file);
  const { size, mtimeMs } = fs.statSync(real);
  if (size < SMALLEST_PROGRAM_BYTES || !path.basename(real).includes(name)) return undefined;
  return path.join(host.cacheDir, "renderers", "versions", hashOf([name, real, size, mtimeMs]));
}

async function probe(name: ToolName, file: string, host: Host): Promise<string | undefined> {
  const options = { cwd: host.scratch, env: host.env, signal: host.signal, timeoutMs: PROBE_TIMEOUT_MS };
  const finished = await runProcess(file, PROBES[name].args, options).catch(() => host.signal.throwIfAborted());
  return finished?.code === 0 ? PROBES[name].version.exec(finished.stdout.toString())?.[1] : undefined;
}
