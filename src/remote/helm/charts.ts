// Mirrors Argo CD v3.5.1: util/helm/client.go.

import { isGzip } from "../../git/tar.ts";
import { parseVersion } from "../../gotemplate/semver.ts";
import type { ChartReference } from "../../model/sources.ts";
import { asFault, NotEvaluatedError, RefusedError } from "../../support/errors.ts";
import { type JsonObject, toJsonText } from "../../support/json.ts";
import { memoize } from "../../support/memo.ts";
import type { Archive, Network } from "../network.ts";
import { parseAddress } from "../oci/address.ts";
import { pullChartAt } from "../oci/pull.ts";
import { networkFailure, shownUrl } from "../transport/failures.ts";
import { bodyOf, httpUrl, send } from "../transport/http.ts";
import { revalidate } from "../transport/revalidate.ts";
import type { Download } from "../transport/store.ts";
import { highestMatch, isRange } from "../versions.ts";
import { type ChartIndex, entriesBetween, parseIndex, versionsIn } from "./chart-index.ts";
import { repositoryLogin, withoutEndSlash } from "./logins.ts";

const FULL_VERSION = /^v?\d+\.\d+\.\d+/;
/** As Helm asks. GitHub's API gives a release's file for these, and otherwise JSON about it. */
const ARCHIVE_TYPES = "application/gzip,application/octet-stream";
/** Argo CD reads these once the plugin is in its image, which git does not show. */
const PLUGIN_SCHEME = /^(?!https?:|oci:|file:)[a-z][a-z\d+.-]*:\/\//;
const indexes = new WeakMap<Download, ChartIndex>();

/** A chart of a Helm repository, chosen as Argo CD and then `helm pull` choose it. */
export async function downloadChart(reference: ChartReference, network: Network): Promise<Archive> {
  const { repoURL, chart } = reference;
  if (PLUGIN_SCHEME.test(repoURL)) {
    const remedy = "Serve the chart over HTTPS or from an OCI registry, or exclude the Application in .wetdiff.yaml.";
    throw new NotEvaluatedError(`${shownUrl(repoURL)} needs a downloader plugin for Helm`, {
      reason: "plugin",
      remedy,
    });
  }
  const isExact = FULL_VERSION.test(reference.version) && parseVersion(reference.version) !== undefined;
  const version = isExact ? reference.version : (await lookUp(reference, network)).version;
  const wanted = {
    key: ["chart", baseOf(repoURL).href, chart, version],
    subject: `Chart ${chart} ${version} of ${shownUrl(repoURL)}`,
  };
  const download = await network.store.fixed(wanted, () => fetchChart({ ...reference, version }, network));
  // Argo CD hands `1.2` to Helm unresolved, and reports it as the revision.
  const revision = isRange(reference.version) ? version : reference.version;
  const releasesSince: Archive["releasesSince"] = (from) => releasesBetween(from, { ...reference, version }, network);
  return { download, revision, subject: wanted.subject, layout: "chart", releasesSince };
}

/** Past releases do not change, so the answer is kept, and the index is not asked for again. */
async function releasesBetween(
  from: string,
  reference: ChartReference,
  network: Network,
): Promise<JsonObject[] | undefined> {
  const { repoURL, chart, version } = reference;
  const wanted = {
    key: ["releases", baseOf(repoURL).href, chart, from, version],
    subject: `The releases of ${chart} in ${shownUrl(repoURL)}`,
  };
  const download = await network.store
    .fixed(wanted, async () => {
      const { index, credentialed } = await indexOf(repoURL, network);
      return { bytes: Buffer.from(toJsonText(entriesBetween(index(chart), from, version))), credentialed };
    })
    .catch(asFault);
  return download instanceof Error ? undefined : (JSON.parse(download.bytes.toString()) as JsonObject[]);
}

async function fetchChart(reference: ChartReference, network: Network): Promise<Download> {
  const { repoURL, chart, version } = reference;
  const { address, credentialed } = await lookUp(reference, network);
  if (address.startsWith("oci://")) {
    const [, repository = "", tag = version, digest] = /^(.*\/[^/:@]*)(?::([^@]*))?(?:@(.*))?$/.exec(address) ?? [];
    const { download } = await pullChartAt(parseAddress(repository, {}), digest ?? tag, network);
    return { ...download, credentialed: credentialed || download.credentialed };
  }
  const base = baseOf(repoURL);
  const url = inRepository(address, base);
  const login = await repositoryLogin(repoURL, network.host.env);
  const access = login && { ...login, origin: login.followsIndex ? url.origin : base.origin };
  const response = await send(url.href, { access, headers: { accept: ARCHIVE_TYPES } }, network.host);
  const missing = `chart "${chart}" version "${version}" is in the index, but not at ${shownUrl(url.href)}`;
  const bytes = bodyOf(response, { missing, loginRemedy: loginRemedy(repoURL) });
  // A proxy's login page must not stay in the cache as this version.
  if (!isGzip(bytes)) throw networkFailure(url.href, "it is not a chart archive");
  return { bytes, credentialed };
}

async function lookUp(
  { repoURL, chart, version: wanted }: ChartReference,
  network: Network,
): Promise<{ version: string; address: string; credentialed: boolean }> {
  const { index, credentialed } = await indexOf(repoURL, network);
  const versions = versionsIn(index, chart);
  if (versions.size === 0) throw new RefusedError(`chart "${chart}" not found in ${shownUrl(repoURL)}`);
  const version = versions.has(wanted) ? wanted : highestMatch(wanted, versions.keys());
  const address = version && versions.get(version);
  if (!address) throw new RefusedError(`chart "${chart}" version "${wanted}" not found in ${shownUrl(repoURL)}`);
  return { version, address, credentialed };
}

async function indexOf(
  repoURL: string,
  { host, store }: Network,
): Promise<{ index: ChartIndex; credentialed: boolean }> {
  const url = inRepository("index.yaml", baseOf(repoURL));
  const subject = `The index of ${shownUrl(repoURL)}`;
  const download = await store.current({ key: ["index", url.href], subject }, async (cached) => {
    const login = await repositoryLogin(repoURL, host.env);
    const access = login && { ...login, origin: url.origin };
    const missing = `${shownUrl(repoURL)} is not a chart repository: it has no index.yaml`;
    return revalidate(url, { cached, access, missing, loginRemedy: loginRemedy(repoURL) }, host);
  });
  return {
    index: memoize(indexes, download, () => parseIndex(download.bytes, url)),
    credentialed: download.credentialed,
  };
}

function baseOf(repoURL: string): URL {
  const url = httpUrl(repoURL);
  url.pathname = `${withoutEndSlash(url.pathname)}/`;
  return url;
}

/** Helm carries the repository's query, which may hold a signature, over to a relative address. */
function inRepository(address: string, base: URL): URL {
  const url = httpUrl(address, base);
  if (!URL.canParse(address) && url.origin === base.origin) url.search = base.search;
  return url;
}

function loginRemedy(repoURL: string): string {
  return `Log in first: helm repo add NAME ${shownUrl(repoURL)} --username USER --password-stdin`;
}
