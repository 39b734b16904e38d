import { isWord, piecesOf } from "../diff/copies.ts";
import { telltalesOf } from "../diff/secret-values.ts";
import { secretsIn } from "../diff/secrets.ts";
import { asFault } from "../model/errors.ts";
import type { App } from "../model/fleet.ts";
import { type JsonObject, stringAt } from "../model/json.ts";
import { remember } from "../model/memo.ts";
import { hashOf } from "../system/hash.ts";

/** The Secrets that these Applications render or have in their specs, by the pieces of their values. */
export async function secretsByPiece(holders: readonly App[]): Promise<Map<string, JsonObject[]>> {
  const renders = await Promise.all(holders.map(({ preparation }) => preparation.render(/Secret/).catch(asFault)));
  const objects = renders.flatMap((render) => (render instanceof Error ? [] : render.map(({ object }) => object)));
  const byPiece = new Map<string, JsonObject[]>();
  for (const secret of secretsIn([...holders.map(({ manifest }) => manifest), ...objects])) {
    const telltales = telltalesAmong(secret, []);
    const telling = [...new Set(telltales)].flatMap(piecesOf).filter((piece) => !isWord(piece));
    for (const piece of new Set([...telltales, ...telling])) remember(byPiece, piece, () => []).push(secret);
  }
  return byPiece;
}

/** What gives a Secret away in a report that has these names in it anyway. */
export function telltalesAmong(secret: JsonObject, names: readonly string[]): string[] {
  const own = ["name", "namespace"].map((field) => stringAt(secret, "metadata", field) ?? "");
  return telltalesOf(secret, new Set([...names, ...own]));
}

/** Stands for a piece in the cache. Two that share it only cost a search. */
export function digestOfPiece(piece: string): string {
  return hashOf(piece).slice(0, 8);
}
