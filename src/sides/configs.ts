import { posix } from "node:path";
import { ConfigError, DEFAULT_CONFIG_PATH, parseConfig } from "../config/parse.ts";
import type { Config } from "../config/schema.ts";
import type { RunOptions } from "../model/options.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { UsageError } from "../support/errors.ts";
import { readTextFile } from "../system/files.ts";
import { headConfigOverrides } from "./head-config-overrides.ts";

export interface Configs {
  /** The config's path in the repository, or the trusted file's. */
  readonly path: string;
  readonly base: Config;
  /** The head's instances, clusters and versions. Every key that could weaken a check or run a command is the base's. */
  readonly head: Config;
  /** Set when the head's config does not parse. The base's is then used for both sides. */
  readonly brokenAtHead?: ConfigError;
}

export async function loadConfigs(options: RunOptions, sides: { base: Snapshot; head: Snapshot }): Promise<Configs> {
  if (options.configFile !== undefined) {
    const config = await parseConfig(await readTextFile(options.configFile), options.configFile);
    return { path: options.configFile, base: config, head: config };
  }
  const present = (path: string): boolean => Object.values(sides).some((snapshot) => snapshot.resolve(path));
  const path = posix.normalize(
    options.configPath ?? [DEFAULT_CONFIG_PATH, ".wetdiff.yml"].find(present) ?? DEFAULT_CONFIG_PATH,
  );
  if (options.configPath !== undefined && !present(path) && path !== DEFAULT_CONFIG_PATH) {
    throw new UsageError(
      `The config ${path} is in neither the base nor the head. Give its path from the repository's root.`,
    );
  }
  const [base, head] = await Promise.all([read(sides.base, path), read(sides.head, path)]);
  if (head instanceof ConfigError) {
    if (base instanceof ConfigError) throw head;
    return { path, base, head: base, brokenAtHead: head };
  }
  const isUnedited = sides.base.resolve(path)?.id === sides.head.resolve(path)?.id;
  if (isUnedited) return { path, base: head, head };
  // A pull request that repairs a broken config must be able to pass, but none of its settings is trusted yet.
  const trusted: Config =
    base instanceof ConfigError
      ? { ...headConfigOverrides(head, {}), settings: undefined, instances: undefined }
      : base;
  const shared = {
    repoUrls: [...(trusted.repoUrls ?? []), ...(head.repoUrls ?? [])],
    environments: scopesByName(trusted) ? trusted.environments : head.environments,
  };
  return {
    path,
    base: {
      ...trusted,
      ...shared,
      generators: trusted.generators ?? head.generators,
      clusters: joinByName(trusted.clusters, head.clusters),
    },
    head: {
      ...trusted,
      ...shared,
      ...headConfigOverrides(head, trusted),
      clusters: joinByName(head.clusters, trusted.clusters),
    },
  };
}

/** Whether the config may apply rules by environment or instance name. A pull request could then escape them by renaming one. */
export function scopesByName({ rules, labels, validators, exclude, ignore }: Config): boolean {
  return [rules, labels, validators, exclude, ignore].some((key) => key !== undefined);
}

/** Editing the config deploys nothing, so what only one side lists is evaluated on both. */
export function joinByName<T extends { name: string }>(own: readonly T[] = [], others: readonly T[] = []): T[] {
  const names = new Set(own.map(({ name }) => name));
  return [...own, ...others.filter(({ name }) => !names.has(name))];
}

async function read(snapshot: Snapshot, path: string): Promise<Config | ConfigError> {
  const entry = snapshot.resolve(path);
  if (entry?.kind !== "file") return {};
  return parseConfig(await snapshot.text(entry), path).catch((error: unknown) => {
    if (error instanceof ConfigError) return error;
    throw error;
  });
}
