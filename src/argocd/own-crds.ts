import type { JsonObject } from "../support/json.ts";
import { once } from "../support/memo.ts";
import { APPLICATION_SHAPE } from "./application-shape.ts";
import type { GoShape } from "./shape.ts";

// The schemas of Argo CD's own kinds, as of 3.5. Every instance has them, whether or not git holds its CRDs.
// Mirrors Argo CD v3.5.1: manifests/crds/application-crd.yaml, manifests/crds/applicationset-crd.yaml.
// Mirrors Argo CD v3.5.1: manifests/crds/appproject-crd.yaml.

const text = { type: "string" };
const flag = { type: "boolean" };
const integer = { type: "integer" };
const intOrString = { "x-kubernetes-int-or-string": true };
const anything = { "x-kubernetes-preserve-unknown-fields": true };
const texts = list(text);
const textMap = map(text);

/** The required fields of an Application's parts, by the name of the field that holds each. */
const REQUIRED = new Map(
  Object.entries({
    spec: "destination project",
    source: "repoURL",
    sources: "repoURL",
    sourceHydrator: "drySource syncSource",
    drySource: "path repoURL targetRevision",
    syncSource: "path targetBranch",
    hydrateTo: "targetBranch",
    ignoreDifferences: "kind",
    replicas: "count name",
    ...Object.fromEntries(["info", "env", "extVars", "tlas"].map((name) => [name, "name value"])),
  }),
);

const crds = once(() => {
  const template: JsonObject = { ...fromShape(APPLICATION_SHAPE, ""), required: ["metadata", "spec"] };
  const application = (template.properties as JsonObject).spec as JsonObject;
  return new Map([
    ["Application", crd(application, { operation: anything })],
    ["ApplicationSet", crd(setSpec(template))],
    ["AppProject", crd(projectSpec())],
  ]);
});

/** A CRD, as far as validation reads one, for an Application, ApplicationSet or AppProject. */
export function ownCrd(group: string, kind: string): JsonObject | undefined {
  return group === "argoproj.io" && /^App(lication|licationSet|Project)$/.test(kind) ? crds().get(kind) : undefined;
}

function crd(spec: JsonObject, others: Record<string, JsonObject> = {}): JsonObject {
  const openAPIV3Schema = struct("", { "spec!": spec, status: anything, ...others });
  return { spec: { scope: "Namespaced", versions: [{ name: "v1alpha1", served: true, schema: { openAPIV3Schema } }] } };
}

function setSpec(template: JsonObject): JsonObject {
  const expression = struct("key! operator!", { values: texts });
  const selector = struct("", { matchLabels: textMap, matchExpressions: list(expression) });
  const polled = { template, values: textMap, requeueAfterSeconds: integer };
  const paths = list(struct("path!", { exclude: flag }));
  const terminalGenerators = {
    selector,
    list: struct("elementsYaml", { elements: list(anything), template }),
    clusters: struct("", { selector, flatList: flag, template, values: textMap }),
    git: struct("repoURL! revision! pathParamPrefix", { directories: paths, files: paths, ...polled }),
    clusterDecisionResource: struct("configMapRef! name", { labelSelector: selector, ...polled }),
    plugin: struct("", {
      "configMapRef!": struct("name!"),
      input: struct("", { parameters: map(anything) }),
      ...polled,
    }),
    ...providerGenerators(polled),
  };
  const children = list(struct("", { ...terminalGenerators, matrix: anything, merge: anything }));
  const generator = struct("", {
    ...terminalGenerators,
    matrix: struct("", { "generators!": children, template }),
    merge: struct("", { "generators!": children, "mergeKeys!": texts, template }),
  });
  const step = struct("", {
    matchExpressions: list(struct("key operator", { values: texts })),
    maxUpdate: intOrString,
  });
  return struct("templatePatch", {
    "generators!": list(generator),
    "template!": template,
    ...flags("goTemplate applyNestedSelectors"),
    goTemplateOptions: texts,
    ignoreApplicationDifferences: list(struct("name", { jsonPointers: texts, jqPathExpressions: texts })),
    preservedFields: struct("", { annotations: texts, labels: texts }),
    strategy: struct("type deletionOrder", { rollingSync: struct("", { steps: list(step) }) }),
    syncPolicy: struct("", {
      preserveResourcesOnDeletion: flag,
      applicationsSync: { ...text, enum: ["create-only", "create-update", "create-delete", "sync"] },
    }),
  });
}

