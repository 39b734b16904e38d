// Whether a sync fails, waits for ever, or succeeds without leaving the cluster as git describes it.
// Each function looks for one kind of problem, and returns `SyncProblem`s. See ../README.md.

export { metadataProblems, podsWithoutAccount } from "./admission.ts";
export { comparisonProblems } from "./comparison.ts";
export { driftProblems, missingOwnerProblems } from "./drift.ts";
export { leftoverProblems } from "./leftovers.ts";
export { missingNamespaces } from "./namespaces.ts";
export { takenNodePorts } from "./node-ports.ts";
export { orderProblems } from "./order.ts";
export type { SyncProblem } from "./problem.ts";
export { updateProblems } from "./updates.ts";
