import { type JsonObject, objectAt, stringsAt, toJsonText } from "../../support/json.ts";

// Mirrors Kubernetes v1.34: staging/src/k8s.io/apimachinery/pkg/api/validation/objectmeta.go.
// Mirrors Kubernetes v1.34: staging/src/k8s.io/kubectl/pkg/util/apply.go.

/** The server's limit on the keys and values of one object's annotations together. */
export const MAX_ANNOTATION_BYTES = 256 * 1024;
/** etcd's default limit on one request. */
export const MAX_STORED_BYTES = 1.5 * 2 ** 20;

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

export function ownAnnotationBytes(object: JsonObject): number {
  const entries = Object.entries(stringsAt(object, "metadata", "annotations")).filter(([key]) => key !== LAST_APPLIED);
  return Buffer.byteLength(entries.flat().join(""));
}

/** Client-side apply adds a copy of the whole object to its annotations. */
export function appliedAnnotationBytes(object: JsonObject): number {
  const annotations = { ...objectAt(object, "metadata", "annotations"), [LAST_APPLIED]: undefined };
  const copy = toJsonText({ ...object, metadata: { ...objectAt(object, "metadata"), annotations } });
  return ownAnnotationBytes(object) + LAST_APPLIED.length + goJsonBytes(copy) + "\n".length;
}

/** Go writes these characters as six-byte escapes. */
function goJsonBytes(json: string): number {
  const escaped = json.match(/[<>&\u2028\u2029]/g) ?? [];
  return Buffer.byteLength(json) + 6 * escaped.length - Buffer.byteLength(escaped.join(""));
}
