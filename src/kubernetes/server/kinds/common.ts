import { dnsLabel, dnsSubdomain, labelValue, pathSegment, portName, qualifiedName, type Syntax } from "../../names.ts";
import {
  all,
  between,
  type Check,
  each,
  fields,
  forbidden,
  keys,
  matches,
  notNegative,
  oneOf,
  required,
  siblingIs,
  when,
} from "../checks.ts";
import type { Field } from "../field.ts";

// Fields that many kinds share.
// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go.
// Mirrors Kubernetes v1.34: staging/src/k8s.io/apimachinery/pkg/apis/meta/v1/validation/validation.go.

export const label: Check = matches(dnsLabel);
export const subdomain: Check = matches(dnsSubdomain);
export const qualified: Check = matches(qualifiedName);
export const segment: Check = matches(pathSegment);

export const labels: Check = all(keys(qualifiedName), each(matches(labelValue)));
export const annotations: Check = keys((key) => qualifiedName(key.toLowerCase()));

export const labelSelector: Check = fields({
  matchLabels: labels,
  matchExpressions: each(
    fields({
      key: required(qualified),
      operator: required(oneOf("In", "NotIn", "Exists", "DoesNotExist")),
      values: when(
        siblingIs("operator", "In", "NotIn"),
        required(each(matches(labelValue))),
        forbidden("with this operator"),
      ),
    }),
  ),
});

export const portNumber: Check = between(1, 65535);
export const portNumberOrName: Check = all(portNumber, matches(portName));
export const protocol: Check = oneOf("TCP", "UDP", "SCTP");

export const countOrPercent: Check = all(notNegative, (field) => {
  if (typeof field.value === "string" && !/^\d+%$/.test(field.value)) {
    field.refuse('must be a number without quotes, or a percentage such as "25%"');
  }
});

export const countOrShare: Check = all(countOrPercent, (field) => {
  if (field.text.endsWith("%") && amountOf(field) > 100) field.refuse("must not be more than 100%");
});

/** The number in a count or a percentage. */
export function amountOf(field: Field, fallback = 0): number {
  return field.value === undefined ? fallback : (field.number ?? parseInt(field.text, 10));
}

export const noBacksteps: Check = matches((path) =>
  path.split("/").includes("..") ? 'must not hold ".."' : undefined,
);
export const relativePath: Check = all(
  matches((path) => (path.startsWith("/") ? "must be a relative path" : undefined)),
  noBacksteps,
);

/** For a name that the server completes, which may therefore end in a dash. */
export function asPrefix(syntax: Syntax): Syntax {
  return (text) => syntax(text.length > 1 ? text.replace(/.-$/, "a") : text);
}

export function anyCase(syntax: Syntax): Syntax {
  return (text) => syntax(text.toLowerCase());
}

export function maxLength(length: number): Check {
  return matches((text) =>
    text.length > length ? `must be at most ${length} characters, but has ${text.length}` : undefined,
  );
}

export const domainPrefixedPath: Check = matches((text) => {
  const [, domain] = /^([^/]+)\/[-\w/.~%!$&'()*+,;=:]+$/.exec(text) ?? [];
  return domain && !dnsSubdomain(domain) ? undefined : "must be a domain and a path, such as example.com/name";
});
