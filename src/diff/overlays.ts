import { posix } from "node:path";
import type { Override } from "../model/application-change.ts";
import type { App, Change } from "../model/fleet.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { escapeRegExp } from "../support/regexp.ts";
import { changedInputs } from "../trace/changed-inputs.ts";

const YAML_FILE = /\.ya?ml$/;
const KEY = /^[ -]*([\w.-]+): +\S/;

/**
 * For a kustomize Application that renders the same though its base was edited: the file of its overlay that sets the
 * edited key, in a patch or in a field such as `replicas` or `images`.
 */
export async function overlayOverridesOf({ preparation }: App, change: Change): Promise<Override[]> {
  const overlay = preparation.sources.find(({ tool }) => tool === "kustomize")?.directory;
  if (overlay === undefined) return [];
  const isOwn = (file: string): boolean => !posix.relative(`/${overlay}`, `/${file}`).startsWith("../");
  const edited = changedInputs(preparation, change);
  // An overlay that the change edits too is no surprise to its author.
  if (edited.some(isOwn)) return [];
  const own = preparation.inputs.filter((file) => isOwn(file) && YAML_FILE.test(file));
  const texts = await Promise.all(own.map((file) => textAt(change.head.snapshot, file)));
  const found = edited
    .filter((file) => YAML_FILE.test(file))
    .map(async (file) =>
      (await editedKeysIn(file, change)).flatMap((key) => {
        const setsKey = new RegExp(`^[ -]*(?:${escapeRegExp(key)}s?:|path: .*/${escapeRegExp(key)}\\b)`, "m");
        const by = own[texts.findIndex((text) => setsKey.test(text))];
        return by === undefined ? [] : [{ file, key, by }];
      }),
    );
  return (await Promise.all(found)).flat();
}

/** The keys that have a line on each side which the other side lacks, so their values were edited. */
async function editedKeysIn(file: string, { base, head }: Change): Promise<string[]> {
  const linesIn = async (snapshot: Snapshot): Promise<Set<string>> =>
    new Set((await textAt(snapshot, file)).split("\n").map((line) => line.replace(/ #.*/, "").trimEnd()));
  const [before, after] = await Promise.all([linesIn(base.snapshot), linesIn(head.snapshot)]);
  const keysOnlyIn = (lines: Set<string>, other: Set<string>): string[] =>
    [...lines].flatMap((line) => (other.has(line) ? [] : (KEY.exec(line)?.[1] ?? [])));
  const removed = new Set(keysOnlyIn(before, after));
  return [...new Set(keysOnlyIn(after, before))].filter((key) => removed.has(key));
}

async function textAt(snapshot: Snapshot, file: string): Promise<string> {
  const entry = snapshot.resolve(file);
  return entry?.kind === "file" ? snapshot.text(entry) : "";
}
