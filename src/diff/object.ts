import { isCrdObject } from "../kubernetes/identity.ts";
import type { Fold, Hunk, ResourceChange } from "../model/application-change.ts";
import { isEqual, type JsonObject } from "../support/json.ts";
import { memoize, oncePerPair } from "../support/memo.ts";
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

const hunksOfEdit = new WeakMap<FieldEdit, Hunk[]>();

/** The part of the work that is the same for every Application. What is folded is not. */
const compared = oncePerPair((before: JsonObject, after: JsonObject) => {
  if (!isCrdObject(after)) return { edits: fieldEdits(before, after) };
  const edits = fieldEdits(withoutSchemas(before), withoutSchemas(after));
  return { edits, schema: isEqual(before.spec, after.spec) ? undefined : schemaChanges(before, after) };
});

function readEdits(before: JsonObject, after: JsonObject, folding: Folding): Omit<ObjectDiff, "change" | "diff"> {
  if (folding.whole) return { hunks: [], folds: [folding.whole], versions: [] };
  const { edits, schema } = compared(before, after);
  const folds = new Map<string, Fold>();
  const shown: FieldEdit[] = [];
  const versionEdits: FieldEdit[] = [];
  for (const edit of edits) {
    const fold = folding.foldOf(edit);
    if (fold) folds.set(JSON.stringify(fold), fold);
    else shown.push(edit);
    if (!fold || fold.reason === "version-label") versionEdits.push(edit);
  }
  const read = {
    hunks: shown.flatMap((edit) => memoize(hunksOfEdit, edit, () => hunksOf(edit))),
    folds: [...folds.values()],
    versions: versionMoves(versionEdits, isCrdObject(after) ? withoutSchemas(after) : after),
  };
  if (!schema) return read;
  const { hunks, tightened } = schema;
  return {
    ...read,
    ...(tightened.length > 0 && { tightened }),
    hunks: [...read.hunks, ...hunks],
    folds: [...read.folds, { reason: "crd-body" }],
  };
}
