import type { GitHub } from "./client.ts";

/** The newest key of the Actions cache that starts with `prefix`, among the entries that runs for `ref` saved. */
export async function newestCacheKey(
  { api, repository }: GitHub,
  { ref, prefix }: { readonly ref: string; readonly prefix: string },
): Promise<string | undefined> {
  const query = { ref, key: prefix, sort: "created_at", direction: "desc", per_page: 1 } as const;
  const [entry] = (await api.actions.getActionsCacheList({ ...repository, ...query })).data.actions_caches;
  return entry && (entry.key ?? prefix);
}
