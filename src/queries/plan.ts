import type { ApplicationChange, Fate } from "../model/application-change.ts";
import type { ChangedFile, Plan } from "../model/plan.ts";

/** Whether the merge changes the Application or its objects. Folded changes count; a promotion preview does not. */
export function changesOnMerge(app: ApplicationChange): boolean {
  return app.status === "added" || app.status === "removed" || app.status === "changed" || app.specDiff !== undefined;
}

export function hasDiff({ applications }: Pick<Plan, "applications">): boolean {
  return applications.some(changesOnMerge);
}

/** The changed files that something with no result may read. */
export function uncheckedFiles({ files = [] }: Pick<Plan, "files">): ChangedFile[] {
  return files.filter(({ state }) => state === "unknown");
}

/** In promotion order. */
export function changedEnvironments(plan: Pick<Plan, "applications" | "environments">): string[] {
  return environmentsOf(plan.applications.filter(changesOnMerge), plan.environments);
}

/** The environments that hold these Applications, in the given order. */
export function environmentsOf(applications: readonly ApplicationChange[], order: readonly string[]): string[] {
  const held = new Set(applications.map(({ environment }) => environment));
  return [...new Set([...order, ...held])].filter((environment) => held.has(environment));
}

/** Whether the live object is deleted, even if it is then made anew. */
export function isDestroyed({ type }: Pick<Fate, "type">): boolean {
  return type === "pruned" || type === "deleted" || type === "recreated";
}

/** Whether something that leaves git stays in the cluster. */
export function survives({ fate }: { fate?: Fate }): boolean {
  return fate !== undefined && !isDestroyed(fate);
}
