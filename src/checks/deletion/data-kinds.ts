import { matchesGlob } from "../../argocd/glob.ts";
import type { Config } from "../../config/schema.ts";
import type { Resource } from "../../model/fleet.ts";
import { type JsonObject, stringAt, stringsIn, valueAt } from "../../support/json.ts";

/** By API group, the kinds whose deletion loses data or takes other objects along. */
const DATA_KINDS: Readonly<Record<string, readonly string[]>> = {
  "": ["Namespace", "PersistentVolume", "PersistentVolumeClaim"],
  "apiextensions.k8s.io": ["CustomResourceDefinition"],
  apps: ["StatefulSet"],
  "apps.kruise.io": ["StatefulSet"],
  // SQL
  "postgresql.cnpg.io": ["Cluster", "Database"],
  "postgresql.k8s.enterprisedb.io": ["Cluster"],
  "acid.zalan.do": ["postgresql"],
  "postgres-operator.crunchydata.com": ["PostgresCluster"],
  "stackgres.io": ["SGCluster", "SGShardedCluster"],
  "pgv2.percona.com": ["PerconaPGCluster"],
  "pxc.percona.com": ["PerconaXtraDBCluster"],
  "ps.percona.com": ["PerconaServerMySQL"],
  "k8s.mariadb.com": ["MariaDB", "Database"],
  "mariadb.mmontes.io": ["MariaDB", "Database"],
  "mysql.oracle.com": ["InnoDBCluster"],
  "moco.cybozu.com": ["MySQLCluster"],
  "planetscale.com": ["VitessCluster"],
  "pingcap.com": ["TidbCluster"],
  "crdb.cockroachlabs.com": ["CrdbCluster"],
  "apps.kubeblocks.io": ["Cluster"],
  "kubedb.com": ["Postgres", "MySQL", "MariaDB", "MongoDB", "Redis", "Elasticsearch", "Kafka"],
  // Documents, keys, columns and search
  "psmdb.percona.com": ["PerconaServerMongoDB"],
  "mongodbcommunity.mongodb.com": ["MongoDBCommunity"],
  "mongodb.com": ["MongoDB", "MongoDBMultiCluster"],
  "atlas.mongodb.com": ["AtlasDeployment"],
  "couchbase.com": ["CouchbaseCluster", "CouchbaseBucket"],
  "database.arangodb.com": ["ArangoDeployment"],
  "redis.redis.opstreelabs.in": ["Redis", "RedisCluster", "RedisReplication"],
  "databases.spotahome.com": ["RedisFailover"],
  "app.redislabs.com": ["RedisEnterpriseCluster", "RedisEnterpriseDatabase"],
  "dragonflydb.io": ["Dragonfly"],
  "etcd.aenix.io": ["EtcdCluster"],
  "cassandra.datastax.com": ["CassandraDatacenter"],
  "k8ssandra.io": ["K8ssandraCluster"],
  "scylla.scylladb.com": ["ScyllaCluster"],
  "clickhouse.altinity.com": ["ClickHouseInstallation"],
  "clickhouse-keeper.altinity.com": ["ClickHouseKeeperInstallation"],
  "elasticsearch.k8s.elastic.co": ["Elasticsearch"],
  "opensearch.opster.io": ["OpenSearchCluster"],
  "opensearch.org": ["OpenSearchCluster"],
  "solr.apache.org": ["SolrCloud"],
  "vault.banzaicloud.com": ["Vault"],
  // Queues
  "kafka.strimzi.io": ["Kafka", "KafkaNodePool", "KafkaTopic"],
  "platform.confluent.io": ["Kafka", "KafkaTopic", "KRaftController", "Zookeeper"],
  "cluster.redpanda.com": ["Redpanda", "Topic"],
  "rabbitmq.com": ["RabbitmqCluster", "Queue", "Vhost"],
  "jetstream.nats.io": ["Stream", "KeyValue", "ObjectStore"],
  "zookeeper.pravega.io": ["ZookeeperCluster"],
  // Storage
  "ceph.rook.io": ["CephCluster", "CephBlockPool", "CephFilesystem", "CephObjectStore"],
  "objectbucket.io": ["ObjectBucketClaim"],
  "longhorn.io": ["Volume"],
  "piraeus.io": ["LinstorCluster"],
  "minio.min.io": ["Tenant"],
  "cdi.kubevirt.io": ["DataVolume"],
  "cluster.x-k8s.io": ["Cluster"],
};

