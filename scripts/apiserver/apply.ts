import { setTimeout } from "node:timers/promises";
import { isCrd, groupVersionOf } from "../../src/kubernetes/identity.ts";
import type { ApplyMethod } from "../../src/kubernetes/server/request.ts";
import { isEqual, type JsonObject, listAt, objectAt, stringAt, toJsonText, valueAt } from "../../src/support/json.ts";
import type { Cluster, Reply } from "./cluster.ts";

/** One object to apply, perhaps over an older version. */
export interface Trial {
  readonly object: JsonObject;
  readonly before?: JsonObject;
  readonly method: ApplyMethod;
  readonly crd?: JsonObject;
}

/** The words of a refusal; undefined if the object is accepted. */
export type Verdict = string | undefined;

export const NAMESPACE = "demo";

const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const APPLY = "application/apply-patch+yaml";
const MERGE = "application/merge-patch+json";

/** Applies as Argo CD does, and leaves nothing behind. Null when there is no verdict: `before` itself is refused. */
export async function apply(cluster: Cluster, { object, before, method }: Trial): Promise<Verdict | null> {
  const collection = await collectionOf(cluster, object);
  if (!collection) return "no such kind";
  if (!stringAt(object, "metadata", "name")) return "Argo CD needs a name";
  const item = `${collection}/${encodeURIComponent(stringAt(object, "metadata", "name") ?? "")}`;
  const serverSide = (manifest: JsonObject, query: string): Promise<Reply> =>
    cluster.request("PATCH", `${item}?fieldManager=argocd&force=true&${query}`, toJsonText(manifest), APPLY);
  const create = (manifest: JsonObject, query = ""): Promise<Reply> =>
    method === "server-side"
      ? serverSide(manifest, query)
      : cluster.request(
          "POST",
          `${collection}?${query}`,
          toJsonText(method === "replace" ? manifest : withLastApplied(manifest)),
        );
  // A dry run does not allocate a Service's ports, so it misses some refusals.
  const isDry = object.kind !== "Service";
  const dryRun = isDry ? "dryRun=All" : "";
  if (!before && isDry) return verdictOf(await create(object, dryRun));

  if (before && (await create(before)).status !== 201) return null;
  try {
    if (!before) return verdictOf(await create(object));
    if (object.kind === "PersistentVolumeClaim") {
      const status = { phase: "Bound", capacity: valueAt(before, "spec", "resources", "requests") };
      await cluster.request("PATCH", `${item}/status`, toJsonText({ status }), MERGE);
    }
    if (method === "server-side") return verdictOf(await serverSide(object, dryRun));
    if (method === "replace") {
      const resourceVersion = stringAt((await cluster.request("GET", item)).body, "metadata", "resourceVersion");
      return verdictOf(
        await cluster.request("PUT", `${item}?${dryRun}`, toJsonText(withMetadata(object, { resourceVersion }))),
      );
    }
    // This is what `kubectl auth reconcile` comes to.
    if (!isEqual(before.roleRef, object.roleRef)) return verdictOf(await create(object, dryRun));
    return await cluster.kubectl(
      ["apply", "--validate=false", `--dry-run=${isDry ? "server" : "none"}`, "--filename=-"],
      toJsonText(object),
    );
  } finally {
    await cluster.request("DELETE", `${item}?propagationPolicy=Background&gracePeriodSeconds=0`);
  }
}

/** False if the server refuses the CRD. Its conversion webhook is left out, so that the server calls nobody. */
export async function installCrd(cluster: Cluster, crd: JsonObject): Promise<boolean> {
  const spec = { ...objectAt(crd, "spec"), conversion: undefined };
  if ((await cluster.request("POST", CRDS, toJsonText({ ...crd, spec }))).status !== 201) return false;
  for (let attempt = 0; attempt < 50; attempt++) {
    const { body } = await cluster.request("GET", `${CRDS}/${stringAt(crd, "metadata", "name")}`);
    if (
      listAt(body, "status", "conditions").some(
        (item) => stringAt(item, "type") === "Established" && stringAt(item, "status") === "True",
      )
    )
      return true;
    await setTimeout(100);
  }
  return false;
}

export function isDefinition(object: JsonObject): boolean {
  return isCrd({ ...groupVersionOf(object), kind: stringAt(object, "kind") ?? "" });
}

export function withMetadata(object: JsonObject, fields: JsonObject): JsonObject {
  return { ...object, metadata: { ...objectAt(object, "metadata"), ...fields } };
}

function withLastApplied(object: JsonObject): JsonObject {
  const own = valueAt(object, "metadata", "annotations") ?? {};
  if (typeof own !== "object" || Array.isArray(own)) return object;
  const copy = toJsonText(object).replace(/[<>&]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`);
  return withMetadata(object, { annotations: { ...own, "kubectl.kubernetes.io/last-applied-configuration": copy } });
}

async function collectionOf(cluster: Cluster, object: JsonObject): Promise<string | undefined> {
  const root = `${groupVersionOf(object).group ? "/apis" : "/api"}/${stringAt(object, "apiVersion")}`;
  const served = listAt((await cluster.request("GET", root)).body, "resources");
  const found = served.find((item) => stringAt(item, "kind") === object.kind && !stringAt(item, "name")?.includes("/"));
  return found
    ? `${root}${valueAt(found, "namespaced") ? `/namespaces/${NAMESPACE}` : ""}/${stringAt(found, "name")}`
    : undefined;
}

/** A name that is taken is noticed only after validation. */
function verdictOf({ status, body }: Reply): Verdict {
  return status < 300 || body.reason === "AlreadyExists" ? undefined : String(body.message);
}
