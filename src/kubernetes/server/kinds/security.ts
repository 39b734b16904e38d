import { syntax } from "../../names.ts";
import {
  all,
  between,
  type Check,
  each,
  exactlyWhen,
  fields,
  forAll,
  matches,
  notEmpty,
  oneOf,
  required,
  since,
  unique,
} from "../checks.ts";
import type { Field } from "../field.ts";
import { relativePath, subdomain } from "./common.ts";

// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go.

const id: Check = between(0, 2 ** 31 - 1);
const profileType: Check = required(oneOf("Localhost", "RuntimeDefault", "Unconfined"));
const sysctlName = syntax(
  253,
  /^[a-z0-9]([-_a-z0-9]*[a-z0-9])?([./][a-z0-9]([-_a-z0-9]*[a-z0-9])?)*$/,
  "must be a kernel parameter, such as net.core.somaxconn",
);

const shared: Record<string, Check> = {
  ...forAll("runAsUser runAsGroup", id),
  seccompProfile: fields({
    type: profileType,
    // An empty path counts as one.
    localhostProfile: (field) => (field.is("") ? undefined : exactlyWhen("type", "Localhost", relativePath)(field)),
  }),
  appArmorProfile: fields({ type: profileType, localhostProfile: exactlyWhen("type", "Localhost") }),
  windowsOptions: fields({
    gmsaCredentialSpecName: notEmpty(subdomain),
    ...forAll("gmsaCredentialSpec runAsUserName", notEmpty()),
  }),
};

export const containerSecurity: Check = fields(
  { ...shared, procMount: since(33, notEmpty(oneOf("Default", "Unmasked"))) },
  escalation,
);

export const podSecurity: Check = fields({
  ...shared,
  fsGroup: id,
  supplementalGroups: each(id),
  fsGroupChangePolicy: notEmpty(oneOf("OnRootMismatch", "Always")),
  seLinuxChangePolicy: since(33, notEmpty(oneOf("MountOption", "Recursive"))),
  supplementalGroupsPolicy: since(33, notEmpty(oneOf("Merge", "Strict"))),
  sysctls: all(each(fields({ name: required(matches(sysctlName)) })), unique("name")),
});

function escalation(context: Field): void {
  const flag = context.at("allowPrivilegeEscalation");
  if (!flag.is(false)) return;
  if (context.at("privileged").is(true)) flag.refuse("must not be false in a privileged container");
  // The server looks for this spelling only, not for the usual SYS_ADMIN.
  if (context.at("capabilities", "add").items.some((added) => added.is("CAP_SYS_ADMIN"))) {
    flag.refuse("must not be false when CAP_SYS_ADMIN is added");
  }
}

const LINUX_ONLY =
  "appArmorProfile seLinuxOptions seccompProfile fsGroup fsGroupChangePolicy sysctls runAsUser runAsGroup supplementalGroups " +
  "capabilities readOnlyRootFilesystem privileged allowPrivilegeEscalation procMount";

/** What `os.name` and the host's namespaces rule out in a pod's spec. */
export function platformRules(spec: Field): void {
  const os = spec.at("os", "name");
  const owners = [spec, ...spec.at("containers").items, ...spec.at("initContainers").items];
  const foreign = os.is("windows") ? LINUX_ONLY.split(" ") : os.is("linux") ? ["windowsOptions"] : [];
  for (const field of owners.flatMap((owner) => foreign.map((name) => owner.at("securityContext", name)))) {
    if (field.isSet) field.refuse(`must not be set when os.name is ${os.text}`, "key");
  }
  if (spec.at("hostPID").is(true) && spec.at("shareProcessNamespace").is(true)) {
    spec.at("shareProcessNamespace").refuse("must not be true together with hostPID");
  }
  for (const sysctl of spec.at("securityContext", "sysctls").pluck("name")) {
    if (spec.at("hostNetwork").is(true) && /^net[./]/.test(sysctl.text))
      sysctl.refuse("must not be set with hostNetwork");
  }
  if (spec.release < 33) return;
  const ownUsers = spec.at("hostUsers").is(false);
  for (const shares of ["hostPID", "hostIPC", "hostNetwork"].map((name) => spec.at(name))) {
    // Later releases can allow the host's network, behind a feature gate.
    const isGated = shares.key === "hostNetwork" && spec.release >= 35;
    if (ownUsers && shares.is(true) && !isGated) shares.refuse("must not be true when hostUsers is false");
  }
  for (const mount of owners.map((owner) => owner.at("securityContext", "procMount"))) {
    if (mount.is("Unmasked") && !ownUsers) mount.refuse("needs hostUsers: false");
  }
}
