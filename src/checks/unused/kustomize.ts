// Entries of a kustomization's `images` and `patches` that match nothing, which kustomize passes over in silence.
// It refuses a `replicas` entry, or a patch with no `target`, that matches nothing.

import { posix } from "node:path";
import { readableText } from "../../git/readable-text.ts";
import { withoutHashSuffix } from "../../kubernetes/hash-suffix.ts";
import { parseDocument } from "../../kubernetes/yaml/index.ts";
import type { KustomizeEntry } from "../../model/rendering.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import type { Subject } from "../../model/subject.ts";
import {
  isEqual,
  isObject,
  type Json,
  type JsonObject,
  listAt,
  objectAt,
  stringAt,
  stringsAt,
  valueAt,
} from "../../support/json.ts";
import { KUSTOMIZATION_NAMES } from "../../support/kustomization-names.ts";
import { memoize } from "../../support/memo.ts";
import { likelyMeant } from "../../support/misspelling.ts";
import { parentOf } from "../../support/paths.ts";
import { readSourceFile } from "../../trace/outline/file.ts";
import { nearestTo } from "../../trace/outline/node.ts";
import type { ChangeContext, Observation } from "../rule.ts";
import { sentences } from "../sentences.ts";
import {
  affectedReaders,
  objectsOf,
  type ReaderSource,
  rendersTheSame,
  type SourceChange,
  sourcesOfReader,
  unlessFault,
} from "./reader.ts";

interface Entry extends KustomizeEntry {
  readonly value: Json;
}

const FIELDS = ["images", "patches", "patchesJson6902"] as const;
/** The most entries of one source that get a build of their own. */
const MOST_RENDERS = 4;

const imageNames = new WeakMap<JsonObject, string[]>();

export async function unusedKustomizeEntries(
  { base, head }: SourceChange,
  context: ChangeContext,
): Promise<Observation[]> {
  const { reader, source } = head;
  const after = source.renderWithoutEntry && (await objectsOf(head));
  if (!after) return [];
  const { change } = context;
  const files = reader.preparation.inputs.filter((path) => KUSTOMIZATION_NAMES.includes(posix.basename(path)));
  const inFiles = await Promise.all(files.map((file) => entriesInFile(change.head.snapshot, file)));
  const entries = [...entriesIn(objectAt(source.spec, "kustomize")), ...inFiles.flat()];

  const suspects: Entry[] = [];
  for (const entry of entries.filter((each) => !plainlyMatches(each, after) && !isRenamedAgain(each, entries))) {
    const { file } = entry;
    const earlier =
      file === undefined
        ? entriesIn(objectAt(base?.source.spec, "kustomize"))
        : await entriesInFile(change.base.snapshot, file);
    const isNew = !earlier.some(({ value }) => isEqual(value, entry.value));
    const matchedBefore = plainlyMatches(entry, (base && (await objectsOf(base))) ?? []);
    // A new patch whose target is gone has deleted or renamed it. An old one in a shared base may serve other overlays.
    const isOwn = file === undefined || parentOf(file) === source.directory;
    if (isNew ? !matchedBefore : matchedBefore && isOwn) suspects.push(entry);
  }

  const found = suspects.slice(0, MOST_RENDERS).map(async (entry): Promise<Observation[]> => {
    const subject = await subjectOf(entry, head, change.head.snapshot);
    if (!subject || !(await isUnusedByAll(entry, head, context))) return [];
    const message = messageFor(entry, after);
    const owner = reader.type === "root" ? undefined : reader;
    return [
      { rule: "unused-value", severity: "warning", message, identity: `${entry.file} ${message}`, owner, subject },
    ];
  });
  return (await Promise.all(found)).flat();
}

function entriesIn(kustomization: Json | undefined, file?: string): Entry[] {
  return FIELDS.flatMap((field) =>
    listAt(kustomization, field)
      .map((value, index) => ({ file, field, index, value }))
      .filter(({ value }) => field === "images" || isObject(valueAt(value, "target"))),
  );
}

async function entriesInFile(snapshot: Snapshot, file: string): Promise<Entry[]> {
  const entry = snapshot.resolve(file);
  if (entry?.kind !== "file") return [];
  return entriesIn(await unlessFault(readableText(snapshot, entry).then((text = "") => parseDocument(text))), file);
}

