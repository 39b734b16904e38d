// Mirrors Argo CD v3.5.1: util/oci/client.go.

import { hash } from "node:crypto";
import { parseVersion } from "../../gotemplate/semver.ts";
import type { ChartReference } from "../../model/sources.ts";
import { RefusedError } from "../../support/errors.ts";
import { listAt, stringAt } from "../../support/json.ts";
import { MAX_INDEX_MANIFESTS } from "../../support/limits.ts";
import { once } from "../../support/memo.ts";
import type { Archive, Network } from "../network.ts";
import { limitFailure } from "../transport/failures.ts";
import { highestMatch, isRange } from "../versions.ts";
import { isDigest, isTag, parseAddress, type RepositoryAddress, shownAddress } from "./address.ts";
import { jsonOrNull } from "./logins.ts";
import { getBlob, getManifest, listTags } from "./registry.ts";
import { openSession, type RegistrySession } from "./session.ts";

export interface ArtifactReference {
  readonly repoURL: string;
  /** A tag, a digest or a range. */
  readonly revision: string;
  readonly plainHttp?: boolean;
}

const CHART_CONFIG = "application/vnd.cncf.helm.config.v1+json";
const CHART_LAYER = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";
const LEGACY_CHART_LAYER = "application/tar+gzip";
/** The default of the repo-server's `--oci-layer-media-types`, and the most layers that it takes. */
const ARTIFACT_LAYERS = [
  CHART_LAYER,
  "application/vnd.oci.image.layer.v1.tar",
  "application/vnd.oci.image.layer.v1.tar+gzip",
];
const MOST_LAYERS = 10;

/** What `helm pull oci://...` gives. */
export async function pullChart(reference: ChartReference, network: Network): Promise<Archive> {
  const address = parseAddress(`${reference.repoURL}/${reference.chart}`, reference);
  const version = isRange(reference.version) ? await tagIn(reference.version, address, network) : reference.version;
  // Helm takes no other tag for a version: neither `latest`, nor one that is spelt with the tag's `_` for a `+`.
  if (!parseVersion(version)) {
    throw new RefusedError(`"${version}" is not a version of ${shownAddress(address)}: improper constraint`);
  }
  return pullChartAt(address, version, network);
}

/** The chart at a tag or a digest. */
export async function pullChartAt(address: RepositoryAddress, version: string, network: Network): Promise<Archive> {
  const subject = `Chart ${shownAddress(address)} ${version}`;
  const download = await network.store.fixed({ key: ["chart", shownAddress(address), version], subject }, async () => {
    const session = await openSession(address, network.host);
    const layer = await chartLayer(address, version, session);
    if (!layer) throw new RefusedError(`${shownAddress(address)} ${version} is not a Helm chart`);
    return { bytes: await getBlob(address, layer.digest, session), credentialed: session.credentialed() };
  });
  return { download, revision: version, subject, layout: "chart" };
}

/** An `oci://` source: the one content layer of a manifest, whose digest is the revision. */
export async function pullArtifact(reference: ArtifactReference, network: Network): Promise<Archive> {
  const { host, store } = network;
  const address = parseAddress(reference.repoURL, reference);
  const session = once(() => openSession(address, host));
  const revision = await artifactRevision(reference.revision, address, network);
  const subject = `${shownAddress(address)} ${revision}`;
  const wanted = { key: ["manifest", shownAddress(address), revision], subject };
  const manifest = await store[isDigest(revision) ? "fixed" : "current"](wanted, async () => ({
    bytes: await getManifest(address, revision, await session()),
    credentialed: (await session()).credentialed(),
  }));
  const layer = contentLayer(manifest.bytes, subject);
  const download = await store.fixed({ key: ["layer", shownAddress(address), layer.digest], subject }, async () => ({
    bytes: await getBlob(address, layer.digest, await session()),
    credentialed: manifest.credentialed || (await session()).credentialed(),
  }));
  return {
    download,
    revision: isDigest(revision) ? revision : `sha256:${hash("sha256", manifest.bytes)}`,
    subject,
    layout: layer.mediaType === CHART_LAYER ? "chart" : "tree",
  };
}

/** A tag may name an index, which holds the chart beside its images. */
async function chartLayer(
  address: RepositoryAddress,
  version: string,
  session: RegistrySession,
): Promise<Layer | undefined> {
  const layerOf = (manifest: Buffer): Layer | undefined =>
    layersOf(manifest).find(({ mediaType }) => mediaType === CHART_LAYER || mediaType === LEGACY_CHART_LAYER);
  const top = await getManifest(address, version, session);
  const members = listAt(jsonOrNull(top), "manifests");
  if (members.length > MAX_INDEX_MANIFESTS) {
    throw limitFailure(`${shownAddress(address)} ${version}`, `${MAX_INDEX_MANIFESTS} manifests in an index`);
  }
  for (const member of members.toReversed()) {
    const layer = layerOf(await getManifest(address, stringAt(member, "digest") ?? "", session));
    if (layer) return layer;
  }
  return layerOf(top);
}

/** Argo CD takes a tag such as `1.x` by its name if there is one, and as a range if not. */
async function artifactRevision(revision: string, address: RepositoryAddress, network: Network): Promise<string> {
  if (!isRange(revision)) return revision;
  if (isTag(revision) && (await listTags(address, network)).includes(revision)) return revision;
  return tagIn(revision, address, network);
}

async function tagIn(range: string, address: RepositoryAddress, network: Network): Promise<string> {
  const tag = highestMatch(range, await listTags(address, network));
  if (tag === undefined) throw new RefusedError(`no version of ${shownAddress(address)} matches "${range}"`);
  return tag;
}

interface Layer {
  readonly mediaType: string;
  readonly digest: string;
}

function contentLayer(manifest: Buffer, subject: string): Layer {
  const layers = layersOf(manifest);
  if (layers.length > MOST_LAYERS) {
    throw new RefusedError(`${subject}: expected no more than ${MOST_LAYERS} oci layers, got ${layers.length}`);
  }
  const isChart = stringAt(jsonOrNull(manifest), "config", "mediaType") === CHART_CONFIG;
  const contents = layers.filter(({ mediaType }) =>
    isChart ? mediaType === CHART_LAYER : /tar(?:[+.]gzip)?$/.test(mediaType),
  );
  const [layer] = contents;
  if (!layer || contents.length > 1) {
    throw new RefusedError(`${subject}: expected only a single oci content layer, got ${contents.length}`);
  }
  if (ARTIFACT_LAYERS.includes(layer.mediaType)) return layer;
  throw new RefusedError(
    `${subject}: oci layer media type ${layer.mediaType} is not in the list of allowed media types`,
  );
}

function layersOf(manifest: Buffer): Layer[] {
  return listAt(jsonOrNull(manifest), "layers").map((layer) => ({
    mediaType: stringAt(layer, "mediaType") ?? "",
    digest: stringAt(layer, "digest") ?? "",
  }));
}
