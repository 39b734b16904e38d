import type { Cache, Visibility } from "./cache.ts";
import { type Piece, type PieceStore, textOfPieces } from "./pieces.ts";
import type { ProgramResult } from "./program.ts";

/** Programs' results in the cache. Each piece of a large output is an entry of its own, which other results share. */
export interface StoredResults {
  read(key: string, visibility: Visibility): ProgramResult | undefined;
  write(key: string, visibility: Visibility, result: ProgramResult): void;
}

/** An entry's first character says what follows: stdout, stderr, or the digests of stdout's pieces. */
const [OUTPUT, ERROR, DIGESTS] = ["+", "-", "="];

export function storedResultsIn(cache: Cache, store: PieceStore): StoredResults {
  const written = { shared: new Set<Piece>(), private: new Set<Piece>() };

  function readPiece(digest: string, visibility: Visibility): Piece | undefined {
    const text = store.has(digest) ? undefined : cache.read(`piece ${digest}`, visibility);
    if (text !== undefined) store.set(digest, { digest, text });
    return store.get(digest);
  }

  return {
    read(key, visibility) {
      const entry = cache.read(key, visibility);
      if (!entry) return undefined;
      const text = entry.slice(1);
      if (!entry.startsWith(DIGESTS)) return { ok: entry.startsWith(OUTPUT), text };
      const pieces = text.split(" ").map((digest) => readPiece(digest, visibility));
      const isWhole = pieces.every((piece) => piece !== undefined);
      return isWhole ? { ok: true, text: textOfPieces(pieces), pieces } : undefined;
    },
    write(key, visibility, { ok, text, pieces }) {
      if (!pieces) return cache.write(key, visibility, (ok ? OUTPUT : ERROR) + text);
      for (const piece of pieces) {
        if (!written[visibility].has(piece)) cache.write(`piece ${piece.digest}`, visibility, piece.text);
        written[visibility].add(piece);
      }
      cache.write(key, visibility, DIGESTS + pieces.map(({ digest }) => digest).join(" "));
    },
  };
}
