import { decodeApplication } from "../../argocd/application.ts";
import { asFault } from "../../model/errors.ts";
import type { App, AppSet, Definition, Instance } from "../../model/fleet.ts";
import { isEqual, type Json, toJsonText } from "../../model/json.ts";
import { groupBy, once } from "../../model/memo.ts";
import type { Observation, Rule } from "../rule.ts";
import { instanceIn } from "../../model/sides.ts";
import { describeParent, sentences } from "../../sync/wording.ts";

interface Namesakes {
  readonly kind: "Application" | "ApplicationSet" | "AppProject";
  readonly key: string;
  readonly owner: App | AppSet | undefined;
  readonly definitions: readonly Definition[];
}

export const rule: Rule = {
  inspectInstance(instance, { change }) {
    const base = change && instanceIn(change.base, instance);
    const earlier = once(
      () => new Map((base ? namesakesIn(base) : []).map(({ key, definitions }) => [key, definitions])),
    );
    return namesakesIn(instance)
      .filter(({ definitions }) => definitions.length > 1)
      .flatMap((namesakes) => conflictsAmong(namesakes, earlier().get(namesakes.key) ?? []));
  },
};

function namesakesIn({ applications, sets, projects }: Instance): Namesakes[] {
  const withRivals = (kind: Namesakes["kind"], owner: App | AppSet): Namesakes => ({
    kind,
    key: `${kind} ${owner.id}`,
    owner,
    definitions: [...owner.rivals, owner.definition],
  });
  return [
    ...applications.map((app) => withRivals("Application", app)),
    ...sets.map((set) => withRivals("ApplicationSet", set)),
    ...[...groupBy(projects, ({ namespace, name }) => `AppProject ${namespace}/${name}`)].map(
      ([key, definitions]): Namesakes => ({ kind: "AppProject", key, owner: undefined, definitions }),
    ),
  ];
}

function conflictsAmong({ kind, key, owner, definitions }: Namesakes, atBase: readonly Definition[]): Observation[] {
  // The finding belongs at the newcomer, so what the base has already comes first.
  const known = new Set(atBase.map(({ object }) => toJsonText(object)));
  const ages = groupBy(definitions, ({ object }) => known.has(toJsonText(object)));
  const [first, ...others] = [...(ages.get(true) ?? []), ...(ages.get(false) ?? [])];
  if (!first) return [];
  return others
    .filter((other) => conflict(kind, first, other))
    .map((definition, index) => ({
      rule: "duplicate-application",
      severity: "error",
      message: sentences(
        `Two ${kind}s are named ${first.name} in the namespace ${first.namespace}`,
        consequence(first, definition),
        "Give one another name",
      ),
      identity: `${key} ${index}`,
      owner,
      subject: { definition, path: ["metadata", "name"] },
    }));
}

function conflict(kind: Namesakes["kind"], a: Definition, b: Definition): boolean {
  // A set refuses a name that it generates twice or that another set owns, however alike the two are.
  if (a.parent.type === "set" && b.parent.type === "set") return true;
  const isOneFile = a.rendered?.file !== undefined && a.rendered.file === b.rendered?.file;
  if (isOneFile && (a.parent.type === "root") !== (b.parent.type === "root")) return false;
  return !isEqual(specOf(kind, a), specOf(kind, b));
}

function specOf(kind: Namesakes["kind"], { object, namespace }: Definition): Json | undefined {
  try {
    return kind === "Application" ? decodeApplication(object, namespace).spec : object.spec;
  } catch (error) {
    asFault(error);
    return object.spec;
  }
}

function consequence(a: Definition, b: Definition): string {
  const [one, other] = [a, b].map(({ parent, rendered }) => rendered?.file ?? describeParent(parent));
  if (a.parent === b.parent && a.parent.type === "set") {
    return `${one} generates the name twice, and Argo CD refuses to create or update it`;
  }
  const origins = one === other ? `Both come from ${one}` : `One comes from ${one} and one from ${other}`;
  if (a.parent.type === "set" && b.parent.type === "set")
    return `${origins}: the first set to create it owns it, and the other fails`;
  const outcome = a.parent === b.parent ? "the last one wins" : "each overwrites the other in turn";
  return `${origins}: ${outcome}, and whatever only the loser deploys is open to pruning`;
}
