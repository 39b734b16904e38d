// Lists the lines that may give a rendered field its value, and the lower layers that they override. No renderer tells
// this, so the caller confirms a line by rendering with it edited.

import { posix } from "node:path";
import type { App, AppSet, Resource, Root } from "../model/fleet.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { Location } from "../support/errors.ts";
import { type FieldPath, isEqual } from "../support/json.ts";
import { escapeRegExp } from "../support/regexp.ts";
import { producedBy } from "./counterparts.ts";
import { candidatesFor } from "./field.ts";
import { readSourceFile } from "./outline/file.ts";
import { fieldPathOf, nearestTo, nodeAt, nodesUnder, type OutlineNode } from "./outline/node.ts";
import { outlineObject } from "./outline/object.ts";
import { mentions, rank } from "./similarity.ts";
import { inputsInFile, isUnderReview } from "./tracers/tracer.ts";

/** A field of a rendered object. */
export interface RenderedField {
  readonly app: App;
  readonly resource: Resource;
  readonly path: FieldPath;
}

/** A line that holds the value, or a part of it. */
export interface LineEdit extends Location {
  /** The whole file, with that part of the line changed. */
  edited(): string;
  /** A template computes the rest of the line. */
  readonly isPartlyComputed: boolean;
}

const MOST_TRACED_LINES = 60;

/** The lines that the renderer's tracer names for a field, the likeliest first. */
export async function tracedLinesOf({ app, resource, path }: RenderedField): Promise<Location[]> {
  const side = { instance: app.instance, change: undefined };
  const target = nearestTo(outlineObject(resource.object), path);
  const lines: Location[] = [];
  for await (const traced of candidatesFor({ side, produced: producedBy(app, resource), target })) {
    if (traced && lines.push({ file: traced.file, line: traced.line }) === MOST_TRACED_LINES) break;
  }
  return lines;
}

/** Edits worth trying: of the traced lines, and then of any similar line that the Application or its parents read. */
export async function* editsToTry(
  { app, resource, path }: RenderedField,
  traced: readonly Location[],
): AsyncIterable<LineEdit> {
  const { snapshot } = app.instance;
  const target = nearestTo(outlineObject(resource.object), path);
  const { value } = target;
  if (value === undefined) return;
  const seen = new Set<string>();
  // In `image: web:{{ .Values.tag }}` the tag is what people change, so its line goes before the template's.
  const inTemplates: LineEdit[] = [];
  async function* editsOf(places: readonly Location[]): AsyncIterable<LineEdit> {
    for (const place of places) {
      const key = `${place.file}:${place.line}`;
      const edit = seen.has(key) ? undefined : await editOf(snapshot, place, value as string);
      seen.add(key);
      if (edit?.isPartlyComputed) inTemplates.push(edit);
      else if (edit) yield edit;
    }
  }
  yield* editsOf(traced.slice(0, 4));

  // Helpers, `.Files.Get` and plugins can take a value from any input. Among files with the same value, such as
  // tags/prod/web and tags/prod/api, only the path tells whose it is.
  const names = [app.name, app.environment, resource.name];
  const closeness = (file: string): number => file.split(/[/.]/).filter((part) => names.includes(part)).length;
  const files = filesReadFor(app).sort((a, b) => closeness(b) - closeness(a));
  const inputs = (await Promise.all(files.map((file) => inputsInFile(snapshot, file)))).flat();
  const { strong, weak } = rank(inputs, { target, names });
  const placeOf = ({ file = "", node }: (typeof inputs)[number]): Location => ({ file, line: node.line });
  const own = [...strong, ...weak].filter(({ file = "" }) => posix.parse(file).name === app.name);
  const literal = (all: typeof inputs, most: number): typeof inputs =>
    all.filter(({ node }) => !node.literals).slice(0, most);
  yield* editsOf([...literal(strong, 3), ...literal(own, 2)].map(placeOf));
  yield* inTemplates.splice(0);
  // A helper can compute the whole value, as in `managed-by: {{ .Release.Service }}`. Then its line is the one with the key.
  const withKey = inputs.filter(({ node }) => node.key === target.key && node.literals !== undefined);
  yield* editsOf(withKey.slice(0, 3).map(placeOf));
  yield* inTemplates.splice(0);
  yield* editsOf([...traced, ...[...strong, ...weak].map(placeOf)]);
  yield* inTemplates;
}

