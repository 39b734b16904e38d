import { dnsLabelFromLetter, dnsSubdomain } from "../../names.ts";
import {
  all,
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
  oneOf,
  required,
  siblingIs,
  unique,
  when,
} from "../checks.ts";
import { fieldsReadFrom } from "../custom/cel-names.ts";
import type { Field } from "../field.ts";
import { labelSelector, portNumber, qualified, segment, subdomain } from "./common.ts";

// Webhooks, admission policies and aggregated APIs.
// Mirrors Kubernetes v1.34: pkg/apis/admissionregistration/validation/validation.go.
// Mirrors Kubernetes v1.34: staging/src/k8s.io/kube-aggregator/pkg/apis/apiregistration/validation/validation.go.

function webhookUrl(text: string): string | undefined {
  return /^https:\/\/[^/?#@\s]+(\/[^?#]*)?\??#?$/i.test(text)
    ? undefined
    : "must be an https URL with no user, query or fragment";
}

function servicePath(path: string): string | undefined {
  if (path === "/") return undefined;
  const isValid = path.startsWith("/") && !path.slice(1).replace(/\/$/, "").split("/").some(dnsSubdomain);
  return isValid ? undefined : 'must start with "/", and be lower-case letters, digits, "-" and "." between slashes';
}

export const clientConfig: Check = required(
  fields(
    {
      url: notEmpty(matches(webhookUrl)),
      service: fields({ ...forAll("name namespace", required()), port: portNumber, path: matches(servicePath) }),
    },
    exactlyOneOf("url", "service"),
  ),
);

export const reviewVersions: Check = required(each(matches(dnsLabelFromLetter)), unique(), (list) => {
  if (!list.items.some((version) => version.is("v1", "v1beta1"))) list.refuse("must include v1 or v1beta1");
});

function wildcardAlone(list: Field): void {
  if (list.items.length > 1) list.items.find((item) => item.is("*"))?.refuse("must be the only entry");
}

function resourcesDoNotOverlap(list: Field): void {
  const names = list.items.map(({ text }) => text);
  // The server compares a subresource with the wildcards before it, and only the last plain name with "*".
  const underWildcard = names.includes("*") ? names.findLastIndex((name) => !name.includes("/")) : -1;
  const earlier = new Set<string>();
  for (const [index, item] of list.items.entries()) {
    const [resource, subresource] = item.text.split("/");
    const isCovered =
      subresource === undefined
        ? resource !== "*" && index === underWildcard
        : earlier.has(`${resource}/*`) || earlier.has(`*/${subresource}`);
    earlier.add(item.text);
    if (isCovered || (item.is("*/*") && names.length > 1)) item.refuse("overlaps with a wildcard in this list");
  }
}

const rules: Check = each(
  fields({
    operations: required(each(oneOf("*", "CREATE", "UPDATE", "DELETE", "CONNECT")), wildcardAlone),
    apiGroups: required(wildcardAlone),
    apiVersions: required(each(notEmpty()), wildcardAlone),
    resources: required(each(notEmpty()), resourcesDoNotOverlap),
    scope: notEmpty(oneOf("*", "Cluster", "Namespaced")),
  }),
);

const matching: Record<string, Check> = {
  ...forAll("namespaceSelector objectSelector", labelSelector),
  matchPolicy: notEmpty(oneOf("Exact", "Equivalent")),
};
const failurePolicy: Check = notEmpty(oneOf("Ignore", "Fail"));
const matchConditions: Check = all(
  atMost(64),
  each(fields({ name: required(qualified), expression: required() })),
  unique("name"),
);

const webhookName: Check = matches(
  (name) =>
    dnsSubdomain(name.replace(/\.$/, "")) ??
    (name.replace(/\.$/, "").split(".").length < 3
      ? "must have at least three parts, as in check.example.com"
      : undefined),
);

export const webhookConfiguration: Check = fields({
  webhooks: all(
    each(
      fields({
        ...matching,
        name: required(webhookName),
        clientConfig,
        rules,
        failurePolicy,
        sideEffects: required(oneOf("None", "NoneOnDryRun")),
        timeoutSeconds: between(1, 30),
        admissionReviewVersions: reviewVersions,
        reinvocationPolicy: notEmpty(oneOf("Never", "IfNeeded")),
        matchConditions,
      }),
    ),
    unique("name"),
  ),
});

const matchResources: Check = fields({ ...matching, ...forAll("resourceRules excludeResourceRules", rules) });

/** The commonest reason why a policy does not compile. A variable can read only those before it. */
function variablesAreDeclared(spec: Field): void {
  const declared = new Set<string>();
  for (const item of [...spec.at("variables").items, ...spec.at("validations").items]) {
    const expression = item.at("expression");
    const missing = fieldsReadFrom(["variables"], expression.text).find((name) => !declared.has(name));
    if (missing) expression.refuse(`reads the variable ${missing}, which is not declared before it`, "key");
    declared.add(item.at("name").text);
  }
}

export const admissionPolicy: Check = fields({
  spec: required(
    fields(
      {
        failurePolicy,
        matchConditions,
        matchConstraints: required(matchResources, fields({ resourceRules: required() })),
        paramKind: fields(forAll("apiVersion kind", required())),
        validations: each(
          fields({
            expression: required(),
            reason: notEmpty(oneOf("Unauthorized", "Forbidden", "Invalid", "RequestEntityTooLarge")),
          }),
        ),
        variables: each(fields(forAll("name expression", required()))),
        auditAnnotations: all(each(fields(forAll("key valueExpression", required()))), unique("key")),
      },
      (spec) => (spec.at("auditAnnotations").isSet ? undefined : required()(spec.at("validations"))),
      variablesAreDeclared,
    ),
  ),
});

export const admissionPolicyBinding: Check = fields({
  spec: required(
    fields({
      policyName: required(subdomain),
      matchResources,
      paramRef: fields(
        { name: segment, selector: labelSelector, parameterNotFoundAction: required(oneOf("Allow", "Deny")) },
        exactlyOneOf("name", "selector"),
      ),
      validationActions: required(each(oneOf("Deny", "Warn", "Audit")), unique(), (list) => {
        if (list.items.some((action) => action.is("Deny")))
          list.items.find((action) => action.is("Warn"))?.refuse("must not stand with Deny");
      }),
    }),
  ),
});

export const apiService: Check = fields(
  {
    spec: required(
      fields({
        group: when(siblingIs("version", "v1"), subdomain, required(subdomain)),
        version: required(matches(dnsLabelFromLetter)),
        groupPriorityMinimum: required(between(1, 20000)),
        versionPriority: required(between(1, 1000)),
        service: fields({ ...forAll("name namespace", required()), port: portNumber }),
        caBundle: when(siblingIs("insecureSkipTLSVerify", true), forbidden("with insecureSkipTLSVerify")),
        insecureSkipTLSVerify: (field) => {
          if (field.is(true) && !field.parent.at("service").isSet) field.refuse("needs a service");
        },
      }),
    ),
  },
  (object) => {
    const name = object.at("metadata", "name");
    if (!name.is(`${object.at("spec", "version").text}.${object.at("spec", "group").text}`))
      name.refuse("must be spec.version, a dot and spec.group");
  },
);
