// Mirrors Argo CD v3.5.1: reposerver/repository/repository.go.

import { normalizeGitUrl } from "../../argocd/repository-url.ts";
import type { ApplicationSource } from "../../model/argocd.ts";
import type { Fetched } from "../../model/sources.ts";
import { RefusedError } from "../../support/errors.ts";
import type { RenderRequest, Source } from "../contract.ts";
import { escapingLinkRefusal, fetchSource } from "../fetch.ts";

/** The `$name` that a path starts with. Only with multiple sources is it a ref; otherwise it is a variable. */
export function refNameIn(path: string, { application: { spec } }: RenderRequest): string | undefined {
  return path.startsWith("$") && spec.sources?.length && !spec.sourceHydrator ? path.split("/", 1)[0] : undefined;
}

export async function fetchRef(name: string, request: RenderRequest): Promise<Fetched> {
  const fetched = await fetchSource(request, sourceNamed(name, request));
  const refusal = escapingLinkRefusal(fetched);
  if (refusal) throw refusal;
  return fetched;
}

/** Argo CD has one checkout of each repository, so one render cannot read two revisions of it. */
export async function checkRefRevisions({ request, spec, fetched }: Source): Promise<void> {
  const paths = [...(spec.helm?.valueFiles ?? []), ...(spec.helm?.fileParameters ?? []).map(({ path = "" }) => path)];
  const seen = new Map<string, { name: string; revision: string }>();
  for (const name of new Set(paths.flatMap((path) => refNameIn(path, request) ?? []))) {
    const { repoURL = "", targetRevision: revision = "" } = sourceNamed(name, request);
    const url = normalizeGitUrl(repoURL);
    const other = seen.get(url) ?? { name, revision };
    seen.set(url, other);
    if (other.revision !== revision) {
      const detail = `${name} references "${revision}" while ${other.name} references "${other.revision}"`;
      throw new RefusedError(`cannot reference multiple revisions for the same repository (${detail})`);
    }
    if (url === normalizeGitUrl(spec.repoURL ?? "") && (await fetchRef(name, request)).revision !== fetched.revision) {
      const detail = `${name} references "${revision}" while the application references "${spec.targetRevision ?? ""}"`;
      throw new RefusedError(`cannot reference a different revision of the same repository (${detail})`);
    }
  }
}

function sourceNamed(name: string, { application }: RenderRequest): ApplicationSource {
  const named = (application.spec.sources ?? []).filter(({ ref }) => ref);
  const source = named.find(({ ref }) => `$${ref}` === name);
  if (named.length === 0)
    throw new RefusedError(`source referenced "${name}", but no source has a 'ref' field defined`);
  if (!source) {
    const names = named.map(({ ref }) => `$${ref}`).join(", ");
    throw new RefusedError(`source referenced "${name}", which is not one of the available sources (${names})`);
  }
  if (source.chart) throw new RefusedError(`${name} is a chart, and Helm charts are not supported for 'ref' sources`);
  return source;
}
