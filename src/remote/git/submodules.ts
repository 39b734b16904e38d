import path from "node:path";
import { runGit } from "../../git/command.ts";
import { createSnapshot } from "../../git/snapshot.ts";
import type { Host } from "../../model/host.ts";
import type { Snapshot, TreeEntry } from "../../model/snapshot.ts";
import type { Fetched } from "../../model/sources.ts";
import { asFault, type Fault, RefusedError } from "../../support/errors.ts";
import { MAX_SUBMODULE_FILES, MAX_SUBMODULES } from "../../support/limits.ts";
import { limitFailure } from "../transport/failures.ts";
import { parseSettings } from "./settings.ts";

interface Context {
  readonly host: Host;
  /** One commit, without its own submodules. */
  readonly commitOf: (wanted: { repoURL: string; revision: string }) => Promise<Fetched>;
}

/** A repository or submodule at one commit, with its path in the merged snapshot. */
interface Mount {
  readonly prefix: string;
  readonly repoURL: string;
  readonly fetched: Fetched;
}

/** An entry of the merged snapshot, with the repository that it comes from. */
interface Placed {
  readonly entry: TreeEntry;
  readonly snapshot: Snapshot;
  readonly original: TreeEntry;
}

/** What `git submodule update --init --recursive` makes of a commit. */
export async function fillSubmodules(fetched: Fetched, repoURL: string, context: Context): Promise<Fetched> {
  const mounts: Mount[] = [];
  const missingSubmodules = new Map<string, Fault>();
  const total = { submodules: 0, files: 0 };

  async function mount(parent: Mount): Promise<void> {
    mounts.push(parent);
    const links = parent.fetched.snapshot.descendants("").filter(({ kind }) => kind === "submodule");
    if (links.length === 0) return;
    const modules = await declaredModules(parent.fetched.snapshot, context.host);
    const wanted = links.filter((link) => modules.get(link.path)?.update !== "none");
    // All are counted before any is fetched, so that the refusal is quick.
    total.submodules += wanted.length;
    const fill = async (link: TreeEntry): Promise<void> => {
      const declared = modules.get(link.path);
      if (!declared?.url) throw new RefusedError(`No url found for submodule path '${link.path}' in .gitmodules`);
      if (total.submodules > MAX_SUBMODULES) throw limitFailure("The repository", `${MAX_SUBMODULES} submodules`);
      const url = absoluteUrl(declared.url, parent.repoURL);
      const inner = await context.commitOf({ repoURL: url, revision: link.id });
      total.files += inner.snapshot.descendants("").length;
      if (total.files > MAX_SUBMODULE_FILES)
        throw limitFailure("The repository", `${MAX_SUBMODULE_FILES} files in submodules`);
      await mount({ prefix: `${parent.prefix}${link.path}/`, repoURL: url, fetched: inner });
    };
    await Promise.all(
      wanted.map((link) =>
        fill(link).catch((error: unknown) => missingSubmodules.set(parent.prefix + link.path, asFault(error))),
      ),
    );
  }

  await mount({ prefix: "", repoURL, fetched });
  const snapshot = mounts.length === 1 ? fetched.snapshot : await graft(mounts, context.host);
  return { ...fetched, snapshot, credentialed: mounts.some((each) => each.fetched.credentialed), missingSubmodules };
}

/**
 * Merges a repository and its submodules into one snapshot. Each submodule's root replaces its parent's gitlink. Tree
 * ids stay valid, since they cover the gitlinks.
 */
function graft(mounts: readonly Mount[], host: Host): Promise<Snapshot> {
  const placed = new Map<string, Placed>();
  for (const { prefix, fetched } of mounts) {
    const { snapshot } = fetched;
    for (const original of [snapshot.entry("") ?? [], snapshot.descendants("")].flat()) {
      const place = (prefix + original.path).replace(/\/$/, "");
      const entry = { ...original, path: place, name: path.posix.basename(place) };
      placed.set(place, { entry, snapshot, original });
    }
  }
  const entries = [...placed.values()].map(({ entry }) => entry);
  const placeOf = ({ path: file }: TreeEntry): Placed => placed.get(file) as Placed;
  return createSnapshot(
    host,
    entries,
    (entry) => placeOf(entry).snapshot.read(placeOf(entry).original),
    (entry) => placeOf(entry).snapshot.size(placeOf(entry).original),
  );
}

/** The sections of .gitmodules, by path. Git reads the file, and follows no include in it. */
async function declaredModules(snapshot: Snapshot, host: Host): Promise<Map<string, Partial<Record<string, string>>>> {
  const entry = snapshot.entry(".gitmodules");
  if (entry?.kind !== "file") return new Map();
  const options = { cwd: host.scratch, host, input: await snapshot.text(entry) };
  const { stdout } = await runGit(["config", "--no-includes", "--null", "--list", "--file", "-"], options);
  const settings = new Map(parseSettings(stdout));
  const modules = new Map<string, Partial<Record<string, string>>>();
  for (const [key, value] of settings) {
    const section = /^(submodule\..*)\.path$/.exec(key)?.[1];
    if (section) modules.set(value, { url: settings.get(`${section}.url`), update: settings.get(`${section}.update`) });
  }
  return modules;
}

/** Git takes a relative URL from the parent's, as if that were a folder. */
function absoluteUrl(url: string, parent: string): string {
  if (!/^\.\.?\//.test(url)) return url;
  const [, server = "", folder = ""] = /^([a-z+]+:\/\/[^/]*|[^:/]*:|[^/]*)(.*)$/is.exec(parent) ?? [];
  return server + path.posix.join(folder, url);
}
