import { hash } from "node:crypto";
import { RefusedError } from "../../support/errors.ts";
import { listAt, stringsIn } from "../../support/json.ts";
import { MAX_DOWNLOAD_BYTES, MAX_FETCH_MS, MAX_TAG_PAGES } from "../../support/limits.ts";
import type { Network } from "../network.ts";
import { limitFailure, networkFailure, tooLarge, tooSlow } from "../transport/failures.ts";
import { bodyOf, type Explanations, httpUrl } from "../transport/http.ts";
import { isDigest, isTag, type RepositoryAddress, shownAddress } from "./address.ts";
import { jsonOrNull } from "./logins.ts";
import { openSession, type RegistrySession } from "./session.ts";

const MANIFEST_TYPES = [
  "application/vnd.oci.image.manifest.v1+json",
  "application/vnd.oci.image.index.v1+json",
  "application/vnd.docker.distribution.manifest.v2+json",
];

/** A repository's tags. A tag cannot hold `+`, so by Helm's convention `_` stands for it. */
export async function listTags(address: RepositoryAddress, { host, store }: Network): Promise<string[]> {
  const shown = shownAddress(address);
  const subject = `The tag list of ${shown}`;
  const { bytes } = await store.current({ key: ["tags", shown], subject }, async () => {
    const session = await openSession(address, host);
    const pages: string[] = [];
    const deadline = Date.now() + MAX_FETCH_MS;
    let size = 0;
    for (let next: string | undefined = "tags/list"; next;) {
      if (pages.length === MAX_TAG_PAGES) throw limitFailure(shown, `${MAX_TAG_PAGES} pages of tags`);
      if (Date.now() > deadline) throw tooSlow(shown);
      const response = await session.get(next);
      size += response.body.length;
      if (size > MAX_DOWNLOAD_BYTES) throw tooLarge(subject);
      const page = jsonOrNull(bodyOf(response, explanations(address, `${shown} not found`)));
      if (page === null) throw networkFailure(response.url.href, "it is not a list of tags");
      pages.push(stringsIn(listAt(page, "tags")).join("\n"));
      const link = /<([^>]+)>\s*;\s*rel="?next/.exec(response.header("link") ?? "")?.[1];
      next = link && httpUrl(link, response.url).href;
    }
    return { bytes: Buffer.from(pages.join("\n")), credentialed: session.credentialed() };
  });
  return bytes.toString().replaceAll("_", "+").split("\n");
}

export async function getManifest(
  address: RepositoryAddress,
  revision: string,
  session: RegistrySession,
): Promise<Buffer> {
  const reference = revision.replaceAll("+", "_");
  const missing = `"${revision}" not found in ${shownAddress(address)}`;
  if (!isTag(reference) && !isDigest(reference)) throw new RefusedError(missing);
  const response = await session.get(`manifests/${reference}`, { accept: MANIFEST_TYPES.join(", ") });
  const bytes = bodyOf(response, explanations(address, missing));
  if (jsonOrNull(bytes) === null) throw networkFailure(response.url.href, "it is not a manifest");
  return isDigest(reference) ? verified(bytes, reference, address) : bytes;
}

export async function getBlob(address: RepositoryAddress, digest: string, session: RegistrySession): Promise<Buffer> {
  const missing = `${shownAddress(address)} lacks a layer that its manifest names`;
  if (!isDigest(digest)) throw new RefusedError(missing);
  return verified(bodyOf(await session.get(`blobs/${digest}`), explanations(address, missing)), digest, address);
}

function verified(bytes: Buffer, digest: string, address: RepositoryAddress): Buffer {
  const [algorithm = "", expected] = digest.split(":");
  if (hash(algorithm, bytes) === expected) return bytes;
  throw networkFailure(shownAddress(address), `what it sent does not match ${digest}`);
}

function explanations({ registry }: RepositoryAddress, missing: string): Explanations {
  return { missing, loginRemedy: `Check the name, and log in first: helm registry login ${registry}` };
}
