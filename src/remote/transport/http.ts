import { gunzipSync } from "node:zlib";
import type { Host } from "../../model/host.ts";
import { messageOf, NotEvaluatedError, RefusedError } from "../../support/errors.ts";
import { MAX_DOWNLOAD_BYTES, MAX_FETCH_MS, MAX_REDIRECTS } from "../../support/limits.ts";
import { isMetadataAddress } from "./addresses.ts";
import { spendBytes } from "./budget.ts";
import type { TlsFiles } from "./connections.ts";
import {
  limitFailure,
  loginFailure,
  networkFailure,
  shownUrl,
  SILENCE,
  tooLarge,
  tooSlow,
  TransientFailure,
  withRetries,
} from "./failures.ts";

export interface HttpRequest {
  readonly headers?: Readonly<Record<string, string>>;
  /** Used for this origin (scheme, host and port) and no other, wherever a redirect leads. */
  readonly access?: { readonly origin: string; readonly authorization?: string; readonly tls?: TlsFiles };
  /** Makes it a POST. It may hold a credential, so no redirect is followed. */
  readonly body?: { readonly type: string; readonly text: string };
}

export interface HttpResponse {
  /** After any redirects. */
  readonly url: URL;
  readonly status: number;
  header(name: string): string | undefined;
  readonly body: Buffer;
}

export interface Explanations {
  /** The message for a 404. */
  readonly missing: string;
  readonly loginRemedy: string;
}

type TimedRequest = HttpRequest & { readonly signal: AbortSignal };

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const PASSING_STATUSES = new Set([408, 429, 500, 502, 503, 504]);
const PASSING_CODES =
  /^(?:ECONNRESET|EPIPE|ETIMEDOUT|EAI_AGAIN|UND_ERR_(?:SOCKET|RES_CONTENT_LENGTH_MISMATCH|\w+_TIMEOUT))$/;

/** Follows redirects, and retries transient failures. The caller handles any other status. */
export async function send(address: string, request: HttpRequest, host: Host): Promise<HttpResponse> {
  let url = httpUrl(address);
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(tooSlow(address)), MAX_FETCH_MS);
  const timed = { ...request, signal: deadline.signal };
  try {
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await withRetries(host, () => sendOnce(url, timed, host));
      const location = response.header("location");
      if (!REDIRECTS.has(response.status) || location === undefined || request.body) return response;
      url = httpUrl(location, url);
    }
  } finally {
    clearTimeout(timer);
  }
  throw limitFailure(shownUrl(address), `${MAX_REDIRECTS} redirects`);
}

/**
 * The body of a successful response. A missing resource is a RefusedError; any other failure is a NotEvaluatedError.
 */
export function bodyOf(response: HttpResponse, options: Explanations): Buffer {
  const { status, url } = response;
  if (status === 200) return response.body;
  if (status === 404 || status === 410) throw new RefusedError(options.missing);
  if (status === 401 || status === 403) throw loginFailure(url.href, `HTTP ${status}`, options.loginRemedy);
  throw networkFailure(url.href, `HTTP ${status}`);
}

export function basicAuthorization(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
}

/** Parses a URL that a pull request or a server gave us, and refuses all but HTTP and HTTPS. */
export function httpUrl(address: string, base?: URL): URL {
  const url = URL.parse(address, base?.href);
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    throw new RefusedError(`${shownUrl(address)} is not an http:// or https:// URL`);
  }
  if (isMetadataAddress(url.hostname)) throw new RefusedError(`${url.hostname} is a cloud's metadata service`);
  return url;
}

async function sendOnce(url: URL, request: TimedRequest, host: Host): Promise<HttpResponse> {
  const response = await exchange(url, request, host).catch((error: unknown) => {
    host.signal.throwIfAborted();
    if (error instanceof NotEvaluatedError) throw error;
    const { code = "" } = error as NodeJS.ErrnoException;
    if (code === "ERR_BUFFER_TOO_LARGE") throw tooLarge(shownUrl(url.href));
    const cause = /^UND_ERR_(?:HEADERS|BODY)_TIMEOUT$/.test(code) ? SILENCE : messageOf(error) || code;
    throw PASSING_CODES.test(code) ? new TransientFailure(url.href, cause) : networkFailure(url.href, cause);
  });
  if (!PASSING_STATUSES.has(response.status)) return response;
  throw new TransientFailure(url.href, `HTTP ${response.status}`, waitOf(response.header("retry-after")));
}

async function exchange(url: URL, request: TimedRequest, host: Host): Promise<HttpResponse> {
  const { connectionsFor } = await import("./connections.ts");
  const access = request.access?.origin === url.origin ? request.access : undefined;
  const inUrl = url.username && basicAuthorization(decodeURIComponent(url.username), decodeURIComponent(url.password));
  const authorization = access?.authorization ?? inUrl;
  const { statusCode, headers, body } = await connectionsFor(url, access?.tls ?? {}, host).request({
    origin: url.origin,
    path: url.pathname + url.search,
    method: request.body ? "POST" : "GET",
    body: request.body?.text,
    headers: {
      "user-agent": "wetdiff",
      ...request.headers,
      ...(authorization && { authorization }),
      ...(request.body && { "content-type": request.body.type }),
    },
    signal: request.signal,
  });
  const header = (name: string): string | undefined => (headers[name] ? [headers[name]].flat().join(", ") : undefined);
  const bytes = await readWithinLimit(body, url, host);
  const isEncoded = request.headers?.["accept-encoding"] && header("content-encoding") === "gzip" && bytes.length > 0;
  const decoded = isEncoded ? gunzipSync(bytes, { maxOutputLength: MAX_DOWNLOAD_BYTES }) : bytes;
  if (isEncoded) spendBytes(decoded.length, host);
  return { url, status: statusCode, header, body: decoded };
}

async function readWithinLimit(body: AsyncIterable<Buffer>, url: URL, host: Host): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_DOWNLOAD_BYTES) throw tooLarge(shownUrl(url.href));
    spendBytes(chunk.length, host);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** `Retry-After` holds seconds or a date. */
function waitOf(retryAfter = ""): number {
  return /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now() || 0;
}
