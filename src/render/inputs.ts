import { hash } from "node:crypto";
import type { Host } from "../model/host.ts";
import type { TreeEntry } from "../model/snapshot.ts";
import type { Fetched } from "../model/sources.ts";
import type { Location } from "../support/errors.ts";
import { memoize } from "../support/memo.ts";
import { sharedCache } from "../support/shared-cache.ts";

/** Something that a render depends on: a file, a symlink, a path that is absent, or text from elsewhere. */
export interface Input {
  /** Equal ids mean equal content. */
  readonly id: string;
  /** From the root of `fetched`; else a name for messages. */
  readonly path: string;
  readonly fetched?: Fetched;
  /** A symlink's target. */
  readonly target?: string;
  /** Empty for a symlink, a directory or an absent path. */
  read(): Promise<Buffer>;
}

/** The files to write to disk for a renderer, by path. */
export type Layout = ReadonlyMap<string, Input>;

const NO_BYTES = Buffer.alloc(0);

export function inputAt(fetched: Fetched, path: string): Input {
  const entry = fetched.snapshot.entry(path);
  return entry ? inputOf(fetched, entry) : { id: "absent", path, fetched, read: async () => NO_BYTES };
}

export function inputOf(fetched: Fetched, entry: TreeEntry): Input {
  const { snapshot } = fetched;
  return {
    id: entry.id,
    path: entry.path,
    fetched,
    target: entry.kind === "symlink" ? snapshot.links.get(entry.path) : undefined,
    read: async () => (entry.kind === "file" ? snapshot.read(entry) : NO_BYTES),
  };
}

/** Inline values, a download, or a file that we rewrote. */
export function inputFrom(name: string, content: string | Buffer): Input {
  return { id: hash("sha256", content), path: name, read: async () => Buffer.from(content) };
}

/** Like Argo CD, takes a file for UTF-8 unless its byte order mark says UTF-16. */
export const textOf = byContent(async (input) => {
  const bytes = await input.read();
  const mark = bytes.toString("hex", 0, 2);
  if (mark === "fffe" || mark === "feff")
    return new TextDecoder(mark === "fffe" ? "utf-16le" : "utf-16be").decode(bytes);
  return bytes.toString("utf8").replace(/^\uFEFF/, "");
});

/** A function of a file's content, computed once in a run, however many sides and Applications have that file. */
export function byContent<T>(compute: (input: Input) => Promise<T>): (input: Input) => Promise<T> {
  const byRun = new WeakMap<Host, Map<string, Promise<T>>>();
  // Content that is already in memory depends on no run.
  const inMemory = sharedCache<string, Promise<T>>();
  return (input) => {
    const host = input.fetched?.snapshot.host;
    const results = host ? memoize(byRun, host, () => new Map<string, Promise<T>>()) : inMemory;
    return memoize(results, input.id, () => {
      const result = compute(input);
      // A failure is not kept: it may name the path, or be transient.
      result.catch(() => results.delete(input.id));
      return result;
    });
  };
}

export function digestOf(layout: Layout): string {
  const lines = [...layout].map(([path, { id, target }]) => `${path}\0${id}\0${target ?? ""}`);
  return hash("sha256", lines.sort().join("\0"));
}

/** The file and line to report for an error. Only a file of this repository can be annotated. */
export function locationOf(input: Input | undefined, line?: number): Partial<Location> {
  return input?.fetched?.local ? { file: input.path, line } : {};
}
