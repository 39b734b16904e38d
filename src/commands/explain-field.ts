import { namesApplication } from "../argocd/application-glob.ts";
import { maskSecret } from "../diff/mask-secret.ts";
import { loadInstance } from "../fleet/load-instance.ts";
import { withFileContent } from "../git/edited-snapshot.ts";
import type { FieldExplanation, FieldSource } from "../model/explanation.ts";
import type { App, Resource } from "../model/fleet.ts";
import { secretSourcesAtRef } from "../plan/secret-sources.ts";
import { byId, resourcesOf } from "../queries/change.ts";
import { maskSecrets } from "../secrets/index.ts";
import { isSecret } from "../secrets/secret-object.ts";
import { openSide } from "../sides/side.ts";
import { type Location, UsageError } from "../support/errors.ts";
import { type FieldPath, isEqual, type Json, objectAt, valueAt } from "../support/json.ts";
import { listed } from "../support/wording.ts";
import { findField } from "../trace/field-path.ts";
import { editsToTry, type LineEdit, overriddenBy, type RenderedField, tracedLinesOf } from "../trace/value-origin.ts";
import { atRef, type LoadedRef, type RefOptions } from "./at-ref.ts";

export interface FieldQuestion {
  /** A name, or `instance/name`. */
  readonly application: string;
  /** `Kind/name` */
  readonly object: string;
  readonly field: string;
}

/** Each try renders the Application again, and perhaps its parents. */
const MOST_TRIES = 10;

/** Where a rendered field's value comes from. */
export function explainField(options: RefOptions & FieldQuestion): Promise<FieldExplanation> {
  return atRef(options, { renders: false }, async (loaded) => {
    const app = applicationNamed(options.application, loaded.applications);
    const resource = await objectNamed(options.object, app);
    const path = findField(resource.object, options.field);
    if (!path?.length) {
      const remedy = `Give a path such as spec.replicas. \`wetdiff render --app ${app.name}\` prints the object.`;
      throw new UsageError(`${options.object} has no field ${options.field}. ${remedy}`);
    }
    return {
      schemaVersion: 1,
      instance: app.instance.name,
      application: app.name,
      object: `${resource.kind}/${resource.name}`,
      field: options.field,
      value: await maskedValueOf({ app, resource, path }, loaded),
      sources: await sourcesOfField({ app, resource, path }, loaded),
    };
  });
}

/** The line that sets a field, and then the layers that it overrides. */
export async function sourcesOfField(field: RenderedField, loaded: LoadedRef): Promise<FieldSource[]> {
  const { app, resource, path } = field;
  const traced = await tracedLinesOf(field);
  let confirmed: Location | undefined;
  let tries = 0;
  // A random value differs in every render, whatever is edited.
  const isRandom = (await app.volatile()).get(resource.id)?.some((each) => isEqual(each, path));
  for await (const edit of isRandom ? [] : editsToTry(field, traced)) {
    if (await changesField(edit, field, loaded)) confirmed = { file: edit.file, line: edit.line };
    if (confirmed || ++tries === MOST_TRIES) break;
  }
  const winner = confirmed ?? traced[0];
  if (!winner) return [];
  const lower = await overriddenBy(winner, field, traced);
  return [
    { ...winner, role: confirmed ? "sets" : "likely" },
    ...lower.map((place): FieldSource => ({ ...place, role: "overridden" })),
  ];
}

/** Loads the instance with one line edited, and tells whether the field then has another value. */
async function changesField(
  edit: LineEdit,
  { app, resource, path }: RenderedField,
  { fleet }: LoadedRef,
): Promise<boolean> {
  const { run, head, urls } = fleet.sides;
  const spec = fleet.instances.find(({ name }) => name === app.instance.name)?.specs.head;
  if (!spec) return false;
  const revision = { ...head, snapshot: await withFileContent(head.snapshot, edit.file, edit.edited()) };
  const side = openSide(run, { end: "head", revision, config: head.config, urls });
  const instance = await loadInstance(spec, { side, trust: "own", isOneOfSeveral: app.instance.isOneOfSeveral });
  const value = valueAt(resource.object, ...path);
  // The edit may rename the Application or the object, so they are also looked for in the same position.
  const same = byId(instance.applications).get(app.id) ?? instance.applications[app.instance.applications.indexOf(app)];
  const [before = [], after] = await Promise.all([resourcesOf(app), resourcesOf(same)]);
  const ids = new Set(before.map(({ id }) => id));
  const renamed = after?.filter(({ id, kind }) => kind === resource.kind && !ids.has(id)) ?? [];
  const counterparts = after ? [byId(after).get(resource.id) ?? renamed].flat() : [];
  const values = counterparts.map(({ object }) => valueAt(object, ...path));
  return values.some((each) => each !== undefined) && !values.some((each) => isEqual(each, value));
}

async function maskedValueOf({ app, resource: { object }, path }: RenderedField, loaded: LoadedRef): Promise<Json> {
  const shown = onlyAlong(path, isSecret(object) ? maskSecret(object) : object);
  const result = { applications: [{ objects: [shown] }], findings: [] };
  const masked = await maskSecrets(result, secretSourcesAtRef(loaded.instances, [app]));
  return valueAt(masked.applications[0]?.objects[0], ...path) ?? null;
}

/**
 * One field, with what tells whether it is a credential: the names above it, and the list that it stands in. Any other
 * field could have masking render Applications to see whether it holds one of their secrets.
 */
function onlyAlong([step, ...rest]: FieldPath, value: Json): Json {
  if (step === undefined) return value;
  if (Array.isArray(value))
    return rest.length === 0 ? value : value.map((item, index) => (index === step ? onlyAlong(rest, item) : null));
  const { apiVersion, kind, name, [step]: below = null } = objectAt(value);
  return { apiVersion, kind, name, [step]: onlyAlong(rest, below) };
}

function applicationNamed(name: string, all: readonly App[]): App {
  const found = all.filter((app) => namesApplication(name, { instance: app.instance.name, application: app.name }));
  const [only] = found;
  if (only && found.length === 1) return only;
  if (!only) throw new UsageError(`No Application is named ${name}. \`wetdiff apps\` lists them.`);
  const names = listed(found.map((app) => `${app.instance.name}/${app.name}`));
  throw new UsageError(`Several Applications match ${name}: ${names}. Give one of these.`);
}

/** Takes `Kind/name`, or `Kind/namespace/name`. */
async function objectNamed(typed: string, app: App): Promise<Resource> {
  const outcome = await app.outcome();
  if (outcome.status !== "rendered")
    throw new UsageError(`${app.name} does not render. \`wetdiff render --app ${app.name}\` says why.`);
  const wanted = typed.toLowerCase();
  const found = outcome.resources.filter(({ kind, namespace, name }) =>
    [`${kind}/${name}`, `${kind}/${namespace}/${name}`].some((each) => each.toLowerCase() === wanted),
  );
  const [only] = found;
  if (only && found.length === 1) return only;
  if (only) throw new UsageError(`${app.name} has ${typed} in several namespaces. Give it as KIND/NAMESPACE/NAME.`);
  const all = listed(
    outcome.resources.map(({ kind, name }) => `${kind}/${name}`),
    20,
  );
  throw new UsageError(`${app.name} renders no ${typed}. It renders ${all || "nothing"}.`);
}
