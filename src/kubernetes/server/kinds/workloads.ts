import { type FieldPath, isObject, stringsAt } from "../../../support/json.ts";
import { matchesSelector } from "../../selector.ts";
import {
  all,
  type Check,
  each,
  fields,
  forAll,
  forbidden,
  notNegative,
  oneOf,
  onlyWhen,
  required,
  siblingIs,
  since,
  when,
} from "../checks.ts";
import type { Field } from "../field.ts";
import { claimSpec } from "./claims.ts";
import { amountOf, annotations, countOrPercent, countOrShare, label, labels, labelSelector } from "./common.ts";
import { claimNamesBeside, podTemplate } from "./pod.ts";

// Mirrors Kubernetes v1.34: pkg/apis/apps/validation/validation.go, pkg/apis/core/validation/validation.go.

const counts = forAll("replicas minReadySeconds revisionHistoryLimit", notNegative);

const keptRunning: Check = fields({
  spec: fields({ restartPolicy: oneOf("Always"), activeDeadlineSeconds: forbidden("in pods that are kept running") }),
});

const selector: Check = required(labelSelector, (field) => {
  if (!field.at("matchLabels").isSet && !field.at("matchExpressions").isSet) field.refuse("must not be empty");
});

/** The pods of a workload's template must be among those that its selector picks. */
export function selectsOwnPods(spec: Field, picks = spec.at("selector").value): void {
  const own = spec.at("template", "metadata", "labels");
  if (isObject(picks) && !matchesSelector(picks, stringsAt(own.value))) own.refuse("must match spec.selector");
}

function workload(table: Record<string, Check>, ...whole: Check[]): Check {
  const common = { ...counts, selector, template: required(podTemplate, keptRunning) };
  return fields({ spec: required(fields({ ...common, ...table }, selectsOwnPods, ...whole)) });
}

export const replicaSet: Check = workload({});

export const replicationController: Check = fields({
  spec: required(
    fields({ ...counts, selector: required(), template: required(podTemplate, keptRunning) }, (spec) =>
      selectsOwnPods(spec, { matchLabels: spec.at("selector").value }),
    ),
  ),
});

export const deployment: Check = workload(
  {
    strategy: fields({
      type: oneOf("RollingUpdate", "Recreate"),
      rollingUpdate: when(
        siblingIs("type", "Recreate"),
        forbidden("when type is Recreate"),
        fields({ maxUnavailable: countOrShare, maxSurge: countOrPercent }, (update) => {
          if (amountOf(update.at("maxSurge"), 25) !== 0 || amountOf(update.at("maxUnavailable"), 25) !== 0) return;
          update.at("maxUnavailable").refuse("must not be 0 when maxSurge is 0");
        }),
      ),
    }),
  },
  (spec) => {
    const deadline = spec.at("progressDeadlineSeconds");
    if (amountOf(deadline) <= amountOf(spec.at("minReadySeconds"))) {
      deadline.refuse("must be more than minReadySeconds (it is 600 unless set)");
    }
  },
);

export const daemonSet: Check = workload({
  updateStrategy: fields({
    type: oneOf("RollingUpdate", "OnDelete"),
    rollingUpdate: when(
      siblingIs("type", "OnDelete"),
      all(),
      fields(forAll("maxUnavailable maxSurge", countOrShare), surgesOrStops),
    ),
  }),
});

function surgesOrStops(update: Field): void {
  const surges = amountOf(update.at("maxSurge"), 0) !== 0;
  const stops = amountOf(update.at("maxUnavailable"), 1) !== 0;
  if (surges && stops) update.at("maxSurge").refuse("needs maxUnavailable: 0 (which is 1 unless set)");
  if (!surges && !stops) update.at("maxUnavailable").refuse("must not be 0 when maxSurge is 0");
}

/** Before this release the server took a StatefulSet with any pod or claim, and then could not create them. */
const STATEFUL_TEMPLATES_VALIDATED = 34;

function onceValidated(check: Check): Check {
  return since(STATEFUL_TEMPLATES_VALIDATED, check, (field) => {
    for (const problem of field.dryRun(check)) {
      field.validation.problems.push({
        ...problem,
        requirement: `${problem.requirement}, or no pod can be created`,
        refused: false,
      });
    }
  });
}

/** The controller overwrites each pod's hostname and subdomain, and any volume that has a claim's name. */
function statefulTemplate(template: Field): void {
  const claims = claimNamesBeside(template);
  const isOverwritten = ([part, name, index = ""]: FieldPath): boolean =>
    part === "spec" &&
    (name === "hostname" ||
      name === "subdomain" ||
      (name === "volumes" && claims.has(template.at("spec", "volumes", index, "name").text)));
  const depth = template.path.length;
  for (const problem of template.dryRun(podTemplate)) {
    if (!isOverwritten(problem.path.slice(depth))) template.validation.problems.push(problem);
  }
}

export const statefulSet: Check = workload({
  template: required(
    onceValidated(statefulTemplate),
    keptRunning,
    fields({ metadata: fields({ labels, annotations }) }),
  ),
  volumeClaimTemplates: onceValidated(
    each(fields({ metadata: required(fields({ name: required(label) })), spec: required(claimSpec) })),
  ),
  revisionHistoryLimit: all(),
  serviceName: since(33, label),
  podManagementPolicy: oneOf("OrderedReady", "Parallel"),
  updateStrategy: fields({
    type: oneOf("RollingUpdate", "OnDelete"),
    rollingUpdate: when(
      siblingIs("type", "OnDelete"),
      onlyWhen("type", ["RollingUpdate"]),
      fields({ partition: notNegative }),
    ),
  }),
  persistentVolumeClaimRetentionPolicy: fields(forAll("whenDeleted whenScaled", oneOf("Retain", "Delete"))),
  ordinals: fields({ start: notNegative }),
});
