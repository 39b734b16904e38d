import type { App, AppSet, Definition, Resource } from "../model/fleet.ts";
import { argoKindOf } from "./application.ts";

/** What a parent renders is managed by that parent, even if a root holds the same file. */
export function managingDefinition(item: App | AppSet, passedOver: readonly (App | AppSet)[] = [item]): Definition {
  const isManaged = ({ parent }: Definition): boolean => parent.type !== "root" && !passedOver.includes(parent);
  return [item.definition, ...item.duplicates].find(isManaged) ?? item.definition;
}

export function isDefinedBy({ definition, duplicates }: App | AppSet, expectedParent: App | AppSet): boolean {
  return [definition, ...duplicates].some(
    ({ parent }) => parent.type === expectedParent.type && parent.id === expectedParent.id,
  );
}

/** Its `Resource.id` among the objects of the Application that renders it. */
export function resourceIdOf({ object, namespace, name }: Definition): string {
  return `argoproj.io/${argoKindOf(object)}/${namespace}/${name}`;
}

/** Whether a rendered object is an Application or a set. */
export function isChild({ object }: Resource): boolean {
  return (argoKindOf(object) ?? "AppProject") !== "AppProject";
}
