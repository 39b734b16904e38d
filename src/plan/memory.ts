import fs from "node:fs";
import type { Config } from "../config/schema.ts";
import type { Discovery } from "../discovery/search/discover.ts";
import { toJsonText } from "../model/json.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { Sources } from "../model/sources.ts";
import { openCache } from "../render/run/cache.ts";
import { hashOf } from "../system/hash.ts";
import { type Lookup, stillHold } from "./ledger.ts";
import { hidesPrivate, type Session } from "./session.ts";
import type { Summary } from "./summaries.ts";

/** What an earlier run worked out about one tree. */
export interface Recollection {
  readonly discovery?: Pick<Discovery, "instances" | "passedOver" | "watched">;
  /** By instance. */
  readonly summaries: readonly (readonly [string, Summary])[];
}

export interface Memory {
  /** Undefined when there is none, or something outside the tree has changed since. */
  recall(sources: Sources): Promise<Recollection | undefined>;
  keep(recollection: Recollection): Promise<void>;
}

/** The cache's entry for a tree, under all else that decides what wetdiff makes of it. */
export function openMemory(
  session: Session,
  of: { snapshot: Snapshot; config: Config; configPath: string; urls: readonly string[] },
): Memory {
  const { host, options, targetBranch, defaultBranch, binaries, ledger } = session;
  const cache = openCache(host);
  // The bundle's chunks are named for their content, so this tells one build from another.
  const build = fs.readdirSync(new URL(".", import.meta.url));
  const circumstances = [targetBranch, defaultBranch, host.offline, options.repoMap, hidesPrivate(session, of.config)];
  const key = hashOf(["fleet", build, of.snapshot.entry("")?.id, of.config, of.configPath, of.urls, circumstances]);
  // What is recalled is kept again, perhaps by a run that needs no credential itself.
  let wasPrivate = false;
  return {
    async recall(sources) {
      const shared = cache.read(key, "shared");
      const text = shared ?? cache.read(key, "private");
      if (text === undefined) return undefined;
      wasPrivate = shared === undefined;
      const { lookups, ...recollection } = JSON.parse(text) as Recollection & { lookups: Lookup[] };
      return (await stillHold(lookups, { ...sources, ...binaries })) ? recollection : undefined;
    },
    async keep(recollection) {
      const lookups = ledger.lookups();
      // A later run may be able to read the file, and would find more.
      if (!lookups || host.failedReads.size > 0) return;
      const shelf = wasPrivate || ledger.tookCredentials() ? "private" : "shared";
      cache.write(key, shelf, toJsonText({ ...recollection, lookups }));
      await cache.close();
    },
  };
}
