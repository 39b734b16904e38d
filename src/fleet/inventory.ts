import { clusterFromSecret } from "../argocd/clusters.ts";
import type { ClusterConfig } from "../config/schema.ts";
import { parseDocument, parseJson, splitDocuments } from "../kubernetes/yaml/index.ts";
import { messageOf, unlessFault, UsageError } from "../support/errors.ts";
import { isObject, type Json, type JsonObject, stringAt, stringsAt } from "../support/json.ts";

/** kubectl's annotation repeats the whole Secret; the others are named like credentials. */
const UNSAFE_KEY = /last-applied|token|password|credential|(private|api|access)[-_]?key|secret$/i;

/** The clusters in the output of `argocd cluster list -o json` or `kubectl get secret -o yaml`, with no credential. */
export function readInventory(text: string, file: string): ClusterConfig[] {
  const clusters = kubectlItemsIn(text, file).flatMap((item) => clusterConfigOf(item) ?? []);
  if (clusters.length > 0) return clusters;
  throw new UsageError(
    `${file} lists no cluster. Give the output of \`argocd cluster list -o json\`, or of \`kubectl get secret -n argocd -l argocd.argoproj.io/secret-type=cluster -o yaml\`.`,
  );
}

export function kubectlItemsIn(text: string, file: string): JsonObject[] {
  const unwrapped = (value: Json): Json[] =>
    Array.isArray(value) ? value : isObject(value) && Array.isArray(value.items) ? value.items : [value];
  // Kubernetes' YAML lacks some of JSON's escapes.
  const json = unlessFault(() => parseJson(text));
  try {
    const documents = json ? [json] : splitDocuments(text).map((document) => parseDocument(document.text));
    return documents.flatMap(unwrapped).filter(isObject);
  } catch (cause) {
    throw new UsageError(`${file} is not valid YAML or JSON: ${messageOf(cause)}`, { cause });
  }
}

/** The `git@` of an SSH URL is no credential, and stays. */
export function withoutHttpLogin(text: string): string {
  return text.replace(/\b(https?:\/\/)[^/\s]*@/g, "$1");
}

export function clusterConfigOf(item: JsonObject): ClusterConfig | undefined {
  const found: JsonObject = item.kind === "Secret" ? ({ ...clusterFromSecret(item) } as JsonObject) : item;
  const server = withoutHttpLogin(stringAt(found, "server") ?? "");
  if (!server) return undefined;
  const safe = (key: string): Record<string, string> | undefined => {
    const entries = Object.entries(stringsAt(found, key)).filter(([name]) => !UNSAFE_KEY.test(name));
    return entries.length > 0
      ? Object.fromEntries(entries.map(([name, value]) => [name, withoutHttpLogin(value)]))
      : undefined;
  };
  const version = stringAt(found, "info", "serverVersion") ?? stringAt(found, "serverVersion") ?? "";
  return {
    name: withoutHttpLogin(stringAt(found, "name") || server),
    server,
    labels: safe("labels"),
    annotations: safe("annotations"),
    project: stringAt(found, "project") || undefined,
    kubeVersion: /1\.\d+/.exec(version)?.[0],
  };
}
