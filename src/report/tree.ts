import fs from "node:fs";
import path from "node:path";
import { groupVersionOf } from "../kubernetes/identity.ts";
import type { RenderedApplication, Rendering } from "../model/listing.ts";
import { messageOf, UsageError } from "../support/errors.ts";
import { type JsonObject, stringAt } from "../support/json.ts";
import { groupBy } from "../support/memo.ts";
import { RENDERED_MARK } from "../support/rendered-mark.ts";
import { hashOf } from "../system/hash.ts";
import { manifestText } from "./manifests.ts";

const MAX_NAME_LENGTH = 200;
const PARENTS_FILE = /\/application(set)?-[^/]*$/;

export interface TreeOptions {
  /** Only tell what would change. */
  readonly dryRun?: boolean;
  /** A filter chose the Applications, so the others' files are not stale. */
  readonly isFiltered?: boolean;
}

/** Writes ENVIRONMENT/APPLICATION/OBJECT.yaml, and removes the stale files of earlier runs. Gives the paths that changed. */
export async function writeTree(
  rendering: Rendering,
  directory: string,
  options: TreeOptions,
): Promise<{ written: string[]; removed: string[] }> {
  const folders = distinctNames(rendering.applications, [
    ({ environment, name }) => `${safeName(environment)}/${safeName(name)}`,
    ({ environment, instance, namespace, name }) =>
      `${safeName(environment)}/${safeName(`${instance}_${namespace}_${name}`)}`,
    ({ environment, instance, namespace, name }) =>
      `${safeName(environment)}/${safeName(name)}-${hashOf([instance, namespace, name]).slice(0, 8)}`,
  ]);
  const wanted = new Map([...folders].flatMap(([app, folder]) => filesOf(app, folder)));
  const present = await readTree(directory);

  const written = [...wanted.keys()].filter((file) => present.get(file) !== wanted.get(file));
  const foreign = written.find((file) => present.has(file) && !present.get(file)?.startsWith(RENDERED_MARK));
  if (foreign)
    throw new UsageError(
      `${path.join(directory, foreign)} was not written by wetdiff. Move it, or choose another folder.`,
    );
  const isStale = staleness(rendering, folders, [...present.keys()], options);
  const removed = [...present]
    .filter(([file, text]) => !wanted.has(file) && text.startsWith(RENDERED_MARK) && isStale(file))
    .map(([file]) => file);
  if (options.dryRun) return { written, removed };

  fs.mkdirSync(directory, { recursive: true });
  for (const file of removed) removeWithEmptyParents(directory, file);
  for (const file of written) writeWhole(path.join(directory, file), wanted.get(file) ?? "");
  return { written, removed };
}

/** Tells which files may be removed. Those of an Application that did not render stay, as do possible children of a failed parent or set. */
function staleness(
  { findings }: Rendering,
  folders: ReadonlyMap<RenderedApplication, string>,
  present: readonly string[],
  { isFiltered }: TreeOptions,
): (file: string) => boolean {
  const statuses = new Map([...folders].map(([{ status }, folder]) => [folder, status]));
  const statusOf = (file: string): string | undefined => statuses.get(path.posix.dirname(file));
  const mayLackSome =
    isFiltered ||
    findings.some(({ environment, severity }) => environment === undefined && severity !== "warning") ||
    present.some((file) => PARENTS_FILE.test(file) && (statusOf(file) ?? "rendered") !== "rendered");
  return (file) => (statusOf(file) ? statusOf(file) === "rendered" : !mayLackSome);
}

function filesOf({ objects }: RenderedApplication, folder: string): [string, string][] {
  const words = (object: JsonObject): string[] => [
    stringAt(object, "kind")?.toLowerCase() ?? "",
    stringAt(object, "metadata", "name") ?? stringAt(object, "metadata", "generateName") ?? "",
  ];
  const names = distinctNames(objects, [
    (object) => safeName(words(object).join("-")),
    (object) =>
      safeName(
        [...words(object), stringAt(object, "metadata", "namespace"), groupVersionOf(object).group]
          .filter(Boolean)
          .join("-"),
      ),
    (object) => `${safeName(words(object).join("-"))}-${hashOf(object).slice(0, 8)}`,
  ]);
  return [...names].map(([object, name]) => [`${folder}/${name}.yaml`, `${RENDERED_MARK}\n${manifestText(object)}`]);
}

/** The first naming that tells each item from the others, also where the file system ignores case. */
function distinctNames<T>(items: readonly T[], namings: readonly ((item: T) => string)[]): Map<T, string> {
  const named = items.map((item) => ({ item, level: 0, name: namings[0]?.(item) ?? "" }));
  // A longer name may be another item's short one.
  for (;;) {
    const clashing = [...groupBy(named, ({ name }) => name.toLowerCase()).values()]
      .flatMap((group) => (group.length > 1 ? group : []))
      .filter(({ level }) => level + 1 < namings.length);
    if (clashing.length === 0) return new Map(named.map(({ item, name }) => [item, name]));
    for (const each of clashing) each.name = namings[++each.level]?.(each.item) ?? "";
  }
}

/** One path segment that every system can hold. */
function safeName(text: string): string {
  const name = text.replace(/[^\w.-]+|^\.|\.$|^$/g, "_").replace(/^(con|prn|aux|nul|com\d|lpt\d)$/i, "$1_");
  return name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH)}-${hashOf(text).slice(0, 8)}` : name;
}

/** The YAML files at the depth that we write, by path. A symlink there could lead a write out of the tree. */
async function readTree(directory: string): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  const readFolder = async (folder: string, depth: number): Promise<void> => {
    for (const entry of await fs.promises.readdir(path.join(directory, folder), { withFileTypes: true })) {
      const file = path.posix.join(folder, entry.name);
      if (entry.name.startsWith(".")) continue;
      if (entry.isSymbolicLink())
        throw new UsageError(`${path.join(directory, file)} is a symlink. Remove it, or choose another folder.`);
      if (depth < 2 && entry.isDirectory()) await readFolder(file, depth + 1);
      if (depth < 2 || !entry.isFile() || !entry.name.endsWith(".yaml")) continue;
      // Git may have checked it out with CRLF.
      found.set(file, fs.readFileSync(path.join(directory, file), "utf8").replaceAll("\r\n", "\n"));
    }
  };
  if (fs.existsSync(directory)) await readFolder("", 0);
  return found;
}

/** Removes the file if the write fails: half a file could be synced, or be refused by the next run as not wetdiff's. */
function writeWhole(file: string, text: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  try {
    fs.writeFileSync(file, text);
  } catch (cause) {
    fs.rmSync(file, { force: true });
    throw new UsageError(`${file} could not be written: ${messageOf(cause)}. The tree is incomplete, so run again.`, {
      cause,
    });
  }
}

function removeWithEmptyParents(directory: string, file: string): void {
  fs.rmSync(path.join(directory, file));
  for (let folder = path.posix.dirname(file); folder !== "."; folder = path.posix.dirname(folder)) {
    if (fs.readdirSync(path.join(directory, folder)).length > 0) return;
    fs.rmdirSync(path.join(directory, folder));
  }
}
