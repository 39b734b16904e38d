import { isObject, objectAt } from "../../../support/json.ts";
import {
  all,
  type Check,
  each,
  exactlyWhen,
  fields,
  forAll,
  forbidden,
  notEmpty,
  oneOf,
  onlyWhen,
  required,
  unique,
} from "../checks.ts";
import { celNamesOf, fieldsReadFrom } from "../custom/cel-names.ts";
import { compilePattern } from "../custom/patterns.ts";
import { prune } from "../custom/prune.ts";
import { validate } from "../custom/validate.ts";
import { Field } from "../field.ts";
import { decode } from "../schema/decode.ts";

// What the server asks of a CRD's schema: above all that it be "structural", giving every field a type.
// Mirrors Kubernetes v1.34: staging/src/k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation/validation.go.
// Mirrors Kubernetes v1.34: staging/src/k8s.io/apiextensions-apiserver/pkg/apiserver/schema/validation.go.

const PRESERVES = "x-kubernetes-preserve-unknown-fields";
const INT_OR_STRING = "x-kubernetes-int-or-string";
const EMBEDDED = "x-kubernetes-embedded-resource";
const LIST_TYPE = "x-kubernetes-list-type";
const LIST_KEYS = "x-kubernetes-list-map-keys";
const MAP_TYPE = "x-kubernetes-map-type";
const RULES = "x-kubernetes-validations";

function never(value: boolean): Check {
  return (field) => (field.is(value) ? field.refuse("is not allowed here") : undefined);
}

const keywords: Check = fields({
  ...forAll("$ref id definitions dependencies patternProperties additionalItems", forbidden("in a CRD")),
  type: oneOf("array", "boolean", "integer", "number", "object", "string"),
  uniqueItems: never(true),
  pattern: (field) => {
    if (field.isSet && !compilePattern(field.text)) field.refuse("must be a regular expression that Go can compile");
  },
  [PRESERVES]: never(false),
  [LIST_TYPE]: notEmpty(onlyWhen("type", ["array"], oneOf("atomic", "set", "map"))),
  [LIST_KEYS]: exactlyWhen(LIST_TYPE, "map", unique()),
  [MAP_TYPE]: notEmpty(onlyWhen("type", ["object"], oneOf("atomic", "granular"))),
  [RULES]: each(fields({ rule: required(readsKnownFields) })),
});

export const rootSchema: Check = all(
  fields({
    type: oneOf("object"),
    nullable: never(true),
    additionalProperties: forbidden("at the top of a schema"),
    properties: fields({
      ...forAll("apiVersion kind", fields({ type: required(oneOf("string")) })),
      metadata: fields({
        ...forAll("required default", forbidden("for metadata")),
        type: required(oneOf("object")),
        properties: each((field) => {
          if (field.key !== "name" && field.key !== "generateName")
            field.refuse("is not allowed: only name and generateName are", "key");
        }),
      }),
    }),
  }),
  node,
);

/** Most nodes of a large schema have no keyword but these, and then only their type can be wrong. */
const PLAIN_KEYWORDS = new Set(["description", "format", "properties", "required", "type"]);
const PLAIN_TYPES = ["boolean", "integer", "number", "object", "string"];

function node(schema: Field): void {
  const isPlain = Object.keys(objectAt(schema.value)).every((keyword) => PLAIN_KEYWORDS.has(keyword));
  if (isPlain && schema.at("type").is(...PLAIN_TYPES)) return schema.at("properties").items.forEach(node);
  keywords(schema);
  const [type, properties, additional] = [
    schema.at("type"),
    schema.at("properties"),
    schema.at("additionalProperties"),
  ];
  const preserves = schema.at(PRESERVES).is(true);
  if (!preserves && !schema.at(INT_OR_STRING).is(true)) required()(type);
  if (preserves) never(true)(schema.at(INT_OR_STRING));
  if (type.is("array")) required()(schema.at("items"));
  if (properties.isSet && additional.isSet && !additional.is(true))
    additional.refuse("must not be set together with properties", "key");
  if (schema.at(EMBEDDED).is(true)) {
    required(oneOf("object"))(type);
    if (!preserves) required()(properties);
  }
  if (Array.isArray(schema.at("items").value)) schema.at("items").refuse("must be one schema, not a list");

  const items = readSchema(schema.at("items"));
  for (const child of [...properties.items, items, readSchema(additional)]) if (child) node(child);
  if (items) itemsFitListType(schema, items);
  alternativesIn(schema).forEach((option) => alternative(option, schema.at(INT_OR_STRING).is(true)));
  defaultFits(schema);
}

