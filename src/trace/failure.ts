import { posix } from "node:path";
import { FieldError } from "../argocd/field-error.ts";
import { TemplateError } from "../gotemplate/errors.ts";
import type { App, AppSet, Root } from "../model/fleet.ts";
import type { Preparation } from "../model/rendering.ts";
import { pairOf } from "../queries/change.ts";
import { type Fault, NotEvaluatedError, RefusedError } from "../support/errors.ts";
import { changedUnder } from "./changed-inputs.ts";
import { editedInputs, editsIn } from "./edited-inputs.ts";
import { tracedOwnerOf } from "./field.ts";
import { type CandidateLines, firstEdited, firstOf, type TracedLine, tracedLineAt } from "./lines.ts";
import { nearestTo, nodeAt, nodesUnder, type OutlineNode } from "./outline/node.ts";
import { refusedValues } from "./schema-error.ts";
import type { TracedSide } from "./side.ts";
import { mentions, type NodeCandidate } from "./similarity.ts";
import { layersOf } from "./tracers/kustomization-graph.ts";
import { type InputNode, inputsUnder, isUnderReview, linesOf, type TracedOwner } from "./tracers/tracer.ts";

/** The line for a failed render: the one that the error names, else an edit that it quotes, else the likeliest edit. */
export async function traceFailure(
  side: TracedSide,
  failed: App | AppSet | Root,
  fault: Fault,
): Promise<TracedLine | undefined> {
  const owner = failed.type === "root" ? undefined : tracedOwnerOf(side, failed.definition);
  const named = await namedPlace(side, fault);
  if (named) return named;
  if (failed.type === "set") return owner && firstEdited(setCandidates(side, failed, fault, owner));
  const refused = await firstEdited(refusedValues(fault.message, { side, preparation: failed.preparation, owner }));
  if (refused) return refused;
  if (fault instanceof FieldError && owner) return owner.trace(nearestTo(owner.outline, fault.path));
  // The pull request does not affect this Application, so there is no edit to search for.
  const isUntouched = !side.change || (failed.type === "application" && !pairOf(failed, side.change)?.affected);
  if (isUntouched && owner && fault instanceof NotEvaluatedError)
    return owner.trace(nearestTo(owner.outline, ["kind"]));
  return (isUntouched ? firstOf : firstEdited)(renderCandidates(side, failed.preparation, fault, owner));
}

async function namedPlace(side: TracedSide, fault: Fault): Promise<TracedLine | undefined> {
  if (!(fault instanceof RefusedError) || fault.file === undefined) return undefined;
  const { file, line } = fault;
  if (line !== undefined) return tracedLineAt(side, file, line);
  const edits = (side.change && (await editsIn(file, side.change))) ?? [];
  return (quotedIn(fault.message, edits)[0] ?? edits[0])?.traced;
}

async function* setCandidates(
  side: TracedSide,
  set: AppSet,
  fault: Fault,
  { outline, trace }: TracedOwner,
): CandidateLines {
  if (fault instanceof RefusedError && fault.file !== undefined) yield tracedLineAt(side, fault.file, 1);
  const field = nearestTo(outline, fault instanceof FieldError ? fault.path : ["spec", "generators"]);
  const failing = fault.cause instanceof TemplateError ? nodeAtLine(field, fault.cause.line) : undefined;
  yield trace(failing ?? field);
  // A template that did not change fails because of the parameters that it is now given.
  yield trace(nearestTo(outline, ["spec", "generators"]));
  const { change } = side;
  const files = change ? await Promise.all(changedUnder(set.inputs, change).map((path) => editsIn(path, change))) : [];
  // Look for a key that was deleted or added. One whose value changed appears twice: as deleted, and as written.
  const lost = files.flatMap((edits = []) => {
    const named = edits.filter(({ node }) => fault.message.includes(`"${node.key}"`));
    return named.length === 1 ? named : [];
  });
  yield (lost[0] ?? files.find((edits) => edits?.length)?.[0])?.traced;
  yield trace(outline);
}

/** Within a block of text, such as `helm.values` or a `templatePatch`. */
function nodeAtLine(block: OutlineNode, line: number): OutlineNode | undefined {
  return nodesUnder(block).findLast((node) => node !== block && node.line <= line);
}

async function* renderCandidates(
  side: TracedSide,
  preparation: Preparation,
  fault: Fault,
  owner: TracedOwner | undefined,
): CandidateLines {
  if (fault instanceof RefusedError && fault.file !== undefined) yield tracedLineAt(side, fault.file, 1);
  const { message } = fault;
  const spec = nodeAt(owner?.outline, "spec");
  const sources = ["source", "sources", "sourceHydrator"].flatMap((key) => nodeAt(spec, key) ?? []);
  const settings = sources.flatMap((node) => inputsUnder(node));
  const quoted = [quotedIn(message, await kustomizationEntries(side, preparation)), quotedIn(message, settings)].flat();
  yield* linesOf(quoted, { side, owner });

  const edits = await editedInputs(side, preparation);
  yield* quotedIn(message, edits.inputs).map(({ traced }) => traced);
  yield edits.inputs.findLast(({ node }) => !node.children.length && mentions(message, String(node.key)))?.traced;

  const places = settings.filter(({ node }) => ["path", "chart"].includes(String(node.key)));
  yield* linesOf([...places.slice(0, 1), ...sources.map((node) => ({ node }))], { side, owner });
  if (!edits.hasDeletion) yield edits.first;
  if (owner) yield owner.trace(nearestTo(owner.outline, ["spec", "destination"]));
}

/**
 * The lines of the build's kustomizations. Those that name folders are left out, as kustomize's errors quote them all.
 */
async function kustomizationEntries(side: TracedSide, { sources }: Preparation): Promise<InputNode[]> {
  const builds = sources.filter((source) => source.tool === "kustomize" && isUnderReview(source));
  const { snapshot } = side.instance;
  const layers = (await Promise.all(builds.map(({ directory }) => layersOf(snapshot, directory)))).flat();
  const entries = layers.filter(({ role }) => role === "settings").flatMap(({ node, file }) => inputsUnder(node, file));
  const namesFolder = ({ file = "", node }: InputNode): boolean =>
    snapshot.resolve(posix.join(posix.dirname(file), node.value ?? ""))?.kind === "directory";
  return entries.filter((entry) => !["kind", "apiVersion"].includes(String(entry.node.key)) && !namesFolder(entry));
}

/** Those whose value a message quotes, the longest first. */
function quotedIn<T extends NodeCandidate>(message: string, candidates: readonly T[]): T[] {
  const valueOf = ({ node }: NodeCandidate): string => node.value?.replace(/^\$[^/]+\/|^(?:\.\.?\/)+/, "") ?? "";
  const quoted = candidates.filter(
    (candidate) => valueOf(candidate).length > 2 && mentions(message, valueOf(candidate)),
  );
  return quoted.sort((a, b) => valueOf(b).length - valueOf(a).length);
}
