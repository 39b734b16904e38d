// Finds which of the changed files made an Application change.

import type { Causes, Change, Definition, Pair } from "../model/fleet.ts";
import { isEqual } from "../support/json.ts";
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
  return { read, defining };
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
