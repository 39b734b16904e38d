import { type JsonObject, stringAt } from "../support/json.ts";

export const SECRET_TYPE_LABEL = "argocd.argoproj.io/secret-type";

/** Whether this is one of the Secrets in which Argo CD keeps its own records. */
export function isArgoSecret(object: JsonObject, type: "cluster" | "repository"): boolean {
  return (
    object.apiVersion === "v1" &&
    object.kind === "Secret" &&
    stringAt(object, "metadata", "labels", SECRET_TYPE_LABEL) === type
  );
}

/** One key's value as the API server would store it, where `stringData` wins. */
export function secretValue(secret: JsonObject, key: string): string {
  return stringAt(secret, "stringData", key) ?? Buffer.from(stringAt(secret, "data", key) ?? "", "base64").toString();
}
