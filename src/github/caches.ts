import type { GitHub } from "./client.ts";

export interface CacheEntry {
  readonly key: string;
}

/** The newest entry of the Actions cache whose key starts with `prefix`, among those that runs for `ref` saved. */
export async function newestCacheEntry(
  { api, repository }: GitHub,
  { ref, prefix }: { readonly ref: string; readonly prefix: string },
): Promise<CacheEntry | undefined> {
  const query = { ref, key: prefix, sort: "created_at", direction: "desc", per_page: 1 } as const;
  const [entry] = (await api.actions.getActionsCacheList({ ...repository, ...query })).data.actions_caches;
  return entry && { key: entry.key ?? prefix };
}
