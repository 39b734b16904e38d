import path from "node:path";
import type { Host } from "../model/host.ts";
import type { Binaries, Binary, ToolName } from "../model/sources.ts";
import { messageOf, NotEvaluatedError } from "../support/errors.ts";
import { memoize } from "../support/memo.ts";
import { findProgram, programsOnPath } from "../system/programs.ts";
import { lookAhead, versionOf } from "./renderers/installed.ts";
import { executableName, type Platform, releaseOf, shippedVersion } from "./renderers/releases.ts";

export interface BinariesOptions {
  readonly host: Host;
  /** Used whatever their version. A bare name is looked up on PATH. */
  readonly paths?: Partial<Record<ToolName, string>>;
  /** Default: this machine's. */
  readonly platform?: Platform;
}

interface Search {
  readonly name: ToolName;
  readonly expected: string;
  readonly host: Host;
  readonly platform: Platform;
}

/**
 * Takes a configured path; else one on PATH with the major and minor version that Argo CD ships; else downloads that
 * version; else, when it cannot be had, the nearest version on PATH.
 */
export function openBinaries(options: BinariesOptions): Binaries {
  const { host, paths = {}, platform = { os: process.platform, arch: process.arch } } = options;
  const searches = new Map<string, Promise<Binary>>();
  const found: Binary[] = [];
  // A run begins by reading git, which leaves a core idle.
  for (const name of ["helm", "kustomize"] as const) if (!paths[name]) lookAhead(name, host);
  return {
    find(name, argocdVersion) {
      const search = { name, expected: shippedVersion(name, argocdVersion), host, platform };
      return memoize(searches, `${name} ${search.expected}`, async () => {
        const binary = await (paths[name] ? configured(paths[name], search) : discover(search));
        found.push(binary);
        return binary;
      });
    },
    used: () => found.toSorted((a, b) => `${a.name} ${a.expected}`.localeCompare(`${b.name} ${b.expected}`, "en")),
  };
}

async function configured(given: string, search: Search): Promise<Binary> {
  const binary = await inspect(path.resolve(findProgram(given, search.host.env) ?? given), search);
  if (binary) return binary;
  throw new NotEvaluatedError(`${given} is not a working ${productOf(search.name)}`, {
    reason: "binary",
    remedy: `Correct the path given for ${search.name}, or leave it out.`,
  });
}

async function discover(search: Search): Promise<Binary> {
  const others: Binary[] = [];
  for (const file of programsOnPath(executableName(search.name, search.platform), search.host.env)) {
    const binary = await inspect(file, search);
    if (binary && distance(binary) === 0) return binary;
    if (binary) others.push(binary);
  }
  const result = await downloaded(search);
  if (!("problem" in result)) return result;
  const [nearest] = others.sort((a, b) => distance(a) - distance(b));
  if (nearest) return nearest;
  const product = productOf(search.name);
  throw new NotEvaluatedError(`${product} is not on PATH, and could not be downloaded: ${result.problem}`, {
    reason: "binary",
    remedy: `Install ${product} ${search.expected}, or let wetdiff download it (WETDIFF_DOWNLOAD_MIRROR names a mirror).`,
  });
}

async function downloaded(search: Search): Promise<Binary | { problem: string }> {
  const { name, expected, host, platform } = search;
  const folder = path.join(host.cacheDir, "renderers", `${name}-${expected}-${platform.os}-${platform.arch}`);
  const file = path.join(folder, executableName(name, platform));
  const cached = await inspect(file, search);
  if (cached) return cached;
  if (host.offline) return { problem: "this run is offline" };
  try {
    const { install } = await import("./renderers/install.ts");
    await install(releaseOf(name, expected, platform), file, host).finally(host.observer.task("fetch", name));
  } catch (error) {
    host.signal.throwIfAborted();
    // A checksum mismatch is always reported, never covered by a fallback.
    if (error instanceof NotEvaluatedError && error.reason === "binary") throw error;
    return { problem: messageOf(error) };
  }
  return (await inspect(file, search)) ?? { problem: "the download does not run on this machine" };
}

async function inspect(file: string, { name, expected, host }: Search): Promise<Binary | undefined> {
  const version = await versionOf(name, file, host);
  return version === undefined ? undefined : { name, path: file, version, expected };
}

/** Zero for the expected major and minor version. Any other major is further than any other minor. */
function distance({ version, expected }: Binary): number {
  const rank = (text: string): number => text.split(".", 2).reduce((sum, part) => sum * 1000 + Number(part), 0);
  return Math.abs(rank(version) - rank(expected));
}

function productOf(name: ToolName): string {
  return name === "jsonnet" ? "go-jsonnet" : name;
}
