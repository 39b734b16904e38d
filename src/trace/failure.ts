import { posix } from "node:path";
import { FieldError } from "../argocd/field-error.ts";
import { TemplateError } from "../gotemplate/errors.ts";
import type { App, AppSet, Root } from "../model/fleet.ts";
import type { Preparation } from "../model/rendering.ts";
import { pairOf } from "../queries/change.ts";
import { type Fault, NotEvaluatedError, RefusedError } from "../support/errors.ts";
import { changedUnder } from "./changed-inputs.ts";
import { editedInputs, editsIn } from "./edited-inputs.ts";
import { type Candidate, mentions } from "./evidence.ts";
import { childOf, nearestTo, nodesUnder, type OutlineNode } from "./outline/node.ts";
import { firstEdited, firstOf, type Leads, type Side, type Spot, spotAt } from "./side.ts";
import { makerOf } from "./trace.ts";
import { layersOf } from "./tracers/kustomization-graph.ts";
import { type Input, inputsUnder, isUnderReview, leadsTo, type Maker } from "./tracers/tracer.ts";

/** Where a fault says it is; else the edit that its message quotes; else the likeliest edit to what was read. */
export async function traceFailure(side: Side, failed: App | AppSet | Root, fault: Fault): Promise<Spot | undefined> {
  const maker = failed.type === "root" ? undefined : makerOf(side, failed.definition);
  const named = await namedPlace(side, fault);
  if (named) return named;
  if (failed.type === "set") return maker && firstEdited(setLeads(side, failed, fault, maker));
  if (fault instanceof FieldError && maker) return maker.trace(nearestTo(maker.outline, fault.path));
  // Old faults of untouched Applications are placed on every run, and no edit is behind them.
  const isUntouched = !side.change || (failed.type === "application" && !pairOf(failed, side.change)?.affected);
  if (isUntouched && maker && fault instanceof NotEvaluatedError)
    return maker.trace(nearestTo(maker.outline, ["kind"]));
  return (isUntouched ? firstOf : firstEdited)(renderLeads(side, failed.preparation, fault, maker));
}

async function namedPlace(side: Side, fault: Fault): Promise<Spot | undefined> {
  if (!(fault instanceof RefusedError) || fault.file === undefined) return undefined;
  const { file, line } = fault;
  if (line !== undefined) return spotAt(side, file, line);
  const edits = (side.change && (await editsIn(file, side.change))) ?? [];
  return (quotedIn(fault.message, edits)[0] ?? edits[0])?.spot;
}

async function* setLeads(side: Side, set: AppSet, fault: Fault, { outline, trace }: Maker): Leads {
  if (fault instanceof RefusedError && fault.file !== undefined) yield spotAt(side, fault.file, 1);
  const field = nearestTo(outline, fault instanceof FieldError ? fault.path : ["spec", "generators"]);
  const failing = fault.cause instanceof TemplateError ? nodeAtLine(field, fault.cause.line) : undefined;
  yield trace(failing ?? field);
  // A template that did not change fails because of the parameters that it is now given.
  yield trace(nearestTo(outline, ["spec", "generators"]));
  const { change } = side;
  const files = change ? await Promise.all(changedUnder(set.inputs, change).map((path) => editsIn(path, change))) : [];
  // A key that was only given a new value stands twice among a file's edits: deleted, and written.
  const lost = files.flatMap((edits = []) => {
    const named = edits.filter(({ node }) => fault.message.includes(`"${node.key}"`));
    return named.length === 1 ? named : [];
  });
  yield (lost[0] ?? files.find((edits) => edits?.length)?.[0])?.spot;
  yield trace(outline);
}

/** Within a block of text, such as `helm.values` or a `templatePatch`. */
function nodeAtLine(block: OutlineNode, line: number): OutlineNode | undefined {
  return nodesUnder(block).findLast((node) => node !== block && node.line <= line);
}

async function* renderLeads(side: Side, preparation: Preparation, fault: Fault, maker: Maker | undefined): Leads {
  if (fault instanceof RefusedError && fault.file !== undefined) yield spotAt(side, fault.file, 1);
  const { message } = fault;
  const spec = childOf(maker?.outline, "spec");
  const sources = ["source", "sources", "sourceHydrator"].flatMap((key) => childOf(spec, key) ?? []);
  const settings = sources.flatMap((node) => inputsUnder(node));
  const quoted = [quotedIn(message, await kustomizationEntries(side, preparation)), quotedIn(message, settings)].flat();
  yield* leadsTo(quoted, { side, maker });

  const edits = await editedInputs(side, preparation);
  yield* quotedIn(message, edits.inputs).map(({ spot }) => spot);
  yield edits.inputs.findLast(({ node }) => !node.children.length && mentions(message, String(node.key)))?.spot;

  const places = settings.filter(({ node }) => ["path", "chart"].includes(String(node.key)));
  yield* leadsTo([...places.slice(0, 1), ...sources.map((node) => ({ node }))], { side, maker });
  if (!edits.hasDeletion) yield edits.first;
  if (maker) yield maker.trace(nearestTo(maker.outline, ["spec", "destination"]));
}

/** The lines by which the build's kustomizations name other files. Not folders: an error quotes each one on its way. */
async function kustomizationEntries(side: Side, { sources }: Preparation): Promise<Input[]> {
  const builds = sources.filter((source) => source.tool === "kustomize" && isUnderReview(source));
  const { snapshot } = side.instance;
  const layers = (await Promise.all(builds.map(({ directory }) => layersOf(snapshot, directory)))).flat();
  const entries = layers.filter(({ role }) => role === "settings").flatMap(({ node, file }) => inputsUnder(node, file));
  const leadsOn = ({ file = "", node }: Input): boolean =>
    snapshot.resolve(posix.join(posix.dirname(file), node.value ?? ""))?.kind === "directory";
  return entries.filter((entry) => !["kind", "apiVersion"].includes(String(entry.node.key)) && !leadsOn(entry));
}

/** Those whose value a message quotes, the longest first. */
function quotedIn<T extends Candidate>(message: string, candidates: readonly T[]): T[] {
  const valueOf = ({ node }: Candidate): string => node.value?.replace(/^\$[^/]+\/|^(?:\.\.?\/)+/, "") ?? "";
  const quoted = candidates.filter(
    (candidate) => valueOf(candidate).length > 2 && mentions(message, valueOf(candidate)),
  );
  return quoted.sort((a, b) => valueOf(b).length - valueOf(a).length);
}
