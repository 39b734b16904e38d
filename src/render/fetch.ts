import { repositoryIdentity } from "../argocd/repository-url.ts";
import { isAtLeast } from "../argocd/version.ts";
import type { ApplicationSource } from "../model/argocd.ts";
import type { Fetched } from "../model/sources.ts";
import { RefusedError } from "../support/errors.ts";
import type { RenderRequest } from "./contract.ts";
import { inputAt, locationOf } from "./inputs.ts";

export function fetchSource(request: RenderRequest, spec: ApplicationSource): Promise<Fetched> {
  const { repoURL = "", targetRevision = "", chart, tagPrefix } = spec;
  if (isArtifact(request, spec)) {
    return request.sources.artifact(repoURL, targetRevision, { plainHttp: accessTo(request, repoURL).plainHttp });
  }
  if (chart) return fetchChart(request, { repoURL, chart, version: targetRevision });
  return request.sources.git(repoURL, targetRevision, { tagPrefix });
}

export function isArtifact({ settings }: RenderRequest, { repoURL = "" }: ApplicationSource): boolean {
  return repoURL.startsWith("oci://") && isAtLeast(settings.version, "3.1");
}

/** Fetches a chart with the options in its repository's Secret. */
export function fetchChart(
  request: RenderRequest,
  reference: { repoURL: string; chart: string; version: string },
): Promise<Fetched> {
  return request.sources.chart({ ...reference, ...accessTo(request, reference.repoURL) });
}

function accessTo({ repositories }: RenderRequest, repoURL: string): { enableOCI?: boolean; plainHttp?: boolean } {
  const identity = repositoryIdentity(repoURL);
  const { enableOCI, plainHttp } = repositories.find(({ url }) => repositoryIdentity(url) === identity) ?? {};
  return { enableOCI: enableOCI || undefined, plainHttp: plainHttp || undefined };
}

/** Argo CD renders nothing from a repository that has an out-of-bounds symlink anywhere in it. */
export function escapingLinkRefusal(fetched: Fetched): RefusedError | undefined {
  const [link] = fetched.snapshot.escapingLinks;
  if (link === undefined) return undefined;
  const message = `repository contains out-of-bounds symlinks. file: ${link}`;
  return new RefusedError(message, locationOf(inputAt(fetched, link), 1));
}
