import { isObject, type Json, type JsonObject, objectAt, toJsonText, valueAt } from "../../../model/json.ts";
import { remember } from "../../../model/memo.ts";
import { groupVersionOf } from "../../identity.ts";
import { dnsSubdomain } from "../../names.ts";
import { Field, type Review } from "../field.ts";
import { metadata } from "../kinds/metadata.ts";
import { type Problem, unknownField } from "../problem.ts";
import { decode } from "../schema/decode.ts";
import { OBJECT_META } from "../schema/types.ts";
import type { RuleSelection } from "./cel.ts";
import { loadPatterns } from "./patterns.ts";
import { prune } from "./prune.ts";
import { type Schema, versionOf } from "./schema.ts";
import { validate } from "./validate.ts";

export interface CustomRequest {
  readonly crd: JsonObject;
  readonly release: number;
  readonly serverSide: boolean;
}

interface Definition {
  readonly schema: Schema;
  readonly hasStatus: boolean;
  readonly hasPatterns: boolean;
  readonly hasRules: boolean;
}

const definitions = new WeakMap<JsonObject, Definition>();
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

  const { value, unknown } = stored(object, definition, request);
  const review: Review = { release, problems: [] };
  const root = new Field(value, review);
  validate(root, definition.schema);
  // The server does not trust its rules with values of the wrong type either.
  if (review.problems.length === 0)
    await runRules(root, undefined, definition, { plain: true, transitions: request.isNew });
  const dropped = unknown.filter((path) => serverSide || valueAt(object, ...path) !== null);
  return [...meta, ...review.problems, ...dropped.map((path) => unknownField(path, { serverSide }))];
}

/** The breaches of rules that compare a custom resource with its older self. */
export async function customUpdateProblems(
  before: JsonObject,
  after: JsonObject,
  request: CustomRequest,
): Promise<Problem[]> {
  const definition = await definitionFor(after, request.crd);
  // Between versions a webhook may convert the object, in ways that we cannot know.
  if (!definition || before.apiVersion !== after.apiVersion) return [];
  const review: Review = { release: request.release, problems: [] };
  const root = new Field(stored(after, definition, request).value, review);
  await runRules(root, stored(before, definition, request).value, definition, { plain: false, transitions: true });
  return review.problems;
}

function checkedMetadata(written: Json, { release, serverSide }: CustomRequest): Problem[] {
  const decoded = decode(written, OBJECT_META, { release, serverSide, path: ["metadata"] });
  const review: Review = { release, problems: [...decoded.problems] };
  if (decoded.isReadable) ownMetadata(new Field({ metadata: decoded.value }, review).at("metadata"));
  return review.problems;
}

async function definitionFor(object: JsonObject, crd: JsonObject): Promise<Definition | undefined> {
  const version = versionOf(crd, groupVersionOf(object).version);
  if (!version || !isObject(valueAt(version, "schema", "openAPIV3Schema"))) return undefined;
  const definition = remember(definitions, version, () => {
    const text = toJsonText(version);
    return {
      schema: { ...objectAt(version, "schema", "openAPIV3Schema"), "x-kubernetes-embedded-resource": true },
      hasStatus: isObject(valueAt(version, "subresources", "status")),
      hasPatterns: text.includes('"pattern":'),
      hasRules: text.includes('"x-kubernetes-validations":'),
    };
  });
  if (definition.hasPatterns || definition.hasRules) await loadPatterns();
  return definition;
}

function stored(object: JsonObject, definition: Definition, { serverSide }: CustomRequest): ReturnType<typeof prune> {
  const { value, unknown } = prune(object, definition.schema, { keepsNulls: serverSide });
  // Where status is a subresource, the server discards the one in a manifest.
  if (definition.hasStatus && isObject(value)) delete value.status;
  return { value, unknown };
}

async function runRules(
  root: Field,
  old: Json | undefined,
  definition: Definition,
  selection: RuleSelection,
): Promise<void> {
  if (definition.hasRules) (await import("./cel.ts")).applyRules(root, old, definition.schema, selection);
}
