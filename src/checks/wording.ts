import type { Definition, Resource } from "../model/fleet.ts";

const MOST_LISTED = 8;

/** Such as "Deployment shop/web". */
export function describe({ kind, namespace, name }: Pick<Resource, "kind" | "namespace" | "name">): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

export function describeParent(parent: Definition["parent"]): string {
  if (parent.type === "root") return `the root ${parent.path || "."}`;
  return `${parent.type === "set" ? "ApplicationSet" : "Application"} ${parent.name}`;
}

/** Such as "a, b and c", or "a, b and 12 more". */
export function listed(items: readonly string[], most = MOST_LISTED): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : shown.join("");
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Joins the parts that are there, and ends each with a full stop. */
export function sentences(...parts: (string | false | undefined)[]): string {
  return parts
    .flatMap((part) => (part ? [part.trim()] : []))
    .map((part) => (/[.!?]$/.test(part) || part.includes("\n") ? part : `${part}.`))
    .join(" ");
}
