import type { Definition, Resource } from "../model/fleet.ts";

/** Such as "Deployment shop/web". */
export function describe({ kind, namespace, name }: Pick<Resource, "kind" | "namespace" | "name">): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

export function describeParent(parent: Definition["parent"]): string {
  if (parent.type === "root") return `the root ${parent.path || "."}`;
  return `${parent.type === "set" ? "ApplicationSet" : "Application"} ${parent.name}`;
}
