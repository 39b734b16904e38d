import { expect, test } from "vitest";
import { holdsData } from "../../../src/checks/deletion/data-kinds.ts";
import { shrinkagesBetween } from "../../../src/checks/deletion/shrinking.ts";
import type { Resource } from "../../../src/model/fleet.ts";
import type { JsonObject } from "../../../src/support/json.ts";
import { application, configMap, findingsOf, like, object, yaml } from "../fleet.ts";

function holds(name: string, fields: JsonObject = {}) {
  const [kind, ...group] = name.split(".");
  return holdsData({ kind, group: group.join("."), object: { kind, ...fields } } as Resource, {});
}
const annotated = (key: string, value: string) => ({ metadata: { annotations: { [key]: value } } });

test.each([
  ["Bucket.s3.aws.upbound.io", { spec: { deletionPolicy: "Orphan" } }],
  ["Instance.rds.aws.m.upbound.io", { spec: { managementPolicies: ["Observe", "Create", "Update"] } }],
  ["DBInstance.rds.services.k8s.aws", annotated("services.k8s.aws/deletion-policy", "retain")],
  ["SQLInstance.sql.cnrm.cloud.google.com", annotated("cnrm.cloud.google.com/deletion-policy", "abandon")],
  ["StorageAccount.storage.azure.com", annotated("serviceoperator.azure.com/reconcile-policy", "detach-on-delete")],
  ["Elasticsearch.elasticsearch.k8s.elastic.co", { spec: { volumeClaimDeletePolicy: "DeleteOnScaledownOnly" } }],
  ["Database.k8s.mariadb.com", { spec: { cleanupPolicy: "Skip" } }],
  ["CephFilesystem.ceph.rook.io", { spec: { preserveFilesystemOnDelete: true } }],
])("%s holds data, unless its own policy keeps it", (name, policy) => {
  expect([holds(name), holds(name, policy)]).toEqual([true, false]);
});

test.each([
  "BucketPolicy.s3.aws.upbound.io",
  "Role.iam.aws.upbound.io",
  "RouteTable.ec2.services.k8s.aws",
  "IAMServiceAccount.iam.cnrm.cloud.google.com",
  "Pooler.postgresql.cnpg.io",
  "Database.postgresql.cnpg.io",
  "KafkaUser.kafka.strimzi.io",
  "Cluster.example.com",
])("%s holds none", (name) => {
  expect(holds(name)).toBe(false);
});

test("a mistyped key that drops every database blocks with no config", async () => {
  const databases = yaml(
    object("postgresql.cnpg.io/v1", "Cluster", "a"),
    object("acid.zalan.do/v1", "postgresql", "b"),
    object("kafka.strimzi.io/v1beta2", "Kafka", "c"),
  );
  const base = {
    "argocd/shop.yaml": yaml(application("shop")),
    "apps/shop/map.yaml": yaml(configMap("stays")),
    "apps/shop/data.yaml": databases,
  };
  expect((await findingsOf("destructive-prune")(base, { "apps/shop/data.yaml": null })).sort()).toEqual(
    like(/^error .*Cluster shop\/a/, /^error .*Kafka shop\/c/, /^error .*postgresql shop\/b/),
  );
});

test("a size is storage only under a key that says so, and list items pair by name", () => {
  const pool = (name: string, storage: string, size: number) => ({ name, size, resources: { requests: { storage } } });
  const before = { pools: [pool("hot", "1Gi", 3), pool("cold", "1Ti", 3)], volume: { size: "10Gi" } };
  const after = { pools: [pool("cold", "900Gi", 3), pool("hot", "1024Mi", 1)], volume: { size: "10G" } };
  expect(shrinkagesBetween(before, after)).toEqual([
    { path: ["pools", 0, "resources", "requests", "storage"], from: "1Ti", to: "900Gi" },
    { path: ["volume", "size"], from: "10Gi", to: "10G" },
  ]);
});
