import { isObject, type Json, type JsonObject, objectAt } from "../model/json.ts";
import { remember } from "../model/memo.ts";

/** Fields of our results that identify things, or hold our own vocabulary. */
const STRUCTURAL = new Set([
  "verdict",
  "failOn",
  "targetBranch",
  "base",
  "head",
  "environments",
  "unreadFiles",
  "changedConfig",
  "tools",
  "shard",
  "instance",
  "namespace",
  "name",
  "previousName",
  "environment",
  "cluster",
  "status",
  "causes",
  "branch",
  "group",
  "kind",
  "change",
  "folds",
  "type",
  "trigger",
  "phase",
  "rule",
  "severity",
  "application",
  "allowLine",
  "file",
]);

type Blot = (text: string) => string;

export interface Scrubber {
  readonly blot: Blot;
  /** Takes the signed lines of a diff, once they are blotted. */
  readonly finishDiff: (lines: string[]) => string[];
}

/** Many Applications render the very same object. */
const scrubbed = new WeakMap<Blot, WeakMap<JsonObject, JsonObject>>();

/** A copy of a plan, or any part of one, with its free text blotted and its structure as it was. */
export function scrubResult(value: unknown, scrubber: Scrubber): unknown {
  const { blot, finishDiff } = scrubber;
  if (Array.isArray(value)) return value.map((item) => scrubResult(item, scrubber));
  if (!isObject(value)) return typeof value === "string" ? blot(value) : value;
  if ("apiVersion" in value) {
    const known = remember(scrubbed, blot, () => new WeakMap<JsonObject, JsonObject>());
    return remember(known, value, () => scrubManifest(value, blot));
  }
  const scrubField = (key: string, item: Json | undefined): unknown => {
    if (key === "lines" && Array.isArray(item))
      return finishDiff((item as string[]).map((line) => line.charAt(0) + blot(line.slice(1))));
    if ((key === "diff" || key === "specDiff") && typeof item === "string")
      return finishDiff(blot(item).split("\n")).join("\n");
    // An image's name, unlike an object's, is part of a value.
    if (key === "versions")
      return (item as JsonObject[]).map((move) => ({ ...(scrubAll(move, blot) as JsonObject), type: move.type }));
    return STRUCTURAL.has(key) ? item : scrubResult(item, scrubber);
  };
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, scrubField(key, item)]));
}

function scrubManifest(object: JsonObject, blot: Blot): JsonObject {
  const copy = scrubAll(object, blot) as JsonObject;
  const identity = Object.entries(objectAt(object, "metadata")).filter(
    ([key]) => key === "name" || key === "namespace",
  );
  const metadata = { ...objectAt(copy, "metadata"), ...Object.fromEntries(identity) };
  return { ...copy, apiVersion: object.apiVersion, kind: object.kind, metadata };
}

function scrubAll(value: Json | undefined, blot: Blot): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => scrubAll(item, blot) as Json);
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, scrubAll(item, blot)]));
  return typeof value === "string" ? blot(value) : value;
}
