import { isEqual, type Json, type JsonObject, listAt, stringAt, stringsIn } from "../support/json.ts";
import { MAX_ROLE_GRANTS } from "../support/limits.ts";
import { groupBy } from "../support/memo.ts";
import { listed } from "../support/wording.ts";

const NAMED = 3;

/** What an RBAC object allows that it did not before, in words. Undefined if nothing. */
export function widenedAccess(before: JsonObject | undefined, after: JsonObject): string | undefined {
  if (!stringAt(after, "apiVersion")?.startsWith("rbac.authorization.k8s.io/")) return undefined;
  return stringAt(after, "kind")?.endsWith("Binding") ? newSubjects(before, after) : newGrants(before, after);
}

function newSubjects(before: JsonObject | undefined, after: JsonObject): string | undefined {
  const subjectsOf = (binding: JsonObject | undefined): Map<string, string> =>
    new Map(
      listAt(binding, "subjects").map((subject) => {
        const [kind, namespace, name] = ["kind", "namespace", "name"].map((field) => stringAt(subject, field) ?? "");
        return [`${kind}/${namespace}/${name}`, `${kind}/${name}`];
      }),
    );
  const roleOf = (binding: JsonObject | undefined): string =>
    `${stringAt(binding, "roleRef", "kind")}/${stringAt(binding, "roleRef", "name")}`;
  const old = subjectsOf(roleOf(before) === roleOf(after) ? before : undefined);
  const added = [...subjectsOf(after)].filter(([id]) => !old.has(id)).map(([, label]) => label);
  return added.length > 0 ? `grants ${roleOf(after)} to ${listed(added, NAMED)}` : undefined;
}

/** An API group, a resource or URL, an object's name, and a verb. */
type Grant = readonly [string, string, string, string];

function newGrants(before: JsonObject | undefined, after: JsonObject): string | undefined {
  if (after.aggregationRule && !isEqual(before?.aggregationRule, after.aggregationRule))
    return "aggregates other roles";
  if (isEqual(before?.rules, after.rules)) return undefined;
  const [old, current] = [grantsOf(before), grantsOf(after)];
  if (!old || !current) return "has too many rules to compare";
  const held = new Set(old.map((grant) => grant.join(" ")));
  const added = current.filter(
    (grant) => !product(grant.map((part) => [part, "*"])).some((wider) => held.has(wider.join(" "))),
  );
  const byResource = [...groupBy(added, resourceLabel)].map(([resource, grants]) => ({
    resource,
    verbs: grants.some((grant) => grant[3] === "*") ? "*" : [...new Set(grants.map((grant) => grant[3]))].join(", "),
  }));
  // Wildcards and Secrets come first, so that shortening the list never hides them.
  const isSensitive = ({ resource }: { resource: string }): number =>
    Number(resource.endsWith("*") || resource === "secrets");
  const byVerbs = groupBy(
    byResource.toSorted((a, b) => isSensitive(b) - isSensitive(a)),
    ({ verbs }) => verbs,
  );
  const phrases = [...byVerbs].map(([verbs, items]) => {
    const resources = items.map(({ resource }) => resource);
    return `${verbs} on ${listed(resources, NAMED)}`;
  });
  return phrases.length > 0
    ? `allows ${phrases.slice(0, 2).join("; ")}${phrases.length > 2 ? "; and more" : ""}`
    : undefined;
}

/** Every resource of one API group is far less than every resource. */
function resourceLabel([group, resource]: Grant): string {
  return resource === "*" && group !== "*" ? `${group || "core"}/*` : resource;
}

function grantsOf(role: JsonObject | undefined): Grant[] | undefined {
  const rules = listAt(role, "rules").map(choicesOf);
  const count = rules.reduce((sum, choices) => sum + choices.reduce((size, { length }) => size * length, 1), 0);
  return count > MAX_ROLE_GRANTS ? undefined : (rules.flatMap(product) as unknown as Grant[]);
}

function choicesOf(rule: Json): string[][] {
  const field = (name: string): string[] => stringsIn(listAt(rule, name));
  const urls = field("nonResourceURLs");
  if (urls.length > 0) return [["url"], urls, ["*"], field("verbs")];
  const names = field("resourceNames");
  return [field("apiGroups"), field("resources"), names.length > 0 ? names : ["*"], field("verbs")];
}

function product(choices: readonly (readonly string[])[]): string[][] {
  if (choices.some(({ length }) => length === 0)) return [];
  return choices.reduce<string[][]>(
    (rows, options) => rows.flatMap((row) => options.map((option) => [...row, option])),
    [[]],
  );
}
