import { containersOf, podTemplateOf } from "../../kubernetes/pod-spec.ts";
import type { Resource } from "../../model/fleet.ts";
import { describe } from "../../queries/describe.ts";
import { fieldsAt } from "../../support/fields.ts";
import { type FieldPath, listAt, stringAt, valueAt } from "../../support/json.ts";
import { type Hazard, newHazards, touchedIn } from "../hazards.ts";
import type { Rule } from "../rule.ts";
import { sentences } from "../sentences.ts";

const HOST_NAMESPACES = { hostNetwork: "network", hostPID: "processes", hostIPC: "shared memory" };
/** The one capability that the restricted Pod Security Standard lets a container add. */
const HARMLESS_CAPABILITY = "NET_BIND_SERVICE";
const POD_SECURITY_LEVEL = ["metadata", "labels", "pod-security.kubernetes.io/enforce"];

/** An existing Application gains power over its nodes or its cluster. */
export const rule: Rule = {
  async compare(pair) {
    const app = await touchedIn(pair);
    return app && app.before.length > 0 ? newHazards("privilege-widens", app, privilegesOf) : [];
  },
};

/** `key` leaves out containers' and volumes' names, so that renaming one grants nothing. */
interface Privilege {
  readonly key: string;
  readonly path: FieldPath;
  /** Follows the object's name and "now". */
  readonly grant: string;
}

function privilegesOf(resource: Resource): Hazard[] {
  return [...ofPod(resource), ...ofContainers(resource), ...ofCluster(resource)].map(({ key, path, grant }) => ({
    key,
    path,
    message: sentences(`${describe(resource)} now ${grant}`, "Take that out, unless it is needed"),
  }));
}

function ofPod({ object }: Resource): Privilege[] {
  const pod = podTemplateOf(object);
  if (!pod) return [];
  const shared = Object.entries(HOST_NAMESPACES)
    .filter(([field]) => valueAt(pod.template, "spec", field) === true)
    .map(([key, what]) => ({ key, path: [...pod.path, "spec", key], grant: `shares its node's ${what} (${key})` }));
  const mounted = fieldsAt(object, "spec.volumes.*.hostPath.path", pod.path).map(({ path, value }) => ({
    key: `hostPath ${stringAt(value)}`,
    path,
    grant: `mounts its node's ${stringAt(value)} (hostPath)`,
  }));
  return [...shared, ...mounted];
}

function ofContainers({ object }: Resource): Privilege[] {
  return containersOf(object).flatMap((container) => {
    const name = stringAt(container.value, "name");
    const context = [...container.path, "securityContext"];
    const capabilities = fieldsAt(object, "capabilities.add.*", context).flatMap(({ path, value }) => {
      const key = (stringAt(value) ?? "").toUpperCase().replace(/^CAP_/, "");
      const grant = `gives the container ${name} the capability ${key}`;
      return key === HARMLESS_CAPABILITY ? [] : [{ key, path, grant }];
    });
    const path = [...context, "privileged"];
    const grant = `runs the container ${name} as privileged, which is root on its node`;
    return valueAt(object, ...path) === true ? [{ key: "privileged", path, grant }, ...capabilities] : capabilities;
  });
}

function ofCluster({ group, kind, object }: Resource): Privilege[] {
  if (group === "" && kind === "Namespace" && stringAt(object, ...POD_SECURITY_LEVEL) === "privileged") {
    return [{ key: "pod security", path: POD_SECURITY_LEVEL, grant: "admits privileged pods" }];
  }
  if (group !== "rbac.authorization.k8s.io") return [];
  if (
    stringAt(object, "roleRef", "kind") === "ClusterRole" &&
    stringAt(object, "roleRef", "name") === "cluster-admin"
  ) {
    return fieldsAt(object, "subjects.*").map(({ path, value }) => {
      const [subjectKind = "", namespace = "", name = ""] = ["kind", "namespace", "name"].map((field) =>
        stringAt(value, field),
      );
      const key = describe({ kind: subjectKind, namespace, name });
      return { key, path, grant: `makes ${key} cluster-admin${kind === "RoleBinding" ? " in its namespace" : ""}` };
    });
  }
  if (kind !== "ClusterRole") return [];
  return fieldsAt(object, "rules.*")
    .filter(({ value }) => ["apiGroups", "resources", "verbs"].every((field) => listAt(value, field).includes("*")))
    .map(({ path }) => ({ key: "everything", path, grant: "allows every verb on everything, like cluster-admin" }));
}