/** The groups of Crossplane's providers, ACK, Config Connector and Azure Service Operator. */
const CLOUD_GROUP = /\.(upbound\.io|crossplane\.io|services\.k8s\.aws|cnrm\.cloud\.google\.com|azure\.com)$/;
/** Crossplane's own groups, and providers that only wrap Kubernetes objects. */
const NOT_CLOUD_GROUP = /^(pkg|apiextensions|kubernetes|helm)\./;
/** Clouds name their stores alike, and the settings of a store after it: BucketPolicy, DBSubnetGroup. */
const CLOUD_STORE =
  /(Bucket|Database|Instance|Cluster|Server|Table|Dataset|Keyspace|Collection|ReplicationGroup|Redis|Cache|Domain|Queue|Topic|Stream|Eventhub|Broker|Volume|Disk|FileSystem|Share|Snapshot|Account|Container|Vault|Secret|Key|Repository|Registry|Zone|ResourceGroup)$/;
const NOT_CLOUD_STORE = /(ServiceAccount|AccessKey|AccountKey|APIKey|PublicKey|RouteTable|ClusterInstance)$/;

const annotation = (object: JsonObject, key: string): string => stringAt(object, "metadata", "annotations", key) ?? "";
const spec = (object: JsonObject, key: string): unknown => valueAt(object, "spec", key);

/** By API group, whether the object tells its operator to keep the data when the object is deleted. */
const RETAINS: readonly (readonly [RegExp, (object: JsonObject) => boolean])[] = [
  [/\.(upbound|crossplane)\.io$/, isOrphanedByCrossplane],
  [/\.services\.k8s\.aws$/, (object) => annotation(object, "services.k8s.aws/deletion-policy") === "retain"],
  [
    /\.cnrm\.cloud\.google\.com$/,
    (object) => annotation(object, "cnrm.cloud.google.com/deletion-policy") === "abandon",
  ],
  [
    /\.azure\.com$/,
    (object) => ["skip", "detach-on-delete"].includes(annotation(object, "serviceoperator.azure.com/reconcile-policy")),
  ],
  [
    /^postgresql\.cnpg\.io$/,
    (object) => object.kind === "Database" && spec(object, "databaseReclaimPolicy") !== "delete",
  ],
  [/mariadb/, (object) => spec(object, "cleanupPolicy") === "Skip"],
  [/^kubedb\.com$/, (object) => keepsClaims(spec(object, "deletionPolicy") ?? spec(object, "terminationPolicy"))],
  [/^apps\.kubeblocks\.io$/, (object) => keepsClaims(spec(object, "terminationPolicy"))],
  [/^atlas\.mongodb\.com$/, (object) => annotation(object, "mongodb.com/atlas-resource-policy") === "keep"],
  [/^elasticsearch\./, (object) => spec(object, "volumeClaimDeletePolicy") === "DeleteOnScaledownOnly"],
  [/^kafka\.strimzi\.io$/, (object) => annotation(object, "strimzi.io/managed") === "false"],
  [/^rabbitmq\.com$/, (object) => spec(object, "deletionPolicy") === "retain"],
  [/^jetstream\.nats\.io$/, (object) => spec(object, "preventDelete") === true],
  [
    /^ceph\.rook\.io$/,
    (object) => (spec(object, "preserveFilesystemOnDelete") ?? spec(object, "preservePoolsOnDelete")) === true,
  ],
];

/** Whether deleting this object loses data. What the config's `dataKinds` names always does. */
export function holdsData(resource: Resource, { dataKinds = [] }: Config): boolean {
  const { group, kind, object } = resource;
  if (dataKinds.some((glob) => matchesGlob(glob, group ? `${kind}.${group}` : kind) || matchesGlob(glob, kind)))
    return true;
  return isDataKind(resource) && !RETAINS.some(([groups, retains]) => groups.test(group) && retains(object));
}

/** Whatever the object's own policy on deletion. */
export function isDataKind({ group, kind }: Resource): boolean {
  if (Object.hasOwn(DATA_KINDS, group)) return DATA_KINDS[group]?.includes(kind) ?? false;
  return (
    CLOUD_GROUP.test(group) && !NOT_CLOUD_GROUP.test(group) && CLOUD_STORE.test(kind) && !NOT_CLOUD_STORE.test(kind)
  );
}

/** Management policies, other than the default `*`, override `deletionPolicy`. */
function isOrphanedByCrossplane(object: JsonObject): boolean {
  const written = valueAt(object, "spec", "managementPolicies");
  const policies = Array.isArray(written) ? stringsIn(written) : ["*"];
  return policies.includes("*") ? spec(object, "deletionPolicy") === "Orphan" : !policies.includes("Delete");
}

function keepsClaims(policy: unknown): boolean {
  return policy === "Halt" || policy === "DoNotTerminate";
}
