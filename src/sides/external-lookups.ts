import type { Binaries, Binary, Fetched, Sources } from "../model/sources.ts";
import { asFault } from "../support/errors.ts";
import { toJsonText } from "../support/json.ts";
import { hashOf } from "../system/hash.ts";

type Outside = Sources & Pick<Binaries, "find">;
type Result = Fetched | Buffer | Binary;

/** One request for something outside the commit, such as a branch's tip or a chart's newest version, with a digest of the answer. */
export interface Lookup {
  readonly method: keyof Outside;
  readonly args: readonly unknown[];
  readonly answer: string;
}

/** Records a run's lookups. A cached result is used only if a later run gets the same answers. */
export interface ExternalLookups {
  watchSources(sources: Sources, end: "base" | "head"): Sources;
  watchBinaries(binaries: Binaries): Binaries;
  /**
   * The lookups whose answers could change. Undefined if the head made one that the base did not, and nothing may then be
   * cached: the base may have reused the head's result, and a later run must not fetch a URL that a pull request chose.
   */
  all(): Lookup[] | undefined;
  tookCredentials(): boolean;
}

export function openExternalLookups(): ExternalLookups {
  const lookups = { base: new Map<string, Lookup>(), head: new Map<string, Lookup>() };
  const seen = { base: new WeakSet<Promise<Result>>(), head: new WeakSet<Promise<Result>>() };
  let credentialed = false;

  function watch<A extends unknown[], R extends Result>(
    end: "base" | "head",
    method: keyof Outside,
    ask: (...args: A) => Promise<R>,
  ): (...args: A) => Promise<R> {
    return (...args) => {
      const asked = ask(...args);
      if (seen[end].has(asked)) return asked;
      seen[end].add(asked);
      const note = (result: Result | Error): void => {
        credentialed ||= "credentialed" in result && result.credentialed;
        if (!isImmutable(result, args))
          lookups[end].set(toJsonText([method, args]), { method, args, answer: digestOf(result) });
      };
      asked.then(note, note);
      return asked;
    };
  }

  return {
    watchSources: (sources, end) => ({
      git: watch(end, "git", sources.git.bind(sources)),
      chart: watch(end, "chart", sources.chart.bind(sources)),
      artifact: watch(end, "artifact", sources.artifact.bind(sources)),
      download: watch(end, "download", sources.download.bind(sources)),
    }),
    watchBinaries: (binaries) => ({ ...binaries, find: watch("base", "find", binaries.find.bind(binaries)) }),
    all: () =>
      [...lookups.head.keys()].every((key) => lookups.base.has(key)) ? [...lookups.base.values()] : undefined,
    tookCredentials: () => credentialed,
  };
}

/** Makes each lookup again, and tells whether every answer is the same. */
export async function stillHold(lookups: readonly Lookup[], outside: Outside): Promise<boolean> {
  const checks = lookups.map(async ({ method, args, answer }) => {
    const ask = outside[method] as (...given: unknown[]) => Promise<Result>;
    // JSON has made null of an argument that was left out.
    return digestOf(await ask(...args.map((arg) => arg ?? undefined)).catch(asFault)) === answer;
  });
  return (await Promise.all(checks)).every(Boolean);
}

/** Whether the answer can never change: the side itself, or a commit or chart version that was asked for by its exact name. */
function isImmutable(result: Result | Error, args: readonly unknown[]): boolean {
  if (!("snapshot" in result) || result.missingSubmodules?.size) return false;
  const [first, second] = args as [{ version?: string }, unknown];
  return result.local === "side" || [first.version, second].includes(result.revision);
}

function digestOf(result: Result | Error): string {
  if (result instanceof Error) return result.message;
  if ("snapshot" in result) return toJsonText([result.revision, result.branch, result.missingSubmodules?.size]);
  return Buffer.isBuffer(result) ? hashOf(result.toString("latin1")) : result.version;
}
