import type { Config } from "../config/schema.ts";
import type { Finding } from "../model/finding.ts";
import type { App, AppSet, Change, Instance, Pair, Resource } from "../model/fleet.ts";
import type { Host } from "../model/host.ts";
import type { RuleName, Severity } from "../model/rules.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { CrdCatalog } from "../model/sources.ts";
import type { Subject } from "../model/subject.ts";
import type { FixFinder } from "./fixes.ts";

/** A finding before it is located, compared with the base and put through the gate. */
export interface Observation {
  readonly rule: RuleName;
  readonly severity: Severity;
  /** What Argo CD will do, to what, and how to fix it. Without the Application's own name, and without any Secret value. */
  readonly message: string;
  /** Tells this fault from others of its rule and owner, the same on both sides and after a file move. */
  readonly identity: string;
  readonly owner: App | AppSet | undefined;
  readonly subject: Subject;
  /** Whether the change introduced it. If unset, the base is inspected to find out. */
  readonly new?: boolean;
  readonly hidesChildren?: Finding["hidesChildren"];
  /** Set where one certain edit may resolve it. See fixes.ts. */
  readonly fix?: FixFinder;
}

export interface RuleContext {
  /** The side being inspected; the head, for `compare`. */
  readonly instance: Instance;
  /** Undefined under `check`, which has one side. */
  readonly change: Change | undefined;
  /** The trusted config: the base's. */
  readonly config: Config;
  readonly host: Host;
  /** The affected Applications of every instance. Only `ignored-change` looks beyond its own. */
  readonly affectedInFleet?: () => Promise<Pair[]>;
  /** Undefined under `check`. */
  readonly crdCatalog?: CrdCatalog;
  /** Counts an object that no schema covers. */
  unvalidated(resource: Resource): void;
}

export type ChangeContext = RuleContext & { readonly change: Change };

/** The files of a change, whichever instances read them. */
export interface FileChange {
  readonly base: Snapshot;
  readonly head: Snapshot;
  /** Added, edited and deleted. */
  readonly changedFiles: readonly string[];
  /** Those of them that some root, set or Application can read. */
  readonly readFiles: ReadonlySet<string>;
}

/** A new finding about a file, which belongs to no Application. */
export type FileObservation = Pick<Finding, "rule" | "severity" | "message" | "file" | "line">;

/** A rule implements any of these. What `inspect` finds on both sides is old. What `compare` finds is always new. */
export interface Rule {
  /** One affected Application on one side. The base is inspected only where the head has an observation. */
  inspect?(app: App, context: RuleContext): Promise<Observation[]> | Observation[];
  /** One instance on one side, on every run: it must render nothing. */
  inspectInstance?(instance: Instance, context: RuleContext): Promise<Observation[]> | Observation[];
  /** One affected Application across the change. */
  compare?(pair: Pair, context: ChangeContext): Promise<Observation[]> | Observation[];
  /** One instance across the change, on every run: it renders only once it has found something. */
  compareInstance?(base: Instance, head: Instance, context: ChangeContext): Promise<Observation[]> | Observation[];
  /** The changed files, once in a run: it must render nothing. */
  compareFiles?(change: FileChange): Promise<FileObservation[]>;
}

/** The instance at the base, if the head is being inspected. */
export function instanceAtBase({ instance, change }: RuleContext): Instance | undefined {
  return instance === change?.head ? change.base : undefined;
}