/** `items` and `additionalProperties` may be other than schemas, so they have not been decoded yet. */
function readSchema(field: Field): Field | undefined {
  if (!isObject(field.value)) return undefined;
  const type = { is: "struct", name: "apiextensions.v1.JSONSchemaProps" } as const;
  const { value, problems, isReadable } = decode(field.value, type, {
    release: field.release,
    serverSide: false,
    path: field.path,
  });
  field.validation.problems.push(...problems.filter(({ refused }) => refused));
  return isReadable ? new Field(value, field.validation, field.parent, field.key) : undefined;
}

function itemsFitListType(list: Field, items: Field): void {
  if (list.at(LIST_TYPE).is("set", "map")) never(true)(items.at("nullable"));
  if (list.at(LIST_TYPE).is("set") && items.at("type").is("object") && !items.at(MAP_TYPE).is("atomic")) {
    items.refuse(`needs ${MAP_TYPE}: atomic, to be in a set`);
  }
  for (const key of list.at(LIST_KEYS).items) {
    const property = items.at("properties", key.text);
    const isAlwaysSet =
      property.at("default").value !== undefined || items.at("required").items.some((name) => name.is(key.text));
    if (!property.isSet || property.at("type").is("array", "object"))
      key.refuse("must name a scalar property of the items");
    else if (!isAlwaysSet) key.refuse("must name a property that is required or has a default");
  }
}

function alternativesIn(schema: Field): Field[] {
  return [...["allOf", "anyOf", "oneOf"].flatMap((keyword) => schema.at(keyword).items), schema.at("not")].filter(
    ({ isSet }) => isSet,
  );
}

const addsNoStructure: Check = fields({
  ...forAll(`default description title ${LIST_TYPE} ${MAP_TYPE}`, forbidden("inside allOf, anyOf, oneOf or not")),
  ...forAll(`nullable ${PRESERVES} ${INT_OR_STRING} ${EMBEDDED}`, never(true)),
});

function alternative(option: Field, isIntOrString: boolean): void {
  keywords(option);
  addsNoStructure(option);
  // `anyOf: [{type: integer}, {type: string}]` is the one place where an alternative may give a type.
  const spellsIntOrString = option.parent.key === "anyOf" && option.at("type").is("integer", "string");
  if (!spellsIntOrString || !(isIntOrString || option.parent.items.length === 2)) {
    forbidden("inside allOf, anyOf, oneOf or not")(option.at("type"));
  }
  for (const inner of [...alternativesIn(option), ...option.at("properties").items]) alternative(inner, isIntOrString);
}

function defaultFits(schema: Field): void {
  const written = schema.at("default");
  if (written.value === undefined || !isObject(schema.value)) return;
  const { unknown } = prune(written.value, schema.value, { keepsNulls: true });
  if (unknown.length > 0 && !schema.path.includes("metadata"))
    written.refuse("must not have fields that its schema lacks");
  validate(written, schema.value);
}

/** The commonest reason why a rule does not compile. We do not type-check rules beyond it. */
function readsKnownFields(rule: Field): void {
  const schema = rule.parent.parent.parent;
  const hasKnownFields = schema.at("type").is("object") ? schema.at("properties").isSet : schema.at("type").isSet;
  if (!hasKnownFields || schema.at("additionalProperties").isSet) return;
  const properties = Object.keys(objectAt(schema.value, "properties"));
  const known = new Set(["apiVersion", "kind", "metadata", ...properties.flatMap(celNamesOf)]);
  const missing = fieldsReadFrom(["self", "oldSelf"], rule.text).find((name) => !known.has(name));
  if (missing) rule.refuse(`reads the field ${missing}, which its schema lacks`, "key");
}
