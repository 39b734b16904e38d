import fs from "node:fs/promises";
import path from "node:path";
import { mergePlans } from "../commands/merge.ts";
import type { Plan } from "../model/plan.ts";
import { UsageError } from "../support/errors.ts";
import { MAX_PLAN_BYTES } from "../support/limits.ts";

/** The one plan that the JSON files under a folder make up. It must be about this commit. */
export async function readStoredPlan(folder: string, commit: string): Promise<Plan> {
  const { parsePlan } = await import("../report/plan-file.ts");
  const plans: Plan[] = [];
  let bytes = 0;
  for (const name of await jsonFilesIn(folder)) {
    const file = path.join(folder, name);
    const stats = await fs.lstat(file);
    // A fork chooses what its artifact holds, and a symlink could lead anywhere on the runner.
    if (!stats.isFile()) continue;
    bytes += stats.size;
    if (bytes > MAX_PLAN_BYTES) throw new UsageError(`The plans hold over ${MAX_PLAN_BYTES} bytes (MAX_PLAN_BYTES).`);
    plans.push(parsePlan(await fs.readFile(file, "utf8"), name));
  }
  if (plans.length === 0)
    throw new UsageError("The run left no plan. See the log of the job that should have made it.");
  if (plans.some(({ head }) => head !== commit)) {
    throw new UsageError(`A plan is not about this run's commit, ${commit}. Re-run all the jobs.`);
  }
  return mergePlans(plans);
}

async function jsonFilesIn(folder: string): Promise<string[]> {
  // A download of no artifacts makes no folder.
  const names = await fs.readdir(folder, { recursive: true }).catch(() => []);
  return names.filter((name) => name.endsWith(".json")).sort();
}
