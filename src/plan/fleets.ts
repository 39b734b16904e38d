import type { Config } from "../config/schema.ts";
import { buildOptionsOf } from "../discovery/preparations.ts";
import type { Discovery } from "../discovery/search/discover.ts";
import type { BuildTrust, Side } from "../discovery/side.ts";
import { type InstanceSpec, withDefaults } from "../discovery/spec.ts";
import { walkInstance, type WalkOptions } from "../discovery/walk.ts";
import type { Fleet, Instance } from "../model/fleet.ts";
import { once } from "../model/memo.ts";
import type { Configs } from "./configs.ts";
import { type InstancePair, pairInstances } from "./instance-pairs.ts";
import type { Revision, Session } from "./session.ts";
import { openSide, type SideOptions } from "./sides.ts";

/** The two ends of a change. For one ref, both are the same object. */
export interface Ends {
  readonly base: Revision;
  readonly head: Revision;
  readonly configs: Configs;
  readonly urls: readonly string[];
}

/** The instances of both sides, known but not yet walked. */
export interface Survey {
  readonly pairs: readonly InstancePair[];
  /** The head's. */
  readonly discovery: Discovery;
  walk(promotesTo?: SideOptions["promotesTo"]): Promise<{ base: Fleet; head: Fleet }>;
}

export async function survey(session: Session, ends: Ends): Promise<Survey> {
  const { configs, urls } = ends;
  const isOneSided = ends.base === ends.head;
  const sidesFor = (promotesTo?: SideOptions["promotesTo"]): { base: Side; head: Side } => {
    const base = openSide(session, { revision: ends.base, config: configs.base, urls, promotesTo });
    return {
      base,
      head: isOneSided ? base : openSide(session, { revision: ends.head, config: configs.head, urls, promotesTo }),
    };
  };
  const optionsFor = (side: Side, trust: BuildTrust, instances = 1): WalkOptions => ({
    side,
    trust,
    grouping: { configured: side.config.environments ?? [], byInstance: instances > 1 },
  });

  // A file that an Application renders from another branch is that Application's, though the branch may lack it yet.
  const searched = once(() => sidesFor(() => true));
  const search = async (side: Side, trust: BuildTrust, before?: Discovery): Promise<Discovery> =>
    (await import("../discovery/search/discover.ts")).discover(optionsFor(side, trust), before);
  const baseOwn = once(async () => configured(configs.base) ?? search(searched().base, "own"));
  const vouched = once(async () => {
    const walked = await Promise.all(
      (await baseOwn()).instances.map((spec) => walkInstance(spec, optionsFor(searched().base, "own"))),
    );
    return [configs.base.settings ?? {}, ...walked.map(({ settings }) => settings.values)].flatMap(buildOptionsOf);
  });

  // Where only one side's config names the instances, it names them for both.
  const listed = { base: configured(configs.base, configs.head), head: configured(configs.head, configs.base) };
  const before = listed.base ?? (await baseOwn());
  const discovery = isOneSided ? before : (listed.head ?? (await search(searched().head, vouched, before)));
  const pairs = pairInstances(before, discovery, configs);

  async function walk(promotesTo?: SideOptions["promotesTo"]): Promise<{ base: Fleet; head: Fleet }> {
    const sides = sidesFor(promotesTo);
    const walks = pairs.map(({ base, head, borrowed }) => {
      const isBasesWord = !borrowed && (configs.base.instances !== undefined || !listed.base);
      const atBase = walkInstance(base, optionsFor(sides.base, isBasesWord ? "own" : vouched, pairs.length));
      return Promise.all([
        atBase,
        isOneSided ? atBase : walkHead(head, atBase, optionsFor(sides.head, vouched, pairs.length)),
      ]);
    });
    const instances = await Promise.all(walks);
    const fleet = ({ snapshot }: Side, own: Instance[]): Fleet => ({
      snapshot,
      instances: own,
      applications: own.flatMap(({ applications }) => applications),
    });
    return {
      base: fleet(
        sides.base,
        instances.map(([base]) => base),
      ),
      head: fleet(
        sides.head,
        instances.map(([, head]) => head),
      ),
    };
  }
  return { pairs, discovery, walk };
}

function walkHead(spec: InstanceSpec, atBase: Promise<Instance>, options: WalkOptions): Promise<Instance> {
  const live = once(
    async () =>
      new Map((await atBase).applications.map(({ namespace, name, manifest }) => [`${namespace}/${name}`, manifest])),
  );
  return walkInstance(spec, {
    ...options,
    findLive: async (namespace, name) => (await live()).get(`${namespace}/${name}`),
  });
}

function configured(config: Config, other: Config = config): Discovery | undefined {
  const instances = (config.instances ?? other.instances)?.map((instance) => withDefaults(instance, config));
  return instances && { instances, passedOver: [] };
}
