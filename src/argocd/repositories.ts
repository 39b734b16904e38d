import type { RepositoryEntry } from "../model/argocd.ts";
import type { JsonObject } from "../support/json.ts";
import { isArgoSecret, secretValue } from "./secrets.ts";

// Mirrors Argo CD v3.5.1: util/db/repository_secrets.go.

/** The repository that a Secret declares, less its credentials. */
export function repositoryFromSecret(object: JsonObject): RepositoryEntry | undefined {
  if (!isArgoSecret(object, "repository")) return undefined;
  const url = secretValue(object, "url");
  if (!url) return undefined;
  // The spellings that Go's ParseBool takes.
  const isOn = (key: string): boolean => /^(1|t|T|true|True|TRUE)$/.test(secretValue(object, key));
  return {
    url,
    name: secretValue(object, "name") || undefined,
    project: secretValue(object, "project") || undefined,
    enableOCI: isOn("enableOCI"),
    plainHttp: isOn("insecureOCIForceHttp"),
  };
}
