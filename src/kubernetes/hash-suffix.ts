/** Kustomize spells its content hash with these characters only. */
const HASH_SUFFIX = /-[245-9bcdfghkmt]{10}$/;
const DIGEST_SUFFIX = /-(?=[a-f]*\d)[\da-f]{6,64}$/;

/** A generated ConfigMap's or Secret's name as its kustomization gives it. Any other name stays as it is. */
export function withoutHashSuffix(name: string): string {
  return name.replace(HASH_SUFFIX, "");
}

/** A name with a mark in place of kustomize's hash, or of a hex digest such as charts and Jsonnet append. */
export function withHashMasked(name: string): string {
  return name.replace(HASH_SUFFIX, "-*").replace(DIGEST_SUFFIX, "-*");
}
