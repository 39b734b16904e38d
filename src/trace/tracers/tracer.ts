import type { Definition } from "../../model/fleet.ts";
import type { Preparation, PreparedSource, RenderedObject } from "../../model/rendering.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { type CandidateLines, type TracedLine, tracedLineOf } from "../lines.ts";
import { readSourceFile } from "../outline/file.ts";
import { nodesUnder, type OutlineNode } from "../outline/node.ts";
import type { TracedSide } from "../side.ts";
import type { NodeCandidate } from "../similarity.ts";

/** Asks a tracer which source line produced a field. */
export interface TraceRequest {
  readonly side: TracedSide;
  /** The field, in the outline of the object that was made. */
  readonly target: OutlineNode;
  /** The Application or ApplicationSet that produced the object. Undefined for an object of a root. */
  readonly owner: TracedOwner | undefined;
}

export interface TracedOwner {
  readonly definition: Definition;
  readonly outline: OutlineNode;
  /** Continues the search one level up, to the line that produced this part of the owner. */
  readonly trace: (node: OutlineNode) => Promise<TracedLine | undefined>;
}

export interface SourceTraceRequest extends TraceRequest {
  readonly rendered: RenderedObject;
  readonly source: PreparedSource;
  /** The source's block in the Application. */
  readonly spec: OutlineNode | undefined;
  readonly preparation: Preparation;
}

/** A node of a file in the repository under review. Without `file`, it is a node of the owner's manifest. */
export interface InputNode extends NodeCandidate {
  readonly file?: string;
}

export async function* linesOf(
  inputs: Iterable<InputNode>,
  { side, owner }: Omit<TraceRequest, "target">,
): CandidateLines {
  for (const { file, node } of inputs) yield file === undefined ? owner?.trace(node) : tracedLineOf(side, file, node);
}

export function inputsUnder(node: OutlineNode | undefined, file?: string): InputNode[] {
  return node ? nodesUnder(node).map((each) => ({ node: each, file })) : [];
}

export async function inputsInFile(snapshot: Snapshot, file: string): Promise<InputNode[]> {
  const documents = (await readSourceFile(snapshot, file))?.documents ?? [];
  return documents.flatMap((document) => inputsUnder(document, file));
}

/** Whether a source's files are those of the side under review, and so have lines that a finding can point at. */
export function isUnderReview({ fetched }: Pick<PreparedSource, "fetched">): boolean {
  return fetched?.local === "side";
}
