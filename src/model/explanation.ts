import type { Location } from "../support/errors.ts";
import type { Json } from "../support/json.ts";
import type { Finding } from "./finding.ts";

// The results of `explain`.

export interface FileExplanation {
  readonly schemaVersion: 1;
  readonly file: string;
  readonly applications: readonly {
    readonly instance: string;
    readonly namespace: string;
    readonly name: string;
    readonly environment: string;
    /** How it reads the file, such as "as a values file of the chart charts/shop". */
    readonly through: string;
  }[];
  /** The roots that read it. */
  readonly roots: readonly { readonly instance: string; readonly path: string }[];
  /** About the sets and roots whose Applications are not all known. They may read it too. */
  readonly findings: readonly Finding[];
}

export interface FieldSource extends Location {
  /**
   * `sets`: a render with this line edited gave the field another value. `likely`: no such edit could be shown.
   * `overridden`: a lower layer that sets the same key.
   */
  readonly role: "sets" | "likely" | "overridden";
}

export interface FieldExplanation {
  readonly schemaVersion: 1;
  readonly instance: string;
  readonly application: string;
  /** `Kind/name` */
  readonly object: string;
  readonly field: string;
  readonly value: Json;
  /** The line that wins comes first. */
  readonly sources: readonly FieldSource[];
}
