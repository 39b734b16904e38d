import type { Network } from "./network.ts";
import { shownUrl } from "./transport/failures.ts";
import { httpUrl } from "./transport/http.ts";
import { revalidate } from "./transport/revalidate.ts";

const LOGIN_REMEDY = "Files named by URL are fetched without a login. Read it from a git repository instead.";

/** A values file or a kustomize resource. */
export async function downloadFile(address: string, { host, store }: Network): Promise<Buffer> {
  const [url, subject] = [httpUrl(address), shownUrl(address)];
  const { bytes } = await store.current({ key: ["file", url.href], subject }, (cached) =>
    revalidate(url, { cached, missing: `${subject} not found`, loginRemedy: LOGIN_REMEDY }, host),
  );
  return bytes;
}
