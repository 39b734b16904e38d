import type { DiffOptions, RunOptions } from "../model/options.ts";
import { UsageError } from "../support/errors.ts";

// The values that a flag and the Action's input of the same name share.

export function parseShard(text: string): NonNullable<DiffOptions["shard"]> {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text.trim())?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new UsageError(`The shard "${text}" is not I/N, with I from 1 to N, as in 2/4.`);
}

export function parseRepoMap(text: string): NonNullable<RunOptions["repoMap"]>[number] {
  const [, url, directory] = /^([^=]+)=(.+)$/.exec(text.trim()) ?? [];
  if (url && directory) return { url, directory };
  throw new UsageError(`The repository mapping "${text}" is not URL=DIR.`);
}

export function parseConcurrency(text: string): number {
  if (/^[1-9]\d*$/.test(text.trim())) return Number(text);
  throw new UsageError(`The concurrency "${text}" is not a whole number from 1 up.`);
}
