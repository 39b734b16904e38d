import type { Rule } from "../rule.ts";
import { rule as projectDestination } from "./project-destination.ts";
import { rule as projectMissing } from "./project-missing.ts";
import { rule as projectResource } from "./project-resource.ts";
import { rule as projectSource } from "./project-source.ts";
import { rule as trackingLabel } from "./tracking-label.ts";
import { rule as unresolvedPlaceholder } from "./unresolved-placeholder.ts";

export const RULES: readonly Rule[] = [
  projectDestination,
  projectMissing,
  projectResource,
  projectSource,
  trackingLabel,
  unresolvedPlaceholder,
];
