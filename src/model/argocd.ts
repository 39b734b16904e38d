import type { Json, JsonObject } from "../support/json.ts";

// Argo CD's own objects, covering only the fields that wetdiff reads. They are type aliases so that they count as Json.
// Mirrors Argo CD v3.5.1: pkg/apis/application/v1alpha1/types.go.

export type Metadata = {
  name: string;
  namespace: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
};

export type HelmOptions = {
  releaseName?: string;
  namespace?: string;
  valueFiles?: string[];
  ignoreMissingValueFiles?: boolean;
  values?: string;
  valuesObject?: Json;
  parameters?: { name?: string; value?: string; forceString?: boolean }[];
  fileParameters?: { name?: string; path?: string }[];
  version?: string;
  kubeVersion?: string;
  apiVersions?: string[];
  passCredentials?: boolean;
  skipCrds?: boolean;
  skipTests?: boolean;
  skipSchemaValidation?: boolean;
};

export type KustomizeOptions = {
  namePrefix?: string;
  nameSuffix?: string;
  namespace?: string;
  images?: string[];
  replicas?: { name?: string; count?: number | string }[];
  commonLabels?: Record<string, string>;
  commonAnnotations?: Record<string, string>;
  forceCommonLabels?: boolean;
  forceCommonAnnotations?: boolean;
  labelWithoutSelector?: boolean;
  labelIncludeTemplates?: boolean;
  commonAnnotationsEnvsubst?: boolean;
  patches?: JsonObject[];
  components?: string[];
  ignoreMissingComponents?: boolean;
  version?: string;
  kubeVersion?: string;
  apiVersions?: string[];
};

export type JsonnetVariable = { name?: string; value?: string; code?: boolean };

export type DirectoryOptions = {
  recurse?: boolean;
  include?: string;
  exclude?: string;
  jsonnet?: { tlas?: JsonnetVariable[]; extVars?: JsonnetVariable[]; libs?: string[] };
};

export type PluginOptions = {
  name?: string;
  env?: { name?: string; value?: string }[];
  parameters?: { name?: string; string?: string; array?: string[]; map?: Record<string, string> }[];
};

export type ApplicationSource = {
  repoURL?: string;
  path?: string;
  targetRevision?: string;
  chart?: string;
  ref?: string;
  /** What precedes the version in a tag, for a `targetRevision` that is a range. */
  tagPrefix?: string;
  name?: string;
  helm?: HelmOptions;
  kustomize?: KustomizeOptions;
  directory?: DirectoryOptions;
  plugin?: PluginOptions;
};

export type IgnoreDifference = {
  group?: string;
  kind?: string;
  name?: string;
  namespace?: string;
  jsonPointers?: string[];
  jqPathExpressions?: string[];
  managedFieldsManagers?: string[];
};

export type Destination = { server?: string; name?: string; namespace?: string };

export type ApplicationSpec = {
  project: string;
  destination: Destination;
  source?: ApplicationSource;
  sources?: ApplicationSource[];
  sourceHydrator?: {
    drySource?: ApplicationSource;
    syncSource?: { repoURL?: string; targetBranch?: string; path?: string };
    hydrateTo?: { targetBranch?: string };
  };
  syncPolicy?: {
    automated?: { enabled?: boolean; prune?: boolean; selfHeal?: boolean; allowEmpty?: boolean };
    syncOptions?: string[];
    managedNamespaceMetadata?: JsonObject;
  };
  ignoreDifferences?: IgnoreDifference[];
};

/** An Application that has been type-checked and normalised, as Argo CD holds it. */
export type Application = { apiVersion: string; kind: "Application"; metadata: Metadata; spec: ApplicationSpec };

export interface Cluster {
  readonly name: string;
  readonly server: string;
  /** Of its Secret, the secret-type label included. */
  readonly labels: Readonly<Record<string, string>>;
  readonly annotations: Readonly<Record<string, string>>;
  readonly project?: string;
  readonly namespaces?: readonly string[];
  readonly kubeVersion?: string;
  readonly apiVersions?: readonly string[];
}

/** A repository Secret, less its credentials. */
export interface RepositoryEntry {
  readonly url: string;
  readonly name?: string;
  readonly project?: string;
  readonly enableOCI?: boolean;
  readonly plainHttp?: boolean;
}

export interface Settings {
  /** Major and minor, such as "3.5". */
  readonly version: string;
  /** The control plane's namespace. */
  readonly namespace: string;
  /** The keys of argocd-cm. */
  readonly values: Readonly<Record<string, string>>;
  /** The keys of argocd-cmd-params-cm. */
  readonly parameters: Readonly<Record<string, string>>;
}
