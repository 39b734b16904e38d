import type { Hub, Reply } from "./hub.ts";

/** The runner's token for the results service. The toolkit reads the run's ids from it, and checks no signature. */
export const RUNTIME_TOKEN = `e30.${Buffer.from('{"scp":"Actions.Results:run:job"}').toString("base64url")}.x`;

const BINARY = { "content-type": "application/octet-stream" };

/** The services behind artifacts and the Actions cache, with the blob store that both upload to. */
export function answerResults(hub: Hub, method: string, url: URL, bytes: Buffer): Reply {
  const name = decodeURIComponent(url.pathname.split("/").at(-1)!);
  if (url.pathname.startsWith("/blobs/")) {
    if (method !== "PUT") return { status: 200, headers: BINARY, body: hub.blobs.get(name) };
    if (url.searchParams.get("comp") !== "blocklist") hub.blobs.set(name, bytes);
    return { status: 201 };
  }
  const request = JSON.parse(bytes.toString());
  const blobUrl = (blob: string) => `${hub.url}/blobs/store/${encodeURIComponent(blob)}`;
  const ok = (fields = {}) => ({ status: 200, body: { ok: true, ...fields } });
  switch (name) {
    case "CreateArtifact":
      return ok({ signed_upload_url: blobUrl(request.name) });
    case "FinalizeArtifact":
      return ok({ artifact_id: "42" });
    case "CreateCacheEntry":
      return ok({ signed_upload_url: blobUrl(request.key) });
    case "FinalizeCacheEntryUpload":
      hub.caches.push({ key: request.key, version: request.version, ref: hub.runRef });
      return ok({ entry_id: "1" });
    default: {
      const entry = findCache(hub, [request.key, ...(request.restore_keys ?? [])], request.version);
      return entry ? ok({ matched_key: entry.key, signed_download_url: blobUrl(entry.key) }) : ok({ ok: false });
    }
  }
}

/** As GitHub does, it looks in the run's own ref first, and takes each key as a prefix. */
function findCache(hub: Hub, keys: string[], version: string) {
  return [hub.runRef, "refs/heads/main"]
    .map((ref) => hub.caches.filter((entry) => entry.ref === ref && entry.version === version))
    .flatMap((entries) => keys.flatMap((key) => entries.findLast((entry) => entry.key.startsWith(key)) ?? []))[0];
}
