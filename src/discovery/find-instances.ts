import { posix } from "node:path";
import type { Config, InstanceConfig, RootConfig } from "../config/schema.ts";
import { buildOptionsOf } from "../fleet/preparations.ts";
import type { Discovery } from "./discover.ts";
import type { BuildTrust, Side, Vouched } from "../fleet/trust.ts";
import { rootId, withDefaults } from "../fleet/spec.ts";
import { loadInstance, type LoadOptions } from "../fleet/load-instance.ts";
import { readableText } from "../git/readable-text.ts";
import { parseDocument } from "../kubernetes/yaml/index.ts";
import { asFault } from "../support/errors.ts";
import { isEqual, valueAt } from "../support/json.ts";
import { once } from "../support/memo.ts";
import { anyOf, MAY_MAKE_APPLICATIONS, NAMES_SOURCE } from "../queries/prefilters.ts";
import type { Ends } from "../sides/sides.ts";
import { isAmong, PACKAGE_FILE } from "../queries/inputs.ts";
import { type InstancePair, pairInstances } from "./pair-instances.ts";
import type { Recollection } from "./memory.ts";
import type { Run } from "../sides/run.ts";
import { openSides } from "../sides/side.ts";

const ARGO_OBJECT = anyOf(MAY_MAKE_APPLICATIONS, /argoproj\.io\/(v1|secret-type)|argocd-(cmd-params-)?cm/);

/** The instances of both sides, known but not yet walked. */
export interface Survey {
  readonly pairs: readonly InstancePair[];
  /** The head's. */
  readonly discovery: Discovery;
  /** The head's roots are the base's, which were found without a look at the head. */
  readonly isShared: boolean;
  readonly assumesClusters: boolean;
  /** Whose build options hold for a pair, on each side. */
  trustFor(pair: InstancePair): { base: BuildTrust; head: BuildTrust };
}

/** Takes each side's instances from its config, or discovers them. `recalled` is what the cache holds of the base. */
export async function survey(session: Run, ends: Ends, recalled: Recollection | undefined): Promise<Survey> {
  const known = recalled?.discovery;
  const { configs } = ends;
  // A file that an Application renders from another branch is that Application's, though the branch may lack it yet.
  const searched = once(() => openSides(session, ends, () => true));
  const search = async (side: Side, trust: BuildTrust, before?: Discovery): Promise<Discovery> =>
    (await import("./discover.ts")).discover(walkOptions(side, trust), before);
  const baseOwn = once(async () => configured(configs.base) ?? search(searched().base, "own"));

  // Where only one side's config names the instances, it names them for both.
  const adopts = configs.head.instances && !configs.base.instances && ends.changedFiles.length > 1;
  const unlisted = adopts ? leftOut(await baseOwn(), configs.head) : [];
  const listed = {
    base: configured(configs.base, configs.head, unlisted),
    head: configured(configs.head, configs.base, unlisted),
  };
  const isShared = await keepsRoots(ends, async () => listed.base ?? known ?? baseOwn());
  const before = listed.base ?? (isShared ? known : undefined) ?? (await baseOwn());
  const isBasesWord = configs.base.instances !== undefined || !listed.base;
  const vouched = once(async (): Promise<Vouched> => {
    const { instances } = isBasesWord ? before : await baseOwn();
    const summaries = new Map(isShared ? recalled?.summaries : []);
    const asked = instances.map(async (spec) => {
      const summary = summaries.get(spec.name);
      if (summary) return summary;
      const { settings, inferred } = await loadInstance(spec, walkOptions(searched().base, "own"));
      return { buildOptions: buildOptionsOf(settings.values), inferred };
    });
    const given = await Promise.all(asked);
    return {
      buildOptions: [...buildOptionsOf(configs.base.settings ?? {}), ...given.flatMap((each) => each.buildOptions)],
      assumed: given.flatMap(({ inferred }) => inferred?.settings ?? []),
    };
  });
  const discovery = listed.head ?? (isShared ? before : await search(searched().head, vouched, before));
  return {
    pairs: pairInstances(before, discovery, configs),
    discovery,
    isShared,
    assumesClusters: session.options.assumesClusters === true,
    trustFor: ({ borrowed }) => ({ base: isBasesWord && !borrowed ? "own" : vouched, head: vouched }),
  };
}

export function walkOptions(side: Side, trust: BuildTrust, instances = 1): LoadOptions {
  return { side, trust, grouping: { configured: side.config.environments ?? [], byInstance: instances > 1 } };
}

/**
 * An edit makes or unmakes a root only in a file that holds one of Argo CD's objects, includes others, gains or loses all its
 * sources, or was passed over.
 */
async function keepsRoots({ base, head, edited, configs }: Ends, found: () => Promise<Discovery>): Promise<boolean> {
  if (!edited) return false;
  if (configs.base.instances) return true;
  const areInert = edited.map(async (path) => {
    const texts = [base, head].flatMap(({ snapshot }) =>
      [snapshot.entry(path) ?? []].flat().map((entry) => readableText(snapshot, entry)),
    );
    const [before, after] = await Promise.all(texts);
    if (before === undefined || after === undefined || ARGO_OBJECT.test(before + after)) return false;
    if (NAMES_SOURCE.test(before) !== NAMES_SOURCE.test(after)) return false;
    return !PACKAGE_FILE.test(path) || isEqual(partsNamedIn(before), partsNamedIn(after));
  });
  if ((await Promise.all(areInert)).includes(false)) return false;
  const watched = new Set((await found()).watched);
  return !edited.some((path) => isAmong(path, watched));
}

/** What a kustomization or a chart includes. */
function partsNamedIn(text: string): unknown {
  try {
    const content = parseDocument(text);
    return ["resources", "bases", "components", "helmCharts", "dependencies"].map((key) => valueAt(content, key));
  } catch (error) {
    return asFault(error).message;
  }
}

function configured(
  config: Config,
  other: Config = config,
  more: readonly InstanceConfig[] = [],
): Discovery | undefined {
  const listed = config.instances ?? other.instances;
  return (
    listed && { instances: [...listed, ...more].map((instance) => withDefaults(instance, config)), passedOver: [] }
  );
}

/** The base's roots that a first list of instances omits. A change must not hide its other edits behind that list. */
function leftOut(discovered: Discovery, config: Config): InstanceConfig[] {
  const listed = configured(config)?.instances ?? [];
  const roots = listed.flatMap((instance) => instance.roots);
  const isListed = (root: RootConfig): boolean =>
    roots.some(
      (each) =>
        rootId(each) === rootId(root) ||
        posix.dirname(root.path) === each.path ||
        (each.directory?.recurse === true && root.path.startsWith(`${each.path}/`)),
    );
  return discovered.instances.flatMap(({ name, namespace, roots: own }) => {
    const omitted = own.filter((root) => !isListed(root));
    const distinct = listed.some((instance) => instance.name === name) ? `${name}-unlisted` : name;
    return omitted.length > 0 ? [{ name: distinct, namespace, roots: omitted }] : [];
  });
}
