import { type Expansion, expandSet } from "../applicationset/expand.ts";
import type { AppSet, Definition, Instance } from "../model/fleet.ts";
import { type JsonObject, stringAt, toJsonText } from "../model/json.ts";
import { remember } from "../model/memo.ts";
import type { Sources } from "../model/sources.ts";
import type { Knowledge } from "./knowledge.ts";
import type { Side } from "./side.ts";

interface Expanded extends Expansion {
  /** The side whose repository its git generators read. Undefined when they read none, so that it serves both. */
  readonly readFrom: Side | undefined;
  readonly branch: string | undefined;
}

export type Expand = (definition: Definition, rivals: Definition[], instance: Instance) => Promise<AppSet>;

type Expansions = WeakMap<JsonObject, Map<string, Promise<Expanded>>>;

/** By the run's renderer for those that serve both sides, and by side for the rest. */
const stores = new WeakMap<Side | Side["renderer"], Expansions>();

/** Expands each set once for equal inputs. Equal text is the same object, on either side and in every pass. */
export function expander(side: Side, { settings, clusters }: Knowledge): Expand {
  const fixtures = side.config.generators ?? [];
  const circumstances = toJsonText([settings.version, settings.namespace, settings.parameters, clusters, fixtures]);
  const storeOf = (owner: Side | Side["renderer"]): Expansions => remember(stores, owner, () => new WeakMap());

  async function expand({ object, namespace }: Definition): Promise<Expanded> {
    let readFrom: Side | undefined;
    let branch: string | undefined;
    const git: Sources["git"] = async (...request) => {
      readFrom = side;
      const fetched = await side.sources.git(...request);
      branch ??= fetched.branch;
      return fetched;
    };
    const expansion = await expandSet(object, { namespace, settings, clusters, sources: { git }, fixtures });
    return { ...expansion, readFrom, branch };
  }

  return async (definition, rivals, instance) => {
    const { object, namespace, name } = definition;
    const from = (store: Expansions): Promise<Expanded> => {
      const byCircumstances = remember(store, object, () => new Map<string, Promise<Expanded>>());
      return remember(byCircumstances, namespace + circumstances, () => expand(definition));
    };
    const shared = await from(storeOf(side.renderer));
    const { applications, fault, gaps, inputs, branch } =
      (shared.readFrom ?? side) === side ? shared : await from(storeOf(side));
    const generated: Definition[] = [];
    const id = `${instance.name}/${namespace}/${name}`;
    const set: AppSet = {
      type: "set",
      id,
      instance,
      namespace,
      name,
      definition,
      rivals,
      generated,
      fault,
      gaps,
      inputs,
      branch,
    };
    for (const { object: application, ...origin } of applications) {
      const appName = stringAt(application, "metadata", "name") ?? "";
      generated.push({ namespace, name: appName, object: application, parent: set, generated: origin });
    }
    return set;
  };
}
