import { crdApiVersions } from "../kubernetes/api-versions.ts";
import { isUsuallyClusterScoped } from "../kubernetes/custom-scope.ts";
import type { App } from "../model/fleet.ts";
import type { Preparation, RenderedObject } from "../model/rendering.ts";
import { CONCERNS_ARGO_CD, mentioning, NAMES_CRD } from "../queries/prefilters.ts";
import { asFault, NotEvaluatedError } from "../support/errors.ts";
import { type JsonObject, stringAt } from "../support/json.ts";
import { memoize, once } from "../support/memo.ts";
import { escapeRegExp } from "../support/regexp.ts";
import { checkPrefilters } from "./prefilter-check.ts";

/** An Application that may render CRDs. */
export interface CrdSource {
  readonly owner: App;
  readonly preparation: Preparation;
}

export interface FoundCrd {
  readonly owner: App;
  readonly rendered: RenderedObject;
}

/** The CRDs that one cluster's Applications render. Only those whose inputs name what is asked for are rendered. */
export interface ClusterCrds {
  /** The last one that defines the kind. */
  find(group: string, kind: string): Promise<FoundCrd | undefined>;
  /** By its CRD, or with none in git by what is usual for the kind. */
  isClusterScoped(group: string, kind: string): Promise<boolean>;
  apiVersions(): Promise<string[]>;
  /** The render keys of the Applications that may hold CRDs. If it is equal on both sides, so are the CRDs. */
  fingerprint(): Promise<string>;
}

/** A scope that is `Cluster`, or that a template or a program gives. */
const MAY_BE_CLUSTER = String.raw`\bscope["']?\s*:\s*(?!["']?Namespaced)\S`;

export function openClusterCrds(members: () => readonly CrdSource[]): ClusterCrds {
  const providers = once(() => mentioning(members(), NAMES_CRD));
  const found = new Map<string, Promise<FoundCrd | undefined>>();
  const scopes = new Map<string, Promise<boolean>>();

  const find: ClusterCrds["find"] = (group, kind) =>
    memoize(found, `${group}/${kind}`, async () => {
      const candidates = await mentioning(await providers(), new RegExp(escapeRegExp(group)));
      const crds = await crdsOf(candidates, new RegExp(String.raw`\b${escapeRegExp(kind)}\b`));
      return crds.findLast(({ rendered }) => defines(rendered.object, group, kind));
    });

  return {
    find,
    // This is asked for every custom kind. Most are namespaced, which a search of the CRD's text shows without a
    // render.
    isClusterScoped: (group, kind) =>
      memoize(scopes, `${group}/${kind}`, async () => {
        const named = String.raw`\bkind["']?\s*:\s*["']?${escapeRegExp(kind)}\b`;
        const near = new RegExp(`${named}[^]{0,1000}?${MAY_BE_CLUSTER}|${MAY_BE_CLUSTER}[^]{0,1000}?${named}`);
        const isUsually = isUsuallyClusterScoped(group, kind);
        // The plain word is far quicker to search for.
        const naming = await mentioning(await providers(), new RegExp(escapeRegExp(kind)));
        if (!isUsually && (await mentioning(naming, near)).length === 0) return false;
        const crd = await find(group, kind);
        return crd ? isForCluster(crd.rendered.object) : isUsually;
      }),
    apiVersions: once(async () =>
      (await crdsOf(await providers(), NAMES_CRD)).flatMap(({ rendered }) => crdApiVersions(rendered.object)).sort(),
    ),
    fingerprint: once(async () => {
      const keys = (await providers()).map(async (member) => {
        // With no prefilter every Application is a provider, until its render shows that it has no CRD.
        const hasNone = member.preparation.skipsNothing && (await crdsOf([member], NAMES_CRD)).length === 0;
        return hasNone ? [] : [member.preparation.key];
      });
      return [...new Set((await Promise.all(keys)).flat())].sort().join();
    }),
  };
}

export function defines(object: JsonObject, group: string, kind: string): boolean {
  return (
    object.kind === "CustomResourceDefinition" &&
    stringAt(object, "spec", "group") === group &&
    stringAt(object, "spec", "names", "kind") === kind
  );
}

export function isForCluster(crd: JsonObject | undefined): boolean {
  return stringAt(crd, "spec", "scope") === "Cluster";
}

/**
 * Renders these Applications, and parses the documents that match `only`. One that fails has no CRDs, but a fault of
 * this machine is thrown.
 */
async function crdsOf(members: readonly CrdSource[], only: RegExp): Promise<FoundCrd[]> {
  const renders = members.map(async ({ owner, preparation }) => {
    const objects = await preparation.render(only).catch(asFault);
    if (objects instanceof NotEvaluatedError && objects.reason === "system") throw objects;
    if (objects instanceof Error) return [];
    await checkPrefilters(owner, await preparation.render(CONCERNS_ARGO_CD));
    return objects
      .filter(({ object }) => object.kind === "CustomResourceDefinition")
      .map((rendered) => ({ owner, rendered }));
  });
  return (await Promise.all(renders)).flat();
}
