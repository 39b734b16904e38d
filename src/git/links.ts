import { posix } from "node:path";

const MAX_LINK_HOPS = 40;

/** Walks a path as the kernel would. Undefined when it leaves the root; a loop ends at a path that nothing has. */
export function followLinks(
  path: string,
  links: ReadonlyMap<string, string>,
  onPass?: (path: string) => void,
): string | undefined {
  if (posix.isAbsolute(path)) return undefined;
  const pending = path.split("/").reverse();
  const walked: string[] = [];
  let hops = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === "" || name === ".") continue;
    if (name === "..") {
      if (walked.pop() === undefined) return undefined;
      continue;
    }
    const reached = [...walked, name].join("/");
    onPass?.(reached);
    const target = links.get(reached);
    if (target === undefined) walked.push(name);
    else if (posix.isAbsolute(target)) return undefined;
    else if (++hops > MAX_LINK_HOPS) return "\0";
    else pending.push(...target.split("/").reverse());
  }
  return walked.join("/");
}

/** Argo CD judges a link by its own text; links that leave only when chained must not pass either. */
export function escapes(link: string, links: ReadonlyMap<string, string>): boolean {
  const alone = new Map([[link, links.get(link) ?? ""]]);
  return followLinks(link, alone) === undefined || followLinks(link, links) === undefined;
}
