import { dnsLabel } from "../../names.ts";
import {
  all,
  atLeastOneOf,
  atMost,
  between,
  type Check,
  each,
  exactlyOneOf,
  fields,
  forAll,
  forbidden,
  matches,
  notEmpty,
  notNegative,
  oneOf,
  onlyWhen,
  required,
  siblingIs,
  since,
  unique,
  when,
} from "../checks.ts";
import type { Field } from "../field.ts";
import { domainPrefixedPath, labelSelector, maxLength, qualified } from "./common.ts";
import { cronSchedule, timeZone } from "./cron.ts";
import { containersByName, podTemplate } from "./pod.ts";
import { selectsOwnPods } from "./workloads.ts";

// Mirrors Kubernetes v1.34: pkg/apis/batch/validation/validation.go, pkg/registry/batch/job/strategy.go.

const failureRule: Check = fields(
  {
    action: required(oneOf("FailJob", "FailIndex", "Ignore", "Count")),
    onExitCodes: fields({
      operator: required(oneOf("In", "NotIn")),
      values: required(atMost(255), unique(), exitCodes),
    }),
    onPodConditions: all(
      atMost(20),
      each(fields({ type: required(qualified), status: oneOf("True", "False", "Unknown") })),
    ),
  },
  exactlyOneOf("onExitCodes", "onPodConditions"),
);

const successRule: Check = fields(
  { succeededCount: (count) => between(0, completionsAbove(count))(count), succeededIndexes },
  atLeastOneOf("succeededCount", "succeededIndexes"),
);

function completionsAbove(field: Field): number {
  return field.nearestWith("template").at("completions").number ?? Infinity;
}

function succeededIndexes(field: Field): void {
  if (!field.isSet) return;
  const completions = completionsAbove(field);
  const indexes = field.text.split(/[-,]/).map(Number);
  const isRising = indexes.every((index, place) => index > (indexes[place - 1] ?? -1) && index < completions);
  if (!isRising || !field.text.split(",").every((range) => /^\+?\d+(-\+?\d+)?$/.test(range)))
    field.refuse("must be rising indexes below completions, such as 0,2-4");
}

function exitCodes(values: Field): void {
  const codes = values.items;
  for (const [index, code] of codes.entries()) {
    if (code.is(0) && values.parent.at("operator").is("In")) code.refuse("must not be 0 when operator is In");
    if ((code.number ?? 0) < (codes[index - 1]?.number ?? -Infinity)) code.refuse("must be in rising order");
  }
}

function failurePolicyFits(spec: Field): void {
  if (!spec.at("podFailurePolicy").isSet) return;
  const pod = spec.at("template", "spec");
  if (pod.at("restartPolicy").is("OnFailure")) pod.at("restartPolicy").refuse("must be Never with a podFailurePolicy");
  oneOf("Failed")(spec.at("podReplacementPolicy"));
  const names = containersByName(pod);
  for (const rule of spec.at("podFailurePolicy", "rules").items) {
    const named = rule.at("onExitCodes", "containerName");
    if (named.value !== undefined && !names.has(named.text)) named.refuse("names no container of the pod");
    if (rule.at("action").is("FailIndex") && !spec.at("backoffLimitPerIndex").isSet)
      rule.at("action").refuse("needs backoffLimitPerIndex");
  }
}

function endsSometime(pod: Field): void {
  const policy = pod.at("restartPolicy");
  if (policy.is("Always")) policy.refuse("must be set to OnFailure or Never");
}

const isIndexed = siblingIs("completionMode", "Indexed");

const jobSpec: Check = fields(
  {
    ...forAll("activeDeadlineSeconds backoffLimit ttlSecondsAfterFinished", notNegative),
    completionMode: notEmpty(oneOf("NonIndexed", "Indexed")),
    completions: when(isIndexed, required(notNegative), notNegative),
    parallelism: when(isIndexed, between(0, 100_000), notNegative),
    backoffLimitPerIndex: onlyWhen("completionMode", ["Indexed"], notNegative),
    maxFailedIndexes: all(notNegative, (field) => {
      if (!field.parent.at("backoffLimitPerIndex").isSet) field.refuse("needs backoffLimitPerIndex");
      if ((field.number ?? 0) > (field.parent.at("completions").number ?? Infinity))
        field.refuse("must not be more than completions");
    }),
    successPolicy: since(
      31,
      onlyWhen("completionMode", ["Indexed"], fields({ rules: required(atMost(20), each(successRule)) })),
    ),
    podFailurePolicy: fields({ rules: all(atMost(20), each(failureRule)) }),
    podReplacementPolicy: notEmpty(oneOf("Failed", "TerminatingOrFailed")),
    managedBy: since(32, notEmpty(domainPrefixedPath, maxLength(63))),
    template: required(podTemplate, fields({ spec: all(endsSometime) })),
  },
  failurePolicyFits,
);

const NAME_LABELS = ["job-name", "batch.kubernetes.io/job-name"];
const UID_LABELS = ["controller-uid", "batch.kubernetes.io/controller-uid"];

const manualSelector: Check = fields({ spec: fields({ selector: required(labelSelector) }, selectsOwnPods) });

export const job: Check = fields(
  { spec: required(jobSpec) },
  indexFitsHostname,
  when((object) => object.at("spec", "manualSelector").is(true), manualSelector, generatedSelector),
);

function indexFitsHostname(object: Field): void {
  const [name, completions] = [object.at("metadata", "name"), object.at("spec", "completions")];
  if (!isIndexed(completions) || !completions.number || !name.isSet) return;
  const lastHostname = `${name.text}-${completions.number - 1}`;
  if (dnsLabel(lastHostname))
    name.refuse("must have no dots, and leave room within 63 characters for each pod's index");
}

/** The server labels the pods with the Job's name and uid, and selects them by that. */
function generatedSelector(object: Field): void {
  const name = object.at("metadata", "name");
  const labels = object.at("spec", "template", "metadata", "labels");
  const picked = object
    .at("spec", "selector", "matchLabels")
    .items.filter(({ key }) => !NAME_LABELS.includes(String(key)));
  maxLength(63)(name);
  [...UID_LABELS.map((key) => labels.at(key)), ...picked].forEach(forbidden("without manualSelector: true"));
  for (const own of NAME_LABELS.map((key) => labels.at(key))) {
    if (name.isSet && own.value !== undefined && !own.is(name.text)) own.refuse("must be the Job's name");
  }
}

export const cronJob: Check = fields({
  // The controller adds 11 characters to name each Job.
  metadata: fields({ name: maxLength(52) }),
  spec: required(
    fields({
      schedule: required(matches(cronSchedule)),
      timeZone: notEmpty(matches(timeZone)),
      concurrencyPolicy: oneOf("Allow", "Forbid", "Replace"),
      ...forAll("startingDeadlineSeconds successfulJobsHistoryLimit failedJobsHistoryLimit", notNegative),
      jobTemplate: required(
        fields({
          spec: required(jobSpec, fields({ selector: forbidden("in a CronJob") }), (spec) => {
            if (spec.at("manualSelector").is(true)) spec.at("manualSelector").refuse("must not be true in a CronJob");
          }),
        }),
      ),
    }),
  ),
});
