import { isCrdObject } from "../kubernetes/identity.ts";
import type { App } from "../model/fleet.ts";
import { isObject, type Json, type JsonObject } from "../model/json.ts";
import { once } from "../model/memo.ts";
import { blotter } from "./blot.ts";
import { hideReplacements } from "./replacements.ts";
import { type Scrubber, scrubResult } from "./scrub.ts";
import { HIDDEN, isSecret } from "./secret-object.ts";
import { telltalesOf } from "./secret-values.ts";

export { maskSecret } from "./secret-object.ts";

export interface SecretMask {
  /** A copy of a plan, or any part of one, with the Secrets' values, and `more`, blotted out of its free text. */
  scrub<T>(value: T, more?: readonly string[]): T;
}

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
  const telltales = secretsIn(objects).flatMap((secret) => telltalesOf(secret, publicNames));
  const isPartial = outcomes.some(({ status }) => status !== "rendered");
  const scrubberOf = (texts: readonly string[]): Scrubber => ({
    blot: blotter(texts, HIDDEN),
    finishDiff: (lines) => (isPartial ? hideReplacements(lines, HIDDEN) : lines),
  });
  const usual = once(() => scrubberOf(telltales));
  return {
    scrub<T>(value: T, more: readonly string[] = []): T {
      if (telltales.length + more.length === 0) return value;
      return scrubResult(value, more.length > 0 ? scrubberOf([...telltales, ...more]) : usual()) as T;
    },
  };
}

export function secretsIn(objects: Iterable<JsonObject>): JsonObject[] {
  const secrets: JsonObject[] = [];
  for (const object of new Set(objects)) if (!isCrdObject(object)) findSecrets(object, secrets);
  return secrets;
}

/** A chart's `extraObjects`, or a policy, holds whole Secrets. A mere reference to one has no `metadata`. */
function findSecrets(value: Json | undefined, found: JsonObject[]): void {
  if (isObject(value) && isSecret(value) && isObject(value.metadata)) found.push(value);
  else if (typeof value === "object" && value !== null)
    for (const item of Object.values(value)) findSecrets(item, found);
}
