import type { Definition, Resource } from "../model/fleet.ts";

/** Such as "Deployment shop/web". */
export function describe({ kind, namespace, name }: Pick<Resource, "kind" | "namespace" | "name">): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

export function describeParent(parent: Definition["parent"]): string {
  if (parent.type === "root") return `the root ${parent.path || "."}`;
  return `${parent.type === "set" ? "ApplicationSet" : "Application"} ${parent.name}`;
}

/** Joins the parts that are there, and ends each with a full stop. */
export function sentences(...parts: (string | false | undefined)[]): string {
  return parts
    .flatMap((part) => (part ? [part.trim()] : []))
    .map((part) => (/[.!?]$/.test(part) || part.includes("\n") ? part : `${part}.`))
    .join(" ");
}
