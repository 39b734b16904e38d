// The layout of a Tanka project, and the libraries that `jb install` would put into its `vendor` folder.

import { posix } from "node:path";
import { parseJson } from "../../kubernetes/yaml/index.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { listAt, stringAt } from "../../support/json.ts";
import { childOf, isWithin, joinInside, parentOf } from "../../support/paths.ts";
import type { Source } from "../contract.ts";
import { parsing } from "../faults.ts";
import { type Input, textOf } from "../inputs.ts";
import { follow } from "../paths.ts";

/** The project's root for an environment: the nearest folder with a tkrc.yaml, else with a jsonnetfile.json. */
export function tankaRootOf(snapshot: Snapshot, directory: string): string | undefined {
  const nearest = (name: string, folder: string): string | undefined => {
    if (snapshot.resolve(childOf(folder, name))) return folder;
    return folder === "" ? undefined : nearest(name, parentOf(folder));
  };
  return nearest("tkrc.yaml", directory) ?? nearest("jsonnetfile.json", directory);
}

/** Where imports are looked for, in order. */
export function tankaLibraries(root: string, directory: string): string[] {
  return [directory, childOf(root, "lib"), childOf(directory, "vendor"), childOf(root, "vendor")];
}

/** A file that need not exist. It becomes an input either way. */
export function optionalFile({ fetched, reads }: Source, path: string): Input | undefined {
  const { file, inputs } = follow(fetched, path);
  reads.inputs.push(inputs);
  return file;
}

/** Finds a file of `vendor` in the repository that the lock file pins. A library is fetched only once it is imported. */
export function lockedLibraries(source: Source, root: string): (path: string) => Promise<Input | undefined> {
  const vendor = childOf(root, "vendor");
  let locked: Promise<Library[]> | undefined;
  return async (path) => {
    if (!isWithin(path, vendor)) return undefined;
    const wanted = path.slice(vendor.length + 1);
    for (const { remote, version, subdir, folders } of await (locked ??= librariesIn(source, root))) {
      const folder = folders.find((each) => wanted.startsWith(`${each}/`));
      const inside = folder && joinInside(subdir, wanted.slice(folder.length + 1));
      if (!inside) continue;
      const fetched = remote === undefined ? source.fetched : await source.request.sources.git(remote, version);
      const { file } = follow(fetched, inside);
      if (file) return file;
    }
    return undefined;
  };
}

interface Library {
  /** Undefined for a folder of this repository. */
  readonly remote: string | undefined;
  readonly version: string;
  readonly subdir: string;
  /** Its names in `vendor`: the full one, and the short one of legacy imports. */
  readonly folders: readonly string[];
}

async function librariesIn(source: Source, root: string): Promise<Library[]> {
  const file =
    optionalFile(source, childOf(root, "jsonnetfile.lock.json")) ??
    optionalFile(source, childOf(root, "jsonnetfile.json"));
  if (!file) return [];
  const text = await textOf(file);
  return listAt(
    parsing(file, () => parseJson(text)),
    "dependencies",
  ).flatMap((dependency) => {
    const remote = stringAt(dependency, "source", "git", "remote");
    const subdir = remote
      ? joinInside("", (stringAt(dependency, "source", "git", "subdir") ?? "").replace(/^\/+/, ""))
      : joinInside(root, stringAt(dependency, "source", "local", "directory") ?? "/");
    if (subdir === undefined) return [];
    const repository = (remote ?? "").replace(/^(?:\w+:\/\/)?(?:[^@/]*@)?|\.git$/g, "").replace(":", "/");
    const full = childOf(repository, subdir);
    const short = stringAt(dependency, "name") || posix.basename(full);
    return {
      remote,
      subdir,
      version: stringAt(dependency, "version") ?? "",
      folders: remote ? [full, short] : [short],
    };
  });
}
