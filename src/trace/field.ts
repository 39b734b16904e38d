// Traces one field of a rendered object to a source line, through any parent Applications and ApplicationSets.

import { posix } from "node:path";
import type { App, Definition, Root } from "../model/fleet.ts";
import type { RenderedObject } from "../model/rendering.ts";
import { isUnknownAtBase } from "../queries/change.ts";
import { MAX_TRACED_FIELDS } from "../support/limits.ts";
import { memoize } from "../support/memo.ts";
import { definitionOnOtherSide, type ProducedObject } from "./counterparts.ts";
import { editedInputs, similarEdits } from "./edited-inputs.ts";
import { type CandidateLines, firstEdited, firstOf, type TracedLine, tracedLineAt } from "./lines.ts";
import { followPath } from "./outline/follow.ts";
import { nearestTo, nodeAt, nodesDownTo, type OutlineNode } from "./outline/node.ts";
import { differences, outlineObject } from "./outline/object.ts";
import { otherSide, type TracedSide } from "./side.ts";
import { traceSet } from "./tracers/application-set.ts";
import { traceDirectory } from "./tracers/directory.ts";
import { traceHelm } from "./tracers/helm.ts";
import { traceKustomize } from "./tracers/kustomize.ts";
import type { SourceTraceRequest, TracedOwner } from "./tracers/tracer.ts";

/** A field of an object on one side. */
export interface TracedField {
  readonly side: TracedSide;
  readonly produced: ProducedObject;
  readonly target: OutlineNode;
}

const TRACERS: Partial<Record<string, (request: SourceTraceRequest) => CandidateLines>> = {
  directory: traceDirectory,
  helm: traceHelm,
  kustomize: traceKustomize,
};

const byDefinition = new WeakMap<Definition, Map<OutlineNode, Promise<TracedLine | undefined>>>();

/** The edit that changed a field, through every level above it. For one that did not change, the line that gives it. */
export async function traceField(
  field: TracedField,
  across: ProducedObject | undefined,
): Promise<TracedLine | undefined> {
  const changed = changesIn(field, across);
  if (!changed.length) {
    const traced = await firstOf(candidatesFor(field));
    return traced && { ...traced, edited: false };
  }
  return firstEdited(candidatesFor(field, changed));
}

export function traceDefinition(
  side: TracedSide,
  definition: Definition,
  target: OutlineNode,
): Promise<TracedLine | undefined> {
  const known = memoize(byDefinition, definition, () => new Map<OutlineNode, Promise<TracedLine | undefined>>());
  return memoize(known, target, () =>
    traceField({ side, produced: definition, target }, definitionOnOtherSide(definition, side)),
  );
}

export function tracedOwnerOf(side: TracedSide, definition: Definition): TracedOwner {
  return {
    definition,
    outline: outlineObject(definition.object),
    trace: (node) => traceDefinition(side, definition, node),
  };
}

/** The parts of a field that differ across the change, each on the side that has it. */
export function changesIn(field: TracedField, across: ProducedObject | undefined): TracedField[] {
  const { side, target } = field;
  const opposite = otherSide(side);
  if (!opposite || across?.object === field.produced.object) return [];
  const found = across && followPath(outlineObject(across.object), nodesDownTo(target));
  const counterpart = found?.isExact ? found.nodes[0] : undefined;
  if (!across || !counterpart) {
    // An object that only one side has may just have been renamed or moved.
    const identity = target.parent ? [] : ["name", "namespace"].flatMap((key) => nodeAt(target, "metadata", key) ?? []);
    return [target, ...identity].map((node) => ({ ...field, target: node }));
  }
  const changes = [
    ...firstFew(differences(target, counterpart)).map((node) => ({ ...field, target: node })),
    ...firstFew(differences(counterpart, target)).map((node) => ({ side: opposite, produced: across, target: node })),
  ];
  const isRewritten = !changes.length && target.value !== counterpart.value;
  return isRewritten ? [field] : changes;
}

function firstFew(nodes: Iterable<OutlineNode>): OutlineNode[] {
  const taken: OutlineNode[] = [];
  for (const node of nodes) if (taken.push(node) === MAX_TRACED_FIELDS) break;
  return taken;
}

/** First the lines that the renderer's tracer finds, then edits that resemble the field, and last any edit at all. */
export async function* candidatesFor(
  { side, produced, target: whole }: TracedField,
  changes?: readonly TracedField[],
): CandidateLines {
  const fields = changes ?? [{ side, produced, target: whole }];
  for (const field of fields) yield* directCandidates(field);
  if (produced.parent.type === "set") return;
  const { parent } = produced;
  const source = parent.preparation.sources[produced.rendered?.source ?? 0];
  // If the parent failed to render at the base, all of its output looks changed, so a similar edit proves nothing.
  const isRepaired = side.change !== undefined && (await isUnknownAtBase(parent, side.change));
  const edits = await editedInputs(isRepaired ? { ...side, change: undefined } : side, parent.preparation);
  const names = source?.valueFiles.map(({ path }) => posix.parse(path).name);
  for (const { target } of fields) yield* similarEdits(edits.inputs, { target, names });
  if (parent.type === "application") {
    const { outline, trace } = tracedOwnerOf(side, parent.definition);
    const spec = nearestTo(outline, source?.specPath ?? ["spec"]);
    const places = ["path", "chart", "targetRevision", "repoURL"].flatMap((key) => nodeAt(spec, key) ?? []);
    for (const node of [...places, spec, nearestTo(outline, ["spec", "destination"])]) yield trace(node);
  } else {
    yield tracedLineAt(side, parent.path, 1);
  }
  // A deleted file explains the change better than an edit that has nothing in common with it.
  if (!edits.hasDeletion) yield edits.first;
}

function directCandidates({ side, produced, target }: TracedField): CandidateLines | [] {
  const { parent, rendered, generated } = produced;
  if (parent.type !== "set") return rendered ? sourceCandidates({ side, produced, target }, parent, rendered) : [];
  return generated ? traceSet({ side, target, owner: tracedOwnerOf(side, parent.definition) }, generated) : [];
}

function sourceCandidates(
  { side, target }: TracedField,
  parent: App | Root,
  rendered: RenderedObject,
): CandidateLines | [] {
  const { preparation } = parent;
  const source = preparation.sources[rendered.source];
  const tracer = source && TRACERS[source.tool];
  if (!tracer) return [];
  const owner = parent.type === "root" ? undefined : tracedOwnerOf(side, parent.definition);
  return tracer({
    side,
    target,
    owner,
    rendered,
    source,
    preparation,
    spec: nodeAt(owner?.outline, ...source.specPath),
  });
}
