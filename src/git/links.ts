// Mirrors Argo CD v3.5.1: util/app/path/path.go.

import { posix } from "node:path";

const MAX_LINK_HOPS = 40;

/** Resolves a path as the kernel would. Undefined if it leaves the root. A loop gives a path that does not exist. */
export function followLinks(
  path: string,
  links: ReadonlyMap<string, string>,
  onPass?: (path: string) => void,
): string | undefined {
  if (posix.isAbsolute(path)) return undefined;
  const pending = path.split("/").reverse();
  const resolved: string[] = [];
  let hops = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === "" || name === ".") continue;
    if (name === "..") {
      if (resolved.pop() === undefined) return undefined;
      continue;
    }
    const reached = [...resolved, name].join("/");
    onPass?.(reached);
    const target = links.get(reached);
    if (target === undefined) resolved.push(name);
    else if (posix.isAbsolute(target)) return undefined;
    else if (++hops > MAX_LINK_HOPS) return "\0";
    else pending.push(...target.split("/").reverse());
  }
  return resolved.join("/");
}

/** Whether a symlink leaves the repository. Argo CD checks each link's own target; we also check chains of links. */
export function escapes(link: string, links: ReadonlyMap<string, string>): boolean {
  const alone = new Map([[link, links.get(link) ?? ""]]);
  return followLinks(link, alone) === undefined || followLinks(link, links) === undefined;
}
