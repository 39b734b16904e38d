import { isUsuallyClusterScoped } from "../../../kubernetes/custom-scope.ts";
import { groupVersionOf } from "../../../kubernetes/identity.ts";
import { podTemplateOf } from "../../../kubernetes/pod-spec.ts";
import type { Resource } from "../../../model/fleet.ts";
import { fieldsAt } from "../../../support/fields.ts";
import { type FieldPath, isObject, stringAt } from "../../../support/json.ts";
import { memoize } from "../../../support/memo.ts";
import type { Indexer } from "../search.ts";

/** An object that others name. */
export type Referent = Pick<Resource, "id" | "kind" | "namespace" | "name">;

/** A reference from one object to another. Those marked `optional: true` are left out. */
export interface Use {
  readonly user: Resource;
  /** The field that holds the name, or the key if there is one. */
  readonly path: FieldPath;
  readonly referent: Referent;
  /** A key of a ConfigMap or Secret, or a port of a Service. */
  readonly key: string | undefined;
  /** The user may work without it, as a Pod may without its image pull Secret, and a Secret outlasts its store. */
  readonly weak: boolean;
}

/** Where a reference may stand. `*` is each item of a list. */
interface Site {
  readonly at: string;
  /** Left out where the reference names its kind. */
  readonly kind?: string;
  /** Left out for the core group, and where the reference names its own. */
  readonly group?: string;
  readonly name: string;
  readonly keys?: readonly string[];
  readonly weak?: true;
}

const ITEMS = ["items.*.key"];
const POD_SITES: readonly Site[] = [
  ...["containers", "initContainers"].flatMap((list) => [
    { at: `${list}.*.env.*.valueFrom.configMapKeyRef`, kind: "ConfigMap", name: "name", keys: ["key"] },
    { at: `${list}.*.env.*.valueFrom.secretKeyRef`, kind: "Secret", name: "name", keys: ["key"] },
    { at: `${list}.*.envFrom.*.configMapRef`, kind: "ConfigMap", name: "name" },
    { at: `${list}.*.envFrom.*.secretRef`, kind: "Secret", name: "name" },
  ]),
  { at: "volumes.*.configMap", kind: "ConfigMap", name: "name", keys: ITEMS },
  { at: "volumes.*.secret", kind: "Secret", name: "secretName", keys: ITEMS },
  { at: "volumes.*.projected.sources.*.configMap", kind: "ConfigMap", name: "name", keys: ITEMS },
  { at: "volumes.*.projected.sources.*.secret", kind: "Secret", name: "name", keys: ITEMS },
  { at: "volumes.*.persistentVolumeClaim", kind: "PersistentVolumeClaim", name: "claimName" },
  { at: "", kind: "ServiceAccount", name: "serviceAccountName" },
  { at: "imagePullSecrets.*", kind: "Secret", name: "name", weak: true },
];

const PORTS = ["port.name", "port.number"];
const ROUTE_SITES = [{ at: "rules.*.backendRefs.*", name: "name", keys: ["port"] }];
const SCALER_SITES = [{ at: "scaleTargetRef", name: "name" }];
const ANALYSES = [
  "canary.analysis",
  "canary.steps.*.analysis",
  "blueGreen.prePromotionAnalysis",
  "blueGreen.postPromotionAnalysis",
];
const ROLLOUT_SITES: readonly Site[] = [
  ...["stableService", "canaryService"].map((name) => ({ at: "strategy.canary", kind: "Service", name })),
  ...["pingService", "pongService"].map((name) => ({ at: "strategy.canary.pingPong", kind: "Service", name })),
  ...["activeService", "previewService"].map((name) => ({ at: "strategy.blueGreen", kind: "Service", name })),
  ...ANALYSES.map((at) => ({
    at: `strategy.${at}.templates.*`,
    group: "argoproj.io",
    kind: "AnalysisTemplate",
    name: "templateName",
  })),
  { at: "strategy.canary.trafficRouting.nginx", group: "networking.k8s.io", kind: "Ingress", name: "stableIngress" },
  { at: "strategy.canary.trafficRouting.alb", group: "networking.k8s.io", kind: "Ingress", name: "ingress" },
  { at: "workloadRef", name: "name" },
];