/** Whether the output has the entry's image or target. It may match all the same, under a name that a later step changes. */
function plainlyMatches(entry: Entry, objects: readonly JsonObject[]): boolean {
  if (entry.field === "images") return objects.some((object) => imagesOf(object).includes(imageChangeOf(entry).to));
  const target = objectAt(entry.value, "target");
  return objects.some((object) => {
    const [version, group = ""] = (stringAt(object, "apiVersion") ?? "").split("/").reverse();
    const name = withoutHashSuffix(stringAt(object, "metadata", "name") ?? "");
    const actual = { group, version, name, kind: object.kind, namespace: stringAt(object, "metadata", "namespace") };
    return Object.entries(target).every(([key, wanted]) => !wanted || wanted === valueAt(actual, key));
  });
}

/** Whether an overlay gives the entry's image another name, so that the output cannot show a match. */
function isRenamedAgain(entry: Entry, all: readonly Entry[]): boolean {
  const renames = all.filter(({ field, file }) => field === "images" && file !== entry.file).map(imageChangeOf);
  return entry.field === "images" && renames.some(({ from, to }) => from === imageChangeOf(entry).to && to !== from);
}

/** An Application writes an entry as `name:tag` or `name=other:tag`. */
function imageChangeOf({ value }: Entry): { from: string; to: string } {
  const [from = "", to] =
    typeof value === "string" ? value.split("=") : [stringAt(value, "name"), stringAt(value, "newName")];
  return { from: withoutTag(from), to: withoutTag(to || from) };
}

function withoutTag(image: string): string {
  return image.replace(/@.*/, "").replace(/:[^/]*$/, "");
}

function imagesOf(object: JsonObject): string[] {
  const under = (value: Json | undefined): string[] => {
    if (typeof value !== "object" || value === null) return [];
    const image = stringAt(value, "image");
    return [...(image === undefined ? [] : [withoutTag(image)]), ...Object.values(value).flatMap(under)];
  };
  return memoize(imageNames, object, () => (object.kind === "CustomResourceDefinition" ? [] : under(object)));
}

/** An entry of a base or a component is used if any build that includes it uses it. */
async function isUnusedByAll(entry: Entry, own: ReaderSource, context: ChangeContext): Promise<boolean> {
  const { file } = entry;
  const sharing = (await affectedReaders(context)).filter(
    (reader) => reader !== own.reader && file !== undefined && reader.preparation.inputs.includes(file),
  );
  const builds = [own, ...sharing.flatMap(sourcesOfReader).filter(({ source }) => source.tool === "kustomize")];
  for (const build of builds) {
    const objects = await objectsOf(build);
    if (!objects || plainlyMatches(entry, objects)) return false;
  }
  for (const build of builds) {
    if (!(await rendersTheSame(build, () => build.source.renderWithoutEntry?.(entry)))) return false;
  }
  return true;
}

/** Undefined for a root's own options, which stand in the config. */
async function subjectOf(
  { file, field, index }: Entry,
  { reader, source }: ReaderSource,
  snapshot: Snapshot,
): Promise<Subject | undefined> {
  if (file === undefined) {
    const path = [...source.specPath, "kustomize", field, index];
    return reader.type === "root" ? undefined : { definition: reader.definition, path };
  }
  const [document] = (await readSourceFile(snapshot, file))?.documents ?? [];
  const path = [field, index, ...(field === "images" ? [] : ["target"]), "name"];
  return { location: { file, line: document ? nearestTo(document, path).line : 1 } };
}

function messageFor(entry: Entry, objects: readonly JsonObject[]): string {
  const advice = (meant: string | undefined, otherwise: string): string =>
    meant ? `Did you mean \`${meant}\`?` : otherwise;
  if (entry.field === "images") {
    const { from } = imageChangeOf(entry);
    const images = objects.flatMap(imagesOf);
    const meant = likelyMeant(from, images) ?? images.find((image) => posix.basename(image) === posix.basename(from));
    return sentences(
      `The entry of images for ${from} matches no image: kustomize builds the same without it`,
      advice(meant, "Give the name that the image has at that point of the build, or remove the entry"),
    );
  }
  const target = objectAt(entry.value, "target");
  const names = objects
    .filter(({ kind }) => !target.kind || kind === target.kind)
    .flatMap((object) => stringAt(object, "metadata", "name") ?? []);
  const fields = Object.entries(stringsAt(target)).map(([key, value]) => `${key}: ${value}`);
  return sentences(
    `The patch with the target { ${fields.join(", ")} } changes no object: kustomize builds the same without it`,
    advice(likelyMeant(stringAt(target, "name") ?? "", names), "Correct the target, or remove the patch"),
  );
}
