import type { Plan } from "../../src/model/plan.ts";
import type { DiffOptions } from "../../src/model/options.ts";
import { mergePlans } from "../../src/commands/merge.ts";
import { planChange } from "../../src/plan/plan-change.ts";
import { renderApplications } from "../../src/commands/render.ts";
import { parsePlan } from "../../src/report/plan-file.ts";
import { temporaryFolder } from "../support/files.ts";
import { OFFLINE_RUN } from "../support/options.ts";
import { configMap, stream } from "../support/review.ts";

/** Raise WETDIFF_TEST_RUNS, or set WETDIFF_TEST_SEED, to search further. */
export const RUNS = Number(process.env.WETDIFF_TEST_RUNS ?? 10);
export const SEED = Number(process.env.WETDIFF_TEST_SEED ?? 7);

/** A run names only the renderers that it needed. */
export const essence = (result: Plan) => ({ ...result, tools: [] });

/** The cache that a render of main leaves. */
export async function warmCache(repo: string, options: Partial<DiffOptions> = {}) {
  const cacheDir = temporaryFolder();
  await renderApplications({ repo, ref: "main", cacheDir, ...OFFLINE_RUN, ...options });
  return cacheDir;
}

export function plan(repo: string, options: Partial<DiffOptions> = {}) {
  return planChange({ repo, base: "main", head: "HEAD", ...OFFLINE_RUN, ...options });
}

/** Each shard's plan goes through its file's text, as it does between jobs. */
export async function planInShards(repo: string, count: number, options: Partial<DiffOptions> = {}) {
  const shards = Array.from({ length: count }, (_, at) =>
    plan(repo, { ...options, shard: { index: count - at, count } }),
  );
  return mergePlans((await Promise.all(shards)).map((shard) => parsePlan(JSON.stringify(shard), "shard.json")));
}

/** Each Application's status, with the branch that it waits for. */
export function outcomes({ applications }: Plan) {
  return Object.fromEntries(
    applications.map(({ name, status, promotion }) => [
      name,
      promotion ? `${status}, then ${promotion.branch}` : status,
    ]),
  );
}

export function blockers({ findings }: Plan) {
  return findings
    .filter(({ blocking }) => blocking)
    .map(({ rule, application }) => `${rule} ${application ?? ""}`.trim());
}

/** A file that holds one ConfigMap. */
export function valueFile(value: string, metadata = {}) {
  return stream(configMap("settings", { value }, metadata));
}

/** The API server refuses a label with a space. */
export const INVALID_FILE = valueFile("1", { labels: { note: "not valid" } });

/** Argo CD passes over a broken file unless it has all three of these words. */
export const UNPARSABLE_FILE = "apiVersion: v1\nkind: ConfigMap\nmetadata: [";

export function withFinalizer<T extends { metadata: object }>(object: T) {
  return { ...object, metadata: { ...object.metadata, finalizers: ["resources-finalizer.argocd.argoproj.io"] } };
}
