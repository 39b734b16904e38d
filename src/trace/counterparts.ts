// Finds the base's version of an object at the head, and the other way round.

import type { App, AppSet, Definition, Instance, Resource, Root } from "../model/fleet.ts";
import { byId, pairOf, resourcesOf } from "../queries/change.ts";
import { isEqual, stringAt } from "../support/json.ts";
import { groupBy, memoize } from "../support/memo.ts";
import { isBase, otherSide, type TracedSide } from "./side.ts";

/** An object, with the Application, ApplicationSet or root that produced it. Every Definition is one. */
export type ProducedObject = Pick<Definition, "object" | "parent" | "rendered" | "generated">;

const indexes = new WeakMap<Instance, Map<string, Definition[]>>();

export function producedBy(app: App, resource: Resource): ProducedObject {
  return { object: resource.object, parent: app, rendered: resource };
}

/** The side that something belongs to. */
export function sideOf(thing: App | AppSet | Root, context: TracedSide): TracedSide {
  const base = otherSide(context);
  return base && !belongsTo(thing, context.instance) ? base : context;
}

/** The same object of the same Application, on the other side. */
export async function resourceOnOtherSide(
  app: App,
  resource: Resource,
  side: TracedSide,
): Promise<ProducedObject | undefined> {
  const pair = pairOf(app, side.change);
  if (!pair?.affected) return producedBy(app, resource);
  const other = isBase(side) ? pair.head : pair.base;
  const found = byId((await resourcesOf(other)) ?? []).get(resource.id);
  return other && found && producedBy(other, found);
}

/** The same definition on the other side. If a name is defined twice, the file and parameters must match too. */
export function definitionOnOtherSide(definition: Definition, side: TracedSide): Definition | undefined {
  const [own, instance] = [side.instance, otherSide(side)?.instance];
  if (!instance || !belongsTo(definition.parent, own)) return undefined;
  const sameName = definitionsNamedLike(instance, definition);
  if (sameName.length <= 1 && definitionsNamedLike(own, definition).length <= 1) return sameName[0];
  return sameName.find(
    ({ rendered, generated }) =>
      rendered?.file === definition.rendered?.file && isEqual(generated?.parameters, definition.generated?.parameters),
  );
}

function belongsTo(thing: App | AppSet | Root, instance: Instance): boolean {
  return thing.type === "root" ? instance.roots.includes(thing) : instance === thing.instance;
}

function definitionsNamedLike(instance: Instance, definition: Definition): Definition[] {
  const index = memoize(indexes, instance, () => {
    const { applications, sets, projects, rejects } = instance;
    const defined = [...applications, ...sets].flatMap((each) => [each.definition, ...each.duplicates]);
    const others = [
      ...sets.flatMap(({ generated }) => generated),
      ...projects,
      ...rejects.map((each) => each.definition),
    ];
    return groupBy(new Set([...defined, ...others]), keyOf);
  });
  return index.get(keyOf(definition)) ?? [];
}

function keyOf({ object, namespace, name }: Definition): string {
  return [stringAt(object, "kind"), namespace, name].join("/");
}