/** Lower layers that set the same key as the winning line: Helm's values files, or a kustomization's bases and patches. */
export async function overriddenBy(
  winner: Location,
  { app, path: field }: RenderedField,
  traced: readonly Location[],
): Promise<Location[]> {
  const { snapshot } = app.instance;
  const node = await scalarAt(snapshot, winner);
  if (!node) return [];
  // In a list of parameters, the key is written as a name.
  const parameter = node.key === "value" ? nodeAt(node.parent, "name")?.value?.split(".") : undefined;
  const key = parameter ?? fieldPathOf(node);

  const layers = app.preparation.sources
    .filter(({ tool }) => tool === "helm")
    .flatMap((source) => [
      ...source.valueFiles
        .filter(isUnderReview)
        .map(({ path }) => path)
        .reverse(),
      ...(isUnderReview(source) ? [posix.join(source.directory, "values.yaml")] : []),
    ]);
  const inValues = layers.slice(layers.indexOf(winner.file) + 1).map(async (file) => {
    const [values] = (await readSourceFile(snapshot, file))?.documents ?? [];
    // A parent holds its child's values under keys of its own, so the start of the key may not be the child's.
    const starts = layers.includes(winner.file) ? [0] : [...key.keys()];
    const same = starts.map((start) => nodeAt(values, ...key.slice(start))).find((each) => each?.value !== undefined);
    return same ? [{ file, line: same.line }] : [];
  });
  const isKustomized = app.preparation.sources.some(({ tool }) => tool === "kustomize");
  const inBases = (isKustomized ? traced : []).map(async (place) => {
    const lower = isEqual(place, { file: winner.file, line: winner.line })
      ? undefined
      : await scalarAt(snapshot, place);
    return lower?.key === field.at(-1) ? [place] : [];
  });
  const all = (await Promise.all([...inValues, ...inBases])).flat();
  return all.filter((place, index) => all.findIndex((other) => isEqual(other, place)) === index);
}

async function scalarAt(snapshot: Snapshot, { file, line }: Location): Promise<OutlineNode | undefined> {
  const nodes = (await readSourceFile(snapshot, file))?.documents.flatMap(nodesUnder) ?? [];
  return nodes.findLast((node) => node.line === line && node.value !== undefined);
}

/** The inputs of an Application and of every parent above it. */
function filesReadFor(app: App): string[] {
  const inputs = new Set<string>();
  for (
    let owner: App | AppSet | Root | undefined = app;
    owner;
    owner = owner.type === "root" ? undefined : owner.definition.parent
  ) {
    for (const path of owner.type === "set" ? owner.inputs : owner.preparation.inputs) inputs.add(path);
  }
  const { snapshot } = app.instance;
  const entries = [...inputs].flatMap((path) => [snapshot.entry(path) ?? [], snapshot.descendants(path)].flat());
  return [...new Set(entries.flatMap(({ path, kind }) => (kind === "file" && !path.endsWith(".tgz") ? path : [])))];
}

/** Changes the longest word of a line that the value has too, or replaces a value that a template computes whole. */
async function editOf(snapshot: Snapshot, place: Location, value: string): Promise<LineEdit | undefined> {
  const lines = (await readSourceFile(snapshot, place.file))?.lines ?? [];
  const text = lines[place.line - 1] ?? "";
  const [key = ""] = /^[\s-]*(?:["']?[\w./-]+["']?:(?=\s))?/.exec(text) ?? [];
  const written = text.slice(key.length);
  const words =
    written.replace(/\{\{.*?\}\}/g, (action) => action.match(/"[^"]*"/g)?.join(" ") ?? " ").match(/[\w./@-]*\w/g) ?? [];
  const [word] = words.filter((each) => mentions(value, each)).sort((a, b) => b.length - a.length);
  const isComputed = key.endsWith(":") && written.includes("{{");
  if (word === undefined && !isComputed) return undefined;
  const changed =
    word === undefined
      ? ` ${JSON.stringify(otherThan(value))}`
      : written.replace(new RegExp(`(?<!\\w)${escapeRegExp(word)}(?!\\w)`), () => otherThan(word));
  const edited = (): string => `${lines.with(place.line - 1, key + changed).join("\n")}\n`;
  return { ...place, edited, isPartlyComputed: written.includes("{{") };
}

/** A value of the same type, so that the file still renders. */
function otherThan(word: string): string {
  if (word === "true" || word === "false") return String(word === "false");
  return /\d/.test(word) ? word.replace(/\d(?=\D*$)/, (digit) => (digit === "1" ? "2" : "1")) : `${word}x`;
}
