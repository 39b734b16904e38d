import type { Fold } from "../model/application-change.ts";
import type { FieldEdit } from "./fields.ts";

export const CHART_LABELS = new Set(["helm.sh/chart", "chart"]);
export const APP_VERSION_LABEL = "app.kubernetes.io/version";
const CHECKSUM_KEY = /checksum|sha\d*sum|hash/i;
const DIGEST = /^(?:sha\d+[:-])?[\da-f]{16,}$/;

/** Why an edit is noise in any repository, if it is. `renames` maps hash-suffixed names to their successors. */
export function noiseOf(edit: FieldEdit, renames: ReadonlyMap<string, string>): Fold | undefined {
  const { before, after, key = "" } = edit;
  if (typeof before?.value === "string" && renames.has(before.value) && renames.get(before.value) === after?.value) {
    return { reason: "hash-suffix" };
  }
  if (isMetadata(edit, "labels") && before && after && (CHART_LABELS.has(key) || key === APP_VERSION_LABEL)) {
    return { reason: "version-label" };
  }
  return isChecksum(edit) ? { reason: "checksum" } : undefined;
}

function isChecksum(edit: FieldEdit): boolean {
  const isDigest = [edit.before, edit.after].every(
    (field) => !field || (typeof field.value === "string" && DIGEST.test(field.value)),
  );
  return isDigest && isMetadata(edit, "annotations") && CHECKSUM_KEY.test(edit.key ?? "");
}

/** A selector's labels are not metadata, and a claim template's cannot change: both stay in view. */
function isMetadata({ before, after }: FieldEdit, map: "labels" | "annotations"): boolean {
  const path = (after ?? before)?.path ?? [];
  return path.at(-2) === map && path.at(-3) === "metadata" && !path.includes("volumeClaimTemplates");
}
