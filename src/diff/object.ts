import { isCrdObject } from "../kubernetes/identity.ts";
import type { Fold, ResourceChange } from "../model/application-change.ts";
import { isEqual, type JsonObject } from "../support/json.ts";
import { schemaChanges, scopeAndVersionsOf, withoutSchemas } from "./crd.ts";
import { type FieldEdit, fieldEdits } from "./fields.ts";
import { bodyHunks, hunksOf, unifiedDiffs } from "./hunks.ts";
import { maskSecret } from "./mask-secret.ts";
import { newImages, versionMoves } from "./versions.ts";

export type ObjectDiff = Pick<
  ResourceChange,
  "change" | "diff" | "fullDiff" | "hunks" | "folds" | "versions" | "tightened"
>;

export interface Folding {
  /** Set when none of the object is to be shown. */
  readonly whole: Fold | undefined;
  foldOf(edit: FieldEdit): Fold | undefined;
}

/** The full diff of one object, and what is left of it to read. At least one side is set. */
export function diffObject(base: JsonObject | undefined, head: JsonObject | undefined, folding: Folding): ObjectDiff {
  const [before, after] = [base && maskSecret(base), head && maskSecret(head, base)];
  const { diff, ...full } = unifiedDiffs(before, after);
  if (before && after) return { change: "changed", diff, ...full, ...readEdits(before, after, folding) };
  const folds = folding.whole ? [folding.whole] : [];
  if (!after) return { change: "removed", diff, hunks: [], folds, versions: [] };
  const added = { change: "added", diff, versions: newImages(after) } as const;
  if (folding.whole) return { ...added, hunks: [], folds };
  if (isCrdObject(after))
    return { ...added, hunks: bodyHunks(scopeAndVersionsOf(after)), folds: [{ reason: "crd-body" }] };
  return { ...added, hunks: bodyHunks(after), folds };
}

function readEdits(before: JsonObject, after: JsonObject, folding: Folding): Omit<ObjectDiff, "change" | "diff"> {
  if (folding.whole) return { hunks: [], folds: [folding.whole], versions: [] };
  const [was, is] = isCrdObject(after) ? [withoutSchemas(before), withoutSchemas(after)] : [before, after];
  const folds = new Map<string, Fold>();
  const shown: FieldEdit[] = [];
  const versionEdits: FieldEdit[] = [];
  for (const edit of fieldEdits(was, is)) {
    const fold = folding.foldOf(edit);
    if (fold) folds.set(JSON.stringify(fold), fold);
    else shown.push(edit);
    if (!fold || fold.reason === "version-label") versionEdits.push(edit);
  }
  const read = { hunks: shown.flatMap(hunksOf), folds: [...folds.values()], versions: versionMoves(versionEdits, is) };
  if (!isCrdObject(after) || isEqual(before.spec, after.spec)) return read;
  const { hunks, tightened } = schemaChanges(before, after);
  return {
    ...read,
    ...(tightened.length > 0 && { tightened }),
    hunks: [...read.hunks, ...hunks],
    folds: [...read.folds, { reason: "crd-body" }],
  };
}
