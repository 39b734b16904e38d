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
import { validateInTime } from "./time-limit.ts";
import { loadPatterns } from "./patterns.ts";
import { prune } from "./prune.ts";
import { type Schema, crdVersionOf } from "./schema.ts";
import { validate } from "./validate.ts";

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

/** What the server has against a custom resource. With `isNew`, also by the rules that treat creation specially. */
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
    // The server does not trust its rules with values of the wrong type either.
    if (validation.problems.length === 0)
      definition.applyRules?.(root, undefined, definition.schema, { plain: true, transitions: request.isNew });
    const dropped = unknown.filter((path) => serverSide || valueAt(object, ...path) !== null);
    for (const path of dropped) validation.problems.push(unknownField(path, { serverSide }));
  });
  return [...meta, ...own];
}

/** The breaches of rules that compare a custom resource with its older self. */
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
