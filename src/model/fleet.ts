import type { Fault, NeededSetting, NotEvaluatedError } from "../support/errors.ts";
import type { FieldPath, JsonObject } from "../support/json.ts";
import type { Application, Cluster, RepositoryEntry, Settings } from "./argocd.ts";
import type { AssumedCluster } from "./assumed-cluster.ts";
import type { Assumption } from "./assumption.ts";
import type { AskedApi, Preparation, RenderedObject } from "./rendering.ts";
import type { Snapshot } from "./snapshot.ts";

// One side's Applications, as checks and diffs see them. Nothing is rendered until it is asked for, so ask for little.

/** One Argo CD. An instance and its Applications have the same names and ids on both sides. */
export interface Instance {
  readonly name: string;
  /** The files of the side that it was loaded from. */
  readonly snapshot: Snapshot;
  /** The repository describes other instances too, so an Application's name alone may be ambiguous. */
  readonly isOneOfSeveral: boolean;
  readonly settings: Settings;
  readonly roots: readonly Root[];
  /** Those with a Secret or in the config. The implicit in-cluster is not listed. */
  readonly clusters: readonly Cluster[];
  readonly repositories: readonly RepositoryEntry[];
  /** What was inferred about it. The plan takes the head's, and those of its sets that the change touches. */
  readonly assumptions?: readonly Assumption[];
  readonly inferred?: Inferred;
  /** Git holds the whole argocd-cm, so a key that it lacks is not set. Of a patch or a chart's values that is unknown. */
  readonly hasWholeSettings?: boolean;
  /** Whether the base has an object of this API version on that cluster, though git holds no CRD for it. It may render. */
  usesApi?(clusterId: string, apiVersion: string): Promise<boolean>;
  /** The parents that render, but may have further Applications on a cluster that serves an API which they ask for. */
  readonly partlyKnown?: readonly { readonly parent: App | Root; readonly fault: Fault }[];
  /** The same instance on the other side of the change, once both are walked. */
  otherSide?: Instance;
  /** By this side's CRDs for that cluster. */
  isClusterScoped?(clusterId: string, group: string, kind: string): Promise<boolean>;
  /** Every definition, so a name may stand twice. */
  readonly projects: readonly Definition[];
  readonly sets: readonly AppSet[];
  /** One for each id: the definition that wins. */
  readonly applications: readonly App[];
  /** Applications that Argo CD cannot even decode, and places where the walk met a limit. */
  readonly rejects: readonly { readonly definition: Definition; readonly fault: Fault }[];
  /** The Applications that deploy to a cluster, by `App.cluster.id`, or to one namespace of it. */
  applicationsOn(clusterId: string, namespace?: string): readonly App[];
  /** The CRD that any Application renders for that cluster. Renders only those whose inputs name the group. */
  crd(clusterId: string, group: string, kind: string): Promise<{ app: App; resource: Resource } | undefined>;
}

/** What the walk took from the base, where git and the config are silent. */
export interface Inferred {
  /** They are among `Instance.settings`. */
  readonly settings: readonly NeededSetting[];
  /** `Instance.usesApi` for each version that a parent asks for, by the cluster's id, a space and the version. */
  readonly apiUses: Readonly<Record<string, boolean>>;
}

/** Where Applications first come from. Its objects are taken to be synced, with pruning, by a parent outside git. */
export interface Root {
  readonly type: "root";
  /** The folder or file. */
  readonly path: string;
  readonly preparation: Preparation;
  readonly fault: Fault | undefined;
}

/** An Application, ApplicationSet or AppProject as one parent gives it. */
export interface Definition {
  /** The namespace is the effective one. */
  readonly namespace: string;
  readonly name: string;
  readonly object: JsonObject;
  readonly parent: Root | App | AppSet;
  /** Set when a root or an Application rendered it. */
  readonly rendered?: RenderedObject;
  /** Set when a set generated it: the index of the generator, its parameters, and the files or folders that gave them. */
  readonly generated?: {
    readonly generator: number;
    readonly parameters: JsonObject;
    readonly files: readonly string[];
    /** Set when it was generated for a cluster that was inferred. */
    readonly assumedCluster?: AssumedCluster;
  };
}

