import { crdApiVersions } from "../kubernetes/api-versions.ts";
import { asFault } from "../model/errors.ts";
import { type JsonObject, stringAt } from "../model/json.ts";
import { once, remember } from "../model/memo.ts";
import type { Preparation, RenderedObject } from "../model/rendering.ts";

/** The CRDs that one cluster's Applications render. Only those whose inputs name a CRD are rendered for it. */
export interface CrdCatalogue<T> {
  /** The last one that defines the kind. */
  find(group: string, kind: string): Promise<T | undefined>;
  apiVersions(): Promise<string[]>;
  /** Equal on two sides when the CRDs are, and known without a render. */
  fingerprint(): Promise<string>;
}

const NAMES_CRD = /kind["']?\s*:\s*["']?CustomResourceDefinition/;
const groupPatterns = new Map<string, RegExp>();

export function openCatalogue<T>(
  members: () => readonly { owner: T; preparation: Preparation }[],
): CrdCatalogue<{ owner: T; crd: JsonObject }> {
  type Members = ReturnType<typeof members>;
  const mentioning = async (candidates: Members, pattern: RegExp): Promise<Members> => {
    const hits = await Promise.all(
      candidates.map(async ({ preparation }) => !preparation.fault && preparation.mentions(pattern)),
    );
    return candidates.filter((_, index) => hits[index]);
  };
  const crdsOf = async (candidates: Members): Promise<{ owner: T; crd: JsonObject }[]> => {
    const rendered = candidates.map(async ({ owner, preparation }) => {
      const objects = await preparation.render().catch((error: unknown) => (asFault(error), []));
      return crdsAmong(objects).map((crd) => ({ owner, crd }));
    });
    return (await Promise.all(rendered)).flat();
  };
  const providers = once(() => mentioning(members(), NAMES_CRD));
  const byGroup = new Map<string, ReturnType<typeof crdsOf>>();

  return {
    async find(group, kind) {
      const pattern = remember(groupPatterns, group, () => new RegExp(group.replace(/\W/g, String.raw`\$&`)));
      const found = await remember(byGroup, group, async () => crdsOf(await mentioning(await providers(), pattern)));
      return found.findLast(({ crd }) => defines(crd, group, kind));
    },
    apiVersions: once(async () => (await crdsOf(await providers())).flatMap(({ crd }) => crdApiVersions(crd)).sort()),
    fingerprint: once(async () =>
      [...new Set((await providers()).map(({ preparation }) => preparation.key))].sort().join(),
    ),
  };
}

export function crdsAmong(objects: readonly RenderedObject[]): JsonObject[] {
  return objects.map(({ object }) => object).filter(({ kind }) => kind === "CustomResourceDefinition");
}

export function defines(crd: JsonObject, group: string, kind: string): boolean {
  return stringAt(crd, "spec", "group") === group && stringAt(crd, "spec", "names", "kind") === kind;
}
