import type { App } from "../model/fleet.ts";
import { isObject, type Json, type JsonObject, objectAt } from "../model/json.ts";
import { blotter } from "./blot.ts";
import { isCrd } from "./crd.ts";
import { HIDDEN, isSecret } from "./secret-object.ts";
import { telltalesOf } from "./secret-values.ts";

export { maskSecret } from "./secret-object.ts";

export interface SecretMask {
  /** A copy of a plan, or any part of one, with the Secrets' values blotted out of its free text. */
  scrub<T>(value: T): T;
}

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

/** Learns the values of the Secrets that these Applications render, or that stand inside their objects and specs. */
export async function collectSecrets(apps: readonly App[]): Promise<SecretMask> {
  const objects = new Set<JsonObject>();
  const publicNames = new Set<string>();
  const outcomes = await Promise.all(apps.map((app) => app.outcome()));
  for (const app of apps) {
    objects.add(app.manifest);
    publicNames.add(app.name).add(app.environment).add(app.cluster.name);
  }
  for (const outcome of outcomes) {
    if (outcome.status !== "rendered") continue;
    for (const { object, name, namespace } of [...outcome.resources, ...outcome.overridden]) {
      objects.add(object);
      publicNames.add(name).add(namespace);
    }
  }
  const secrets: JsonObject[] = [];
  for (const object of objects) if (!isCrd(object)) findSecrets(object, secrets);
  const telltales = secrets.flatMap((secret) => telltalesOf(secret, publicNames));
  if (telltales.length === 0) return { scrub: (value) => value };
  const blot = blotter(telltales, HIDDEN);
  return { scrub: <T>(value: T) => scrubResult(value, blot) as T };
}

/** A chart's `extraObjects`, or a policy, holds whole Secrets. A mere reference to one has no `metadata`. */
function findSecrets(value: Json | undefined, found: JsonObject[]): void {
  if (isObject(value) && isSecret(value) && isObject(value.metadata)) found.push(value);
  else if (typeof value === "object" && value !== null)
    for (const item of Object.values(value)) findSecrets(item, found);
}

type Blot = (text: string) => string;

function scrubResult(value: unknown, blot: Blot): unknown {
  if (Array.isArray(value)) return value.map((item) => scrubResult(item, blot));
  if (!isObject(value)) return typeof value === "string" ? blot(value) : value;
  if ("apiVersion" in value) return scrubManifest(value, blot);
  const scrubField = (key: string, item: Json | undefined): unknown => {
    if (key === "lines" && Array.isArray(item))
      return (item as string[]).map((line) => line.charAt(0) + blot(line.slice(1)));
    // An image's name, unlike an object's, is part of a value.
    if (key === "versions")
      return (item as JsonObject[]).map((move) => ({ ...(scrubAll(move, blot) as JsonObject), type: move.type }));
    return STRUCTURAL.has(key) ? item : scrubResult(item, blot);
  };
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, scrubField(key, item)]));
}

function scrubManifest(object: JsonObject, blot: Blot): JsonObject {
  const scrubbed = scrubAll(object, blot) as JsonObject;
  const identity = Object.entries(objectAt(object, "metadata")).filter(
    ([key]) => key === "name" || key === "namespace",
  );
  const metadata = { ...objectAt(scrubbed, "metadata"), ...Object.fromEntries(identity) };
  return { ...scrubbed, apiVersion: object.apiVersion, kind: object.kind, metadata };
}

function scrubAll(value: Json | undefined, blot: Blot): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => scrubAll(item, blot) as Json);
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, scrubAll(item, blot)]));
  return typeof value === "string" ? blot(value) : value;
}
