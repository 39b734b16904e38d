import type { Inferred } from "../model/fleet.ts";

/** What a walk leaves out of an instance: Applications on which nothing else in it depends. */
export interface Omission {
  /** By `App.id`. */
  readonly applications: ReadonlySet<string>;
  /** The files that give a root one of those and nothing else, and so need not be read. */
  readonly files: ReadonlySet<string>;
  /** What a whole walk of the base inferred, perhaps from those very Applications. */
  readonly inferred?: Inferred;
  /** Told whenever a check asks for the Applications on a cluster, or in one namespace of it. */
  asked(clusterId: string, namespace: string | undefined): void;
}
