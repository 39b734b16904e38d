import type { Field } from "../field.ts";

// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go.

const APP_ARMOR = "container.apparmor.security.beta.kubernetes.io/";
const APP_ARMOR_TYPES = new Map([
  ["runtime/default", "RuntimeDefault"],
  ["unconfined", "Unconfined"],
]);
const SECCOMP =
  /^(seccomp\.security\.alpha\.kubernetes\.io\/pod$|container\.seccomp\.security\.alpha\.kubernetes\.io\/)/;

/** The annotations of a pod that the server reads. */
export function podAnnotations(annotations: Field, containers: ReadonlyMap<string, Field>): void {
  for (const annotation of annotations.items) {
    const key = String(annotation.key);
    if (key.startsWith(APP_ARMOR)) appArmor(annotation, containers.get(key.slice(APP_ARMOR.length)));
    if (SECCOMP.test(key) && !/^((runtime|docker)\/default$|unconfined$|localhost\/)/.test(annotation.text)) {
      annotation.refuse("must be runtime/default, unconfined or localhost/PATH");
    }
    if (key === "controller.kubernetes.io/pod-deletion-cost" && !/^(0|-\d+|[1-9]\d*)$/.test(annotation.text))
      annotation.refuse("must be an integer");
  }
}

function appArmor(annotation: Field, container: Field | undefined): void {
  if (!container) return annotation.refuse("names no container of the pod", "key");
  if (!annotation.isSet) return;
  const type = annotation.text.startsWith("localhost/") ? "Localhost" : APP_ARMOR_TYPES.get(annotation.text);
  const declared = container.at("securityContext", "appArmorProfile", "type");
  if (!type) annotation.refuse("must be runtime/default, unconfined or localhost/NAME");
  else if (declared.isSet && !declared.is(type)) declared.refuse("must agree with the container's AppArmor annotation");
}
