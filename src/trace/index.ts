// Finds the source line that caused a finding. For the part of a field that changed, the renderer's tracer lists the
// lines that could have produced it, the likeliest first. The first one that the pull request edited is chosen.

import { posix } from "node:path";
import type { App, AppSet, Definition, Root } from "../model/fleet.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { Subject } from "../model/subject.ts";
import type { Location } from "../support/errors.ts";
import type { FieldPath } from "../support/json.ts";
import { definitionOnOtherSide, producedBy, type ProducedObject, resourceOnOtherSide, sideOf } from "./counterparts.ts";
import { traceFailure } from "./failure.ts";
import { type TracedField, traceField } from "./field.ts";
import type { TracedLine } from "./lines.ts";
import { followPath } from "./outline/follow.ts";
import { nearestTo, nodeAt, nodesDownTo } from "./outline/node.ts";
import { outlineObject } from "./outline/object.ts";
import { otherSide, type TracedSide } from "./side.ts";

export { causesOf } from "./causes.ts";

type Traceable = Exclude<Subject, { location: Location }>;

/** Always a file and line that the head has. */
export async function locate(subject: Subject, context: TracedSide): Promise<Location> {
  if ("location" in subject) return subject.location;
  const traced = await traceSubject(subject, context);
  if (traced) return { file: traced.file, line: traced.line };
  return nearestFile(context.instance.snapshot, rootOf(ownerOf(subject)).path);
}

/** Whether the line that caused it is one that the pull request wrote or deleted. */
export async function tracesToEdit(subject: Subject, context: TracedSide): Promise<boolean> {
  if ("location" in subject) return context.change?.changedFiles.includes(subject.location.file) ?? false;
  return (await traceSubject(subject, context))?.edited ?? false;
}

async function traceSubject(subject: Traceable, context: TracedSide): Promise<TracedLine | undefined> {
  if ("failed" in subject) return traceFailure(sideOf(subject.failed, context), subject.failed, subject.fault);
  if ("definition" in subject) return traceDefinitionAt(subject.definition, subject.path, context);
  const { app, resource, path } = "removed" in subject ? { ...subject, app: subject.removed, path: [] } : subject;
  if (!resource) return traceDefinitionAt(app.definition, path, context);
  const side = sideOf(app, context);
  return tracePath({ side, produced: producedBy(app, resource) }, await resourceOnOtherSide(app, resource, side), path);
}

function traceDefinitionAt(
  definition: Definition,
  path: FieldPath,
  context: TracedSide,
): Promise<TracedLine | undefined> {
  const side = sideOf(definition.parent, context);
  return tracePath({ side, produced: definition }, definitionOnOtherSide(definition, side), path);
}

/** A path may lead to a field that is missing. If the other side has it, the finding is about its deletion. */
function tracePath(
  { side, produced }: Omit<TracedField, "target">,
  across: ProducedObject | undefined,
  path: FieldPath,
): Promise<TracedLine | undefined> {
  const target = nearestTo(outlineObject(produced.object), path);
  const steps = nodesDownTo(target);
  const opposite = otherSide(side);
  if (steps.length === path.length || !across || !opposite) return traceField({ side, produced, target }, across);
  const { nodes, isExact } = followPath(outlineObject(across.object), steps);
  const deleted = isExact ? nodeAt(nodes[0], ...path.slice(steps.length, steps.length + 1)) : undefined;
  if (deleted) return traceField({ side: opposite, produced: across, target: deleted }, produced);
  return traceField({ side, produced, target }, isExact ? produced : across);
}

function ownerOf(subject: Traceable): App | AppSet | Root {
  if ("definition" in subject) return subject.definition.parent;
  if ("failed" in subject) return subject.failed;
  return "removed" in subject ? subject.removed : subject.app;
}

function rootOf(thing: App | AppSet | Root): Root {
  return thing.type === "root" ? thing : rootOf(thing.definition.parent);
}

/** The fallback when a root's file was deleted and no line at the head refers to it: the nearest file that remains. */
function nearestFile(snapshot: Snapshot, path: string): Location {
  const folder = path === "." ? "" : path;
  const entries = [snapshot.entry(folder), ...snapshot.children(folder), ...snapshot.descendants(folder)];
  const file = entries.find((entry) => entry?.kind === "file")?.path;
  return file !== undefined || folder === ""
    ? { file: file ?? path, line: 1 }
    : nearestFile(snapshot, posix.dirname(path));
}
