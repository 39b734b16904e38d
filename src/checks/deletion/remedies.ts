import type { FateCause } from "../../sync/fates/fate.ts";

export const KEEP_FROM_PRUNE =
  "To keep an object, first merge the annotation argocd.argoproj.io/sync-options: Prune=false onto it";

/** For an object that stays in git and is deleted all the same. */
export const UNDO_RECREATION: Partial<Record<FateCause, string>> = {
  hook: "Remove its hook annotations, and order it with argocd.argoproj.io/sync-wave instead",
  force: "Remove Force=true from its sync options",
  "forced-edit": "Undo the edit, or move what it holds to a new object",
  "owner-reference": "Remove metadata.ownerReferences",
};

/** Argo CD reads Force and Replace from the live object too, so the sync that removes them still obeys them. */
export const UNDO_LIVE_FORCE =
  "The live object's Force=true counts too. With automated sync off, remove it there by hand and in git, and accept this finding";
