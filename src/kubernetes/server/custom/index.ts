import { isObject, type Json, type JsonObject, objectAt, toJsonText, valueAt } from "../../../support/json.ts";
import { memoize } from "../../../support/memo.ts";
import { groupVersionOf } from "../../identity.ts";
import { dnsSubdomain } from "../../names.ts";
import { Field, type Validation } from "../field.ts";
import { metadata } from "../kinds/metadata.ts";
import { type Problem, unknownField } from "../problem.ts";
import { decode } from "../schema/decode.ts";
import { OBJECT_META } from "../schema/types.ts";
import type { applyRules } from "./cel.ts";
import { loadPatterns } from "./patterns.ts";
import { prune } from "./prune.ts";
import { crdVersionOf, type Schema } from "./schema.ts";
import { validateInTime } from "./time-limit.ts";
import { validate } from "./validate.ts";

// Mirrors Kubernetes v1.34: staging/src/k8s.io/apiextensions-apiserver/pkg/registry/customresource/strategy.go.

export interface CustomRequest {
  readonly crd: JsonObject;
  readonly release: number;
  readonly serverSide: boolean;
}

interface Definition {
  readonly schema: Schema;
  readonly hasStatus: boolean;
  /** Loaded only for a schema that has CEL rules. */
  readonly applyRules: typeof applyRules | undefined;
}

const definitions = new WeakMap<JsonObject, Promise<Definition>>();
const ownMetadata = metadata(dnsSubdomain);

/** The problems that the API server finds in a custom resource. `isNew` also runs rules with `optionalOldSelf`. */
export async function customProblems(
  object: JsonObject,
  request: CustomRequest & { isNew: boolean },
): Promise<Problem[]> {
  const { release, serverSide } = request;
  const meta = checkedMetadata(object.metadata ?? null, request);
  const definition = await definitionFor(object, request.crd);
  if (!definition) return meta;

  const own = validateInTime(release, (validation) => {
    const { value, unknown } = stored(object, definition, request);
    const root = new Field(value, validation);
    validate(root, definition.schema);
    // Like the server, skip the CEL rules once the schema has found a problem.
    if (validation.problems.length === 0)
      definition.applyRules?.(root, undefined, definition.schema, { plain: true, transitions: request.isNew });
    const dropped = unknown.filter((path) => serverSide || valueAt(object, ...path) !== null);
    for (const path of dropped) validation.problems.push(unknownField(path, { serverSide }));
  });
  return [...meta, ...own];
}

/** The violations of CEL transition rules, which compare `self` with `oldSelf`. */
export async function customUpdateProblems(
  before: JsonObject,
  after: JsonObject,
  request: CustomRequest,
): Promise<Problem[]> {
  const definition = await definitionFor(after, request.crd);
  // Between versions a webhook may convert the object, in ways that we cannot know.
  if (!definition?.applyRules || before.apiVersion !== after.apiVersion) return [];
  return validateInTime(request.release, (validation) => {
    const [old, current] = [before, after].map((object) => stored(object, definition, request).value);
    definition.applyRules?.(new Field(current, validation), old, definition.schema, {
      plain: false,
      transitions: true,
    });
  });
}

function checkedMetadata(written: Json, { release, serverSide }: CustomRequest): Problem[] {
  const decoded = decode(written, OBJECT_META, { release, serverSide, path: ["metadata"] });
  const validation: Validation = { release, problems: [...decoded.problems] };
  if (decoded.isReadable) ownMetadata(new Field({ metadata: decoded.value }, validation).at("metadata"));
  return validation.problems;
}

async function definitionFor(object: JsonObject, crd: JsonObject): Promise<Definition | undefined> {
  const version = crdVersionOf(crd, groupVersionOf(object).version);
  if (!version || !isObject(valueAt(version, "schema", "openAPIV3Schema"))) return undefined;
  return memoize(definitions, version, async () => {
    const text = toJsonText(version);
    const hasRules = text.includes('"x-kubernetes-validations":');
    if (hasRules || text.includes('"pattern":')) await loadPatterns();
    return {
      schema: { ...objectAt(version, "schema", "openAPIV3Schema"), "x-kubernetes-embedded-resource": true },
      hasStatus: isObject(valueAt(version, "subresources", "status")),
      applyRules: hasRules ? (await import("./cel.ts")).applyRules : undefined,
    };
  });
}

function stored(object: JsonObject, definition: Definition, { serverSide }: CustomRequest): ReturnType<typeof prune> {
  const { value, unknown } = prune(object, definition.schema, { keepsNulls: serverSide });
  // Where status is a subresource, the server discards the one in a manifest.
  if (definition.hasStatus && isObject(value)) delete value.status;
  return { value, unknown };
}
