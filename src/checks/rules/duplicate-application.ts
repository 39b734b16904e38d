import { decodeApplication } from "../../argocd/application.ts";
import type { Config } from "../../config/schema.ts";
import type { App, AppSet, Change, Definition, Instance } from "../../model/fleet.ts";
import { pairOf, resourcesOf } from "../../queries/change.ts";
import { describeParent } from "../../queries/describe.ts";
import { asFault } from "../../support/errors.ts";
import { isEqual, type Json, toJsonText } from "../../support/json.ts";
import { groupBy, once } from "../../support/memo.ts";
import { removalOf } from "../../sync/fates/index.ts";
import { holdsData } from "../deletion/data-kinds.ts";
import { listByImportance } from "../deletion/listing.ts";
import type { Observation, Rule } from "../rule.ts";
import { sentences } from "../sentences.ts";

// Applications, ApplicationSets or AppProjects that share a name.

interface SameName {
  readonly kind: "Application" | "ApplicationSet" | "AppProject";
  readonly key: string;
  readonly owner: App | AppSet | undefined;
  readonly definitions: readonly Definition[];
}

export const rule: Rule = {
  async inspectInstance(instance, { change, config }) {
    const base = change?.base;
    const earlier = once(() => new Map((base ? groupByName(base) : []).map((sameName) => [sameName.key, sameName])));
    const conflicts = groupByName(instance)
      .filter(({ definitions }) => definitions.length > 1)
      .map((sameName) => conflictsAmong(sameName, earlier().get(sameName.key), config));
    return (await Promise.all(conflicts)).flat();
  },

  async compareInstance(_base, head, { change }) {
    return (await Promise.all(head.applications.map((app) => alreadyOwned(app, change)))).flat();
  },
};

/** A set cannot take an Application that another set dropped but may not delete: the old owner reference stays. */
async function alreadyOwned(app: App, change: Change): Promise<Observation[]> {
  const base = pairOf(app, change)?.base;
  const [from, to] = [base?.definition.parent, app.definition.parent];
  if (!base || from?.type !== "set" || to.type !== "set" || from.id === to.id) return [];
  const removal = await removalOf(base, change);
  if (!removal?.isStillOwned) return [];
  const message = sentences(
    `This Application moves to ${describeParent(to)}, which will fail with "already owned": ${describeParent(from)} keeps it, because ${removal.reason}`,
    "Leave it in the old set, or remove the live Application's ownerReferences by hand after the merge",
  );
  const subject = { definition: app.definition, path: ["metadata", "name"] };
  return [{ rule: "duplicate-application", severity: "error", message, identity: "owned", owner: app, subject }];
}

function groupByName({ applications, sets, projects }: Instance): SameName[] {
  const withDuplicates = (kind: SameName["kind"], owner: App | AppSet): SameName => ({
    kind,
    key: `${kind} ${owner.id}`,
    owner,
    definitions: [...owner.duplicates, owner.definition],
  });
  return [
    ...applications.map((app) => withDuplicates("Application", app)),
    ...sets.map((set) => withDuplicates("ApplicationSet", set)),
    ...[...groupBy(projects, ({ namespace, name }) => `AppProject ${namespace}/${name}`)].map(
      ([key, definitions]): SameName => ({ kind: "AppProject", key, owner: undefined, definitions }),
    ),
  ];
}

async function conflictsAmong(
  { kind, key, owner, definitions }: SameName,
  atBase: SameName | undefined,
  config: Config,
): Promise<Observation[]> {
  // The finding belongs at the newcomer, so what the base has already comes first.
  const known = new Set(atBase?.definitions.map(({ object }) => toJsonText(object)));
  const ages = groupBy(definitions, ({ object }) => known.has(toJsonText(object)));
  const [first, ...others] = [...(ages.get(true) ?? []), ...(ages.get(false) ?? [])];
  if (!first) return [];
  const duplicates = others.filter((other) => conflict(kind, first, other));
  // Only a conflict that is new is worth a render.
  const live = duplicates.length > 0 && atBase?.definitions.length === 1 ? atBase.owner : undefined;
  const data = live?.type === "application" ? (await resourcesOf(live))?.filter((item) => holdsData(item, config)) : [];
  return duplicates.map((definition, index) => ({
    rule: "duplicate-application",
    severity: "error",
    message: sentences(
      `Two ${kind}s are named ${first.name} in the namespace ${first.namespace}`,
      consequence(first, definition, data?.length ? `, such as ${listByImportance(data, config)}` : ""),
      "Give one another name",
    ),
    identity: `${key} ${index}`,
    owner,
    subject: { definition, path: ["metadata", "name"] },
  }));
}

function conflict(kind: SameName["kind"], a: Definition, b: Definition): boolean {
  // A set refuses a name that it generates twice or that another set owns, however alike the two are.
  if (a.parent.type === "set" && b.parent.type === "set") return true;
  const isOneFile = a.rendered?.file !== undefined && a.rendered.file === b.rendered?.file;
  if (isOneFile && (a.parent.type === "root") !== (b.parent.type === "root")) return false;
  return !isEqual(specOf(kind, a), specOf(kind, b));
}

function specOf(kind: SameName["kind"], { object, namespace }: Definition): Json | undefined {
  try {
    return kind === "Application" ? decodeApplication(object, namespace).spec : object.spec;
  } catch (error) {
    asFault(error);
    return object.spec;
  }
}

function consequence(a: Definition, b: Definition, atStake: string): string {
  const [one, other] = [a, b].map(({ parent, rendered }) => rendered?.file ?? describeParent(parent));
  if (a.parent === b.parent && a.parent.type === "set") {
    return `${one} generates the name twice, and Argo CD refuses to create or update it`;
  }
  const origins = one === other ? `Both come from ${one}` : `One comes from ${one} and one from ${other}`;
  if (a.parent.type === "set" && b.parent.type === "set")
    return `${origins}: the first set to create it owns it, and the other fails`;
  const outcome = a.parent === b.parent ? "the last one wins" : "each overwrites the other in turn";
  return `${origins}: ${outcome}, and whatever only the loser deploys is open to pruning${atStake}`;
}
