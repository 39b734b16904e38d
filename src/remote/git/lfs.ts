import { type GitToken, gitTokenAuthorization } from "../../git/command.ts";
import { type LfsPointer, matchesPointer } from "../../git/lfs.ts";
import type { Host } from "../../model/host.ts";
import { asFault, NotEvaluatedError } from "../../support/errors.ts";
import { fromJsonText, objectAt, stringAt, valueAt } from "../../support/json.ts";
import type { Network } from "../network.ts";
import { networkFailure, shownUrl } from "../transport/failures.ts";
import { bodyOf, httpUrl, send } from "../transport/http.ts";
import type { Download } from "../transport/store.ts";
import { routesTo } from "./url.ts";

export interface LfsFile {
  readonly repoURL: string;
  readonly path: string;
  readonly pointer: LfsPointer;
  /** Offered to its own server, if that refuses without it. */
  readonly token?: GitToken;
}

const MEDIA_TYPE = "application/vnd.git-lfs+json";
const REMEDY = "Run `git lfs fetch --all` in a clone first. For another repository, name that clone with --repo-map.";

/** Asks the repository's own LFS server. A `.lfsconfig` is not read, since a pull request could point it anywhere. */
export async function downloadLfsFile(file: LfsFile, { host, store }: Network): Promise<Buffer> {
  const wanted = { key: ["lfs", file.repoURL, file.pointer.oid], subject: file.path };
  try {
    return (await store.fixed(wanted, () => download(file, host))).bytes;
  } catch (error) {
    // Never a refusal: an Argo CD without `enableLfs` does not ask for the file at all.
    const fault = asFault(error);
    throw new NotEvaluatedError(`${file.path} is in Git LFS, and its content could not be fetched: ${fault.message}`, {
      reason: fault instanceof NotEvaluatedError ? fault.reason : "network",
      remedy: REMEDY,
      cause: fault,
    });
  }
}

// Follows git-lfs's docs/api/batch.md and docs/api/basic-transfers.md.
async function download({ repoURL, pointer, token }: LfsFile, host: Host): Promise<Download> {
  const overHttp = routesTo(repoURL).find(({ url }) => url.startsWith("http"))?.url ?? repoURL;
  const url = httpUrl(`${overHttp.replace(/(?:\.git)?\/*$/, "")}.git/info/lfs/objects/batch`);
  const request = {
    headers: { accept: MEDIA_TYPE },
    body: { type: MEDIA_TYPE, text: JSON.stringify({ operation: "download", objects: [pointer] }) },
  };
  const anonymous = await send(url.href, request, host);
  const authorization = anonymous.status !== 200 && token && gitTokenAuthorization(token, url.href);
  const access = authorization ? { origin: url.origin, authorization } : undefined;
  const batch = access ? await send(url.href, { ...request, access }, host) : anonymous;

  const explanations = { missing: `${shownUrl(repoURL)} does not have it.`, loginRemedy: REMEDY };
  const answer = valueAt(fromJsonText(bodyOf(batch, explanations).toString()), "objects", 0);
  const href = stringAt(answer, "actions", "download", "href");
  if (!href) throw networkFailure(url.href, stringAt(answer, "error", "message") ?? "the answer names no download");
  const given = Object.entries(objectAt(answer, "actions", "download", "header"));
  const { authorization: own, ...headers } = Object.fromEntries(
    given.flatMap(([name, value]) => (typeof value === "string" ? [[name.toLowerCase(), value]] : [])),
  );
  const downloadAccess = own ? { origin: httpUrl(href).origin, authorization: own } : access;
  const bytes = bodyOf(await send(href, { headers, access: downloadAccess }, host), explanations);
  if (!matchesPointer(bytes, pointer)) throw networkFailure(url.href, "the content does not match its pointer");
  return { bytes, credentialed: access !== undefined || url.username !== "" };
}
