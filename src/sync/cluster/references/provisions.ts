import type { Resource } from "../../../model/fleet.ts";
import { fieldsAt } from "../../../support/fields.ts";
import { type FieldPath, listAt, objectAt, stringAt, toJsonText, valueAt } from "../../../support/json.ts";
import type { Indexer } from "../search.ts";
import { type Referent, referentOf } from "./uses.ts";

/** An object that will exist because of a rendered one: that one itself, or what a controller makes of it. */
export interface Provision {
  readonly provider: Resource;
  readonly referent: Referent;
  /** Its keys or ports, each with its place. Undefined where git does not tell. */
  readonly keys: ReadonlyMap<string, FieldPath> | undefined;
}

const OWN_NAME = ["metadata", "name"];

/** Kinds from which a controller makes a Secret, with where that Secret's name may stand. */
const SECRET_GENERATORS = new Map<string, readonly FieldPath[]>([
  ["external-secrets.io/ExternalSecret", [["spec", "target", "name"], OWN_NAME]],
  ["kubernetes-client.io/ExternalSecret", [OWN_NAME]],
  ["bitnami.com/SealedSecret", [["spec", "template", "metadata", "name"], OWN_NAME]],
  ["cert-manager.io/Certificate", [["spec", "secretName"]]],
  ["secrets.hashicorp.com/VaultStaticSecret", [["spec", "destination", "name"]]],
  ["secrets.hashicorp.com/VaultDynamicSecret", [["spec", "destination", "name"]]],
  ["secrets.hashicorp.com/VaultPKISecret", [["spec", "destination", "name"]]],
  ["ricoberger.de/VaultSecret", [OWN_NAME]],
  ["onepassword.com/OnePasswordItem", [OWN_NAME]],
]);

export const BY_PROVISION: Indexer<Provision> = (resources) =>
  resources.flatMap(provisionsOf).map((provision) => [provision.referent.id, provision]);

export function provides({ keys }: Provision, key: string | undefined): boolean {
  return key === undefined || keys === undefined || keys.has(key);
}

/** Whether a controller makes it. Something else may write further keys into such a Secret. */
export function isGenerated({ provider, referent }: Provision): boolean {
  return provider !== referent;
}

function provisionsOf(provider: Resource): Provision[] {
  if (provider.hooks.includes("Skip")) return [];
  const own = { provider, referent: provider, keys: keysOf(provider) };
  const secret = SECRET_GENERATORS.get(`${provider.group}/${provider.kind}`)
    ?.map((path) => stringAt(provider.object, ...path))
    .find(Boolean);
  return secret
    ? [
        own,
        { provider, referent: referentOf("", "Secret", provider.namespace, secret), keys: generatedKeysOf(provider) },
      ]
    : [own];
}

/** The keys of an ExternalSecret's Secret, where it spells out all of them. */
function generatedKeysOf({ group, object }: Resource): Map<string, FieldPath> | undefined {
  const target = objectAt(object, "spec", "target");
  const isShared = ["Merge", "None"].includes(stringAt(target, "creationPolicy") ?? "");
  if (group !== "external-secrets.io" || isShared || valueAt(target, "template", "templateFrom", 0)) return undefined;
  const templated = Object.keys(objectAt(target, "template", "data"));
  const keys = new Map<string, FieldPath>(templated.map((key) => [key, ["spec", "target", "template", "data", key]]));
  // A template's keys replace the fetched ones, unless its policy is to merge them.
  if (templated.length === 0 || stringAt(target, "template", "mergePolicy") === "Merge") {
    if (valueAt(object, "spec", "dataFrom", 0)) return undefined;
    for (const { path, value } of fieldsAt(object, "spec.data.*.secretKey")) keys.set(stringAt(value) ?? "", path);
  }
  return keys.size === 0 || templated.some((key) => key.includes("{{")) ? undefined : keys;
}

function keysOf({ group, kind, object }: Resource): Map<string, FieldPath> | undefined {
  if (group !== "") return undefined;
  const entries: [string, FieldPath][] = [];
  if (kind === "Service" && stringAt(object, "spec", "type") !== "ExternalName") {
    for (const [index, port] of listAt(object, "spec", "ports").entries()) {
      const at = ["spec", "ports", index];
      entries.push(
        [toJsonText(valueAt(port, "port") ?? 0), [...at, "port"]],
        [stringAt(port, "name") ?? "", [...at, "name"]],
      );
    }
  }
  if (kind === "ConfigMap" || kind === "Secret") {
    for (const field of ["data", "stringData", "binaryData"]) {
      for (const key of Object.keys(objectAt(object, field))) entries.push([key, [field, key]]);
    }
  }
  // An empty one is there for a controller to fill.
  return entries.length > 0 ? new Map(entries) : undefined;
}
