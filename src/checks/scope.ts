import { namesApplication } from "../argocd/application-glob.ts";
import { matchesGlob } from "../argocd/glob.ts";
import type { Finding } from "../model/finding.ts";

/** The Application that a finding or a validator's run is about. */
export type ScopeTarget = Pick<Finding, "instance" | "application" | "environment">;

export interface ConfigScope {
  readonly applications?: readonly string[];
  readonly environments?: readonly string[];
}

export function isInScope({ applications, environments }: ConfigScope, target: ScopeTarget): boolean {
  const { environment } = target;
  if (environments && !environments.some((glob) => environment !== undefined && matchesGlob(glob, environment))) {
    return false;
  }
  return applications?.some((glob) => namesApplication(glob, target)) ?? true;
}
