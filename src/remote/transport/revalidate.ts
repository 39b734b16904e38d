import type { Host } from "../../model/host.ts";
import { bodyOf, type Explanations, type HttpRequest, send } from "./http.ts";
import type { Download } from "./store.ts";

export interface Revalidation extends Explanations {
  readonly cached: Download | undefined;
  readonly access?: HttpRequest["access"];
}

/** Downloads a text file, unless the server says that the cached copy is still good. */
export async function revalidate(url: URL, options: Revalidation, host: Host): Promise<Download> {
  const { cached, access } = options;
  const headers = { "accept-encoding": "gzip", ...(cached?.etag && { "if-none-match": cached.etag }) };
  const response = await send(url.href, { headers, access }, host);
  const credentialed = Boolean(access?.authorization || access?.tls?.certFile || url.username || url.search);
  if (cached && response.status === 304) return { ...cached, credentialed };
  return { bytes: bodyOf(response, options), credentialed, etag: response.header("etag") };
}