export interface AppSet {
  readonly type: "set";
  /** `instance/namespace/name` */
  readonly id: string;
  readonly instance: Instance;
  readonly namespace: string;
  readonly name: string;
  readonly definition: Definition;
  /** Further definitions of this id, which lost. They may be equal to the winner. */
  readonly duplicates: readonly Definition[];
  /** All that it generates, a name twice if it does so. Empty with a `fault`, when its Applications are unknown. */
  readonly generated: readonly Definition[];
  readonly fault: Fault | undefined;
  /** It expanded, but perhaps not in full: a cluster generator with no known clusters, a merge element that matches none. */
  readonly gaps: readonly Gap[];
  /** Set when it was expanded for clusters that were inferred. */
  readonly assumptions?: readonly Assumption[];
  /** The files and folders of the side under review that its git generators matched. */
  readonly inputs: readonly string[];
  /** The branch of this repository, other than the target branch, that its git generators read. */
  readonly branch?: string;
}

/** Why a set may have more Applications in the cluster than here. */
export interface Gap {
  readonly message: string;
  readonly remedy: string;
  /** Globs of the files and folders of this repository that those Applications may name. Default: what the template names. */
  readonly reads?: readonly string[];
  /** The config lists the clusters, so there are probably no such Applications. */
  readonly isUnlikely?: boolean;
}

export interface App {
  readonly type: "application";
  /** `instance/namespace/name` */
  readonly id: string;
  readonly instance: Instance;
  readonly namespace: string;
  readonly name: string;
  readonly environment: string;
  readonly manifest: Application;
  readonly definition: Definition;
  /** Further definitions of this id, which lost. They may be equal to the winner. */
  readonly duplicates: readonly Definition[];
  readonly cluster: DestinationCluster;
  /** Its parent sends it to another cluster, so another Argo CD may own it, with other projects and clusters. */
  readonly foreign?: boolean;
  /** The branch of this repository, other than the target branch, that it or something above it follows. */
  readonly branch?: string;
  readonly preparation: Preparation;
  /** Set once its render shows Applications, projects, clusters, settings or CRDs that the prefilters did not foresee. */
  unforeseen?: NotEvaluatedError;
  /** What was assumed about the API versions that its charts ask for. It may render its neighbours. */
  assumptions?(): Promise<readonly Assumption[]>;
  /** The API versions that its charts ask for, and that nothing shows its cluster to serve. */
  unknownApis?(): Promise<readonly AskedApi[]>;
  /** Renders, once. Never rejects with a Fault. */
  outcome(): Promise<Outcome>;
  /** The paths that differ from one render to the next, by `Resource.id`. */
  volatile(): Promise<ReadonlyMap<string, readonly FieldPath[]>>;
}

/** The cluster that an Application deploys to. */
export interface DestinationCluster {
  /** Within one instance, the same for a cluster's name and its URL, where both are known. */
  readonly id: string;
  /** Its name, else its server. */
  readonly name: string;
  /** Undefined when the destination names no known cluster. The implicit in-cluster is known. */
  readonly known: Cluster | undefined;
  readonly kubeVersion: string;
}

export type Outcome =
  | {
      readonly status: "rendered";
      /** What Argo CD would apply, hooks included, one for each id. */
      readonly resources: readonly Resource[];
      /** Earlier copies of an id, which Argo CD drops. */
      readonly overridden: readonly Resource[];
    }
  | { readonly status: "failed" | "skipped"; readonly fault: Fault };

export interface Resource extends RenderedObject {
  /** `group/kind/namespace/name`, unique in its Application. With the cluster's id, unique in the instance. */
  readonly id: string;
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  /** The effective one: the destination's if the object names none, and "" for a cluster-scoped kind. */
  readonly namespace: string;
  /** Its name, else its `generateName`. */
  readonly name: string;
  /** Argo CD's phases (PreSync, ..., Skip), with Helm's mapped; "Skip" for those never applied. Empty if it is no hook. */
  readonly hooks: readonly string[];
}

/** One Application across the change. At least one side is set. */
export interface Pair {
  readonly id: string;
  readonly base: App | undefined;
  readonly head: App | undefined;
  /** The Application itself, its render key, its cluster's version or its project differs. */
  readonly affected: boolean;
  /** Set when a side lacks it only because a set, parent or root above it has no result there: unknown, not gone or new. */
  readonly unknown?: Fault;
}

/** The changed files behind one Application's change. A file may stand twice. */
export interface Causes {
  /** Those that its render reads. */
  readonly read: readonly string[];
  /** Those that changed the Application itself, through any level above it. */
  readonly defining: readonly string[];
}

/** What a pull request does to one instance. If it leaves the instance alone, both sides are the same object. */
export interface Change {
  readonly base: Instance;
  readonly head: Instance;
  /** Every Application of either side. */
  readonly pairs: readonly Pair[];
  /** Added, edited and deleted, in byte order. */
  readonly changedFiles: readonly string[];
}
