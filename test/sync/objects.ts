import type { JsonObject } from "../../src/support/json.ts";
import { application, claim, configMap, deployment, object, yaml } from "../checks/fleet.ts";

// Small manifests for the tests of what a sync does.

export const SSA = "ServerSideApply=true";
export const annotated = (annotations: JsonObject) => ({ annotations });
export const hook = (phase: string, policy?: string) =>
  annotated({ "argocd.argoproj.io/hook": phase, "argocd.argoproj.io/hook-delete-policy": policy });
export const wave = (number: number) => annotated({ "argocd.argoproj.io/sync-wave": String(number) });
export const SERVER_DIFF = annotated({ "argocd.argoproj.io/compare-options": "ServerSideDiff=true" });

export const syncing = (...syncOptions: string[]) => ({
  syncPolicy: { automated: { prune: true, selfHeal: true }, syncOptions },
});

/** An Application with these objects, and a ConfigMap so that it is never empty. */
export const app = (
  name: string,
  objects: JsonObject[] = [],
  spec: JsonObject = syncing(),
  metadata: JsonObject = {},
) => ({
  [`argocd/${name}.yaml`]: yaml(application(name, spec, metadata)),
  [`apps/${name}/all.yaml`]: yaml(configMap(`${name}-settings`), ...objects),
});
export const shop = (objects?: JsonObject[], spec?: JsonObject, metadata?: JsonObject) =>
  app("shop", objects, spec, metadata);

export const withSpec = (target: JsonObject, spec: JsonObject) => ({
  ...target,
  spec: { ...(target.spec as JsonObject), ...spec },
});

export const job = (image: string, metadata: JsonObject = {}, spec: JsonObject = {}, pod: JsonObject = {}) =>
  object("batch/v1", "Job", "migrate", {
    metadata,
    spec: { template: { spec: { restartPolicy: "Never", containers: [{ name: "main", image }], ...pod } }, ...spec },
  });

export const statefulSet = (type: JsonObject = {}) => ({
  ...deployment("db", {
    serviceName: "db",
    volumeClaimTemplates: [{ ...claim("data"), apiVersion: undefined, kind: undefined, ...type }],
  }),
  kind: "StatefulSet",
});

export const probed = (livenessProbe: JsonObject) => deployment("web", { container: { livenessProbe } });
export const mounting = (claimName: string) => ({ volumes: [{ name: "data", persistentVolumeClaim: { claimName } }] });
export const ported = (name: string, ports: JsonObject[], spec: JsonObject = {}, metadata: JsonObject = {}) =>
  object("v1", "Service", name, { metadata, spec: { ports, ...spec } });
export const onNodePort = (name: string, nodePort: number) =>
  ported(name, [{ port: 80, nodePort }], { type: "NodePort" });
export const secret = (stringData: JsonObject, metadata: JsonObject = {}, name = "login") =>
  object("v1", "Secret", name, { metadata, stringData });

export const storageClass = (volumeBindingMode: string) =>
  object("storage.k8s.io/v1", "StorageClass", "zonal", {
    metadata: annotated({ "storageclass.kubernetes.io/is-default-class": "true" }),
    provisioner: "disk.example.com",
    volumeBindingMode,
  });

/** The CRD of `queue`, whose spec has these properties. */
export const crd = (properties: JsonObject, version: JsonObject = {}, spec: JsonObject = {}) =>
  object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "queues.mq.example.com", {
    spec: {
      group: "mq.example.com",
      scope: "Namespaced",
      names: { kind: "Queue", plural: "queues" },
      versions: [
        {
          name: "v1",
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: "object", properties: { spec: { type: "object", properties } } } },
          ...version,
        },
      ],
      ...spec,
    },
  });
export const queue = (spec: JsonObject) => object("mq.example.com/v1", "Queue", "orders", { spec });

/** A list whose items have a default weight. */
export const routes = (list: JsonObject = {}, weight: JsonObject = { default: 1 }) => ({
  routes: {
    type: "array",
    items: {
      type: "object",
      required: ["name"],
      properties: { name: { type: "string" }, weight: { type: "integer", ...weight } },
    },
    ...list,
  },
});

export const aggregated = (rules?: JsonObject[]) =>
  object("rbac.authorization.k8s.io/v1", "ClusterRole", "edge", {
    aggregationRule: { clusterRoleSelectors: [{ matchLabels: { edge: "true" } }] },
    rules,
  });
