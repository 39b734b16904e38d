import { dnsLabelFromLetter } from "../../names.ts";
import {
  all,
  type Check,
  each,
  exactlyWhen,
  fields,
  forAll,
  forbidden,
  matches,
  oneOf,
  required,
  siblingIs,
  unique,
  when,
} from "../checks.ts";
import type { Field } from "../field.ts";
import { anyCase, subdomain } from "./common.ts";
import { rootSchema } from "./crd-schema.ts";
import { clientConfig, reviewVersions } from "./extensions.ts";

// Mirrors Kubernetes v1.34: staging/src/k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/validation.go.

const word: Check = matches(dnsLabelFromLetter);
const kindName: Check = matches(anyCase(dnsLabelFromLetter));

function under(...prefixes: string[]): Check {
  return matches((path) =>
    prefixes.some((prefix) => path.startsWith(prefix)) ? undefined : `must start with "${prefixes.join('" or "')}"`,
  );
}

const names: Check = fields(
  {
    plural: required(word),
    singular: word,
    kind: required(kindName),
    listKind: kindName,
    ...forAll("shortNames categories", each(word)),
  },
  (field) => {
    if (field.at("listKind").is(field.at("kind").text)) field.at("listKind").refuse("must not be the same as kind");
  },
);

const version: Check = fields({
  name: required(word),
  schema: required(fields({ openAPIV3Schema: required(rootSchema) })),
  deprecationWarning: when(siblingIs("deprecated", true), all(), forbidden("unless deprecated is true")),
  additionalPrinterColumns: each(
    fields({
      name: required(),
      type: required(oneOf("integer", "number", "string", "boolean", "date")),
      format: oneOf("int32", "int64", "float", "double", "byte", "date", "date-time", "password"),
      jsonPath: required(under(".")),
    }),
  ),
  subresources: fields({
    scale: fields({
      specReplicasPath: required(under(".spec.")),
      statusReplicasPath: required(under(".status.")),
      labelSelectorPath: under(".spec.", ".status."),
    }),
  }),
});

function oneIsStored(versions: Field): void {
  const stored = versions.pluck("storage").filter((flag) => flag.is(true));
  if (stored.length !== 1) (stored[1] ?? versions).refuse("must mark exactly one version with storage: true", "key");
}

const spec: Check = fields({
  group: required(
    subdomain,
    matches((group) => (group.includes(".") ? undefined : "must have a dot, as in example.com")),
  ),
  scope: required(oneOf("Namespaced", "Cluster")),
  names: required(names),
  versions: required(each(version), unique("name"), oneIsStored),
  preserveUnknownFields: (field) => {
    if (field.is(true)) field.refuse("is not allowed: set x-kubernetes-preserve-unknown-fields in the schema instead");
  },
  conversion: fields({
    strategy: required(oneOf("None", "Webhook")),
    webhook: when(
      (field) => field.isSet && field.items.length === 0 && !siblingIs("strategy", "Webhook")(field),
      all(),
      exactlyWhen("strategy", "Webhook", fields({ clientConfig, conversionReviewVersions: reviewVersions })),
    ),
  }),
});

export const customResourceDefinition: Check = fields({ spec: required(spec) }, (crd) => {
  const group = crd.at("spec", "group").text;
  const name = crd.at("metadata", "name");
  if (!name.is(`${crd.at("spec", "names", "plural").text}.${group}`))
    name.refuse("must be spec.names.plural, a dot and spec.group");
  const approval = crd.at("metadata", "annotations", "api-approved.kubernetes.io");
  if (/(^|\.)(k8s|kubernetes)\.io$/.test(group) && !/^(unapproved|[a-z][-+.a-z0-9]*:\/\/[^/])/i.test(approval.text)) {
    approval.refuse('must be a URL, or start with "unapproved", in a group of Kubernetes\' own');
  }
});
