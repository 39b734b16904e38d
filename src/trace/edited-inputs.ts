import type { Change } from "../model/fleet.ts";
import type { Preparation } from "../model/rendering.ts";
import { memoize } from "../support/memo.ts";
import { changedInputs } from "./changed-inputs.ts";
import { lineEdits } from "./line-edits.ts";
import type { CandidateLines, TracedLine } from "./lines.ts";
import { readSourceFile } from "./outline/file.ts";
import { documentName, documentOf, nodesUnder, type OutlineNode } from "./outline/node.ts";
import type { TracedSide } from "./side.ts";
import { mentions, type NodeCandidate, rank, type SoughtField } from "./similarity.ts";

/** A node whose first line the pull request wrote or deleted. */
export interface EditedInput extends NodeCandidate {
  readonly traced: TracedLine;
}

/** What the pull request did to the files that a render reads. */
export interface EditedInputs {
  readonly inputs: readonly EditedInput[];
  readonly first: TracedLine | undefined;
  readonly hasDeletion: boolean;
}

const known = new WeakMap<Change, Map<string, Promise<EditedInput[] | undefined>>>();

export async function editedInputs({ change }: TracedSide, preparation: Preparation): Promise<EditedInputs> {
  const files = change ? changedInputs(preparation, change).map((path) => editsIn(path, change)) : [];
  const edits = await Promise.all(files);
  const inputs = edits.flatMap((each) => each ?? []);
  return { inputs, first: inputs[0]?.traced, hasDeletion: edits.includes(undefined) };
}

/**
 * The edits that resemble a field. Covers what no tracer follows: Helm helpers, `.Files`, subcharts' defaults,
 * plugins.
 */
export async function* similarEdits(inputs: readonly EditedInput[], sought: SoughtField): CandidateLines {
  const names = [documentName(documentOf(sought.target)), ...(sought.names ?? [])];
  // Files that got the same edit, such as `tags/prod/web` and `tags/prod/api`, differ only in their paths.
  const pathScores = new Map<string, number>();
  const pathScore = ({ file }: TracedLine): number =>
    memoize(
      pathScores,
      file,
      () => file.split(/[/.]/).filter((part) => names.some((name) => mentions(name, part))).length,
    );
  const { strong, weak } = rank(inputs, sought);
  for (const group of [strong, weak])
    yield* group.map(({ traced }) => traced).sort((a, b) => pathScore(b) - pathScore(a));
}

/** Undefined for a deleted file. */
export function editsIn(path: string, change: Change): Promise<EditedInput[] | undefined> {
  const byPath = memoize(known, change, () => new Map<string, Promise<EditedInput[] | undefined>>());
  return memoize(byPath, path, async () => {
    const [base, head] = await Promise.all(
      [change.base, change.head].map(({ snapshot }) => readSourceFile(snapshot, path)),
    );
    if (!head) return undefined;
    const { added, removed, toHead } = lineEdits(base, head);
    const written = head.documents.flatMap(nodesUnder).filter(({ line }) => added.has(line));
    const deleted = removed.size
      ? (base?.documents.flatMap(nodesUnder).filter(({ line }) => removed.has(line)) ?? [])
      : [];
    const at = (node: OutlineNode, line: number): EditedInput => ({
      node,
      traced: { file: head.path, line, edited: true },
    });
    return [...written.map((node) => at(node, node.line)), ...deleted.map((node) => at(node, toHead(node.line)))];
  });
}
