import type { RuleName } from "../../model/rules.ts";
import type { Rule } from "../rule.ts";
import { rule as apiNotServed } from "./api-not-served.ts";
import { rule as applicationDeleted } from "./application-deleted.ts";
import { rule as applicationsetFailed } from "./applicationset-failed.ts";
import { rule as brokenReference } from "./broken-reference.ts";
import { rule as destructivePrune } from "./destructive-prune.ts";
import { rule as duplicateApplication } from "./duplicate-application.ts";
import { rule as duplicateKey } from "./duplicate-key.ts";
import { rule as duplicateResource } from "./duplicate-resource.ts";
import { rule as embeddedSyntax } from "./embedded-syntax.ts";
import { rule as exposureWidens } from "./exposure-widens.ts";
import { rule as generatePaths } from "./generate-paths.ts";
import { rule as hookOrder } from "./hook-order.ts";
import { rule as ignoredChange } from "./ignored-change.ts";
import { rule as immutableField } from "./immutable-field.ts";
import { rule as invalidObject } from "./invalid-object.ts";
import { rule as missingNamespace } from "./missing-namespace.ts";
import { rule as neverInSync } from "./never-in-sync.ts";
import { rule as nondeterministic } from "./nondeterministic.ts";
import { rule as notEvaluated } from "./not-evaluated.ts";
import { rule as objectTooLarge } from "./object-too-large.ts";
import { rule as privilegeWidens } from "./privilege-widens.ts";
import { rule as projectDestination } from "./project-destination.ts";
import { rule as projectMissing } from "./project-missing.ts";
import { rule as projectResource } from "./project-resource.ts";
import { rule as projectSource } from "./project-source.ts";
import { rule as renderFailed } from "./render-failed.ts";
import { rule as replicasWithAutoscaler } from "./replicas-with-autoscaler.ts";
import { rule as sharedResource } from "./shared-resource.ts";
import { rule as suspectValue } from "./suspect-value.ts";
import { rule as trackingLabel } from "./tracking-label.ts";
import { rule as unlistedFile } from "./unlisted-file.ts";
import { rule as unresolvedPlaceholder } from "./unresolved-placeholder.ts";
import { rule as unusedValue } from "./unused-value.ts";
import { rule as validator } from "./validator.ts";

/** Every rule by its name. Findings about the config come from loading it, and have no rule here. */
export const RULES: Readonly<Record<Exclude<RuleName, "config">, Rule>> = {
  "api-not-served": apiNotServed,
  "application-deleted": applicationDeleted,
  "applicationset-failed": applicationsetFailed,
  "broken-reference": brokenReference,
  "destructive-prune": destructivePrune,
  "duplicate-application": duplicateApplication,
  "duplicate-key": duplicateKey,
  "duplicate-resource": duplicateResource,
  "embedded-syntax": embeddedSyntax,
  "exposure-widens": exposureWidens,
  "generate-paths": generatePaths,
  "hook-order": hookOrder,
  "ignored-change": ignoredChange,
  "immutable-field": immutableField,
  "invalid-object": invalidObject,
  "missing-namespace": missingNamespace,
  "never-in-sync": neverInSync,
  nondeterministic,
  "not-evaluated": notEvaluated,
  "object-too-large": objectTooLarge,
  "privilege-widens": privilegeWidens,
  "project-destination": projectDestination,
  "project-missing": projectMissing,
  "project-resource": projectResource,
  "project-source": projectSource,
  "render-failed": renderFailed,
  "replicas-with-autoscaler": replicasWithAutoscaler,
  "shared-resource": sharedResource,
  "suspect-value": suspectValue,
  "tracking-label": trackingLabel,
  "unlisted-file": unlistedFile,
  "unresolved-placeholder": unresolvedPlaceholder,
  "unused-value": unusedValue,
  validator,
};