/** By group and kind, from the object's `spec`. */
const OWN_SITES = new Map<string, { sites: readonly Site[]; defaults?: { group: string; kind: string } }>([
  [
    "networking.k8s.io/Ingress",
    {
      sites: [
        { at: "defaultBackend.service", kind: "Service", name: "name", keys: PORTS },
        { at: "rules.*.http.paths.*.backend.service", kind: "Service", name: "name", keys: PORTS },
      ],
    },
  ],
  ["gateway.networking.k8s.io/HTTPRoute", { sites: ROUTE_SITES, defaults: { group: "", kind: "Service" } }],
  ["gateway.networking.k8s.io/GRPCRoute", { sites: ROUTE_SITES, defaults: { group: "", kind: "Service" } }],
  ["argoproj.io/Rollout", { sites: ROLLOUT_SITES }],
  [
    "external-secrets.io/ExternalSecret",
    {
      sites: [{ at: "secretStoreRef", name: "name", weak: true }],
      defaults: { group: "external-secrets.io", kind: "SecretStore" },
    },
  ],
  [
    "cert-manager.io/Certificate",
    { sites: [{ at: "issuerRef", name: "name", weak: true }], defaults: { group: "cert-manager.io", kind: "Issuer" } },
  ],
  ["autoscaling/HorizontalPodAutoscaler", { sites: SCALER_SITES }],
  ["keda.sh/ScaledObject", { sites: SCALER_SITES, defaults: { group: "apps", kind: "Deployment" } }],
]);

/** Kubernetes puts these into every namespace. */
const EVER_PRESENT = new Set(["ServiceAccount/default", "ConfigMap/kube-root-ca.crt"]);

const usesByResource = new WeakMap<Resource, Use[]>();

export const BY_REFERENT: Indexer<Use> = (resources) => resources.flatMap(usesOf).map((use) => [use.referent.id, use]);

export function usesOf(user: Resource): Use[] {
  return memoize(usesByResource, user, () => {
    if (user.hooks.includes("Skip")) return [];
    const pod = podTemplateOf(user.object);
    const ofPod = pod ? POD_SITES.flatMap((site) => usesAt(site, user, { from: [...pod.path, "spec"] })) : [];
    const { sites = [], defaults } = OWN_SITES.get(`${user.group}/${user.kind}`) ?? {};
    return [...ofPod, ...sites.flatMap((site) => usesAt(site, user, { from: ["spec"], defaults }))];
  });
}

export function isAutoscaling({ path }: Use): boolean {
  return path[1] === "scaleTargetRef";
}

/** Whether a Rollout's controller needs it, as opposed to its pods. */
export function isOfRolloutItself({ user, path }: Use): boolean {
  return user.kind === "Rollout" && path[1] !== "template";
}

export function referentOf(group: string, kind: string, namespace: string, name: string): Referent {
  return { id: `${group}/${kind}/${namespace}/${name}`, kind, namespace, name };
}

function usesAt(
  site: Site,
  user: Resource,
  { from, defaults }: { from: FieldPath; defaults?: { group: string; kind: string } },
): Use[] {
  return fieldsAt(user.object, site.at, from).flatMap(({ path, value }) => {
    const name = stringAt(value, site.name);
    const kind = site.kind ?? stringAt(value, "kind") ?? defaults?.kind;
    if (!isObject(value) || !name || !kind || value.optional === true || EVER_PRESENT.has(`${kind}/${name}`)) return [];
    // The AWS load balancer controller reads such a backend's name as that of an annotation.
    if (stringAt(value, "port", "name") === "use-annotation") return [];
    const group = value.apiVersion
      ? groupVersionOf(value).group
      : (stringAt(value, "group") ?? site.group ?? defaults?.group ?? "");
    // With `clusterScope`, a Rollout names a ClusterAnalysisTemplate.
    const fullKind = value.clusterScope === true ? `Cluster${kind}` : kind;
    const namespace = isUsuallyClusterScoped(group, fullKind) ? "" : (stringAt(value, "namespace") ?? user.namespace);
    const referent = referentOf(group, fullKind, namespace, name);
    const keys = (site.keys ?? []).flatMap((at) => fieldsAt(user.object, at, path));
    const use = { user, referent, weak: site.weak === true };
    return [
      { ...use, path: [...path, site.name], key: undefined },
      ...keys.flatMap((key) =>
        typeof key.value === "string" || typeof key.value === "number"
          ? [{ ...use, path: key.path, key: String(key.value) }]
          : [],
      ),
    ];
  });
}