function providerGenerators(polled: Record<string, JsonObject>): Record<string, JsonObject> {
  const tokenRef = struct("secretName! key!");
  const tls = { insecure: flag, caRef: struct("configMapName! key!") };
  const login = {
    basicAuth: struct("username!", { "passwordRef!": tokenRef }),
    bearerToken: struct("", { "tokenRef!": tokenRef }),
  };
  const labelled = { labels: texts, tokenRef };
  const allBranches = flag;
  return {
    pullRequest: struct("", {
      ...polled,
      continueOnRepoNotFoundError: flag,
      filters: list(struct("branchMatch targetBranchMatch titleMatch")),
      azuredevops: struct("organization! project! repo! api", labelled),
      bitbucket: struct("owner! repo! api", login),
      bitbucketServer: struct("api! project! repo!", { ...login, ...tls }),
      gitea: struct("api! owner! repo!", { ...labelled, insecure: flag }),
      github: struct("owner! repo! api appSecretName", labelled),
      gitlab: struct("project! api pullRequestState", { ...labelled, ...tls }),
    }),
    scmProvider: struct("cloneProtocol", {
      ...polled,
      filters: list(struct("repositoryMatch branchMatch labelMatch", { pathsExist: texts, pathsDoNotExist: texts })),
      awsCodeCommit: struct("region role", { allBranches, tagFilters: list(struct("key! value")) }),
      azureDevOps: struct("organization! teamProject! api", { allBranches, "accessTokenRef!": tokenRef }),
      bitbucket: struct("owner! user!", { allBranches, "appPasswordRef!": tokenRef }),
      bitbucketServer: struct("api! project!", { allBranches, ...login, ...tls }),
      gitea: struct("api! owner!", { ...flags("allBranches excludeArchivedRepos insecure"), tokenRef }),
      github: struct("organization! api appSecretName", { ...flags("allBranches excludeArchivedRepos"), tokenRef }),
      gitlab: struct("group! api topic", {
        ...flags("allBranches includeArchivedRepos includeSharedProjects includeSubgroups"),
        ...tls,
        tokenRef,
      }),
    }),
  };
}

function projectSpec(): JsonObject {
  const clusterKinds = list(struct("group! kind! name"));
  const namespacedKinds = list(struct("group! kind!"));
  const token = struct("id", { "iat!": integer, exp: integer });
  const signing = struct("", { "gpg!": struct("mode!", { "keys!": texts }), "repos!": list(struct("url!")) });
  return struct("description", {
    sourceRepos: texts,
    sourceNamespaces: texts,
    destinations: list(struct("name namespace server")),
    destinationServiceAccounts: list(struct("defaultServiceAccount! server! namespace")),
    clusterResourceWhitelist: clusterKinds,
    clusterResourceBlacklist: clusterKinds,
    namespaceResourceWhitelist: namespacedKinds,
    namespaceResourceBlacklist: namespacedKinds,
    orphanedResources: struct("", { warn: flag, ignore: list(struct("group kind name")) }),
    permitOnlyProjectScopedClusters: flag,
    roles: list(struct("name! description", { groups: texts, policies: texts, jwtTokens: list(token) })),
    signatureKeys: list(struct("keyID!")),
    sourceIntegrity: struct("", { "git!": struct("", { "policies!": list(signing) }) }),
    syncWindows: list(
      struct("kind schedule duration timeZone description", {
        ...flags("andOperator manualSync syncOverrun"),
        applications: texts,
        clusters: texts,
        namespaces: texts,
      }),
    ),
  });
}

function fromShape(shape: GoShape, name: string): JsonObject {
  if (typeof shape === "string")
    return {
      string: text,
      boolean: flag,
      integer,
      "integer or string": intOrString,
      raw: { type: "object", ...anything },
    }[shape];
  if ("kept" in shape) return fromShape(shape.kept, name);
  if ("list" in shape) return list(fromShape(shape.list, name));
  if ("map" in shape) return map(fromShape(shape.map, name));
  const properties = Object.entries(shape.fields).map(([key, field]) => [key, fromShape(field, key)] as const);
  return { type: "object", properties: Object.fromEntries(properties), required: REQUIRED.get(name)?.split(" ") ?? [] };
}

/** A map with these string fields and these others. A name that ends in "!" is required. */
function struct(textFields: string, others: Record<string, JsonObject> = {}): JsonObject {
  const fields = [
    ...textFields
      .split(" ")
      .filter(Boolean)
      .map((name) => [name, text] as const),
    ...Object.entries(others),
  ];
  return {
    type: "object",
    properties: Object.fromEntries(fields.map(([name, schema]) => [name.replace("!", ""), schema])),
    required: fields.flatMap(([name]) => (name.endsWith("!") ? name.slice(0, -1) : [])),
  };
}

function flags(names: string): Record<string, JsonObject> {
  return Object.fromEntries(names.split(" ").map((name) => [name, flag]));
}

function list(items: JsonObject): JsonObject {
  return { type: "array", items };
}

function map(additionalProperties: JsonObject): JsonObject {
  return { type: "object", additionalProperties };
}
