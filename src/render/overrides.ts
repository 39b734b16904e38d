// Mirrors Argo CD v3.5.1: reposerver/repository/repository.go.

import { SOURCE_SHAPE } from "../argocd/application-shape.ts";
import { conform } from "../argocd/shape.ts";
import { parseDocument } from "../kubernetes/yaml/index.ts";
import type { ApplicationSource } from "../model/argocd.ts";
import { RefusedError } from "../support/errors.ts";
import { isObject, type Json } from "../support/json.ts";
import { childOf } from "../support/paths.ts";
import type { Source } from "./contract.ts";
import { parsing } from "./faults.ts";
import { textOf } from "./inputs.ts";
import { follow } from "./paths.ts";

/** The source once `.argocd-source.yaml`, and then the Application's own such file, are applied. */
export async function withOverrides(source: Source): Promise<ApplicationSource> {
  const { fetched, directory, variables, reads } = source;
  let { spec } = source;
  for (const name of [".argocd-source.yaml", `.argocd-source-${variables.get("ARGOCD_APP_NAME")}.yaml`]) {
    const path = childOf(directory, name);
    const { file, inputs = [] } = fetched.snapshot.entry(path) ? follow(fetched, path) : {};
    if (!file) continue;
    reads.inputs.push(inputs);
    const text = await textOf(file);
    spec = parsing(file, () => patched(spec, parseDocument(text)));
  }
  return spec;
}

function patched(spec: ApplicationSource, patch: Json): ApplicationSource {
  if (!isObject(patch)) throw new RefusedError("an override must be a map of source fields", { line: 1 });
  const { repoURL, path, chart, targetRevision } = spec;
  const merged = conform(decodeOver(spec, patch), SOURCE_SHAPE) as ApplicationSource;
  return { ...merged, repoURL, path, chart, targetRevision };
}

/**
 * Argo CD applies a merge patch, but decodes the result over the old source. So null removes nothing, and a list's item
 * keeps the fields of the one that it replaces. Only `valuesObject`, which Go holds as raw JSON, is truly patched.
 */
function decodeOver(old: Json | undefined, patch: Json | undefined, key?: string): Json | undefined {
  if (patch === null || patch === undefined) return old;
  if (key === "valuesObject") return mergePatch(old, patch);
  if (Array.isArray(patch)) return patch.map((item, i) => decodeOver(Array.isArray(old) ? old[i] : null, item) ?? null);
  return mergeMaps(old, patch, decodeOver);
}

function mergePatch(old: Json | undefined, patch: Json | undefined): Json | undefined {
  return patch === null ? undefined : mergeMaps(old, patch, mergePatch);
}

function mergeMaps(old: Json | undefined, patch: Json | undefined, merge: typeof decodeOver): Json | undefined {
  if (!isObject(patch)) return patch;
  const fields = new Map(Object.entries(isObject(old) ? old : {}));
  for (const [key, value] of Object.entries(patch)) fields.set(key, merge(fields.get(key), value, key));
  return Object.fromEntries([...fields].filter(([, value]) => value !== undefined));
}
