// Masking: the last stage of every command. It learns the secret values of the fleet, and hides them in the result.
// A secret value is a value of a Secret, or a credential in the spec of an Application or ApplicationSet.

import type { JsonObject } from "../support/json.ts";
import { credentialsIn, secretValuesInObject } from "./object-values.ts";
import type { Finding } from "../model/finding.ts";
import type { App, Instance } from "../model/fleet.ts";
import { mentioning, NAMES_SECRET } from "../queries/prefilters.ts";
import { openValueReader } from "./applications.ts";
import { credentialsOfFailures } from "./failures.ts";
import { type Fragments, openFragmentReader } from "./fragments.ts";
import { openRedactor, redactLogText } from "./redact.ts";
import { copiedValues, type UntouchedApps } from "./untouched.ts";

export { appsWithSecrets } from "./applications.ts";
export { redactLogText };
export { secretDigestsOf, type UntouchedApps } from "./untouched.ts";

/** What the results of all commands have in common. */
interface Result {
  readonly applications?: readonly object[];
  readonly findings: readonly Finding[];
}

/** Where a result's secret values may come from. */
export interface SecretSources {
  /** The instances that were loaded, on either side. */
  readonly instances: readonly Instance[];
  /** The Applications that the command has rendered. Their values are hidden everywhere. */
  readonly rendered?: readonly App[];
  /** Affected Applications that another shard reports on. They count the same, but only those with Secrets are rendered. */
  readonly affected?: readonly App[];
  /** Applications whose specs are shown, though they are not rendered. Their credentials are hidden everywhere. */
  readonly listed?: readonly App[];
  /** All others. Their values are hidden in the parts of the result that share a fragment with them. */
  readonly untouched?: readonly UntouchedApps[];
}

/** A copy of a command's result with `(hidden)` in place of every secret value, and of every login in a URL. */
export async function maskSecrets<T extends Result>(result: T, sources: SecretSources): Promise<T> {
  const { instances, rendered = [], affected = [], listed = [], untouched = [] } = sources;
  const reader = openValueReader();
  const values = new Set([...rendered, ...affected, ...listed].flatMap((app) => reader.ofSpec(app)));
  const withSecrets = new Set<string>();
  const unrendered = new Set<string>();
  const readObjects = async (app: App): Promise<void> => {
    const outcome = await app.outcome();
    if (outcome.status !== "rendered") return void unrendered.add(app.name);
    for (const value of reader.ofObjects(app, [...outcome.resources, ...outcome.overridden])) {
      values.add(value);
      withSecrets.add(app.name);
    }
  };
  const parts = [...(result.applications ?? []), ...result.findings];
  const fragments = untouched.length > 0 ? parts.map(openFragmentReader()) : [];
  const [copied, valuesInErrors] = await Promise.all([
    copiedValues(untouched, union(fragments), reader),
    credentialsOfFailures(failedApps(parts, instances), instances),
    mentioning(affected, NAMES_SECRET).then((others) => Promise.all([...rendered, ...others].map(readObjects))),
  ]);

  const redact = openRedactor({
    values: [...values, ...copied.keys()].sort(),
    valuesInErrors,
    halfRendered: new Set([...unrendered].filter((name) => withSecrets.has(name))),
  });
  // A copied value counts only where the part itself would have led to it, so that a part is the same in any shard.
  const redactPart = (part: object, index: number): object =>
    redact(
      part,
      (value) => values.has(value) || (copied.get(value) ?? []).some((own) => fragments[index]?.all.has(own)),
    );
  const redacted = parts.map(redactPart);
  const count = result.applications?.length ?? 0;
  return {
    ...redact({ ...result, ...(result.applications && { applications: [] }), findings: [] }, (value) =>
      values.has(value),
    ),
    ...(result.applications && { applications: redacted.slice(0, count) }),
    findings: redacted.slice(count),
  };
}

/** For a stored result, whose fleet is not at hand: hides what its own text shows to be a credential. */
export function maskStoredResult<T extends Result>(result: T): T {
  return openRedactor({ values: [] })(result);
}

/** For a spec that is to be committed: hides its credentials, and any copy of these Secrets' values. */
export function withoutCredentials<T extends object>(spec: T, secrets: readonly JsonObject[]): T {
  const value = spec as JsonObject;
  const values = [...credentialsIn(value), ...secrets.flatMap(secretValuesInObject)];
  return openRedactor({ values })({ manifest: { spec: value } }).manifest.spec as T;
}

/** For an error that ends the run, before it is printed with or without its stack. */
export function redactError(error: Error): void {
  const message = redactLogText(error.message);
  if (message === error.message) return;
  error.stack = error.stack?.replace(error.message, () => message);
  error.message = message;
}

function union(fragments: readonly Fragments[]): Fragments {
  return {
    all: new Set(fragments.flatMap(({ all }) => [...all])),
    addsCredential: fragments.some(({ addsCredential }) => addsCredential),
  };
}

/** The Applications whose errors the result quotes. */
function failedApps(
  parts: readonly Partial<Finding & { name: string; status: string; reason: string }>[],
  instances: readonly Instance[],
): App[] {
  const failed = parts.filter(
    ({ rule, status, reason }) => rule === "render-failed" || (reason && status !== "skipped"),
  );
  const names = new Set(failed.map(({ instance, application, name }) => `${instance}/${application ?? name}`));
  return instances.flatMap(({ applications }) =>
    applications.filter((app) => names.has(`${app.instance.name}/${app.name}`)),
  );
}
