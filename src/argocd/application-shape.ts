import type { GoShape } from "./shape.ts";

// Every field of an Application that Argo CD keeps, as of 3.5.
// Mirrors Argo CD v3.5.1: pkg/apis/application/v1alpha1/types.go.

const strings: GoShape = { list: "string" };
const stringMap: GoShape = { map: "string" };
const keptString: GoShape = { kept: "string" };
const keptBoolean: GoShape = { kept: "boolean" };

function all(shape: GoShape, names: string): Record<string, GoShape> {
  return Object.fromEntries(names.split(" ").map((name) => [name, shape]));
}

function listOf(fields: Record<string, GoShape>): GoShape {
  return { list: { fields } };
}

const pairs = listOf(all(keptString, "name value"));
const jsonnetVariables = listOf({ ...all(keptString, "name value"), code: "boolean" });

const tools: Record<string, GoShape> = {
  helm: {
    fields: {
      ...all("string", "releaseName namespace values version kubeVersion"),
      ...all("boolean", "passCredentials ignoreMissingValueFiles skipCrds skipTests skipSchemaValidation"),
      ...all(strings, "valueFiles apiVersions"),
      valuesObject: "raw",
      parameters: listOf({ name: "string", value: keptString, forceString: "boolean" }),
      fileParameters: listOf(all("string", "name path")),
    },
  },
  kustomize: {
    fields: {
      ...all("string", "namePrefix nameSuffix namespace version kubeVersion"),
      ...all("boolean", "forceCommonLabels forceCommonAnnotations commonAnnotationsEnvsubst"),
      ...all("boolean", "labelWithoutSelector labelIncludeTemplates ignoreMissingComponents"),
      ...all(strings, "images components apiVersions"),
      ...all(stringMap, "commonLabels commonAnnotations"),
      replicas: listOf({ name: keptString, count: { kept: "integer or string" } }),
      patches: listOf({
        ...all("string", "path patch"),
        target: { fields: all("string", "group version kind name namespace labelSelector annotationSelector") },
        options: { map: "boolean" },
      }),
    },
  },
  directory: {
    fields: {
      ...all("string", "include exclude"),
      recurse: "boolean",
      jsonnet: { fields: { ...all(jsonnetVariables, "tlas extVars"), libs: strings } },
    },
  },
  plugin: {
    fields: {
      name: "string",
      env: pairs,
      parameters: listOf({ name: "string", string: keptString, array: { kept: strings }, map: { kept: stringMap } }),
    },
  },
};

export const SOURCE_SHAPE: GoShape = {
  fields: { ...all("string", "repoURL path targetRevision chart ref name tagPrefix"), ...tools },
};

const spec: GoShape = {
  fields: {
    project: "string",
    destination: { fields: all("string", "server name namespace") },
    source: SOURCE_SHAPE,
    sources: { list: SOURCE_SHAPE },
    sourceHydrator: {
      fields: {
        drySource: { fields: { ...all("string", "repoURL path targetRevision"), ...tools } },
        syncSource: { fields: all("string", "repoURL targetBranch path") },
        hydrateTo: { fields: { targetBranch: "string" } },
      },
    },
    syncPolicy: {
      fields: {
        automated: { fields: all(keptBoolean, "enabled prune selfHeal allowEmpty") },
        syncOptions: strings,
        retry: {
          fields: {
            limit: "integer",
            refresh: "boolean",
            backoff: { fields: { ...all("string", "duration maxDuration"), factor: { kept: "integer" } } },
          },
        },
        managedNamespaceMetadata: { fields: all(stringMap, "labels annotations") },
      },
    },
    ignoreDifferences: listOf({
      ...all("string", "group kind name namespace"),
      ...all(strings, "jsonPointers jqPathExpressions managedFieldsManagers"),
    }),
    info: pairs,
    revisionHistoryLimit: { kept: "integer" },
  },
};

/** Also the shape of an ApplicationSet's `template`. */
export const APPLICATION_SHAPE: GoShape = {
  fields: {
    metadata: {
      fields: { ...all("string", "name namespace"), ...all(stringMap, "labels annotations"), finalizers: strings },
    },
    spec,
  },
};
