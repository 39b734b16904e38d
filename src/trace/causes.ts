// Finds which of the changed files made an Application change.

import { readableText } from "../git/readable-text.ts";
import { parseDocument, splitDocuments } from "../kubernetes/yaml/index.ts";
import type { Causes, Change, Definition, Pair } from "../model/fleet.ts";
import type { PreparedSource } from "../model/rendering.ts";
import { unlessFault } from "../support/errors.ts";
import { isEqual } from "../support/json.ts";
import { childOf } from "../support/paths.ts";
import { changedInputs, changedUnder } from "./changed-inputs.ts";
import { definitionOnOtherSide } from "./counterparts.ts";
import { changesIn, traceField } from "./field.ts";
import { outlineObject } from "./outline/object.ts";
import type { TracedSide } from "./side.ts";

/** The changed files that made this Application change. */
export async function causesOf({ base, head }: Pair, change: Change): Promise<Causes> {
  const preparations = base && head && base.preparation.key === head.preparation.key ? [] : [base, head];
  const read = preparations.flatMap((app) => (app ? changedInputs(app.preparation, change) : []));
  const app = head ?? base;
  const defining = app
    ? await causesOfDefinition({ instance: head ? change.head : change.base, change }, app.definition)
    : [];
  if (new Set([...read, ...defining]).size <= 1) return { read, defining };

  // Helm parses its values files, so one that only gained a comment or was reformatted is no cause.
  const valueFiles = [base, head].flatMap((each) => each?.preparation.sources.flatMap(valueFilesOf) ?? []);
  const areInert = await Promise.all(read.map(async (file) => valueFiles.includes(file) && hasSameData(file, change)));
  const effective = read.filter((_, index) => !areInert[index]);
  return { read: effective.length + defining.length > 0 ? effective : read, defining };
}

function valueFilesOf({ tool, directory, valueFiles }: PreparedSource): string[] {
  return tool === "helm" ? [childOf(directory, "values.yaml"), ...valueFiles.map(({ path }) => path)] : [];
}

async function hasSameData(file: string, { base, head }: Change): Promise<boolean> {
  const parsed = [base, head].map(async ({ snapshot }) => {
    const entry = snapshot.resolve(file);
    const text = entry && (await readableText(snapshot, entry));
    return text === undefined
      ? undefined
      : unlessFault(() => splitDocuments(text).map((each) => parseDocument(each.text)));
  });
  const [before, after] = await Promise.all(parsed);
  return before !== undefined && isEqual(before, after);
}

async function causesOfDefinition(side: TracedSide, definition: Definition): Promise<string[]> {
  const across = definitionOnOtherSide(definition, side);
  if (isEqual(definition.object, across?.object)) return [];
  const changed = new Set([definition, across].flatMap((each) => (each ? changedAbove(each, side) : [])));
  if (changed.size <= 1) return [...changed];

  // A parent Application reads the files of all its children, so trace this child's changed fields to their files.
  const changes = changesIn({ side, produced: definition, target: outlineObject(definition.object) }, across);
  const tracedLines = await Promise.all(
    changes.map((field) => traceField(field, field.produced === definition ? across : definition)),
  );
  const files = tracedLines.flatMap((traced) => (traced?.edited ? [traced.file] : []));
  if (files.length) return files;
  const own = [definition.rendered?.file, ...(definition.generated?.files ?? [])];
  const nearest = [...changed].filter((file) => own.includes(file));
  return nearest.length ? nearest : [...changed];
}

/** Every changed file that could have changed a definition. */
function changedAbove({ parent, rendered, generated }: Definition, side: TracedSide): string[] {
  const { change } = side;
  if (!change) return [];
  if (parent.type === "set")
    return [...changedUnder(generated?.files ?? [], change), ...changedAbove(parent.definition, side)];
  const isPlain = rendered?.file !== undefined && rendered.line !== undefined;
  const read = isPlain ? changedUnder([rendered.file], change) : changedInputs(parent.preparation, change);
  return parent.type === "root" || (isPlain && read.length)
    ? read
    : [...read, ...changedAbove(parent.definition, side)];
}
