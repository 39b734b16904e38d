import type { Definition } from "../../model/fleet.ts";
import type { Preparation, PreparedSource, RenderedObject } from "../../model/rendering.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import type { Candidate } from "../evidence.ts";
import { readSourceFile } from "../outline/file.ts";
import { nodesUnder, type OutlineNode } from "../outline/node.ts";
import { type Leads, type Side, type Spot, spotOfNode } from "../side.ts";

/** Which input gave this field? */
export interface Question {
  readonly side: Side;
  /** The field, in the outline of the object that was made. */
  readonly target: OutlineNode;
  /** The Application or set that made it. A root has none. */
  readonly maker: Maker | undefined;
}

export interface Maker {
  readonly definition: Definition;
  readonly outline: OutlineNode;
  /** Takes the search a level up, to whatever gave this part of the maker. */
  readonly trace: (node: OutlineNode) => Promise<Spot | undefined>;
}

export interface SourceQuestion extends Question {
  readonly rendered: RenderedObject;
  readonly source: PreparedSource;
  /** The source's block in the Application. */
  readonly spec: OutlineNode | undefined;
  readonly preparation: Preparation;
}

/** A node of a file in the side under review, or without a file, of the maker. */
export interface Input extends Candidate {
  readonly file?: string;
}

export async function* leadsTo(inputs: Iterable<Input>, { side, maker }: Omit<Question, "target">): Leads {
  for (const { file, node } of inputs) yield file === undefined ? maker?.trace(node) : spotOfNode(side, file, node);
}

export function inputsUnder(node: OutlineNode | undefined, file?: string): Input[] {
  return node ? nodesUnder(node).map((each) => ({ node: each, file })) : [];
}

export async function inputsInFile(snapshot: Snapshot, file: string): Promise<Input[]> {
  const documents = (await readSourceFile(snapshot, file))?.documents ?? [];
  return documents.flatMap((document) => inputsUnder(document, file));
}

/** Whether a source's files are those of the side under review, and so have lines that a finding can point at. */
export function isUnderReview({ fetched }: Pick<PreparedSource, "fetched">): boolean {
  return fetched?.local === "side";
}
