import { type FieldPath, valueAt } from "../../../support/json.ts";
import type { Field } from "../field.ts";
import { frozen, IMMUTABLE, refuseChange, type Update } from "./update.ts";

// Mirrors Kubernetes v1.34: pkg/apis/apps/validation/validation.go, pkg/apis/batch/validation/validation.go.
// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go.

export function deploymentUpdate(update: Update): void {
  frozen("spec.selector")(update);
  // Client-side apply clears the old strategy's settings. Server-side apply leaves the defaults, which nobody owns.
  if (update.method === "server-side") defaultedRollingUpdateStays(update, "strategy", "Recreate");
}

function defaultedRollingUpdateStays(update: Update, strategy: string, newType: string): void {
  const type = update.after.at("spec", strategy, "type");
  const old = update.before.at("spec", strategy);
  if (!type.is(newType) || old.at("type").is(newType) || old.at("rollingUpdate").isSet) return;
  if (valueAt(update.written[1], "spec", strategy, "rollingUpdate") === null && update.method !== "server-side") return;
  type.refuse("cannot be applied over the default rollingUpdate that the live object holds");
}

export function statefulSetUpdate(update: Update): void {
  frozen("spec.selector", "spec.serviceName", "spec.podManagementPolicy")(update);
  if (update.after.release < 33) frozen("spec.revisionHistoryLimit")(update);
  refuseChange(
    update,
    ["spec", "volumeClaimTemplates"],
    (path) => path.length === 4 && path[3] !== "metadata" && path[3] !== "spec",
  );
  // Only a StatefulSet that names no type is given a rollingUpdate.
  if (update.method !== "replace" && !update.before.at("spec", "updateStrategy", "type").isSet) {
    defaultedRollingUpdateStays(update, "updateStrategy", "OnDelete");
  }
}

const WHILE_SUSPENDED =
  /^(metadata\.(labels|annotations)|spec\.(nodeSelector|tolerations|schedulingGates|affinity\.nodeAffinity))$/;
const RESOURCES = /^spec\.(initC|c)ontainers\.\d+\.resources$/;

export function jobUpdate(update: Update): void {
  const { before, after } = update;
  const spec = after.at("spec");
  if (update.method === "replace" && !spec.at("manualSelector").is(true)) {
    return spec.refuse("cannot be replaced, as that would drop the selector that the server gave the Job");
  }
  const fixed = [
    "selector",
    "completionMode",
    "podFailurePolicy",
    "backoffLimitPerIndex",
    "managedBy",
    "successPolicy",
  ];
  frozen(...fixed.map((name) => `spec.${name}`))(update);
  const isElastic =
    spec.at("completionMode").is("Indexed") && spec.at("completions").value === spec.at("parallelism").value;
  if (!isElastic) frozen("spec.completions")(update);
  const isMutable = (path: FieldPath): boolean => {
    const place = path.slice(2).join(".");
    return (
      before.at("spec", "suspend").is(true) &&
      (WHILE_SUSPENDED.test(place) || (after.release >= 35 && RESOURCES.test(place)))
    );
  };
  refuseChange(update, ["spec", "template"], isMutable);
}

const POD_MUTABLE = /^spec\.((initC|c)ontainers\.\d+\.image|activeDeadlineSeconds|tolerations|schedulingGates)$/;

export function podUpdate(update: Update): void {
  const isGated = update.before.at("spec", "schedulingGates").isSet;
  refuseChange(
    update,
    ["spec"],
    (path) => POD_MUTABLE.test(path.join(".")) || (isGated && WHILE_SUSPENDED.test(path.join("."))),
  );
  const deadline = update.after.at("spec", "activeDeadlineSeconds");
  if ((deadline.number ?? Infinity) > (update.before.at("spec", "activeDeadlineSeconds").number ?? Infinity))
    deadline.refuse("can only be lowered");
  const tolerations = update.after.at("spec", "tolerations");
  const identityOf = (item: Field): string =>
    ["key", "operator", "value", "effect"].map((key) => item.at(key).text).join();
  const current = new Set(tolerations.items.map(identityOf));
  const isLost = update.before.at("spec", "tolerations").items.some((old) => !current.has(identityOf(old)));
  if (isLost) tolerations.refuse(`${IMMUTABLE}, except by additions`);
}
