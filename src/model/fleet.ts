import type { Fault, NeededSetting, NotEvaluatedError } from "../support/errors.ts";
import type { FieldPath, JsonObject } from "../support/json.ts";
import type { Application, Cluster, RepositoryEntry, Settings } from "./argocd.ts";
import type { AssumedCluster } from "./assumed-cluster.ts";
import type { Assumption } from "./assumption.ts";
import type { AskedApi, Preparation, RenderedObject } from "./rendering.ts";
import type { Snapshot } from "./snapshot.ts";

// An Argo CD instance and its Applications, as rules and diffs see them. An Application is rendered only when its
// `outcome` is asked for, so a rule should ask for as few as it can.

/** One Argo CD, on one side of a change. Its name and its Applications' ids are the same on both sides. */
export interface Instance {
  readonly name: string;
  /** The files of the side that it was loaded from. */
  readonly snapshot: Snapshot;
  /** The repository describes other instances too, so an Application's name alone may be ambiguous. */
  readonly isOneOfSeveral: boolean;
  readonly settings: Settings;
  readonly roots: readonly Root[];
  /** The clusters that have a cluster Secret or are in the config. Argo CD's implicit `in-cluster` is not listed. */
  readonly clusters: readonly Cluster[];
  readonly repositories: readonly RepositoryEntry[];
  /** The facts that git lacks and that were inferred from the base, worded for the report. */
  readonly assumptions?: readonly Assumption[];
  readonly inferred?: Inferred;
  /** Git holds the whole argocd-cm, so an absent key is not set. False if it holds only a patch, or a chart's values. */
  readonly hasWholeSettings?: boolean;
  /** Whether the base has an object of this API version on that cluster, though git holds no CRD for it. It may render. */
  usesApi?(clusterId: string, apiVersion: string): Promise<boolean>;
  /** Parent charts whose Applications depend on `.Capabilities.APIVersions`, for an API that the cluster may or may not serve. */
  readonly partlyKnown?: readonly { readonly parent: App | Root; readonly fault: Fault }[];
  /** The same instance on the other side of the change, once both are loaded. */
  otherSide?: Instance;
  /** Whether a custom kind is cluster-scoped, by the CRDs that this side renders for that cluster. */
  isClusterScoped?(clusterId: string, group: string, kind: string): Promise<boolean>;
  /** Every AppProject that is rendered. Two may have one name. */
  readonly projects: readonly Definition[];
  readonly sets: readonly AppSet[];
  /** One for each namespace and name. Where several definitions share those, the others are its `duplicates`. */
  readonly applications: readonly App[];
  /** Applications that Argo CD cannot decode, and the first one beyond a limit on depth or count. */
  readonly rejects: readonly { readonly definition: Definition; readonly fault: Fault }[];
  /** The Applications that deploy to a cluster, by `App.cluster.id`, or to one namespace of it. */
  applicationsOn(clusterId: string, namespace?: string): readonly App[];
  /** The CRD that any Application renders for that cluster. Renders only those whose inputs name the group. */
  crd(clusterId: string, group: string, kind: string): Promise<{ app: App; resource: Resource } | undefined>;
}

/** What was inferred from the base, because neither git nor the config states it. */
export interface Inferred {
  /** The argocd-cm settings that the base needs to render. `Instance.settings` includes them. */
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

/** The manifest of an Application, ApplicationSet or AppProject, and what rendered or generated it. */
export interface Definition {
  /** The manifest's own namespace, else that of its parent's destination. */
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
  /** Other definitions with this namespace and name, which were not used. They may be equal to `definition`. */
  readonly duplicates: readonly Definition[];
  /** The Applications that it generates, repeated names included. Empty when it has a `fault`. */
  readonly generated: readonly Definition[];
  readonly fault: Fault | undefined;
  /** Reasons why it may generate more in the cluster, such as a cluster generator whose clusters git does not hold. */
  readonly gaps: readonly Gap[];
  /** Set when it was expanded for clusters that were inferred. */
  readonly assumptions?: readonly Assumption[];
  /** The files and folders of the side under review that its git generators matched. */
  readonly inputs: readonly string[];
  /** The folders in which its git generators search. */
  watched(): readonly string[];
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
  /** Other definitions with this namespace and name, which were not used. They may be equal to `definition`. */
  readonly duplicates: readonly Definition[];
  readonly cluster: DestinationCluster;
  /** Its parent deploys it to another cluster. Another Argo CD may own it there, with other projects and clusters. */
  readonly foreign?: boolean;
  /** The branch of this repository, other than the target branch, that it or something above it follows. */
  readonly branch?: string;
  /** Set if a Kargo Stage builds its manifests from the target branch: the branch that it writes, or else its name. */
  readonly builtFor?: string;
  /** A promoter pins its revision, or stages its hydrated manifests, so a merge alone does not reach the cluster. */
  readonly awaitsPromotion?: boolean;
  /** Its resolved sources, its inputs and its render key. */
  readonly preparation: Preparation;
  /** Set once its render shows Applications, projects, clusters, settings or CRDs that the prefilters did not foresee. */
  unforeseen?: NotEvaluatedError;
  /** What was assumed about the API versions that its charts ask for. It may render its neighbours. */
  assumptions?(): Promise<readonly Assumption[]>;
  /** The API versions that its charts ask for, and that nothing shows its cluster to serve. */
  unknownApis?(): Promise<readonly AskedApi[]>;
  /** Renders it, the first time that it is called. A failure is a value in the outcome, and is not thrown. */
  outcome(): Promise<Outcome>;
  /** The fields that differ from one render to the next, such as a random password, by `Resource.id`. */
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

/** One Application at the base and at the head. A new one has no base, and a removed one no head. */
export interface Pair {
  readonly id: string;
  readonly base: App | undefined;
  readonly head: App | undefined;
  /** The Application itself, its render key, its cluster's version or its project differs. */
  readonly affected: boolean;
  /** Set when it is missing on one side only because its set, parent or root failed there. It may be neither new nor removed. */
  readonly unknown?: Fault;
}

/** The changed files behind one Application's change. A file may stand twice. */
export interface Causes {
  /** Those that its render reads. */
  readonly read: readonly string[];
  /** Those that changed the Application's own manifest: its file, or an input of a parent or set above it. */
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
