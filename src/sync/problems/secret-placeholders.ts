import type { Problem } from "../../kubernetes/server/problem.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { objectAt, valueAt } from "../../support/json.ts";

/** The forms of argocd-vault-plugin, SOPS, vals and bank-vaults, which nothing else looks like. */
const UNMISTAKABLE = /<path:[^>#]+#|^ENC\[\w+,|\bref\+\w+:\/\/|^(>>)?vault:[^#]+#/;
/** These are placeholders only where something is there to fill them. */
const GENERIC = /<[^<>]+>|\$\{\w+[^}]*\}/;

/** Whether a problem is with a value that a secret plugin replaces before the server sees it. */
export function isPlaceholderProblem({ path }: Problem, app: App, { object, source }: Resource): boolean {
  if (path.length === 1 && path[0] === "sops") return true;
  const value = valueAt(object, ...path);
  if (typeof value !== "string") return false;
  const isFilledIn =
    app.preparation.sources[source]?.tool === "plugin" ||
    app.preparation.sources[source]?.spec.plugin !== undefined ||
    Object.keys(objectAt(object, "metadata", "annotations")).some((key) => key.startsWith("avp.kubernetes.io/"));
  const readings = path[0] === "data" ? [value, Buffer.from(value, "base64").toString()] : [value];
  return readings.some((text) => UNMISTAKABLE.test(text) || (isFilledIn && GENERIC.test(text)));
}
