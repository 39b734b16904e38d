import { posix } from "node:path";
import type { App, Definition, Root } from "../model/fleet.ts";
import type { RenderedObject } from "../model/rendering.ts";
import { isUnknownAtBase } from "../queries/change.ts";
import { MAX_TRACED_FIELDS } from "../support/limits.ts";
import { memoize } from "../support/memo.ts";
import { definitionAcross, type Made } from "./counterparts.ts";
import { editedInputs, leadsByEvidence } from "./edited-inputs.ts";
import { follow } from "./outline/follow.ts";
import { childOf, lineageOf, nearestTo, type OutlineNode } from "./outline/node.ts";
import { differences, outlineObject } from "./outline/object.ts";
import { firstEdited, firstOf, type Leads, otherSide, type Side, type Spot, spotAt } from "./side.ts";
import { traceSet } from "./tracers/application-set.ts";
import { traceDirectory } from "./tracers/directory.ts";
import { traceHelm } from "./tracers/helm.ts";
import { traceKustomize } from "./tracers/kustomize.ts";
import type { Maker, SourceQuestion } from "./tracers/tracer.ts";

/** A field of an object on one side. */
export interface Field {
  readonly side: Side;
  readonly made: Made;
  readonly target: OutlineNode;
}

const TRACERS: Partial<Record<string, (question: SourceQuestion) => Leads>> = {
  directory: traceDirectory,
  helm: traceHelm,
  kustomize: traceKustomize,
};

const traced = new WeakMap<Definition, Map<OutlineNode, Promise<Spot | undefined>>>();

/** The edit that changed a field, through every level above it. For one that did not change, the line that gives it. */
export async function traceField(field: Field, across: Made | undefined): Promise<Spot | undefined> {
  const changed = changesIn(field, across);
  if (!changed.length) {
    const spot = await firstOf(leadsFor(field));
    return spot && { ...spot, edited: false };
  }
  return firstEdited(leadsFor(field, changed));
}

export function traceDefinition(side: Side, definition: Definition, target: OutlineNode): Promise<Spot | undefined> {
  const known = memoize(traced, definition, () => new Map<OutlineNode, Promise<Spot | undefined>>());
  return memoize(known, target, () =>
    traceField({ side, made: definition, target }, definitionAcross(definition, side)),
  );
}

export function makerOf(side: Side, definition: Definition): Maker {
  return {
    definition,
    outline: outlineObject(definition.object),
    trace: (node) => traceDefinition(side, definition, node),
  };
}

/** The parts of a field that differ across the change, each on the side that has it. */
export function changesIn(field: Field, across: Made | undefined): Field[] {
  const { side, target } = field;
  const opposite = otherSide(side);
  if (!opposite || across?.object === field.made.object) return [];
  const found = across && follow(outlineObject(across.object), lineageOf(target));
  const counterpart = found?.isExact ? found.nodes[0] : undefined;
  if (!across || !counterpart) {
    // An object that only one side has may just have been renamed or moved.
    const identity = target.parent
      ? []
      : ["name", "namespace"].flatMap((key) => childOf(target, "metadata", key) ?? []);
    return [target, ...identity].map((node) => ({ ...field, target: node }));
  }
  const changes = [
    ...firstFew(differences(target, counterpart)).map((node) => ({ ...field, target: node })),
    ...firstFew(differences(counterpart, target)).map((node) => ({ side: opposite, made: across, target: node })),
  ];
  const isRewritten = !changes.length && target.value !== counterpart.value;
  return isRewritten ? [field] : changes;
}

function firstFew(nodes: Iterable<OutlineNode>): OutlineNode[] {
  const taken: OutlineNode[] = [];
  for (const node of nodes) if (taken.push(node) === MAX_TRACED_FIELDS) break;
  return taken;
}

/** What the renderer's inputs show for each field; then any edit that looks like one, and last, any edit at all. */
async function* leadsFor({ side, made, target: whole }: Field, changes?: readonly Field[]): Leads {
  const fields = changes ?? [{ side, made, target: whole }];
  for (const field of fields) yield* directLeads(field);
  if (made.parent.type === "set") return;
  const { parent } = made;
  const source = parent.preparation.sources[made.rendered?.source ?? 0];
  // All that a repaired parent renders looks changed, so an edit that merely resembles a field is no lead.
  const isRepaired = side.change !== undefined && (await isUnknownAtBase(parent, side.change));
  const edits = await editedInputs(isRepaired ? { ...side, change: undefined } : side, parent.preparation);
  const names = source?.valueFiles.map(({ path }) => posix.parse(path).name);
  for (const { target } of fields) yield* leadsByEvidence(edits.inputs, { target, names });
  if (parent.type === "application") {
    const { outline, trace } = makerOf(side, parent.definition);
    const spec = nearestTo(outline, source?.specPath ?? ["spec"]);
    const places = ["path", "chart", "targetRevision", "repoURL"].flatMap((key) => childOf(spec, key) ?? []);
    for (const node of [...places, spec, nearestTo(outline, ["spec", "destination"])]) yield trace(node);
  } else {
    yield spotAt(side, parent.path, 1);
  }
  // A deleted file explains the change better than an edit that has nothing in common with it.
  if (!edits.hasDeletion) yield edits.first;
}

function directLeads({ side, made, target }: Field): Leads | [] {
  const { parent, rendered, generated } = made;
  if (parent.type !== "set") return rendered ? sourceLeads({ side, made, target }, parent, rendered) : [];
  return generated ? traceSet({ side, target, maker: makerOf(side, parent.definition) }, generated) : [];
}

function sourceLeads({ side, target }: Field, parent: App | Root, rendered: RenderedObject): Leads | [] {
  const { preparation } = parent;
  const source = preparation.sources[rendered.source];
  const tracer = source && TRACERS[source.tool];
  if (!tracer) return [];
  const maker = parent.type === "root" ? undefined : makerOf(side, parent.definition);
  return tracer({
    side,
    target,
    maker,
    rendered,
    source,
    preparation,
    spec: childOf(maker?.outline, ...source.specPath),
  });
}
