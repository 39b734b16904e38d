import type { Fetched } from "../../model/sources.ts";
import { childOf } from "../../support/paths.ts";

export const HELMFILE_NAME = /^helmfile\.yaml(?:\.gotmpl)?$/;

/** The files that helmfile reads in a folder when it is given none. */
export function helmfilesIn({ snapshot }: Pick<Fetched, "snapshot">, folder: string): string[] {
  const own = snapshot.children(folder).filter(({ name }) => HELMFILE_NAME.test(name));
  return own.length > 0 ? own.map(({ path }) => path) : statesIn({ snapshot }, childOf(folder, "helmfile.d"));
}

/** The files of a folder such as `helmfile.d`, in the order in which they are read. */
export function statesIn({ snapshot }: Pick<Fetched, "snapshot">, folder: string): string[] {
  return snapshot.children(folder).flatMap(({ name, path }) => (/\.ya?ml(?:\.gotmpl)?$/.test(name) ? path : []));
}
