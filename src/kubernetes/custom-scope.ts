// The scope of a custom kind whose CRD is not in git. Argo CD asks the cluster; wetdiff goes by what the kind's
// project publishes, and by the convention that `ClusterIssuer` is the cluster-scoped counterpart of `Issuer`.

const CLUSTER_PREFIX = /^Cluster[A-Z]/;

/** In these groups the prefix means that the object describes a cluster, or applies to one, from inside a namespace. */
const PREFIX_MEANS_NOTHING =
  /(^|\.)(cluster\.x-k8s\.io|openshift\.io|operators\.coreos\.com|banzaicloud\.io|cattle\.io|open-cluster-management\.io|k8s\.aws|mariadb\.com)$/;

/** Widely used cluster-scoped kinds that the convention does not cover, by group. */
const CLUSTER_SCOPED: Readonly<Record<string, readonly string[]>> = {
  "apiextensions.crossplane.io": ["CompositeResourceDefinition", "Composition", "EnvironmentConfig"],
  "capsule.clastix.io": ["Tenant"],
  "cilium.io": ["CiliumClusterwideNetworkPolicy", "CiliumL2AnnouncementPolicy", "CiliumLoadBalancerIPPool"],
  "crd.projectcalico.org": ["GlobalNetworkPolicy", "GlobalNetworkSet", "IPPool"],
  "gateway.networking.k8s.io": ["GatewayClass"],
  "karpenter.k8s.aws": ["EC2NodeClass"],
  "karpenter.sh": ["NodePool"],
  "machineconfiguration.openshift.io": ["KubeletConfig", "MachineConfig", "MachineConfigPool"],
  "pkg.crossplane.io": ["Configuration", "DeploymentRuntimeConfig", "Function", "Provider"],
  "projectcalico.org": ["GlobalNetworkPolicy", "GlobalNetworkSet", "IPPool"],
  "security.openshift.io": ["SecurityContextConstraints"],
  "snapshot.storage.k8s.io": ["VolumeSnapshotClass", "VolumeSnapshotContent"],
  "templates.gatekeeper.sh": ["ConstraintTemplate"],
  "trust.cert-manager.io": ["Bundle"],
};

/** Every kind of these groups is cluster-scoped. */
const CLUSTER_SCOPED_GROUPS = new Set(["config.openshift.io", "constraints.gatekeeper.sh", "mutations.gatekeeper.sh"]);

export function isUsuallyClusterScoped(group: string, kind: string): boolean {
  if (CLUSTER_SCOPED_GROUPS.has(group)) return true;
  if (Object.hasOwn(CLUSTER_SCOPED, group) && CLUSTER_SCOPED[group]?.includes(kind)) return true;
  return CLUSTER_PREFIX.test(kind) && !PREFIX_MEANS_NOTHING.test(group);
}
