import type { Finding } from "./finding.ts";

/** The result of `verify`: how our Applications differ from those of a running Argo CD. */
export interface Verification {
  readonly schemaVersion: 1;
  /** The instance that the export is of. Undefined if none has any of its Applications. */
  readonly instance?: string;
  readonly applications: readonly VerifiedApplication[];
  readonly notes: readonly string[];
  /** About the sets and roots whose Applications are not all known. */
  readonly findings: readonly Finding[];
}

export interface VerifiedApplication {
  readonly namespace: string;
  readonly name: string;
  /** `missing`: only Argo CD has it. `extra`: only wetdiff has it. `skipped`: its objects could not be compared. */
  readonly status: "matches" | "differs" | "missing" | "extra" | "skipped";
  /** The fields of the spec that differ. Their values are left out, since they may be credentials. */
  readonly fields?: readonly string[];
  /** As `Kind/name`: the objects that only Argo CD has, and those that only wetdiff renders. */
  readonly missingObjects?: readonly string[];
  readonly extraObjects?: readonly string[];
  /** What to change. */
  readonly message?: string;
}
