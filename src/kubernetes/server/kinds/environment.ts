import { dataKey, dnsSubdomain, qualifiedName, syntax } from "../../names.ts";
import { parseQuantity } from "../../quantity.ts";
import {
  all,
  atMostOneOf,
  type Check,
  exactlyOneOf,
  fields,
  joinWithOr,
  matches,
  oneOf,
  required,
  since,
} from "../checks.ts";
import type { Field } from "../field.ts";
import { asPrefix, subdomain } from "./common.ts";

// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go.

const METADATA_PATHS = ["metadata.name", "metadata.namespace", "metadata.uid"];
const ENV_PATHS = [
  ...METADATA_PATHS,
  "spec.nodeName",
  "spec.serviceAccountName",
  "status.hostIP",
  "status.hostIPs",
  "status.podIP",
  "status.podIPs",
];
const FILE_PATHS = [...METADATA_PATHS, "metadata.labels", "metadata.annotations"];
const SIZE_DIVISORS = ["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"];

const variableName: Check = since(
  32,
  matches(syntax(Infinity, /^[ -<>-~]+$/, 'must be printable ASCII without "="')),
  matches(
    syntax(
      Infinity,
      /^(?!\.$|\.\.)[-._a-z][-.\w]*$/i,
      'must be letters, digits, "_", "-" and ".", and not start with a digit',
    ),
  ),
);

function fieldReference(paths: readonly string[]): Check {
  const fieldPath = (path: string): string | undefined => {
    const [, map, key = ""] = /^metadata\.(labels|annotations)\['(.*)'\]$/s.exec(path) ?? [];
    if (map) return qualifiedName(map === "labels" ? key : key.toLowerCase()) && "must name a valid key";
    // `spec.host` is the old name of `spec.nodeName`.
    return paths.includes(path === "spec.host" ? "spec.nodeName" : path)
      ? undefined
      : `must be ${joinWithOr([...paths, "one label or annotation"])}`;
  };
  return fields({ apiVersion: oneOf("v1"), fieldPath: required(matches(fieldPath)) });
}

const resourceReference: Check = fields({
  resource: required(
    matches(
      syntax(
        Infinity,
        /^(limits|requests)\.(cpu|memory|ephemeral-storage|hugepages-.*)$/,
        "must be the limits or requests of cpu, memory, ephemeral-storage or huge pages",
      ),
    ),
  ),
  divisor,
});

function divisor(field: Field): void {
  const allowed = field.parent.at("resource").text.endsWith(".cpu") ? ["1m", "1"] : SIZE_DIVISORS;
  if (field.isSet && !allowed.some((text) => parseQuantity(text) === field.quantity))
    field.refuse(`must be ${joinWithOr(allowed)}`);
}

const keyReference: Check = fields({ name: required(subdomain), key: required(matches(dataKey)) });

export const variable: Check = fields(
  {
    name: required(variableName),
    valueFrom: fields(
      {
        fieldRef: fieldReference(ENV_PATHS),
        resourceFieldRef: resourceReference,
        configMapKeyRef: keyReference,
        secretKeyRef: keyReference,
      },
      exactlyOneOf("fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"),
    ),
  },
  atMostOneOf("value", "valueFrom"),
);

const wholeObject: Check = fields({ name: required(matches(asPrefix(dnsSubdomain))) });

export const variableSource: Check = fields(
  { prefix: variableName, configMapRef: wholeObject, secretRef: wholeObject },
  exactlyOneOf("configMapRef", "secretRef"),
);

/** What a downward API volume puts in one file. */
export const downwardContent: Check = fields(
  {
    fieldRef: fieldReference(FILE_PATHS),
    resourceFieldRef: all(resourceReference, fields({ containerName: required() })),
  },
  exactlyOneOf("fieldRef", "resourceFieldRef"),
);
