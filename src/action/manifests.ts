import fs from "node:fs/promises";
import path from "node:path";
import * as core from "@actions/core";
import { renderApplications } from "../commands/render.ts";
import type { SecretHandling } from "../model/listing.ts";
import type { DiffOptions } from "../model/options.ts";
import type { Plan } from "../model/plan.ts";
import { writeTree } from "../report/tree.ts";
import type { Job } from "./job.ts";

/** Writes both sides' rendered trees for later steps, and names them in the outputs. */
export async function writeManifests(
  job: Job,
  plan: Plan,
  options: DiffOptions & { readonly secrets: SecretHandling },
): Promise<void> {
  const folder = await fs.mkdtemp(path.join(job.temporary, "wetdiff-manifests-"));
  for (const side of ["base", "head"] as const) {
    // Only the base's config is trusted, since the head's could declare a plugin to run.
    const rendering = await renderApplications({ ...options, ref: plan[side], trustedRef: plan.base });
    await writeTree(rendering, path.join(folder, side), {});
    core.setOutput(`${side}-manifests`, path.join(folder, side));
  }
}
