// Most of a large chart's output is CRDs, which are the same on every cluster and often on both sides. So output is cut
// into pieces, and equal pieces are decoded, kept in memory, cached and split into documents once.

import { hash } from "node:crypto";
import { memoize } from "../../support/memo.ts";

/** One large YAML document, or the small ones between two such. */
export interface Piece {
  readonly digest: string;
  readonly text: string;
}

/** Gives the very same piece for equal digests. */
export type PieceStore = Map<string, Piece>;

/** A smaller document costs less to handle again than to keep in a file of its own. */
export const LARGE_DOCUMENT_BYTES = 32 * 1024;
const SEPARATOR = Buffer.from("\n---\n");
/** After any other line, such as a second separator, Kubernetes' reader does not simply start a document. */
const STARTS_DOCUMENT = /[#a-z]/;

/** Undefined for output with no large document. Each piece splits into the same documents alone as in the whole. */
export function piecesOf(output: Buffer, store: PieceStore): Piece[] | undefined {
  const cuts = new Set<number>();
  for (let start = 0; start + LARGE_DOCUMENT_BYTES <= output.length;) {
    const end = nextDocument(output, start);
    if (end - start >= LARGE_DOCUMENT_BYTES) cuts.add(start).add(end);
    start = end;
  }
  if (cuts.size === 0) return undefined;
  const offsets = [...new Set([0, ...cuts, output.length])];
  return offsets.slice(1).map((end, index) => {
    const bytes = output.subarray(offsets[index], end);
    const digest = hash("sha256", bytes);
    return memoize(store, digest, () => ({ digest, text: bytes.toString() }));
  });
}

/** Unlike `join`, this copies nothing until the text is read, which for a render that succeeds it seldom is. */
export function textOfPieces(pieces: readonly Piece[]): string {
  return pieces.reduce((whole, { text }) => whole + text, "");
}

function nextDocument(output: Buffer, from: number): number {
  for (let at = output.indexOf(SEPARATOR, from); at !== -1; at = output.indexOf(SEPARATOR, at + 1)) {
    const start = at + SEPARATOR.length;
    if (STARTS_DOCUMENT.test(output.toString("latin1", start, start + 1))) return start;
  }
  return output.length;
}
